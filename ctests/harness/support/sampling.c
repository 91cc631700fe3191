#include "support/sampling.h"

#include "support/test.h"

#include <stdlib.h>

/* The linker provides these for a section whose name is an identifier. */
extern char __start_busy_text[], __stop_busy_text[];

_Thread_local volatile struct samples samples;

__attribute__((noinline, section("busy_text"))) void busy_loop(long long passes)
{
    for (long long pass = 0; pass < passes; pass++)
        __asm__ volatile("");
    take_deferred_signals();
}

char *busy_loop_start(void)
{
    return __start_busy_text;
}

char *busy_loop_end(void)
{
    return __stop_busy_text;
}

/*
 * Reading the CPU clock lets the scheduler preempt between its ticks. A thread that does so often
 * on a busy host is seldom caught by a tick, and its CPU timers fire very late.
 */
void stay_in(void (*loop)(long long), long long nanoseconds)
{
    long long size = getenv("PMU_VM") || has_thread_sanitizer() ? 2000000 : 80000000;
    int parts = has_thread_sanitizer() ? 40 : 1; /* it takes signals only between them */

    for (long long end = thread_cpu_ns() + nanoseconds; thread_cpu_ns() < end;)
        for (int i = 0; i < parts; i++)
            loop(size);
}

__attribute__((noinline, section("busy_text"))) static void pass_busy_time(long long instructions)
{
    pass_time(instructions);
    take_deferred_signals();
}

void stay_busy(long long nanoseconds)
{
    stay_in(pass_busy_time, nanoseconds);
}

void count_sample(int set, void *pc, long long vector, void *context)
{
    int position = 0, count = 1;

    CHECK(context);
    CHECK_OK(PAPI_get_overflow_event_index(set, vector, &position, &count));
    CHECK_RANGE(position, 0, LENGTH(samples.by_position) - 1);
    samples.set = set;
    samples.total++;
    samples.by_position[position]++;
    samples.in_busy_loop += (char *)pc >= busy_loop_start() && (char *)pc < busy_loop_end();
}

int sampled_set(const char *const names[], int threshold, int flags)
{
    int set = new_set(names);

    CHECK_OK(PAPI_overflow(set, code_of(names[0]), threshold, flags, count_sample));
    return set;
}

long long late_periods(long long period)
{
    return uses_emulation() ? 4 * MILLISECOND / period + 1 : 0;
}

void block_signal(int number, bool blocked)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, number);
    CHECK_OK(pthread_sigmask(blocked ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL));
}

long long most_milliseconds_since(long long begin_ns)
{
    return (PAPI_get_real_nsec() - begin_ns) / MILLISECOND + 1;
}

void ignore_records(void *context, const struct tally_record *const *records, int count)
{
    (void)context, (void)records, (void)count;
}
