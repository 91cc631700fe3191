/* Which CPU this is, by CPUID or /proc/cpuinfo. Far cheaper than asking hwloc or libpfm4. */
#ifndef TALLY_PLATFORM_CPU_IDENTITY_H
#define TALLY_PLATFORM_CPU_IDENTITY_H

struct cpu_identity {
    enum { CPU_OTHER, CPU_INTEL, CPU_AMD, CPU_ARM, CPU_POWER } kind;
    int family; /* x86: the family; Arm: the implementer; POWER: the generation */
    int model;  /* x86: the model; Arm: the part */
    int stepping;
    int general_counters; /* as an Intel CPU states them; 0 if unknown */
};

/* Finds that of the first CPU, once. Fails for lack of descriptors or memory. For any thread. */
int cpu_identity_find(void);

/* It is zeros if that fails. */
const struct cpu_identity *cpu_identity(void);

#endif
