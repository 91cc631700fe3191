/* The kernels' instructions on x86-64. processor.c says what each must do. */
#ifndef TALLY_DOCTOR_VALIDATE_X86_64_H
#define TALLY_DOCTOR_VALIDATE_X86_64_H

#include <stdbool.h>

#define LOOP_END "dec %[rounds]\n jnz 1b\n"
#define SCRATCH_REGISTERS "rax", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5"

#define DEPENDENT_ADD "add %[rounds], %%rax\n"
#define SET_ZERO_FLAG "cmp %[rounds], %[rounds]\n"
#define BRANCH_IF_ZERO "jz 2f\n nop\n 2:\n"
#define BRANCH_UNLESS_ZERO "jnz 2f\n nop\n 2:\n"
#define JUMP "jmp 2f\n nop\n 2:\n"
#define XOR_SHIFTED(shift) "mov %[state], %%rax\n" shift ", %%rax\n xor %%rax, %[state]\n"
#define XORSHIFT XOR_SHIFTED("shl $13") XOR_SHIFTED("shr $7") XOR_SHIFTED("shl $17")
#define TEST_LOW_BIT "test $1, %[state]\n"
#define LOAD "mov (%[state]), %%rax\n"
#define STORE "mov %[rounds], 64(%[state])\n"
#define FOLLOW_POINTER "mov (%[state]), %[state]\n"

#define FILL(move, r) ".irp n,0,1,2,3,4,5\n" move " (%[state]), %%" r "\\n\n .endr\n"
#define SSE(op, type, to) op type " %%xmm0, %%xmm" to "\n"
#define AVX(op, type, r, to) "v" op type " %%" r "0, %%" r to ", %%" r to "\n"
#define FMA(type, r) "vfmadd231" type " %%" r "0, %%" r "0, %%" r "5\n"

#define SSE_KERNELS(PLAIN, FUSED, name, type, precision, lanes)                                    \
    PLAIN(name, precision, lanes, NULL, FILL("movups", "xmm"), SSE("add", type, "1"),              \
          SSE("mul", type, "2"), SSE("div", type, "3"), SSE("sqrt", type, "4"), "")                \
    FUSED(name, precision, lanes, has_fma, FILL("vmovups", "xmm"), FMA(type, "xmm"), "")

#define AVX_KERNELS(PLAIN, FUSED, name, type, precision, lanes, r, has_plain, has_fused)           \
    PLAIN(name, precision, lanes, has_plain, FILL("vmovups", r), AVX("add", type, r, "1"),         \
          AVX("mul", type, r, "2"), AVX("div", type, r, "3"),                                      \
          "vsqrt" type " %%" r "0, %%" r "4\n", "vzeroupper\n")                                    \
    FUSED(name, precision, lanes, has_fused, FILL("vmovups", r), FMA(type, r), "vzeroupper\n")

#define FLOATING_POINT_KERNELS(PLAIN, FUSED)                                                       \
    SSE_KERNELS(PLAIN, FUSED, sp_scalar, "ss", SINGLE, 1)                                          \
    SSE_KERNELS(PLAIN, FUSED, dp_scalar, "sd", DOUBLE, 1)                                          \
    SSE_KERNELS(PLAIN, FUSED, sp_128, "ps", SINGLE, 4)                                             \
    SSE_KERNELS(PLAIN, FUSED, dp_128, "pd", DOUBLE, 2)                                             \
    AVX_KERNELS(PLAIN, FUSED, sp_256, "ps", SINGLE, 8, "ymm", has_avx, has_fma)                    \
    AVX_KERNELS(PLAIN, FUSED, dp_256, "pd", DOUBLE, 4, "ymm", has_avx, has_fma)                    \
    AVX_KERNELS(PLAIN, FUSED, sp_512, "ps", SINGLE, 16, "zmm", has_avx512, has_avx512)             \
    AVX_KERNELS(PLAIN, FUSED, dp_512, "pd", DOUBLE, 8, "zmm", has_avx512, has_avx512)

static inline bool has_avx(void)
{
    return __builtin_cpu_supports("avx");
}

static inline bool has_fma(void)
{
    return __builtin_cpu_supports("fma");
}

static inline bool has_avx512(void)
{
    return __builtin_cpu_supports("avx512f");
}

#endif
