/* Compiler hints and small macros that every layer uses. */
#ifndef TALLY_BASE_COMPILER_H
#define TALLY_BASE_COMPILER_H

#include <stdatomic.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((cold))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* On a declaration, spares the users of a variable the trip through the global offset table. */
#define HIDDEN __attribute__((visibility("hidden")))

/*
 * For a large variable that starts as zeros. The linker puts these last, so that the small ones
 * share a page: the first touch of each page costs thousands of instructions.
 */
#define BULKY __attribute__((section(".bss.bulky")))

/* Other models may allocate on first use, which a signal handler cannot afford. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define COMPILER_BARRIER() __asm__ volatile("" ::: "memory")
#define LOAD_RELAXED(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define STORE_RELAXED(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_relaxed)

#define LENGTH_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Counts wrap as the counters do; signed overflow would be undefined. */
ALWAYS_INLINE long long wrapping_sum(long long left, long long right)
{
    long long sum;

    __builtin_add_overflow(left, right, &sum);
    return sum;
}

ALWAYS_INLINE long long wrapping_difference(long long left, long long right)
{
    long long difference;

    __builtin_sub_overflow(left, right, &difference);
    return difference;
}

#endif
