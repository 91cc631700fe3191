#include "core/scope.h"

#include "platform/tasks.h"

#include <sched.h>
#include <stdlib.h>

static bool counts_cpus(const struct set_options *options)
{
    return options->has_cpu || options->granularity >= PAPI_GRN_SYS;
}

int scope_check(const struct set_options *options, int component)
{
    if (scope_is_caller_alone(options))
        return PAPI_OK;
    const PAPI_component_info_t *info = component_info(component);
    const char *lacking = options->attached_tid && !info->attach ? "attach to another thread"
                          : counts_cpus(options) && !info->cpu   ? "count whole CPUs"
                          : options->inherits && !info->inherit  ? "follow a thread's children"
                                                                 : NULL;
    if (lacking)
        return FAILF(PAPI_ECMP, "the component %s cannot %s", info->name, lacking);
    if (counts_cpus(options) && (options->attached_tid || options->inherits))
        return FAIL(PAPI_ECMP, "a set counts either CPUs or tasks, not both");
    if (options->has_cpu && (options->granularity & (PAPI_GRN_PROC | PAPI_GRN_SYS_CPU)))
        return FAIL(PAPI_ECMP, "a set attached to one CPU cannot count a process or all CPUs");
    return PAPI_OK;
}

static struct target first_target(const struct eventset *set)
{
    const struct set_options *options = &set->options;
    struct target target = {.cpu = -1, .domain = options->domain, .rotates = set->rotates};

    if (counts_cpus(options)) {
        target.tid = -1;
        target.cpu = options->has_cpu ? options->cpu : sched_getcpu();
        return target;
    }
    target.tid = options->attached_tid ? options->attached_tid : this_thread->tid;
    target.thread = scope_is_caller_alone(options) ? this_thread->identity : NULL;
    target.reach = options->inherits                       ? REACH_DESCENDANTS
                   : options->granularity == PAPI_GRN_PROC ? REACH_NEW_THREADS
                                                           : REACH_THREAD;
    return target;
}

static int spread_over(struct target model, const struct number_list *numbers,
                       struct targets *targets)
{
    int status = PAPI_OK, *varied = model.tid < 0 ? &model.cpu : &model.tid;

    for (int i = 0; i < numbers->count && status == PAPI_OK; i++) {
        *varied = numbers->each[i];
        status = targets_append(targets, model);
    }
    return status;
}

static bool lists_threads(const struct eventset *set)
{
    return set->options.granularity == PAPI_GRN_PROC && !component_at(0)->counts_processes;
}

int scope_list_targets(const struct eventset *set, struct targets *targets)
{
    struct target model = first_target(set);
    struct number_list numbers = {0};
    int status;

    if (lists_threads(set)) {
        status = tasks_list_threads(model.tid, &numbers);
    } else if (set->options.granularity == PAPI_GRN_SYS_CPU) {
        status = tasks_list_cpus(&numbers);
    } else {
        if (set->options.granularity == PAPI_GRN_PROC)
            model.reach = REACH_PROCESS;
        status = number_list_append(&numbers, model.tid < 0 ? model.cpu : model.tid);
    }
    if (status == PAPI_OK)
        status = spread_over(model, &numbers, targets);
    free(numbers.each);
    return status;
}

bool scope_has_changed(const struct eventset *set)
{
    struct number_list now = {0};

    if (!set->targets.count || !lists_threads(set))
        return false;
    bool has_changed = tasks_list_threads(first_target(set).tid, &now) == PAPI_OK;
    if (has_changed && now.count == set->targets.count) {
        has_changed = false;
        for (int i = 0; i < now.count; i++)
            has_changed |= now.each[i] != set->targets.each[i].tid;
    }
    free(now.each);
    return has_changed;
}
