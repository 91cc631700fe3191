/* Which events share a kernel group, and how each must be opened. */
#include "component/perf_counters.h"

#include "base/notice.h"
#include "base/text.h"
#include "component/kernel_names.h"
#include "component/usage_counters.h"
#include "perf/diagnosis.h"
#include "perf/group.h"
#include "perf/sysfs_pmus.h"

#include <stdlib.h>

struct perf_counters {
    struct counters base;
    struct perf_group group;
    struct target target;
    char uncore_family[PMU_NAME_SIZE];
    int uncore_cpu;
};

static struct perf_group *group_of(struct counters *counters)
{
    return &((struct perf_counters *)counters)->group;
}

/* Intel's top-down slots and metrics. rdpmc would give packed fractions instead of counts. */
static bool is_slots(const struct perf_event_attr *attr)
{
    return ARCH_HAS_TOPDOWN && attr->type == PERF_TYPE_RAW && (attr->config & 0xffff) == 0x0400;
}

static bool is_slot_metric(const struct perf_event_attr *attr)
{
    return ARCH_HAS_TOPDOWN && attr->type == PERF_TYPE_RAW && (attr->config & 0xf0ff) == 0x8000;
}

/* A kind of core that lacks the event gets one that counts no level, to keep the times whole. */
static void aim_at_core_type(const struct perf_encoding *encoding, int core_type,
                             struct perf_event_attr *attr)
{
    enum { TYPE_SHIFT = 32, ARM_INSTRUCTIONS = 0x08, ARM_CYCLES = 0x11 };
    const struct pmu *pmu = &core_pmus()->each[core_type];

    attr->config = encoding_config_on(encoding, core_type);
    if (!encoding_counts_on(encoding, core_type)) {
        *attr = (struct perf_event_attr){.type = PERF_TYPE_HARDWARE,
                                         .config = PERF_COUNT_HW_INSTRUCTIONS,
                                         .inherit = attr->inherit,
                                         .inherit_thread = attr->inherit_thread};
        perf_attr_set_domain(attr, 0);
    }
    /* Before Linux 6.6, Arm's driver knows no PMU type in a generic event. */
    if (attr->type == PERF_TYPE_HARDWARE && attr->config <= PERF_COUNT_HW_INSTRUCTIONS &&
        text_after(pmu->name, "armv")) {
        attr->config = attr->config == PERF_COUNT_HW_INSTRUCTIONS ? ARM_INSTRUCTIONS : ARM_CYCLES;
        attr->type = pmu->type;
    } else if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE) {
        attr->config |= (uint64_t)pmu->type << TYPE_SHIFT;
    } else {
        attr->type = pmu->type;
    }
}

static struct perf_event_attr attr_for(const struct request *request, const struct target *target)
{
    const struct perf_encoding *encoding = perf_encoding_of(request->event);
    struct perf_event_attr attr = kernel_event_for(request, target);
    int core_type = target->pmu_type ? core_pmu_of_type(target->pmu_type) : -1;

    if (core_type >= 0 && perf_is_on_core(&attr))
        aim_at_core_type(encoding, core_type, &attr);
    else if (*encoding->uncore_family)
        attr.type = target->pmu_type;
    return attr;
}

/* On a hybrid CPU the thread could move, in mid-read, to a core that lacks the counter. */
static bool wants_user_reads(const struct perf_event_attr *attr, const struct target *target)
{
    return target->thread && perf_is_on_core(attr) && !is_slots(attr) && !is_slot_metric(attr) &&
           !perf_is_hybrid();
}

/* Software events stay apart, or they would count only while the hardware ones have counters. */
static bool may_follow(const struct perf_event_attr *leader, const struct perf_event_attr *attr)
{
    if (perf_is_software(leader) || perf_is_software(attr))
        return perf_is_software(leader) == perf_is_software(attr);
    if (is_slots(attr) || is_slot_metric(attr))
        return is_slots(leader) && !is_slots(attr);
    return leader->type == attr->type || (perf_is_on_core(leader) && perf_is_on_core(attr));
}

/* Drops what this kernel or PMU cannot do, as long as the counts stay meaningful. */
static int add_event(struct perf_counters *counters, struct perf_event_attr *attr)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    struct perf_group *group = &counters->group;
    bool user_reads = wants_user_reads(attr, &counters->target);
    int result = perf_group_add(group, attr, user_reads);

    if ((result == -EOPNOTSUPP || result == -EINVAL) && attr->sample_period) {
        attr->sample_period = 0;
        result = perf_group_add(group, attr, user_reads);
    }
    if (result == -EINVAL && attr->inherit_thread &&
        (!group->size || !group->members[0].attr.inherit_thread)) {
        attr->inherit_thread = 0;
        result = perf_group_add(group, attr, user_reads);
        if (result == 0)
            notice_once(&warned, "before Linux 5.13, PAPI_GRN_PROC counts new child processes too");
    }
    if (result == 0 && attr->sample_period)
        perf_group_signal(group, group->size - 1, counters->target.tid, INTERRUPT_SIGNAL);
    return result;
}

static bool has_same_units(const struct perf_counters *counters,
                           const struct perf_encoding *encoding)
{
    return text_equal(counters->uncore_family, encoding->uncore_family) &&
           counters->uncore_cpu == (encoding->has_cpu ? encoding->cpu : -1);
}

static int join(struct counters *counters, const struct request *request)
{
    const struct target *target = &((struct perf_counters *)counters)->target;
    struct perf_group *group = group_of(counters);
    struct perf_event_attr attr = attr_for(request, target);

    if (group->is_solitary ||
        !has_same_units((struct perf_counters *)counters, perf_encoding_of(request->event)) ||
        !may_follow(&group->members[0].attr, &attr))
        return COUNTERS_FOREIGN;
    bool may_fit = !counters->is_scarce || perf_group_has_room(group, &attr);
    int result = may_fit ? add_event((struct perf_counters *)counters, &attr) : -EINVAL;
    if (result == 0)
        return PAPI_OK;
    /* EINVAL stands for a full PMU as well as for a bad event. */
    if (counters->is_scarce && (result == -EINVAL || result == -ENOSPC || result == -E2BIG) &&
        perf_try_open(&attr, group->tid, group->cpu) == 0)
        return perf_explain_full_pmu();
    /* Opening it in a group of its own finds a way, or the reason. */
    return COUNTERS_FOREIGN;
}

static int checked(int result)
{
    if (LIKELY(result == 0))
        return PAPI_OK;
    if (result == -EBUSY)
        return FAIL(PAPI_ECLOST, "the kernel took the counters away");
    return FAIL(
        PAPI_ESYS,
        "the kernel refused a call on an event's descriptor; the program may have closed it");
}

static int enable(struct counters *counters)
{
    return checked(perf_group_enable(group_of(counters)));
}

static int disable(struct counters *counters)
{
    return checked(perf_group_disable(group_of(counters)));
}

static int read_group(struct counters *counters, struct reading *reading)
{
    return checked(perf_group_read(group_of(counters), reading));
}

static void close_group(struct counters *counters, bool in_forked_child)
{
    perf_group_close(group_of(counters), in_forked_child);
    free(counters);
}

static perf_page *user_page(struct counters *counters, int member)
{
    return group_of(counters)->members[member].page;
}

static int rehearse(struct counters *counters)
{
    /* Every PMU has room for this many beside the watchdog, which spares most sets the trial. */
    enum { ALWAYS_FITS = 2 };
    const struct perf_group *group = group_of(counters);

    if (!counters->is_scarce || group->size <= ALWAYS_FITS || perf_is_hybrid() ||
        perf_group_can_run(group))
        return PAPI_OK;
    return FAIL(PAPI_ECNFLCT, "the last counter is held by a pinned event, probably the NMI "
                              "watchdog; as root, run: sysctl kernel.nmi_watchdog=0");
}

static int restart_period(struct counters *counters, int member)
{
    return perf_group_restart_period(group_of(counters), member) == 0 ? PAPI_OK : PAPI_ENOSUPP;
}

static const struct counters_ops perf_ops = {
    .join = join,
    .enable = enable,
    .disable = disable,
    .read = read_group,
    .close = close_group,
    .user_page = user_page,
    .rehearse = rehearse,
    .restart_period = restart_period,
};

int perf_counters_open(const struct request *request, const struct target *target,
                       struct counters **counters)
{
    struct perf_event_attr attr = attr_for(request, target);
    struct perf_counters *opened = malloc(sizeof *opened);

    if (!opened)
        return FAIL_NO_MEMORY();
    opened->base = (struct counters){.ops = &perf_ops, .is_scarce = perf_is_on_core(&attr)};
    opened->target = *target;
    const struct perf_encoding *encoding = perf_encoding_of(request->event);
    TEXT_COPY(opened->uncore_family, encoding->uncore_family);
    opened->uncore_cpu = encoding->has_cpu ? encoding->cpu : -1;
    perf_group_init(&opened->group, target->thread ? 0 : target->tid, target->cpu);
    int result = add_event(opened, &attr);
    if (result == 0) {
        *counters = &opened->base;
        return PAPI_OK;
    }
    close_group(&opened->base, false);
    if (result == -EACCES && usage_stands_in(request, target))
        return usage_counters_open(request, target, 1U << USAGE_SWITCHES, counters);
    if (result == -EINVAL && is_slot_metric(&attr))
        return FAIL(PAPI_ECNFLCT, "a top-down metric needs TOPDOWN:SLOTS before it in the set");
    return perf_explain_refusal(result, &attr, target->cpu >= 0);
}
