#include "component/register_counters.h"

#include "component/kernel_names.h"
#include "component/usage_counters.h"
#include "legacy/event_select.h"
#include "perf/diagnosis.h"
#include "perf/sysfs_pmus.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * An overflow stops a whole bank until its signal is handled, and what happened meanwhile would be
 * lost. So a sampled member has a twin in a bank of its own, which does nothing but interrupt.
 */
struct register_counters {
    struct banked banked;
    struct counters_ops ops;
    const struct bank_interface *interface;
    struct target target;
    struct bank_program program;
    void *twins[BANK_SIZE];
    atomic_bool has_failed; /* since its last rewind */
};

static struct register_counters *group_of(struct counters *counters)
{
    return (struct register_counters *)counters;
}

static int try_program(const struct bank_interface *interface, const struct bank_program *program)
{
    struct target caller = {.tid = gettid(), .cpu = -1, .thread = arch_thread()};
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

void register_list(const struct bank_interface *interface, const char *parent, name_visitor *visit,
                   void *context)
{
    kernel_names_list(has_pmu(interface), parent, visit, context);
}

int register_read_failed(struct counters *counters, int saved_errno)
{
    bool is_lost = errno == EBUSY;

    STORE_RELAXED(group_of(counters)->has_failed, true);
    errno = saved_errno;
    return is_lost
               ? FAIL(PAPI_ECLOST,
                      "other events took the counters, and this backend cannot make up for that")
               : FAIL(PAPI_ESYS, "the kernel refused to read the counters");
}

static void close_twin(struct register_counters *group, int member, bool in_forked_child)
{
    if (group->twins[member])
        group->interface->close(group->twins[member], in_forked_child);
    group->twins[member] = NULL;
}

/* Counting comes first. A member whose twin finds no counter is polled. */
static void fit_twins(struct register_counters *group)
{
    struct bank_program all = group->program;

    for (int i = 0; group->banked.base.is_scarce && i < group->program.count; i++) {
        if (!group->twins[i])
            continue;
        if (all.count < BANK_SIZE)
            all.selects[all.count++] = group->program.selects[i];
        if (all.count == BANK_SIZE || try_program(group->interface, &all) != 0) {
            close_twin(group, i, false);
            all.count--;
        }
    }
}

/* A twin also counts the start of its members, which must not fill a whole period. */
static uint64_t twin_period(const struct perf_event_attr *attr)
{
    enum { SHORTEST = 5000 };
    uint64_t period = attr->sample_period;

    return !period || perf_is_software(attr) ? period : (SHORTEST + period - 1) / period * period;
}

/* Opens the longer bank before it lets go of the old one. Returns 0 or -errno. */
static int append(struct register_counters *group, const struct perf_event_attr *attr)
{
    struct bank_program longer = group->program;
    int member = longer.count++;
    void *bank;

    if (!select_from_event(attr, &longer.selects[member]))
        return -EOPNOTSUPP;
    if (group->interface->open(&group->target, &longer, &bank) != 0)
        return -errno;
    if (group->banked.bank)
        group->interface->close(group->banked.bank, false);
    group->banked.bank = bank;
    group->program = longer;
    struct bank_program twin = {
        .selects = {longer.selects[member]}, .count = 1, .period = twin_period(attr)};
    if (twin.period && group->interface->open(&group->target, &twin, &group->twins[member]) != 0)
        group->twins[member] = NULL;
    fit_twins(group);
    return 0;
}

static int join(struct counters *counters, const struct request *request)
{
    struct register_counters *group = group_of(counters);
    struct perf_event_attr attr = kernel_event_for(request, &group->target);

    if (perf_is_software(&attr) == counters->is_scarce || group->program.count == BANK_SIZE)
        return COUNTERS_FOREIGN;
    int result = append(group, &attr);
    if (result == -ENOSPC)
        return perf_explain_full_pmu();
    return result == 0 ? PAPI_OK : COUNTERS_FOREIGN;
}

/* The members start last and stop first, so that they count little of all this. */
static int enable(struct counters *counters)
{
    struct register_counters *group = group_of(counters);
    int saved_errno = errno, result = 0;

    for (int i = 0; i < group->program.count; i++)
        if (group->twins[i])
            result |= group->interface->start(group->twins[i]);
    result |= group->interface->start(group->banked.bank);
    /* Whatever a target that is gone had counted stays readable. */
    bool is_fine = result == 0 || (!group->target.thread && (errno == ESRCH || errno == EINVAL));
    errno = saved_errno;
    if (is_fine)
        return PAPI_OK;
    STORE_RELAXED(group->has_failed, true);
    return FAIL(PAPI_ESYS, "the counters cannot be started");
}

static int disable(struct counters *counters)
{
    struct register_counters *group = group_of(counters);
    int saved_errno = errno;

    if (group->interface->stop(group->banked.bank) != 0)
        STORE_RELAXED(group->has_failed, true);
    for (int i = 0; i < group->program.count; i++)
        if (group->twins[i])
            group->interface->stop(group->twins[i]);
    errno = saved_errno;
    return PAPI_OK;
}

static void recover(struct counters *counters)
{
    struct register_counters *group = group_of(counters);
    int saved_errno = errno;

    if (counters->is_scarce || LOAD_RELAXED(group->has_failed))
        STORE_RELAXED(group->has_failed, group->interface->rewind(group->banked.bank) != 0);
    errno = saved_errno;
}

static int restart_period(struct counters *counters, int member)
{
    struct register_counters *group = group_of(counters);
    int saved_errno = errno;
    bool interrupts = group->twins[member] && group->interface->rewind(group->twins[member]) == 0;

    errno = saved_errno;
    return interrupts ? PAPI_OK : PAPI_ENOSUPP;
}

static void close_group(struct counters *counters, bool in_forked_child)
{
    struct register_counters *group = group_of(counters);

    for (int i = 0; i < group->program.count; i++)
        close_twin(group, i, in_forked_child);
    if (group->banked.bank)
        group->interface->close(group->banked.bank, in_forked_child);
    free(group);
}

static int explain(const struct bank_interface *interface, int result,
                   const struct perf_event_attr *attr, const struct target *target)
{
    if (result == -EOPNOTSUPP)
        return FAILF(PAPI_ENOEVNT,
                     "it does not fit the registers of %s; TALLY_BACKEND=perf_event may count it",
                     interface->name);
    if (result == -EINVAL || result == -ENOSPC)
        return perf_explain_missing_event(attr, has_pmu(interface));
    return perf_explain_refusal(result, attr, target->cpu >= 0);
}

int register_open(const struct bank_interface *interface, const struct request *request,
                  const struct target *target, struct counters **counters)
{
    struct perf_event_attr attr = kernel_event_for(request, target);

    if (perf_is_on_core(&attr) && perf_is_hybrid())
        return FAILF(PAPI_ENOEVNT,
                     "%s knows only one kind of core, and this CPU has several; use "
                     "TALLY_BACKEND=perf_event",
                     interface->name);
    struct register_counters *group = calloc(1, sizeof *group);
    if (!group)
        return FAIL_NO_MEMORY();
    group->ops = (struct counters_ops){.join = join,
                                       .enable = enable,
                                       .disable = disable,
                                       .read = interface->read,
                                       .close = close_group,
                                       .recover = recover,
                                       .restart_period = restart_period};
    group->banked.base =
        (struct counters){.ops = &group->ops, .is_scarce = !perf_is_software(&attr)};
    group->interface = interface;
    group->target = *target;
    group->program.keeps_time = target->rotates && group->banked.base.is_scarce;
    int result = append(group, &attr);
    if (result == 0) {
        *counters = &group->banked.base;
        return PAPI_OK;
    }
    free(group);
    if (result == -EPERM && usage_stands_in(request, target))
        return usage_counters_open(request, target, 1U << USAGE_SWITCHES, counters);
    return explain(interface, result, &attr, target);
}
