/* What is tallied for each CPU, in the kernel and in user mode. Events are sums of these. */
#ifndef PMU_TALLIES_H
#define PMU_TALLIES_H

enum { OP_ADD, OP_SUB, OP_MUL, OP_DIV, OP_SQRT, OP_MINMAX, OP_FMA, OPS };
enum { SHAPE_SS, SHAPE_SD, SHAPE_PS4, SHAPE_PD2, SHAPE_PS8, SHAPE_PD4, SHAPES };

enum {
    T_STEP,   /* an instruction, or one round of a string instruction */
    T_REPEAT, /* such a round */
    T_LOAD,
    T_STORE,
    T_COND,
    T_TAKEN,
    T_MISPREDICT,
    T_JUMP,
    T_CALL,
    T_RETURN,
    T_FAR,
    /* User mode only. Each is a pair: by loads, by stores. */
    T_L1_MISS,
    T_L2_MISS = T_L1_MISS + 2,
    T_L3_MISS = T_L2_MISS + 2,
    T_TLB_MISS = T_L3_MISS + 2,
    T_WALK = T_TLB_MISS + 2,
    T_FLOAT = T_WALK + 2, /* + op * SHAPES + shape */
    TALLIES = T_FLOAT + OPS * SHAPES
};

void pmu_cpuid(CPUX86State *env, uint32_t leaf, uint32_t *a, uint32_t *b, uint32_t *c, uint32_t *d);
bool pmu_read_msr(CPUX86State *env);
bool pmu_write_msr(CPUX86State *env, uint32_t msr, uint64_t value);

#endif
