/* What this machine's PMUs can do, found by trying and from sysfs. */
#ifndef TALLY_PERF_PMUS_H
#define TALLY_PERF_PMUS_H

#include <stdbool.h>

/* Whether the kernel has hardware counters for this process. */
bool perf_has_pmu(void);

/* Whether there are several kinds of core, each with a PMU of its own. */
bool perf_is_hybrid(void);

/* Whether the caller may count kernel mode. */
bool perf_may_count_kernel(void);

/* How many hardware events fit in a group. */
int perf_counter_count(void);

/* Whether the kernel lets this process read a counter from user space. */
bool perf_offers_user_reads(void);

#endif
