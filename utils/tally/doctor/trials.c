/* Finding out what the library can count by trying it. */
#include "doctor.h"

#include "utils/common/program.h"
#include "utils/tally/target.h"

#include <sched.h>
#include <stdio.h>

static int widen(int set, enum trial_reach reach)
{
    if (reach == TRY_OWN_THREAD)
        return PAPI_OK;
    int status = PAPI_assign_eventset_component(set, 0);
    if (status != PAPI_OK)
        return status;
    return reach == TRY_KERNEL_MODE ? choose_domain(set, PAPI_DOM_USER | PAPI_DOM_KERNEL)
                                    : aim_set(set, ON_CPU, sched_getcpu());
}

struct trial try_counting(const char *event, enum trial_reach reach)
{
    int set = PAPI_NULL;
    long long count = 0;
    struct trial trial = {.status = PAPI_create_eventset(&set)};

    if (trial.status == PAPI_OK)
        trial.status = widen(set, reach);
    if (trial.status == PAPI_OK)
        trial.status = PAPI_add_named_event(set, event);
    if (trial.status == PAPI_OK)
        trial.status = PAPI_start(set);
    if (trial.status == PAPI_OK)
        trial.status = PAPI_stop(set, &count);
    if (trial.status != PAPI_OK)
        snprintf(trial.cause, sizeof trial.cause, "%s", failure_cause(trial.status));
    trial.has_counted = count > 0;
    discard_set(&set);
    return trial;
}
