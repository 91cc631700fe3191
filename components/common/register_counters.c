#include "register_counters.h"

#include "base/thread_id.h"
#include "event_select.h"
#include "kernel_names.h"
#include "perf/diagnosis.h"
#include "perf/schedule.h"
#include "perf/sysfs_pmus.h"
#include "perf/topdown.h"
#include "usage_counters.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * An overflow stops a whole bank until its signal is handled, and what happened meanwhile would be
 * lost. So a sampled member has an overflow counter in a bank of its own, which does nothing but
 * interrupt.
 */
struct register_counters {
    struct banked banked;
    struct tally_counters_ops ops;
    const struct bank_interface *interface;
    struct tally_target target;
    struct bank_program program;
    void *overflow_counters[BANK_SIZE];
    atomic_bool has_failed; /* since its last rewind */
};

static struct register_counters *group_of(struct tally_counters *counters)
{
    return (struct register_counters *)counters;
}

static int try_program(const struct bank_interface *interface, const struct bank_program *program)
{
    struct tally_target caller = {TARGET_HEAD, .tid = current_tid(), .cpu = -1,
                                  .thread = arch_thread()};
    void *bank;

    if (interface->open(&caller, program, &bank) != 0)
        return -errno;
    interface->close(bank, false);
    return 0;
}

static int try_event(const struct bank_interface *interface, struct perf_event_attr attr,
                     int copies)
{
    struct bank_program program = {.count = copies};

    for (int i = 0; i < copies; i++)
        select_from_event(&attr, &program.selects[i]);
    return try_program(interface, &program);
}

static bool has_pmu(const struct bank_interface *interface)
{
    return try_event(interface, perf_user_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES), 1) ==
           0;
}

/* Instructions have a fixed counter on Intel, which would flatter the total. */
static int count_counters(const struct bank_interface *interface)
{
    struct perf_event_attr attr = perf_user_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES);
    int count = 0;

    if (try_event(interface, attr, 1) != 0)
        attr.config = PERF_COUNT_HW_INSTRUCTIONS;
    while (count < BANK_SIZE && try_event(interface, attr, count + 1) == 0)
        count++;
    return count;
}

int register_probe(const struct bank_interface *interface)
{
    struct perf_event_attr attr = perf_user_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);

    return perf_judge_probe(try_event(interface, attr, 1), &attr);
}

void register_describe(const struct bank_interface *interface, PAPI_component_info_t *info)
{
    struct perf_event_attr with_kernel = {.type = PERF_TYPE_SOFTWARE,
                                          .config = PERF_COUNT_SW_TASK_CLOCK};

    kernel_names_describe(count_counters(interface), info);
    info->available_domains =
        PAPI_DOM_USER | (try_event(interface, with_kernel, 1) == -EPERM ? 0 : PAPI_DOM_KERNEL);
    info->hardware_intr = info->attach = 1;
}

int register_list(const struct bank_interface *interface, const char *parent,
                  tally_name_visitor *visit, void *context)
{
    return kernel_names_list(has_pmu(interface), parent, visit, context);
}

int register_read_failed(struct tally_counters *counters, int saved_errno)
{
    bool is_lost = errno == EBUSY;

    STORE_RELAXED(group_of(counters)->has_failed, true);
    errno = saved_errno;
    return is_lost
               ? FAIL(PAPI_ECLOST,
                      "other events took the counters, and this backend cannot make up for that")
               : FAIL(PAPI_ESYS, "the kernel refused to read the counters");
}

static void close_overflow_counter(struct register_counters *group, int member,
                                   bool in_forked_child)
{
    if (group->overflow_counters[member])
        group->interface->close(group->overflow_counters[member], in_forked_child);
    group->overflow_counters[member] = NULL;
}

/* Counting comes first. A member whose overflow counter finds no counter is polled. */
static void fit_overflow_counters(struct register_counters *group)
{
    struct bank_program all = group->program;

    for (int i = 0; group->banked.base.uses_pmu && i < group->program.count; i++) {
        if (!group->overflow_counters[i])
            continue;
        if (all.count < BANK_SIZE)
            all.selects[all.count++] = group->program.selects[i];
        if (all.count == BANK_SIZE || try_program(group->interface, &all) != 0) {
            close_overflow_counter(group, i, false);
            all.count--;
        }
    }
}

/* An overflow counter also counts the start of its members, which must not fill a whole period. */
static uint64_t overflow_period(const struct perf_event_attr *attr)
{
    enum { SHORTEST = 5000 };
    uint64_t period = attr->sample_period;

    return !period || perf_is_software(attr) ? period : (SHORTEST + period - 1) / period * period;
}

/* Opens the longer bank before it lets go of the old one. Returns 0 or -errno. */
static int append(struct register_counters *group, const struct perf_event_attr *attr, int signal)
{
    struct bank_program longer = group->program;
    int member = longer.count++;
    void *bank;

    if (attr->precise_ip || !select_from_event(attr, &longer.selects[member]))
        return -EOPNOTSUPP;
    if (group->interface->open(&group->target, &longer, &bank) != 0)
        return -errno;
    if (group->banked.bank)
        group->interface->close(group->banked.bank, false);
    group->banked.bank = bank;
    group->program = longer;
    struct bank_program overflow_counter = {.selects = {longer.selects[member]},
                                            .count = 1,
                                            .period = overflow_period(attr),
                                            .signal = signal};
    /* A real-time signal that is sent during an exec kills the new program. */
    if (signal >= SIGRTMIN && (!attr->exclude_kernel || group->interface->signals_late))
        overflow_counter.period = 0;
    if (overflow_counter.period && group->interface->open(&group->target, &overflow_counter,
                                                          &group->overflow_counters[member]) != 0)
        group->overflow_counters[member] = NULL;
    fit_overflow_counters(group);
    return 0;
}

static int join(struct tally_counters *counters, const struct tally_request *request)
{
    struct register_counters *group = group_of(counters);
    struct perf_event_attr attr = kernel_event_for(request, &group->target);

    if (perf_is_software(&attr) == counters->uses_pmu || group->program.count == BANK_SIZE)
        return TALLY_COUNTERS_FOREIGN;
    /* The interface may run out of registers by itself. Otherwise the scheduler notes the cause. */
    perf_schedule_note_full();
    int result = append(group, &attr, request->signal);
    if (result == -ENOSPC)
        return PAPI_ECNFLCT;
    return result == 0 ? PAPI_OK : TALLY_COUNTERS_FOREIGN;
}

/* The members start last and stop first, so that they count little of all this. */
static int enable(struct tally_counters *counters)
{
    struct register_counters *group = group_of(counters);
    int saved_errno = errno, result = 0;

    for (int i = 0; i < group->program.count; i++)
        if (group->overflow_counters[i])
            result |= group->interface->start(group->overflow_counters[i]);
    result |= group->interface->start(group->banked.bank);
    /* Whatever a target that is gone had counted stays readable. */
    bool is_fine = result == 0 || (!group->target.thread && (errno == ESRCH || errno == EINVAL));
    errno = saved_errno;
    if (is_fine)
        return PAPI_OK;
    STORE_RELAXED(group->has_failed, true);
    return FAIL(PAPI_ESYS, "the counters cannot be started");
}

static int disable(struct tally_counters *counters)
{
    struct register_counters *group = group_of(counters);
    int saved_errno = errno, status = PAPI_OK;

    if (group->interface->stop(group->banked.bank) != 0)
        STORE_RELAXED(group->has_failed, true);
    for (int i = 0; i < group->program.count; i++)
        if (group->overflow_counters[i] &&
            group->interface->stop(group->overflow_counters[i]) != 0 && errno == EBUSY)
            status = TALLY_COUNTERS_LOST_INTERRUPT;
    errno = saved_errno;
    return status;
}

static void recover(struct tally_counters *counters)
{
    struct register_counters *group = group_of(counters);
    int saved_errno = errno;

    if (counters->uses_pmu || LOAD_RELAXED(group->has_failed))
        STORE_RELAXED(group->has_failed, group->interface->rewind(group->banked.bank) != 0);
    errno = saved_errno;
}

static int resume_period(struct tally_counters *counters, int member, uint64_t done)
{
    (void)done;
    return group_of(counters)->overflow_counters[member] ? PAPI_OK : PAPI_ENOSUPP;
}

static void close_group(struct tally_counters *counters, bool in_forked_child)
{
    struct register_counters *group = group_of(counters);

    for (int i = 0; i < group->program.count; i++)
        close_overflow_counter(group, i, in_forked_child);
    if (group->banked.bank)
        group->interface->close(group->banked.bank, in_forked_child);
    free(group);
}

static int explain(const struct bank_interface *interface, int result,
                   const struct perf_event_attr *attr, const struct tally_target *target)
{
    if (result == -EOPNOTSUPP)
        return FAILF(PAPI_ENOEVNT,
                     "it does not fit the registers of %s; TALLY_BACKEND=perf_event may count it",
                     interface->name);
    if (result == -EINVAL || result == -ENOSPC)
        return perf_explain_missing_event(attr, has_pmu(interface));
    return perf_explain_refusal(result, attr, target->cpu >= 0);
}

int register_open(const struct bank_interface *interface, const struct tally_request *request,
                  const struct tally_target *target, struct tally_counters **counters)
{
    struct perf_event_attr attr = kernel_event_for(request, target);

    if (perf_is_on_core(&attr) && perf_is_hybrid())
        return FAILF(PAPI_ENOEVNT,
                     "%s knows only one kind of core, and this CPU has several; use "
                     "TALLY_BACKEND=perf_event",
                     interface->name);
    if (perf_is_topdown(&attr))
        return FAILF(PAPI_ENOEVNT, "%s knows no top-down events; use TALLY_BACKEND=perf_event",
                     interface->name);
    struct register_counters *group = calloc(1, sizeof *group);
    if (!group)
        return FAIL_NO_MEMORY();
    group->ops = (struct tally_counters_ops){.size = sizeof group->ops,
                                             .join = join,
                                             .enable = enable,
                                             .disable = disable,
                                             .read = interface->read,
                                             .close = close_group,
                                             .recover = recover,
                                             .resume_period = resume_period};
    group->banked.base =
        (struct tally_counters){.ops = &group->ops, .uses_pmu = !perf_is_software(&attr)};
    group->interface = interface;
    group->target = *target;
    group->program.keeps_time = target->rotates && group->banked.base.uses_pmu;
    int result = append(group, &attr, request->signal);
    if (result == 0) {
        *counters = &group->banked.base;
        return PAPI_OK;
    }
    free(group);
    if (result == -EPERM && usage_stands_in(request, target))
        return usage_counters_open(request, target, 1U << USAGE_SWITCHES, counters);
    return explain(interface, result, &attr, target);
}
