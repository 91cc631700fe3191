#include "common.h"

#include <dirent.h>
#include <sys/wait.h>

static struct vperfctr *open_in_mode(unsigned mode)
{
    need_events();

    struct vperfctr *self = vperfctr_open_mode(mode);
    CHECK(self != NULL);
    return self;
}

struct vperfctr *open_own(void)
{
    return open_in_mode(VPERFCTR_OPEN_CREAT_EXCL);
}

struct vperfctr *open_extra(void)
{
    return open_in_mode(VPERFCTR_OPEN_EXTRA);
}

void add_counter(struct vperfctr_control *control, unsigned counter, unsigned code, int period)
{
    struct perfctr_cpu_control *slots = &control->cpu_control;
    unsigned slot = slots->nractrs + slots->nrictrs;

    slots->pmc_map[slot] = counter;
    slots->evntsel[slot] = code | USER_LEVEL | (period ? PERFCTR_EVNTSEL_INTERRUPT : 0);
    slots->ireset[slot] = -period;
    ++*(period ? &slots->nrictrs : &slots->nractrs);
}

void add_software(struct vperfctr_control *control, unsigned config, int period)
{
    unsigned slot = control->cpu_control.nractrs + control->cpu_control.nrictrs;

    add_counter(control, PERFCTR_LINUX_COUNTER(slot),
                PERFCTR_LINUX_EVNTSEL(PERF_TYPE_SOFTWARE, config), period);
}

struct vperfctr_control fault_control(void)
{
    struct vperfctr_control control = {.cpu_control.tsc_on = 1};

    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, 0);
    return control;
}

struct perfctr_sum_ctrs sums_of(const struct vperfctr *self)
{
    struct perfctr_sum_ctrs sum = {0};

    CHECK_EQ(vperfctr_read_ctrs(self, &sum), 0);
    return sum;
}

long long ticks_to_ns(unsigned long long ticks)
{
    struct perfctr_info info;

    CHECK_EQ(perfctr_get_info(&info), 0);
    return (long long)(ticks * info.tsc_to_cpu_mult * MILLISECOND / info.cpu_khz);
}

int count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;

    CHECK(folder != NULL);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

void check_exits_cleanly(pid_t child)
{
    int status;

    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
}
