/* This machine, in perfctr's terms. Failures are -errno. */
#ifndef TALLY_PERFCTR_LIB_MACHINE_H
#define TALLY_PERFCTR_LIB_MACHINE_H

#include <sys/types.h>

enum { PCTR_FIXED_COUNTERS = 3 };

/* Whether the thread may be counted. A kernel with no perf_event looks like a missing driver. */
int pctr_machine_check_access(pid_t tid);

/* How many hardware counters a pmc_map may name, besides the fixed ones; 0 with no PMU. */
unsigned pctr_machine_general_counters(void);

int pctr_machine_check_cpu(unsigned cpu);

/* As the interface's calls: NULL with errno on failure. */
struct perfctr_cpus_info *pctr_machine_cpus(void);

#endif
