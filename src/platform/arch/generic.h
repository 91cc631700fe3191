#ifndef TALLY_PLATFORM_ARCH_GENERIC_H
#define TALLY_PLATFORM_ARCH_GENERIC_H

#include "base/compiler.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

enum {
    ARCH_READS_COUNTERS = 0,
    ARCH_READS_HYBRID_COUNTERS = 0,
    ARCH_CLOCK_IS_CYCLES = 0,
    ARCH_HAS_TOPDOWN = 0,
    ARCH_USER_READ_CONFIG1 = 0
};

ALWAYS_INLINE void *arch_thread(void)
{
    return &errno;
}

ALWAYS_INLINE long arch_syscall(long number, long first, long second, long third)
{
    int saved_errno = errno;
    long result = syscall(number, first, second, third);

    if (result == -1)
        result = -errno;
    errno = saved_errno;
    return result;
}

ALWAYS_INLINE bool arch_page_counter(const struct perf_event_mmap_page *page, uint32_t *sequence,
                                     uint32_t *counter)
{
    *sequence = page->lock;
    *counter = 0;
    return false;
}

ALWAYS_INLINE bool arch_every_core_has_counter(uint32_t counter)
{
    (void)counter;
    return false;
}

ALWAYS_INLINE uint64_t arch_read_counter(uint32_t counter)
{
    (void)counter;
    return 0;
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
    return array;
}

ALWAYS_INLINE uint64_t arch_read_clock(void)
{
    return 0;
}

ALWAYS_INLINE uint64_t arch_clock_hz(void)
{
    return 0;
}

static inline void *arch_program_counter(const ucontext_t *context)
{
#if defined(__i386__)
    return (void *)context->uc_mcontext.gregs[REG_EIP];
#elif defined(__arm__)
    return (void *)context->uc_mcontext.arm_pc;
#elif defined(__powerpc64__)
    return (void *)context->uc_mcontext.gp_regs[32];
#elif defined(__s390__)
    return (void *)context->uc_mcontext.psw.addr;
#elif defined(__mips__)
    return (void *)(uintptr_t)context->uc_mcontext.pc;
#elif defined(__riscv)
    return (void *)context->uc_mcontext.__gregs[REG_PC];
#else
    (void)context;
    return NULL;
#endif
}

static inline bool arch_hypervisor(char name[HYPERVISOR_NAME_SIZE])
{
    name[0] = '\0';
    return false;
}

#endif
