/* Work whose counts are known. */
#ifndef TALLY_CTESTS_HARNESS_SUPPORT_WORKLOADS_H
#define TALLY_CTESTS_HARNESS_SUPPORT_WORKLOADS_H

#define MILLISECOND 1000000LL

/* Two instructions a pass, and a constant. passes must be positive. */
void run_loop(long long passes);

/*
 * Takes about as long as that many instructions. A guest's clock runs on instructions, and QEMU
 * emulates a nop far sooner than a branch.
 */
__attribute__((always_inline)) static inline void pass_time(long long instructions)
{
#if defined(__aarch64__) || defined(__x86_64__)
    for (; instructions > 0; instructions -= 16)
        __asm__ volatile(".rept 14\n nop\n .endr");
#else
    for (; instructions > 0; instructions -= 2)
        __asm__ volatile("");
#endif
}

/* One minor fault in user mode for each page. */
void touch_pages(long long count);

/* Uses at least this much of the calling thread's CPU time. */
void burn_cpu(long long nanoseconds);

/* At least one context switch each. */
void sleep_times(long long count);

/* Each is one write, or one read, of IO_BLOCK bytes. */
enum { IO_BLOCK = 1000 };
void write_blocks(long long count);
void read_blocks(long long count);

long long thread_cpu_ns(void);

#endif
