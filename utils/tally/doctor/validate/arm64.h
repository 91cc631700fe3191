/* The kernels' instructions on arm64. processor.c says what each must do. */
#ifndef TALLY_DOCTOR_VALIDATE_ARM64_H
#define TALLY_DOCTOR_VALIDATE_ARM64_H

#define LOOP_END "subs %[rounds], %[rounds], #1\n b.ne 1b\n"
#define SCRATCH_REGISTERS "x9", "v0", "v1", "v2", "v3", "v4", "v5"

#define DEPENDENT_ADD "add x9, x9, %[rounds]\n"
#define SET_ZERO_FLAG "cmp %[rounds], %[rounds]\n"
#define BRANCH_IF_ZERO "b.eq 2f\n nop\n 2:\n"
#define BRANCH_UNLESS_ZERO "b.ne 2f\n nop\n 2:\n"
#define JUMP "b 2f\n nop\n 2:\n"
#define XOR_SHIFTED(shift) "eor %[state], %[state], %[state], " shift "\n"
#define XORSHIFT XOR_SHIFTED("lsl #13") XOR_SHIFTED("lsr #7") XOR_SHIFTED("lsl #17")
#define TEST_LOW_BIT "tst %[state], #1\n"
#define LOAD "ldr x9, [%[state]]\n"
#define STORE "str %[rounds], [%[state], #64]\n"
#define FOLLOW_POINTER "ldr %[state], [%[state]]\n"

#define FILL ".irp n,0,1,2,3,4,5\n ldr q\\n, [%[state]]\n .endr\n"

/* A register's name is r, its number and the shape. */
#define BINARY(op, r, to, shape) op " " r to shape ", " r to shape ", " r "0" shape "\n"
#define KERNELS(PLAIN, FUSED, name, precision, lanes, r, shape, fused)                             \
    PLAIN(name, precision, lanes, NULL, FILL, BINARY("fadd", r, "1", shape),                       \
          BINARY("fmul", r, "2", shape), BINARY("fdiv", r, "3", shape),                            \
          "fsqrt " r "4" shape ", " r "0" shape "\n", "")                                          \
    FUSED(name, precision, lanes, NULL, FILL, fused, "")

#define FLOATING_POINT_KERNELS(PLAIN, FUSED)                                                       \
    KERNELS(PLAIN, FUSED, sp_scalar, SINGLE, 1, "s", "", "fmadd s5, s0, s0, s5\n")                 \
    KERNELS(PLAIN, FUSED, dp_scalar, DOUBLE, 1, "d", "", "fmadd d5, d0, d0, d5\n")                 \
    KERNELS(PLAIN, FUSED, sp_128, SINGLE, 4, "v", ".4s", "fmla v5.4s, v0.4s, v0.4s\n")             \
    KERNELS(PLAIN, FUSED, dp_128, DOUBLE, 2, "v", ".2d", "fmla v5.2d, v0.2d, v0.2d\n")

#endif
