#ifndef TALLY_PLATFORM_ARCH_X86_64_H
#define TALLY_PLATFORM_ARCH_X86_64_H

#include "base/compiler.h"

#include <cpuid.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    ARCH_READS_COUNTERS = 1,
    ARCH_READS_HYBRID_COUNTERS = 1,
    ARCH_CLOCK_IS_CYCLES = 1,
    ARCH_HAS_TOPDOWN = 1,
    ARCH_USER_READ_CONFIG1 = 0
};

ALWAYS_INLINE void *arch_thread(void)
{
    void *thread;

    __asm__("mov %%fs:0, %0" : "=r"(thread));
    return thread;
}

ALWAYS_INLINE long arch_syscall(long number, long first, long second, long third)
{
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third)
                     : "rcx", "r11", "memory");
    return number;
}

/* x86_pmu_event_idx() gives an index only with the capability cap_user_rdpmc. */
ALWAYS_INLINE bool arch_page_counter(const struct perf_event_mmap_page *page, uint32_t *sequence,
                                     uint32_t *counter)
{
    bool has_none;

    *sequence = *(const volatile uint32_t *)&page->lock;
    __asm__ volatile("mov %2, %0; sub $1, %0"
                     : "=c"(*counter), "=@ccc"(has_none)
                     : "m"(page->index)
                     : "memory");
    return !has_none;
}

/* No core of a hybrid CPU has fewer than Alder Lake's small one: six general and three fixed. */
ALWAYS_INLINE bool arch_every_core_has_counter(uint32_t counter)
{
    enum { FIRST_FIXED = 1 << 30 };

    return counter < 6 || counter - FIRST_FIXED < 3;
}

ALWAYS_INLINE uint64_t arch_read_counter(uint32_t counter)
{
    uint64_t low, high;

    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter));
    return high << 32 | low;
}

/* From version 2.35 on, glibc registers each thread for restartable sequences. */
extern const ptrdiff_t __rseq_offset
    __attribute__((weak)); /* NOLINT(*-reserved-identifier,cert-dcl*) */
extern const unsigned __rseq_size
    __attribute__((weak)); /* NOLINT(*-reserved-identifier,cert-dcl*) */

/*
 * A restartable sequence: if the kernel preempts or moves the thread between the labels 1 and 2, it
 * resumes at 4, which glibc's signature must precede. Label 3 is the struct rseq_cs that says so.
 */
ALWAYS_INLINE bool arch_read_counter_guarded(const struct perf_event_mmap_page *page,
                                             uint32_t sequence, uint32_t counter, uint64_t *value)
{
    enum { CPU_ID = 4, RSEQ_CS = 8 };
    uint64_t low, high;
    bool is_read;

    if (!&__rseq_size || !__rseq_size)
        return false;
    char *area = (char *)arch_thread() + __rseq_offset;
    if (*(volatile int32_t *)(area + CPU_ID) < 0)
        return false;
    __asm__ volatile(".pushsection .data.rel.ro, \"aw\"\n"
                     ".balign 32\n"
                     "3: .quad 0, 1f, 2f - 1f, 4f\n"
                     ".popsection\n"
                     "lea 3b(%%rip), %%rax\n"
                     "mov %%rax, %[section]\n"
                     "1: cmp %[sequence], %[lock]\n"
                     "jne 5f\n"
                     "rdpmc\n"
                     "2: jmp 5f\n"
                     ".long 0x53053053\n"
                     "4: or $1, %%eax\n"
                     "5:"
                     : "=&a"(low), "=&d"(high),
                       "=@ccz"(is_read), [section] "=m"(*(uint64_t *)(area + RSEQ_CS))
                     : "c"(counter), [sequence] "r"(sequence), [lock] "m"(page->lock));
    *value = high << 32 | low;
    return is_read;
}

ALWAYS_INLINE uint64_t arch_sign_extend(uint64_t value, unsigned width)
{
    return (uint64_t)((int64_t)(value << (-width & 63)) >> (-width & 63));
}

ALWAYS_INLINE const void *arch_array(const void *array)
{
    return array;
}

ALWAYS_INLINE uint64_t arch_read_clock(void)
{
    return __builtin_ia32_rdtsc();
}

ALWAYS_INLINE uint64_t arch_clock_hz(void)
{
    return 0;
}

static inline void *arch_program_counter(const ucontext_t *context)
{
    return (void *)context->uc_mcontext.gregs[REG_RIP];
}

static inline bool arch_hypervisor(char name[HYPERVISOR_NAME_SIZE])
{
    unsigned leaf, words[3];

    __cpuid(1, leaf, words[0], words[1], words[2]);
    if (!(words[1] >> 31))
        return false;
    __cpuid(0x40000000, leaf, words[0], words[1], words[2]);
    memcpy(name, words, sizeof words);
    name[sizeof words] = '\0';
    return true;
}

#endif
