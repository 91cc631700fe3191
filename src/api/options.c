/* The options of the library and of its components. */
#include "api/api.h"

#include "api/set_options.h"
#include "api/versioned.h"
#include "core/overflow/alarms.h"
#include "core/registry/settings.h"

#include <sys/time.h>

static int unknown_option(int option)
{
    return FAILF(PAPI_EINVAL, "this call has no option %d", option);
}

int PAPI_set_cmp_domain(int domain, int component)
{
    library_load_component(component);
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

int PAPI_set_cmp_granularity(int granularity, int component)
{
    library_load_component(component);
    int status = api_enter();

    if (status == PAPI_OK)
        status = component_check_index(component);
    if (status == PAPI_OK)
        status = component_check_granularity(component, granularity);
    if (status == PAPI_OK)
        component_info(component)->default_granularity = granularity;
    return api_leave(status);
}

int PAPI_set_granularity(int granularity)
{
    return PAPI_set_cmp_granularity(granularity, 0);
}

static int set_interval(int *interval, int ns)
{
    if (ns <= 0)
        return FAIL(PAPI_EINVAL, "the interval must be positive");
    *interval = settings_practical_ns(ns);
    return PAPI_OK;
}

static int set_timer(PAPI_itimer_option_t *timer)
{
    int number = timer->itimer_sig;

    if (timer->itimer_num < ITIMER_REAL || timer->itimer_num > ITIMER_PROF)
        return FAIL(PAPI_EINVAL, "the timer must be ITIMER_REAL, ITIMER_VIRTUAL or ITIMER_PROF");
    if (number <= 0 || number >= NSIG || number == SIGKILL || number == SIGSTOP ||
        number == SIGURG || number == OVERFLOW_SIGNAL)
        return FAILF(PAPI_EINVAL, "signal %d cannot serve the timer", number);
    settings.timer.itimer_num = timer->itimer_num;
    settings.timer.itimer_sig = number;
    if (timer->ns > 0)
        settings.timer.ns = settings_practical_ns(timer->ns);
    return PAPI_OK;
}

static int set_library_option(int option, PAPI_option_t *argument)
{
    switch (option) {
    case PAPI_DEF_MPX_NS:
        return set_interval(&settings.slice_ns, argument->multiplex.ns);
    case PAPI_DEF_ITIMER_NS:
        return set_interval(&settings.timer.ns, argument->itimer.ns);
    case PAPI_DEF_ITIMER:
        return set_timer(&argument->itimer);
    case PAPI_USER_EVENTS_FILE:
        return PAPI_OK;
    default:
        return unknown_option(option);
    }
}

int PAPI_set_opt(int option, PAPI_option_t *argument)
{
    if (option != PAPI_DEBUG && !library_level())
        return api_fail(library_check_initialized());
    if (!argument)
        return api_fail(NULL_ARGUMENT("argument"));
    if (option == PAPI_DEBUG)
        return api_result(api_set_debug(argument->debug.level, argument->debug.handler));
    if (api_is_set_option(option))
        return api_put_set_option(option, argument);
    if (option == PAPI_DEFDOM)
        return PAPI_set_cmp_domain(argument->defdomain.domain, argument->defdomain.def_cidx);
    if (option == PAPI_DEFGRN)
        return PAPI_set_cmp_granularity(argument->defgranularity.granularity,
                                        argument->defgranularity.def_cidx);
    library_lock();
    return api_leave(set_library_option(option, argument));
}

static int component_number(int option, int component)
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
        return component_default_granularity(component);
    default:
        return unknown_option(option);
    }
}

static int found(const void *record)
{
    return record ? PAPI_OK : error_last_code();
}

int api_get_cmp_opt(int option, PAPI_option_t *argument, int component)
{
    library_load_component(component);
    if (option != PAPI_COMPONENTINFO && option != PAPI_SHLIBINFO) {
        api_enter_anytime();
        return api_leave(component_number(option, component));
    }
    if (!argument)
        return api_fail(NULL_ARGUMENT("argument"));
    if (option == PAPI_SHLIBINFO)
        return found(argument->shlib_info = (PAPI_shlib_info_t *)PAPI_get_shared_lib_info());
    argument->cmp_info = api_get_component_info(component);
    return argument->cmp_info ? PAPI_OK : PAPI_ECMP;
}

static int fill_argument(int option, PAPI_option_t *argument)
{
    switch (option) {
    case PAPI_DEBUG:
        argument->debug = api_get_debug();
        return PAPI_OK;
    case PAPI_DEF_MPX_NS:
        argument->multiplex.ns = settings.slice_ns;
        return PAPI_OK;
    case PAPI_DEF_ITIMER_NS:
    case PAPI_DEF_ITIMER:
        argument->itimer = settings.timer;
        return PAPI_OK;
    case PAPI_PRELOAD:
        argument->preload = (PAPI_preload_info_t){"LD_PRELOAD", ' ', "LD_LIBRARY_PATH", ':'};
        return PAPI_OK;
    case PAPI_HWINFO:
        return found(argument->hw_info = (PAPI_hw_info_t *)PAPI_get_hardware_info());
    case PAPI_EXEINFO:
        return found(argument->exe_info = (PAPI_exe_info_t *)PAPI_get_executable_info());
    default:
        return api_is_set_option(option) ? api_get_set_option(option, argument)
                                         : api_get_cmp_opt(option, argument, 0);
    }
}

int api_get_opt(int option, PAPI_option_t *argument)
{
    const PAPI_hw_info_t *hardware;

    if (option != PAPI_DEBUG && !library_level())
        return api_fail(library_check_initialized());
    switch (option) {
    case PAPI_CLOCKRATE:
    case PAPI_MAX_CPUS:
        hardware = PAPI_get_hardware_info();
        return !hardware                  ? error_last_code()
               : option == PAPI_CLOCKRATE ? hardware->cpu_max_mhz
                                          : hardware->ncpu;
    case PAPI_MAX_HWCTRS:
    case PAPI_MAX_MPX_CTRS:
    case PAPI_DEFDOM:
    case PAPI_DEFGRN:
        return api_get_cmp_opt(option, argument, 0);
    default:
        return argument ? fill_argument(option, argument) : api_fail(NULL_ARGUMENT("argument"));
    }
}
