/* What the tests of overflow and profiling share. */
#ifndef TALLY_CTESTS_HARNESS_SUPPORT_SAMPLING_H
#define TALLY_CTESTS_HARNESS_SUPPORT_SAMPLING_H

#include <stdbool.h>
#include <tally.h>

/* What count_sample has seen on the calling thread. */
struct samples {
    long long total, in_busy_loop;
    long long by_position[4];
    int set;
};

extern _Thread_local volatile struct samples samples;

void count_sample(int set, void *pc, long long vector, void *context);

/* A sampler's format. */
void ignore_records(void *context, const struct tally_record *const *records, int count);

/* Like run_loop, but all of it lies between these two addresses. */
void busy_loop(long long passes);
char *busy_loop_start(void);
char *busy_loop_end(void);

/* Runs a loop, or one between those two addresses, for at least this much CPU time. */
void stay_in(void (*loop)(long long), long long nanoseconds);
void stay_busy(long long nanoseconds);

/* A set whose first event is sampled by count_sample. */
int sampled_set(const char *const names[], int threshold, int flags);

/*
 * How many periods of cycles may be undelivered at a stop. The emulated PMU interrupts on time only
 * on its cycle counter, and an emulation's overflow counter gets another: that one waits for the
 * kernel's tick.
 */
long long late_periods(long long period);

void block_signal(int number, bool blocked);

/* Sampling begins a moment before counting, and a hypervisor can stretch that moment. */
long long most_milliseconds_since(long long begin_ns);

#endif
