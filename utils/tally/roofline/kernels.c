/* The loops that reach the roofs. They are assembly where possible, so CFLAGS cannot slow them. */
#include "roofline.h"

#include <sys/auxv.h>

/* Each pass of an arithmetic loop has this many independent chains, to hide their latency. */
#define CHAINS 12

#if defined(__x86_64__)

#define EACH_CHAIN(text) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" text "\n.endr\n"
#define VECTORS                                                                                    \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",       \
        "xmm11", "xmm12"

#define ARITHMETIC(name, start, step, end, operations)                                             \
    static double name(char *buffer, size_t size, long passes)                                     \
    {                                                                                              \
        long left = passes;                                                                        \
        (void)buffer, (void)size;                                                                  \
        __asm__ volatile(start "1:" step "dec %0; jnz 1b\n" end : "+r"(left) : : "cc", VECTORS);   \
        return (double)passes * CHAINS * (operations);                                             \
    }
#define FUSED(name, type, reg, lanes)                                                              \
    ARITHMETIC(name, "vzeroall\n",                                                                 \
               EACH_CHAIN("vfmadd231" type " %%" reg "12, %%" reg "12, %%" reg "\\n"),             \
               "vzeroupper", 2 * (lanes))
/* Without fused operations, half of the chains multiply and half add. */
#define UNFUSED(name, type, lanes)                                                                 \
    ARITHMETIC(name, EACH_CHAIN("xorps %%xmm\\n, %%xmm\\n") "xorps %%xmm12, %%xmm12\n",            \
               ".irp n,0,1,2,3,4,5\n mul" type " %%xmm12, %%xmm\\n\n.endr\n"                       \
               ".irp n,6,7,8,9,10,11\n add" type " %%xmm12, %%xmm\\n\n.endr\n",                    \
               "", lanes)

#define SWEEP(name, access, end, bytes, moves)                                                     \
    static double name(char *buffer, size_t size, long passes)                                     \
    {                                                                                              \
        for (long pass = 0; pass < passes; pass++) {                                               \
            char *at = buffer;                                                                     \
            __asm__ volatile("1: .irp n,0,1,2,3,4,5,6,7\n" access "\n.endr\n"                      \
                             "add $8*" #bytes ", %0; cmp %1, %0; jb 1b\n" end                      \
                             : "+r"(at)                                                            \
                             : "r"(buffer + size)                                                  \
                             : "cc", "memory", VECTORS);                                           \
        }                                                                                          \
        return (double)passes * (double)size * (moves);                                            \
    }
#define LOAD(move, reg, bytes) move " \\n*" #bytes "(%0), %%" reg "\\n\n"
#define STORE(move, reg, bytes) move " %%" reg "\\n, \\n*" #bytes "(%0)"
#define SWEEPS(name, move, reg, end, bytes)                                                        \
    SWEEP(read_##name, LOAD(move, reg, bytes), end, bytes, 1)                                      \
    SWEEP(update_##name, LOAD(move, reg, bytes) STORE(move, reg, bytes), end, bytes, 2)

FUSED(doubles_512, "pd", "zmm", 8)
FUSED(singles_512, "ps", "zmm", 16)
SWEEPS(512, "vmovaps", "zmm", "vzeroupper", 64)
FUSED(doubles_256, "pd", "ymm", 4)
FUSED(singles_256, "ps", "ymm", 8)
SWEEPS(256, "vmovaps", "ymm", "vzeroupper", 32)
UNFUSED(doubles_128, "pd", 2)
UNFUSED(singles_128, "ps", 4)
SWEEPS(128, "movaps", "xmm", "", 16)

struct kernels widest_kernels(void)
{
    if (__builtin_cpu_supports("avx512f"))
        return (struct kernels){"AVX-512", doubles_512, singles_512, read_512, update_512};
    if (__builtin_cpu_supports("fma"))
        return (struct kernels){"AVX2", doubles_256, singles_256, read_256, update_256};
    return (struct kernels){"SSE2", doubles_128, singles_128, read_128, update_128};
}

#elif defined(__aarch64__)

/* Four pipes with a latency of four need 16 chains, and the A64FX's two of nine need 18. */
#undef CHAINS
#define CHAINS 20
#define EACH_CHAIN(text)                                                                           \
    ".irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27\n" text "\n.endr\n"
#define VECTORS                                                                                    \
    "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v16", "v17", "v18", "v19", "v20", "v21",      \
        "v22", "v23", "v24", "v25", "v26", "v27", "v28"
#define SVE ".arch_extension sve\n"

static long sve_bytes(void)
{
    long bytes;

    __asm__ volatile(SVE "cntb %0" : "=r"(bytes));
    return bytes;
}

#define FUSED(name, start, step, lanes)                                                            \
    static double name(char *buffer, size_t size, long passes)                                     \
    {                                                                                              \
        long left = passes;                                                                        \
        (void)buffer, (void)size;                                                                  \
        __asm__ volatile(                                                                          \
            start EACH_CHAIN("movi v\\n\\().2d, #0") "movi v28.2d, #0\n"                           \
                                                     "1:" EACH_CHAIN(                              \
                                                         step) "subs %0, %0, #1; b.ne 1b"          \
            : "+r"(left)                                                                           \
            :                                                                                      \
            : "cc", VECTORS);                                                                      \
        return (double)passes * CHAINS * 2 * (double)(lanes);                                      \
    }

#define SWEEP(name, start, access, step, moves)                                                    \
    static double name(char *buffer, size_t size, long passes)                                     \
    {                                                                                              \
        for (long pass = 0; pass < passes; pass++) {                                               \
            char *at = buffer;                                                                     \
            __asm__ volatile(start "1: .irp n,0,1,2,3\n" access "\n.endr\n" step                   \
                                   "; cmp %0, %1; b.lo 1b"                                         \
                             : "+r"(at)                                                            \
                             : "r"(buffer + size)                                                  \
                             : "cc", "memory", VECTORS);                                           \
        }                                                                                          \
        return (double)passes * (double)size * (moves);                                            \
    }
#define NEON_ACCESS(move) move " q\\n, q2\\n, [%0, #\\n*32]\n"
#define SVE_ACCESS(move) move " z\\n, [%0, #\\n, mul vl]\n"

FUSED(doubles_neon, "", "fmla v\\n\\().2d, v28.2d, v28.2d", 2)
FUSED(singles_neon, "", "fmla v\\n\\().4s, v28.4s, v28.4s", 4)
SWEEP(read_neon, "", NEON_ACCESS("ldp"), "add %0, %0, #128", 1)
SWEEP(update_neon, "", NEON_ACCESS("ldp") NEON_ACCESS("stp"), "add %0, %0, #128", 2)
/* A caller keeps nothing in a predicate register across a call. */
FUSED(doubles_sve, SVE "ptrue p0.b\n", "fmla z\\n\\().d, p0/m, z28.d, z28.d", sve_bytes() / 8)
FUSED(singles_sve, SVE "ptrue p0.b\n", "fmla z\\n\\().s, p0/m, z28.s, z28.s", sve_bytes() / 4)
SWEEP(read_sve, SVE, SVE_ACCESS("ldr"), "addvl %0, %0, #4", 1)
SWEEP(update_sve, SVE, SVE_ACCESS("ldr") SVE_ACCESS("str"), "addvl %0, %0, #4", 2)

struct kernels widest_kernels(void)
{
    enum { HAS_SVE = 1 << 22, NEON_BYTES = 16 };
    long bytes = getauxval(AT_HWCAP) & HAS_SVE ? sve_bytes() : 0;

    /* Four vectors must divide a block. */
    if (bytes > NEON_BYTES && !(bytes & (bytes - 1)))
        return (struct kernels){"SVE", doubles_sve, singles_sve, read_sve, update_sve};
    return (struct kernels){"NEON", doubles_neon, singles_neon, read_neon, update_neon};
}

#else

typedef double two_doubles __attribute__((vector_size(16)));
typedef float four_singles __attribute__((vector_size(16)));

#define EACH_CHAIN(step)                                                                           \
    step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7) step(8) step(9) step(10)       \
        step(11)
#define LOAD_CHAIN(n) __typeof__(factor) sum##n = *zero;
#define STEP_CHAIN(n) sum##n = sum##n * factor + factor;
#define KEEP_CHAIN(n) *zero = sum##n;

#define ARITHMETIC(name, type, lanes)                                                              \
    static double name(char *buffer, size_t size, long passes)                                     \
    {                                                                                              \
        volatile __typeof__(type) *zero = (void *)buffer;                                          \
        __typeof__(type) factor = *zero;                                                           \
        (void)size;                                                                                \
        EACH_CHAIN(LOAD_CHAIN)                                                                     \
        for (long pass = 0; pass < passes; pass++) {                                               \
            EACH_CHAIN(STEP_CHAIN)                                                                 \
        }                                                                                          \
        EACH_CHAIN(KEEP_CHAIN)                                                                     \
        return (double)passes * CHAINS * 2 * (lanes);                                              \
    }

ARITHMETIC(doubles_plain, two_doubles, 2)
ARITHMETIC(singles_plain, four_singles, 4)

static double read_plain(char *buffer, size_t size, long passes)
{
    for (long pass = 0; pass < passes; pass++)
        for (volatile two_doubles *at = (void *)buffer; (char *)at < buffer + size; at += 4)
            (void)at[0], (void)at[1], (void)at[2], (void)at[3];
    return (double)passes * (double)size;
}

static double update_plain(char *buffer, size_t size, long passes)
{
    for (long pass = 0; pass < passes; pass++)
        for (volatile two_doubles *at = (void *)buffer; (char *)at < buffer + size; at++)
            *at = *at;
    return (double)passes * (double)size * 2;
}

struct kernels widest_kernels(void)
{
    return (struct kernels){"the compiler's 128-bit", doubles_plain, singles_plain, read_plain,
                            update_plain};
}

#endif
