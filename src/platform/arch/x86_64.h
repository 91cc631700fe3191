#ifndef TALLY_PLATFORM_ARCH_X86_64_H
#define TALLY_PLATFORM_ARCH_X86_64_H

#include "base/compiler.h"

#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    ARCH_READS_COUNTERS = 1,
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

ALWAYS_INLINE uint32_t arch_page_index(const struct perf_event_mmap_page *page, uint32_t *sequence)
{
    COMPILER_BARRIER();
    *sequence = page->lock;
    COMPILER_BARRIER();
    return LIKELY(page->cap_user_rdpmc) ? page->index : 0;
}

ALWAYS_INLINE bool arch_has_counter(uint32_t counter)
{
    return counter != UINT32_MAX;
}

ALWAYS_INLINE uint64_t arch_read_counter(uint32_t counter)
{
    uint64_t low, high;

    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter));
    return high << 32 | low;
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
