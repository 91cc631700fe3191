#include "perf/pmus.h"

#include "perf/core_types.h"
#include "perf/group.h"
#include "perf/schedule.h"
#include "perf/sysfs_pmus.h"
#include "platform/files.h"

static struct perf_event_attr instructions(void)
{
    return perf_user_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
}

bool perf_has_pmu(void)
{
    struct perf_event_attr attr = perf_user_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);

    return perf_try_open(&attr, 0, -1) == 0;
}

bool perf_may_count_kernel(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK};
    int result = perf_try_open(&attr, 0, -1);

    return result != -EACCES && result != -EPERM;
}

static int counters_of_kind(int core_type)
{
    struct perf_event_attr attr = instructions();
    struct perf_group group;

    /* Instructions have a fixed counter on Intel, which would flatter the total. */
    struct perf_event_attr general =
        perf_user_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES);
    if (perf_try_open(&general, 0, -1) == 0)
        attr = general;
    core_type_aim(core_type, &attr);
    perf_group_init(&group, 0, -1);
    while (perf_schedule_add(&group, &attr, false) == 0)
        continue;
    int count = group.size;
    perf_group_close(&group, false);
    return count;
}

/* Most events need a counter on every kind of core, so the kind with the fewest decides. */
int perf_counter_count(void)
{
    int fewest = counters_of_kind(0);

    for (int core_type = 1; core_type < core_pmus()->count; core_type++) {
        int count = counters_of_kind(core_type);
        fewest = count && count < fewest ? count : fewest;
    }
    return fewest;
}

bool perf_offers_user_reads(void)
{
    struct perf_event_attr attr = instructions();
    struct perf_group group;

    perf_group_init(&group, 0, -1);
    /* On arm64 the capability is set even with the switch off. */
    bool offered = (!perf_is_hybrid() || ARCH_READS_HYBRID_COUNTERS) &&
                   perf_group_add(&group, &attr, true) == 0 && group.members[0].page &&
                   group.members[0].page->cap_user_rdpmc &&
                   system_file_number("/proc/sys/kernel/perf_user_access", 1) != 0;
    perf_group_close(&group, false);
    return offered;
}
