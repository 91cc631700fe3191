#include "api/api.h"

#include "core/members.h"

static int unknown_option(int option)
{
    return FAILF(PAPI_EINVAL, "this call has no option %d", option);
}

int PAPI_set_cmp_domain(int domain, int component)
{
    int result = api_enter();

    if (result == PAPI_OK)
        result = component_check_index(component);
    if (result == PAPI_OK)
        result = component_resolve_domain(component, domain, PAPI_ENOSUPP);
    if (result > 0)
        component_info(component)->default_domain = result;
    return api_leave(result > 0 ? PAPI_OK : result);
}

int PAPI_set_domain(int domain)
{
    return PAPI_set_cmp_domain(domain, 0);
}

static int change_domain(struct eventset *set, int domain)
{
    struct set_options options = set->options;

    options.domain = component_resolve_domain(set->component == UNBOUND ? 0 : set->component,
                                              domain, PAPI_EINVAL_DOM);
    return options.domain < 0 ? options.domain : members_change_options(set, options);
}

int PAPI_set_opt(int option, PAPI_option_t *argument)
{
    struct eventset *set;

    if (!argument)
        return api_fail(NULL_ARGUMENT("argument"));
    if (option == PAPI_DEBUG)
        return api_result(api_set_debug(argument->debug.level, argument->debug.handler));
    if (!library_level())
        return api_fail(library_check_initialized());
    if (option == PAPI_DEFDOM)
        return PAPI_set_cmp_domain(argument->defdomain.domain, argument->defdomain.def_cidx);
    if (option != PAPI_DOMAIN)
        return api_fail(unknown_option(option));
    int status = api_begin_change(argument->domain.eventset, &set);
    return api_end_change(set,
                          status == PAPI_OK ? change_domain(set, argument->domain.domain) : status);
}

static int component_option(int option, int component)
{
    if (component_check_index(component) != PAPI_OK)
        return PAPI_ECMP;
    switch (option) {
    case PAPI_MAX_HWCTRS:
        return component_info(component)->num_cntrs;
    case PAPI_MAX_MPX_CTRS:
        return component_info(component)->num_mpx_cntrs;
    case PAPI_DEFDOM:
        return component_default_domain(component);
    case PAPI_DEFGRN:
        return component_info(component)->default_granularity;
    default:
        return unknown_option(option);
    }
}

int PAPI_get_cmp_opt(int option, PAPI_option_t *argument, int component)
{
    if (option != PAPI_COMPONENTINFO) {
        api_enter_anytime();
        return api_leave(component_option(option, component));
    }
    if (!argument)
        return api_fail(NULL_ARGUMENT("argument"));
    argument->cmp_info = (PAPI_component_info_t *)PAPI_get_component_info(component);
    return argument->cmp_info ? PAPI_OK : PAPI_ECMP;
}

static int get_domain(PAPI_domain_option_t *option)
{
    struct eventset *set;
    int status = api_begin_visit(option->eventset, &set);

    if (status == PAPI_OK)
        option->domain = set->options.domain ? set->options.domain : component_default_domain(0);
    return api_end_visit(set, status);
}

static int hardware_option(int option, PAPI_option_t *argument)
{
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();

    if (!hardware)
        return error_last_code();
    if (option != PAPI_HWINFO)
        return option == PAPI_CLOCKRATE ? hardware->cpu_max_mhz : hardware->ncpu;
    argument->hw_info = (PAPI_hw_info_t *)hardware;
    return PAPI_OK;
}

int PAPI_get_opt(int option, PAPI_option_t *argument)
{
    if (option == PAPI_LIB_VERSION)
        return PAPI_VERSION;
    if (!argument && (option == PAPI_DEBUG || option == PAPI_DOMAIN || option == PAPI_HWINFO))
        return api_fail(NULL_ARGUMENT("argument"));
    if (option == PAPI_DEBUG) {
        argument->debug = api_get_debug();
        return PAPI_OK;
    }
    if (!library_level())
        return api_fail(library_check_initialized());
    if (option == PAPI_DOMAIN)
        return get_domain(&argument->domain);
    if (option == PAPI_HWINFO || option == PAPI_CLOCKRATE || option == PAPI_MAX_CPUS)
        return hardware_option(option, argument);
    return PAPI_get_cmp_opt(option, argument, 0);
}
