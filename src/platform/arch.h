/*
 * What needs the CPU's own instructions. Each file under arch/ provides:
 *
 *   arch_thread()          a pointer that identifies the calling thread while it lives
 *   arch_syscall()         a system call that returns -errno and leaves errno alone
 *   arch_page_counter()    a perf page's sequence, then its counter; false unless it may be read
 *   arch_every_core_has_counter()  whether it is safe on each kind of core of a hybrid CPU
 *   arch_read_counter()    a hardware counter; it faults unless the kernel allowed it
 *   arch_read_counter_guarded()  the same, but false if the thread has moved or might move
 *   arch_sign_extend()     widens a counter of 1 to 64 bits
 *   arch_array()           the address of an array, in the form that indexes it most cheaply
 *   arch_read_clock()      the clock that the time fields of a perf page refer to
 *   arch_clock_hz()        its frequency if the CPU states it and all cores agree, or else 0
 *   arch_program_counter() where a signal interrupted the program
 *   arch_hypervisor()      the hypervisor's name, if the CPU tells it
 *   ARCH_READS_COUNTERS    whether counters can be read from user space at all
 *   ARCH_READS_HYBRID_COUNTERS  whether some can on a hybrid CPU
 *   ARCH_CLOCK_IS_CYCLES   whether that clock ticks at the nominal CPU frequency
 *   ARCH_HAS_TOPDOWN       whether raw codes may mean Intel's top-down events
 *   ARCH_USER_READ_CONFIG1 the bits of config1 that ask the kernel for user-space reads
 */
#ifndef TALLY_PLATFORM_ARCH_H
#define TALLY_PLATFORM_ARCH_H

#include "platform/perf_abi.h"

#include <ucontext.h>

enum { HYPERVISOR_NAME_SIZE = 13 };

/* What SYS_clock_gettime and SYS_nanosleep take. On a 32-bit machine, struct timespec is wider. */
typedef struct {
    long tv_sec, tv_nsec;
} syscall_timespec;

#if defined(__x86_64__)
#include "platform/arch/x86_64.h"
#elif defined(__aarch64__)
#include "platform/arch/aarch64.h"
#else
#include "platform/arch/generic.h"
#endif

#endif
