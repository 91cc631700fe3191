#include "api/set_options.h"

#include "api/api.h"
#include "core/members.h"
#include "core/registry/settings.h"
#include "platform/tasks.h"

#include <limits.h>

bool api_is_set_option(int option)
{
    return option == PAPI_DOMAIN || option == PAPI_GRANUL || option == PAPI_MULTIPLEX ||
           option == PAPI_ATTACH || option == PAPI_DETACH || option == PAPI_CPU_ATTACH ||
           option == PAPI_INHERIT || option == PAPI_DATA_ADDRESS || option == PAPI_INSTR_ADDRESS;
}

/* All the other members of the union begin with the handle. */
static int handle_in(int option, const PAPI_option_t *argument)
{
    return option == PAPI_DOMAIN   ? argument->domain.eventset
           : option == PAPI_GRANUL ? argument->granularity.eventset
                                   : argument->attach.eventset;
}

static int multiplex(const PAPI_multiplex_option_t *request, struct set_options *options)
{
    if (options->multiplexes)
        return FAIL(PAPI_EINVAL, "the event set is multiplexed already");
    if (request->ns < 0)
        return FAIL(PAPI_EINVAL, "the time slice is negative");
    options->multiplexes = true;
    options->forces_rotation = request->flags & PAPI_MULTIPLEX_FORCE_SW;
    options->slice_ns = request->ns ? settings_practical_ns(request->ns) : 0;
    return PAPI_OK;
}

static int attach(unsigned long tid, struct set_options *options)
{
    if (options->attached_tid)
        return FAIL(PAPI_EINVAL, "the event set is attached already; detach it first");
    options->attached_tid = (pid_t)tid;
    return tasks_check_thread(tid);
}

static int detach(struct set_options *options)
{
    if (!options->attached_tid)
        return FAIL(PAPI_EINVAL, "the event set is not attached to a thread");
    options->attached_tid = 0;
    return PAPI_OK;
}

static int amend(int option, const PAPI_option_t *argument, int component,
                 struct set_options *options)
{
    switch (option) {
    case PAPI_DOMAIN:
        options->domain =
            component_resolve_domain(component, argument->domain.domain, PAPI_EINVAL_DOM);
        return options->domain < 0 ? options->domain : PAPI_OK;
    case PAPI_GRANUL:
        options->granularity = argument->granularity.granularity;
        return component_check_granularity(component, options->granularity);
    case PAPI_MULTIPLEX:
        return multiplex(&argument->multiplex, options);
    case PAPI_ATTACH:
        return attach(argument->attach.tid, options);
    case PAPI_DETACH:
        return detach(options);
    case PAPI_CPU_ATTACH:
        options->has_cpu = true;
        options->cpu = (int)argument->cpu.cpu_num;
        return tasks_check_cpu(argument->cpu.cpu_num);
    case PAPI_INHERIT:
        options->inherits = argument->inherit.inherit != PAPI_INHERIT_NONE;
        return PAPI_OK;
    default:
        return FAIL(PAPI_ENOSUPP, "no component can limit counting to a range of addresses");
    }
}

int api_put_set_option(int option, const PAPI_option_t *argument)
{
    struct eventset *set;
    int status = api_write_lock(handle_in(option, argument), &set);

    if (status != PAPI_OK)
        return api_write_unlock(set, status);
    struct set_options options = set->options;
    status = amend(option, argument, eventset_likely_component(set), &options);
    return api_write_unlock(set, status == PAPI_OK ? members_change_options(set, options) : status);
}

int tally_attach_cgroup(int set, int fd)
{
    struct eventset *found;
    int status = api_write_lock(set, &found);

    if (status != PAPI_OK)
        return api_write_unlock(found, status);
    struct set_options options = found->options;
    options.has_cgroup = fd >= 0;
    options.cgroup_fd = fd < INT_MAX - 1 ? fd : INT_MAX - 1;
    return api_write_unlock(found, members_change_options(found, options));
}

static int report(int option, const struct set_options *options, PAPI_option_t *argument)
{
    switch (option) {
    case PAPI_DOMAIN:
        argument->domain.domain = options->domain ? options->domain : component_default_domain(0);
        return PAPI_OK;
    case PAPI_GRANUL:
        argument->granularity.granularity =
            options->granularity ? options->granularity : component_default_granularity(0);
        return PAPI_OK;
    case PAPI_MULTIPLEX:
        argument->multiplex.ns = options->slice_ns ? options->slice_ns : settings.slice_ns;
        argument->multiplex.flags =
            options->forces_rotation ? PAPI_MULTIPLEX_FORCE_SW : PAPI_MULTIPLEX_DEFAULT;
        return options->multiplexes;
    case PAPI_ATTACH:
    case PAPI_DETACH:
        argument->attach.tid = (unsigned long)options->attached_tid;
        return (options->attached_tid != 0) == (option == PAPI_ATTACH);
    case PAPI_CPU_ATTACH:
        argument->cpu.cpu_num = (unsigned)options->cpu;
        return options->has_cpu;
    case PAPI_INHERIT:
        argument->inherit.inherit = options->inherits ? PAPI_INHERIT_ALL : PAPI_INHERIT_NONE;
        return PAPI_OK;
    default:
        return FAIL(PAPI_EINVAL, "an address range cannot be read back");
    }
}

int api_get_set_option(int option, PAPI_option_t *argument)
{
    struct eventset *set;
    int status = api_read_ref(handle_in(option, argument), &set);

    return api_read_unref(set,
                          status == PAPI_OK ? report(option, &set->options, argument) : status);
}

int PAPI_multiplex_init(void)
{
    return PAPI_OK;
}

int PAPI_set_multiplex(int set)
{
    return api_put_set_option(PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex.eventset = set});
}

int PAPI_get_multiplex(int set)
{
    return api_get_set_option(PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex.eventset = set}) > 0;
}

int PAPI_attach(int set, unsigned long tid)
{
    return api_put_set_option(PAPI_ATTACH, &(PAPI_option_t){.attach = {set, tid}});
}

int PAPI_detach(int set)
{
    return api_put_set_option(PAPI_DETACH, &(PAPI_option_t){.attach.eventset = set});
}
