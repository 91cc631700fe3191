#include "perf/core_types.h"

#include "base/text.h"

/* A generic event carries its PMU's type in the upper half of its config. */
enum { TYPE_SHIFT = 32 };

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

void core_type_aim(int core_type, struct perf_event_attr *attr)
{
    enum { ARM_INSTRUCTIONS = 0x08, ARM_CYCLES = 0x11 };
    const struct pmu *pmu = &core_pmus()->each[core_type];

    if (!core_pmus()->need_aiming)
        return;
    /* Before Linux 6.6, Arm's driver knows no PMU type in a generic event. */
    if (attr->type == PERF_TYPE_HARDWARE && attr->config <= PERF_COUNT_HW_INSTRUCTIONS &&
        text_after(pmu->name, "armv")) {
        attr->config = attr->config == PERF_COUNT_HW_INSTRUCTIONS ? ARM_INSTRUCTIONS : ARM_CYCLES;
        attr->type = pmu->type;
    } else if (is_generic(attr)) {
        attr->config |= (uint64_t)pmu->type << TYPE_SHIFT;
    } else {
        attr->type = pmu->type;
    }
}

void core_type_encode(int core_type, const struct perf_encoding *encoding,
                      struct perf_event_attr *attr)
{
    attr->config = encoding_config_on(encoding, core_type);
    attr->config1 = encoding_config1_on(encoding, core_type);
    core_type_aim(core_type, attr);
}

int core_type_of_attr(const struct perf_event_attr *attr)
{
    int core_type =
        core_pmu_of_type(is_generic(attr) ? (unsigned)(attr->config >> TYPE_SHIFT) : attr->type);

    return core_type < 0 ? 0 : core_type;
}

/*
 * A software event that leads an event of one kind of core runs only on that kind. The sibling is
 * never enabled, so it takes no counter, and a pinned leader never waits for a turn.
 */
int core_type_open_clock(int core_type, const struct perf_event_attr *model, bool user_reads,
                         struct perf_group *clock)
{
    struct perf_event_attr leader = perf_user_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    struct perf_event_attr sibling = perf_user_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);

    leader.pinned = sibling.disabled = 1;
    leader.enable_on_exec = model->enable_on_exec;
    leader.inherit = sibling.inherit = model->inherit;
    leader.inherit_thread = sibling.inherit_thread = model->inherit_thread;
    core_type_aim(core_type, &sibling);
    int result = perf_group_add(clock, &leader, user_reads);
    return result == 0 && clock->cpu < 0 && perf_is_hybrid()
               ? perf_group_add(clock, &sibling, false)
               : result;
}
