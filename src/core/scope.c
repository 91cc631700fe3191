#include "core/scope.h"

#include "base/notice.h"
#include "platform/clock.h"
#include "platform/tasks.h"

#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static bool counts_cpus(const struct set_options *options)
{
    return options->has_cpu || options->granularity >= PAPI_GRN_SYS;
}

int scope_check(const struct set_options *options, int component)
{
    if (options->has_cgroup &&
        (!counts_cpus(options) || strcmp(component_info(component)->name, "perf_event") != 0))
        return FAIL(PAPI_ECMP, "only the component perf_event counts a cgroup, and only on CPUs");
    if (scope_is_caller_alone(options))
        return PAPI_OK;
    const PAPI_component_info_t *info = component_info(component);
    bool lacks_process =
        component && options->granularity & PAPI_GRN_PROC & ~info->available_granularities;
    const char *lacking = options->attached_tid && !info->attach ? "attach to another thread"
                          : counts_cpus(options) && !info->cpu   ? "count whole CPUs"
                          : options->inherits && !info->inherit  ? "follow a thread's children"
                          : lacks_process                        ? "count a whole process"
                                                                 : NULL;
    if (lacking)
        return component_blame_displacement(
            component, FAILF(PAPI_ECMP, "the component %s cannot %s", info->name, lacking), true);
    if (counts_cpus(options) && (options->attached_tid || options->inherits))
        return FAIL(PAPI_ECMP, "a set counts either CPUs or tasks, not both");
    if (options->has_cpu && (options->granularity & (PAPI_GRN_PROC | PAPI_GRN_SYS_CPU)))
        return FAIL(PAPI_ECMP, "a set attached to one CPU cannot count a process or all CPUs");
    return PAPI_OK;
}

static struct tally_target first_target(const struct eventset *set)
{
    const struct set_options *options = &set->options;
    struct tally_target target = {TARGET_HEAD, .cpu = -1, .domain = options->domain};

    if (counts_cpus(options)) {
        target.tid = options->has_cgroup ? -2 - options->cgroup_fd : -1;
        target.cpu = options->has_cpu ? options->cpu : sched_getcpu();
        return target;
    }
    target.tid = options->attached_tid ? options->attached_tid : this_thread->tid;
    target.thread = scope_is_caller_alone(options) ? this_thread->identity : NULL;
    target.reach = options->inherits                       ? TALLY_REACH_DESCENDANTS
                   : options->granularity == PAPI_GRN_PROC ? TALLY_REACH_NEW_THREADS
                                                           : TALLY_REACH_THREAD;
    return target;
}

static int list_targets_like(struct tally_target model, const struct number_list *numbers,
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
    struct tally_target model = first_target(set);
    struct number_list numbers = {0};
    int status;

    if (lists_threads(set)) {
        status = tasks_list_threads(model.tid, &numbers);
    } else if (set->options.granularity == PAPI_GRN_SYS_CPU) {
        status = tasks_list_cpus(&numbers);
    } else {
        if (set->options.granularity == PAPI_GRN_PROC)
            model.reach = TALLY_REACH_PROCESS;
        status = number_list_append(&numbers, model.tid < 0 ? model.cpu : model.tid);
    }
    if (status == PAPI_OK)
        status = list_targets_like(model, &numbers, targets);
    free(numbers.each);
    return status;
}

/* Both lists are in the kernel's order, so this mostly steps through them side by side. */
static bool is_target(const struct targets *targets, pid_t tid, int *next)
{
    for (int i = 0; i < targets->count; i++) {
        *next = (*next + 1) % targets->count;
        if (targets->each[*next].tid == tid)
            return true;
    }
    return false;
}

/* A thread that serves one request is soon gone, and then does not matter. */
static bool has_lasting_newcomer(const struct eventset *set)
{
    enum { PATIENCE_MS = 20 };
    struct number_list now = {0};
    int next = -1, waited_ms = 0;

    if (tasks_list_threads(first_target(set).tid, &now) != PAPI_OK)
        now.count = 0;
    for (int i = 0; i < now.count && waited_ms < PATIENCE_MS; i++)
        if (!is_target(&set->targets, now.each[i], &next))
            while (sched_getscheduler(now.each[i]) >= 0 && ++waited_ms < PATIENCE_MS)
                poll(NULL, 0, 1);
    free(now.each);
    return waited_ms >= PATIENCE_MS;
}

bool scope_must_retry(const struct eventset *set, struct attachment *attachment)
{
    enum { LEAST_ATTEMPTS = 3, PATIENCE_NS = NS_PER_SECOND / 10 };
    static atomic_flag given = ATOMIC_FLAG_INIT;

    if (!set->targets.count || !lists_threads(set) || !has_lasting_newcomer(set))
        return false;
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    attachment->first_ns = attachment->attempts++ ? attachment->first_ns : now_ns;
    if (attachment->attempts < LEAST_ATTEMPTS || now_ns - attachment->first_ns < PATIENCE_NS)
        return true;
    attachment->has_given_up = true;
    notice_once(&given, "the process keeps starting threads, so those born while its events were "
                        "being opened may be left out");
    return false;
}
