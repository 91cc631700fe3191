/* Options of the library, of components and of event sets. */
#include "api/api.h"
#include "bindings/fortran/padded.h"
#include "bindings/fortran/routine.h"

ROUTINE(set_domain, SET_DOMAIN, const int *domain, int *status)
{
    *status = PAPI_set_domain(*domain);
}

ROUTINE(set_cmp_domain, SET_CMP_DOMAIN, const int *domain, const int *component, int *status)
{
    *status = PAPI_set_cmp_domain(*domain, *component);
}

ROUTINE(set_event_domain, SET_EVENT_DOMAIN, const int *set, const int *domain, int *status)
{
    PAPI_option_t option = {.domain = {.eventset = *set, .domain = *domain}};

    *status = PAPI_set_opt(PAPI_DOMAIN, &option);
}

ROUTINE(set_granularity, SET_GRANULARITY, const int *granularity, int *status)
{
    *status = PAPI_set_granularity(*granularity);
}

ROUTINE(set_cmp_granularity, SET_CMP_GRANULARITY, const int *granularity, const int *component,
        int *status)
{
    *status = PAPI_set_cmp_granularity(*granularity, *component);
}

static int store_default(int option, int *value)
{
    int result = PAPI_get_opt(option, NULL);

    if (result < 0)
        return result;
    *value = result;
    return PAPI_OK;
}

ROUTINE(get_domain, GET_DOMAIN, const int *set, int *domain, const int *mode, int *status)
{
    PAPI_option_t option = {.domain.eventset = *set};

    if (*mode == PAPI_DEFDOM)
        *status = store_default(*mode, domain);
    else if (*mode != PAPI_DOMAIN)
        *status = api_fail(FAIL(PAPI_EINVAL, "the mode must be PAPI_DOMAIN or PAPI_DEFDOM"));
    else if ((*status = PAPI_get_opt(*mode, &option)) == PAPI_OK)
        *domain = option.domain.domain;
}

ROUTINE(get_granularity, GET_GRANULARITY, const int *set, int *granularity, const int *mode,
        int *status)
{
    PAPI_option_t option = {.granularity.eventset = *set};

    if (*mode == PAPI_DEFGRN)
        *status = store_default(*mode, granularity);
    else if (*mode != PAPI_GRANUL)
        *status = api_fail(FAIL(PAPI_EINVAL, "the mode must be PAPI_GRANUL or PAPI_DEFGRN"));
    else if ((*status = PAPI_get_opt(*mode, &option)) == PAPI_OK)
        *granularity = option.granularity.granularity;
}

ROUTINE(multiplex_init, MULTIPLEX_INIT, int *status)
{
    *status = PAPI_multiplex_init();
}

ROUTINE(set_multiplex, SET_MULTIPLEX, const int *set, int *status)
{
    *status = PAPI_set_multiplex(*set);
}

ROUTINE(get_multiplex, GET_MULTIPLEX, const int *set, int *multiplexes)
{
    *multiplexes = PAPI_get_multiplex(*set);
}

ROUTINE(get_preload, GET_PRELOAD, char *variable, int *status, size_t length)
{
    PAPI_option_t option;

    *status = PAPI_get_opt(PAPI_PRELOAD, &option);
    padded_assign(variable, length, *status == PAPI_OK ? option.preload.lib_preload_env : "");
}

ROUTINE(num_hwctrs, NUM_HWCTRS, int *count)
{
    *count = PAPI_num_hwctrs();
}
SYNONYM(num_hwctrs, PAPIF_num_hwctrs);

ROUTINE(num_cmp_hwctrs, NUM_CMP_HWCTRS, const int *component, int *count)
{
    *count = PAPI_num_cmp_hwctrs(*component);
}
SYNONYM(num_cmp_hwctrs, PAPIF_num_cmp_hwctrs);
