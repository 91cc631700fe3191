/* The registers that a sample needs for unwinding, in the numbering of the kernel's perf_regs.h. */
#ifndef TALLY_PLATFORM_USER_REGISTERS_H
#define TALLY_PLATFORM_USER_REGISTERS_H

#if defined(__x86_64__)
#define USER_REGISTER_MASK 0xff01ffULL /* ax to ip, and r8 to r15 */
enum { USER_FP = 6, USER_SP = 7, USER_PC = 8 };
#elif defined(__aarch64__)
#define USER_REGISTER_MASK 0x1ffffffffULL /* x0 to x30, sp and pc */
enum { USER_FP = 29, USER_SP = 31, USER_PC = 32 };
#else
#define USER_REGISTER_MASK 0ULL
enum { USER_FP, USER_SP, USER_PC };
#endif

enum { MOST_USER_REGISTERS = 33 };

#endif
