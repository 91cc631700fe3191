/* What the machine offers, found out from the kernel and never from the library under test. */
#ifndef TALLY_CTESTS_HARNESS_SUPPORT_MACHINE_H
#define TALLY_CTESTS_HARNESS_SUPPORT_MACHINE_H

#include "platform/perf_abi.h"

#include <stdbool.h>

/* Counts the calling thread in user mode, at once. */
struct perf_event_attr kernel_event(unsigned type, unsigned config);
/* Returns a descriptor, or -1. */
int open_kernel_event(struct perf_event_attr attr, int leader);

bool may_open_events(void);
bool may_count_kernel(void);
/* Whether the timer stands in for a perf_event that is forbidden. It then refuses with PAPI_EPERM.
 */
bool lacks_permission(void);
const char *expected_backend(void);
/* Whether the backend counts with perf_event, itself or through an emulated interface. */
bool uses_perf_event(void);
bool uses_emulation(void);
/* Whether, besides, there are hardware counters. */
bool uses_pmu(void);
/* Whether, besides, the kernel lets threads read them with no system call. */
bool uses_user_reads(void);

/* These skip the test if the need is not met. */
void need_events(void);
void need_perf_event(void);
void need_direct_backend(void);
void need_pmu(void);
void need_one_core_type(const char *reason);
void need_no_pmu(void);
void need_user_reads(void);
void need_io_accounting(void);
void need_libpfm(void);
void need_hwloc(void);
/* A guest with one CPU, or a hybrid one. Real CPUs add a count for each interrupt, and have other
 * users. */
void need_emulated_pmu(void);
/* Whether this is a guest of ctests/harness/pmu-vm-x86, where a step takes two cycles and not one.
 */
bool is_x86_guest(void);
int emulated_cycles_per_instruction(void);
bool is_hybrid(void);
void move_to_cpu(int cpu);
/* For what qemu-user cannot show. */
void skip_under_qemu_user(const char *reason);

/* Takes hardware counters from the calling thread with pinned events. */
struct hog {
    int count;
    int fds[64];
};

/* How many copies of a generic event can count at once, beside the NMI watchdog. */
int free_counters(unsigned config);
bool has_watchdog(void);
/* The same for instructions, on the emulated PMU; and how many fit beside a count of cycles. */
int instruction_counters(void);
int instruction_counters_beside_cycles(void);

/* Takes all the counters that can count instructions, save some. */
struct hog hog_counters(int spared);
void release_counters(struct hog *hog);

#endif
