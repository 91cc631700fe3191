#include "regions/plan.h"

#include "api/api.h"
#include "api/versioned.h"
#include "base/text.h"
#include "regions/planned_events.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

BULKY struct plan plan;

static int create_empty_set(void)
{
    int set = PAPI_NULL, status = api_library_init();

    if (status == PAPI_OK)
        status = PAPI_create_eventset(&set);
    if (status == PAPI_OK && plan.multiplexes)
        PAPI_set_multiplex(set);
    return status == PAPI_OK ? set : status;
}

int plan_create_set(void)
{
    int set = create_empty_set(), status = set < 0 ? set : PAPI_OK;

    for (int i = 0; i < plan.event_count && status == PAPI_OK; i++)
        status = PAPI_add_named_event(set, plan.events[i].name);
    if (status != PAPI_OK && set >= 0)
        api_discard_set(set);
    return status == PAPI_OK ? set : status;
}

static long find_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "ALPS_APP_PE", "PMI_RANK",
                                            "PMIX_RANK", "SLURM_PROCID"};
    char buffer[16], *end;

    for (int i = 0; i < LENGTH_OF(variables); i++) {
        const char *text = environment_text(variables[i], buffer, sizeof buffer);
        long rank = text ? strtol(text, &end, 10) : -1;
        if (rank >= 0 && !*end)
            return rank;
    }
    return -1;
}

/* Made absolute now, since the program may change its folder before it exits. */
static void find_parent_folder(void)
{
    char chosen[PATH_MAX], current[PATH_MAX];
    const char *folder = environment_text("PAPI_OUTPUT_DIRECTORY", chosen, sizeof chosen);
    const char *base =
        (folder && *folder == '/') || !getcwd(current, sizeof current) ? NULL : current;

    if (base && folder &&
        snprintf(plan.parent, sizeof plan.parent, "%s/%s", base, folder) < (int)sizeof plan.parent)
        return;
    TEXT_COPY(plan.parent, folder ? folder : base ? base : ".");
}

int plan_make(void)
{
    char threads[16];

    plan.multiplexes = environment_flag("PAPI_MULTIPLEX", false);
    plan.prints_report = environment_flag("PAPI_REPORT", false);
    plan.is_verbose = environment_flag("PAPI_HL_VERBOSE", false);
    const char *multiple = environment_text("PAPI_HL_THREAD_MULTIPLE", threads, sizeof threads);
    plan.merges_threads = multiple && strcmp(multiple, "1") != 0;
    plan.rank = find_rank();
    find_parent_folder();

    int set = create_empty_set();
    if (set < 0)
        return FAILF(set, "regions are only timed: %s", error_last_cause());
    int status = plan_choose_events(set);
    api_discard_set(set);
    for (int i = 0; plan.is_verbose && i < plan.event_count; i++)
        printf("tally: regions count %s\n", plan.events[i].name);
    return status;
}
