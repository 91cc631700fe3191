#ifndef TALLY_PLATFORM_ARCH_AARCH64_H
#define TALLY_PLATFORM_ARCH_AARCH64_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Bit 1 asks for user access. Bit 0, for a 64-bit counter, stays clear: most PMUs refuse the pair,
 * and the page's offset widens a 32-bit counter anyway.
 */
enum {
    ARCH_READS_COUNTERS = 1,
    ARCH_READS_HYBRID_COUNTERS = 0,
    ARCH_CLOCK_IS_CYCLES = 0,
    ARCH_HAS_TOPDOWN = 0,
    ARCH_USER_READ_CONFIG1 = 2
};

ALWAYS_INLINE void *arch_thread(void)
{
    return __builtin_thread_pointer();
}

ALWAYS_INLINE long arch_syscall(long number, long first, long second, long third)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = first;
    register long x1 __asm__("x1") = second;
    register long x2 __asm__("x2") = third;

    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return x0;
}

/* armv8pmu_user_event_idx() gives an index only with the capability, so one load does it all. */
ALWAYS_INLINE bool arch_page_counter(const struct perf_event_mmap_page *page, uint32_t *sequence,
                                     uint32_t *counter)
{
    uint32_t lock, index;

    __asm__ volatile("ldp %w0, %w1, [%2, %3]"
                     : "=r"(lock), "=r"(index)
                     : "r"(page), "i"(offsetof(struct perf_event_mmap_page, lock))
                     : "memory");
    *sequence = lock;
    *counter = index - 1;
    return *counter < 32;
}

ALWAYS_INLINE bool arch_every_core_has_counter(uint32_t counter)
{
    (void)counter;
    return false;
}

/* With branch protection, the target of a computed jump must begin with "bti j". */
#ifdef __ARM_FEATURE_BTI_DEFAULT
#define COUNTER_ENTRY_SHIFT "4"
#define COUNTER_ENTRY(name) "hint #36\n mrs %0, " name "\n b 2f\n nop\n"
#else
#define COUNTER_ENTRY_SHIFT "3"
#define COUNTER_ENTRY(name) "mrs %0, " name "\n b 2f\n"
#endif

/*
 * The register's number is part of the instruction, so this jumps into a table of them, at half
 * the cost of a switch. Number 31 is the cycle counter.
 */
ALWAYS_INLINE uint64_t arch_read_counter(uint32_t counter)
{
    uint64_t value;

    /* clang-format off */
    __asm__ volatile("adr %0, 1f\n"
                     "add %0, %0, %w1, uxtw #" COUNTER_ENTRY_SHIFT "\n"
                     "br %0\n"
                     "1:\n"
                     ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
                            "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
                     COUNTER_ENTRY("pmevcntr\\n\\()_el0")
                     ".endr\n"
                     COUNTER_ENTRY("pmccntr_el0")
                     "2:"
                     : "=&r"(value)
                     : "r"(counter));
    /* clang-format on */
    return value;
}

ALWAYS_INLINE bool arch_read_counter_guarded(const struct perf_event_mmap_page *page,
                                             uint32_t sequence, uint32_t counter, uint64_t *value)
{
    (void)page, (void)sequence, (void)counter;
    *value = 0;
    return false;
}

ALWAYS_INLINE uint64_t arch_sign_extend(uint64_t value, unsigned width)
{
    return (uint64_t)((int64_t)(value << (64 - width)) >> (64 - width));
}

ALWAYS_INLINE const void *arch_array(const void *array)
{
    /* An index and an offset do not fit in one load, and gcc then keeps two loop counters. */
    __asm__("" : "+r"(array));
    return array;
}

ALWAYS_INLINE uint64_t arch_read_clock(void)
{
    uint64_t ticks;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

ALWAYS_INLINE uint64_t arch_clock_hz(void)
{
    uint64_t hz;

    __asm__("mrs %0, cntfrq_el0" : "=r"(hz));
    return hz;
}

static inline void *arch_program_counter(const ucontext_t *context)
{
    return (void *)context->uc_mcontext.pc;
}

static inline bool arch_hypervisor(char name[HYPERVISOR_NAME_SIZE])
{
    name[0] = '\0';
    return false;
}

#endif
