/* What this machine's PMUs can do, found by trying. */
#ifndef TALLY_PERF_PMUS_H
#define TALLY_PERF_PMUS_H

#include "perf/sysfs_pmus.h"

/* Whether the kernel has hardware counters for this process. */
bool perf_has_pmu(void);

/* Whether the caller may count kernel mode. */
bool perf_may_count_kernel(void);

/* How many hardware events fit in a group, beside the NMI watchdog. */
int perf_counter_count(void);

/* Whether the kernel lets this process read a counter from user space. */
bool perf_offers_user_reads(void);

#endif
