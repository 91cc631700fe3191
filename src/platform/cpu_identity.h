/* Which CPU this is, from /proc/cpuinfo. Far cheaper than asking hwloc or libpfm4. */
#ifndef TALLY_PLATFORM_CPU_IDENTITY_H
#define TALLY_PLATFORM_CPU_IDENTITY_H

struct cpu_identity {
    enum { CPU_OTHER, CPU_INTEL, CPU_AMD, CPU_ARM, CPU_POWER } kind;
    int family; /* x86: the family; Arm: the implementer; POWER: the generation */
    int model;  /* x86: the model; Arm: the part */
    int stepping;
};

/* That of the first CPU. It is found once, but is zeros during a shortage. Safe from any thread. */
const struct cpu_identity *cpu_identity(void);

#endif
