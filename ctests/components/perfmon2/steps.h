/* Steps that the tests of the perfmon2 library share. Each checks its own calls. */
#ifndef TALLY_CTESTS_COMPONENTS_PERFMON2_STEPS_H
#define TALLY_CTESTS_COMPONENTS_PERFMON2_STEPS_H

#include "support/test.h"

#include <errno.h>
#include <perfmon/perfmon_dfl_smpl.h>
#include <perfmon/pfmlib.h>
#include <unistd.h>

#define USER_SELECT(type, config)                                                                  \
    (PFM_LINUX_SELECT(type, config) | PFM_SELECT_USER | PFM_SELECT_ENABLE)
#define FAULT_SELECT USER_SELECT(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS)
#define CLOCK_SELECT USER_SELECT(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK)
#define INSTRUCTION_SELECT USER_SELECT(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS)
/* The emulated PMU raises only this event's interrupt on time. */
#define CYCLE_SELECT USER_SELECT(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES)

#define CHECK_ERRNO(call, error) CHECK_EQ((call) == -1 ? errno : 0, error)

/* OVERHEAD: the instructions of the calls around a workload. */
enum { FIRST = PFM_LINUX_FIRST, SECOND, OVERHEAD = 1500 };

int new_context(uint32_t flags);
/* Programs a PMC, and clears its PMD. */
void program(int fd, int set, int number, uint64_t select);
/* A PMD that overflows after each period. */
pfarg_pmd_t periodic(int number, uint64_t period, uint32_t flags);
int load_onto(int fd, int target);
void start_on_self(int fd);
/* A started context whose FIRST counts the caller's faults. */
int count_own_faults(uint32_t flags);
long long value_of(int fd, int set, int number);
pfarg_setinfo_t info_of(int fd, int set);
pfarg_msg_t next_message(int fd);
bool has_message(int fd);

/* A child that is stopped until SIGCONT, then does the work and exits. */
pid_t stopped_child(void (*work)(long long), long long amount);
void reap(pid_t child);

/* Leaves the child on one CPU and the caller on another, if there are two. */
void run_apart(pid_t child);
/* Starts the context on a stopped child, and lets that run to its end. */
void measure_child(int fd, pid_t child);

/* Descriptors, threads, and mappings of events and buffers, as one sum. */
int count_resources(void);
int count_threads(void);
/* For what a service thread does in its own time. The runner limits the wait. */
void await_resources(int count);

#endif
