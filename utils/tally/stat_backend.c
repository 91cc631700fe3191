#include "stat_backend.h"

#include "../common/program.h"

const char *stat_backend_name(void)
{
    static const char *const usual[] = {"perf_event", "timer"};

    for (int i = 0; i < LENGTH_OF(usual); i++)
        if (PAPI_get_component_index(usual[i]) == 0)
            return usual[i];
    return PAPI_get_component_info(0)->name;
}

/* set is the handle's place in the argument. */
static bool accepts(int option, PAPI_option_t *argument, int *set)
{
    *set = create_set();
    bool is_accepted = PAPI_set_opt(option, argument) == PAPI_OK;

    PAPI_destroy_eventset(set);
    return is_accepted;
}

bool stat_backend_inherits(void)
{
    PAPI_option_t argument = {.inherit.inherit = PAPI_INHERIT_ALL};

    return accepts(PAPI_INHERIT, &argument, &argument.inherit.eventset);
}

bool stat_backend_counts_cpus(void)
{
    PAPI_option_t argument = {.granularity.granularity = PAPI_GRN_SYS};

    return accepts(PAPI_GRANUL, &argument, &argument.granularity.eventset);
}

bool stat_backend_counts_kernel(void)
{
    PAPI_option_t argument = {.domain.domain = PAPI_DOM_KERNEL};

    return accepts(PAPI_DOMAIN, &argument, &argument.domain.eventset);
}
