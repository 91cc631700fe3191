/* The constants and structures of perfctr 2.6, with the x86-64 layouts on every architecture. */
#ifndef TALLY_PERFCTR_TYPES_H
#define TALLY_PERFCTR_TYPES_H

#define PERFCTR_API_VERSION 0x0502
#define PERFCTR_CPU_VERSION 0x0501
#define PERFCTR_ABI_VERSION ((PERFCTR_API_VERSION << 16) | PERFCTR_CPU_VERSION)

#define PERFCTR_FEATURE_RDPMC 0x01
#define PERFCTR_FEATURE_RDTSC 0x02
#define PERFCTR_FEATURE_PCINT 0x04

#define VPERFCTR_OPEN_CREAT_EXCL 3
#define VPERFCTR_CONTROL_CLOEXEC 1

#define SI_PMC_OVF 80
#define si_pmc_ovf_mask _sifields._pad[0]

#define PERFCTR_X86_GENERIC 0
#define PERFCTR_X86_INTEL_P5 1
#define PERFCTR_X86_INTEL_P5MMX 2
#define PERFCTR_X86_INTEL_P6 3
#define PERFCTR_X86_INTEL_PII 4
#define PERFCTR_X86_INTEL_PIII 5
#define PERFCTR_X86_CYRIX_MII 6
#define PERFCTR_X86_WINCHIP_C6 7
#define PERFCTR_X86_WINCHIP_2 8
#define PERFCTR_X86_AMD_K7 9
#define PERFCTR_X86_VIA_C3 10
#define PERFCTR_X86_INTEL_P4 11
#define PERFCTR_X86_INTEL_P4M2 12
#define PERFCTR_X86_AMD_K8 13
#define PERFCTR_X86_INTEL_PENTM 14
#define PERFCTR_X86_AMD_K8C 15
#define PERFCTR_X86_INTEL_P4M3 16
#define PERFCTR_X86_INTEL_CORE 17
#define PERFCTR_X86_INTEL_CORE2 18
#define PERFCTR_X86_AMD_FAM10H 19
#define PERFCTR_X86_AMD_FAM10 PERFCTR_X86_AMD_FAM10H
#define PERFCTR_X86_INTEL_ATOM 20
#define PERFCTR_X86_INTEL_NHLM 21
#define PERFCTR_X86_INTEL_COREI7 PERFCTR_X86_INTEL_NHLM
#define PERFCTR_X86_INTEL_WSTMR 22
#define PERFCTR_ARM_XSC1 1
#define PERFCTR_ARM_XSC2 2

/* Tally's extensions, from here to the structures. */

/* A further perfctr for a thread, which belongs to its handle alone. */
#define VPERFCTR_OPEN_EXTRA 0x100

/* A flag of a control: checks and prepares the counters, and leaves them stopped. */
#define VPERFCTR_CONTROL_STOPPED 0x100

#define PERFCTR_MAX_COUNTERS 18

#define PERFCTR_EVNTSEL_USER (1U << 16)
#define PERFCTR_EVNTSEL_KERNEL (1U << 17)
#define PERFCTR_EVNTSEL_INTERRUPT (1U << 20)
#define PERFCTR_EVNTSEL_ENABLE (1U << 22)

/* The pmc_map of a slot that holds a perf_event type and config, for n from 0 to 17. */
#define PERFCTR_LINUX_COUNTER(n) (0x20000000U + (unsigned int)(n))
#define PERFCTR_LINUX_EVNTSEL(type, config)                                                        \
    ((unsigned int)(type) << 24 | (0xFFFFU & (unsigned int)(config)))
#define PERFCTR_LINUX_EVNTSEL_HIGH(config) ((unsigned int)((unsigned long long)(config) >> 16))

struct perfctr_info {
    unsigned int abi_version;
    char driver_version[32];
    unsigned int cpu_type;
    unsigned int cpu_features;
    unsigned int cpu_khz;
    unsigned int tsc_to_cpu_mult;
    unsigned int _reserved2, _reserved3, _reserved4;
};

/* CPU n is bit n % 32 of word n / 32. */
struct perfctr_cpu_mask {
    unsigned int nrwords;
    unsigned int mask[1]; /* really nrwords long */
};

struct perfctr_cpus_info {
    struct perfctr_cpu_mask *cpus;
    struct perfctr_cpu_mask *cpus_forbidden;
};

struct perfctr_sum_ctrs {
    unsigned long long tsc;
    unsigned long long pmc[PERFCTR_MAX_COUNTERS];
};

/* The arrays are indexed by slot: nractrs that accumulate, then nrictrs that also interrupt. */
struct perfctr_cpu_control {
    unsigned int tsc_on;
    unsigned int nractrs;
    unsigned int nrictrs;
    unsigned int pmc_map[PERFCTR_MAX_COUNTERS];
    unsigned int evntsel[PERFCTR_MAX_COUNTERS];
    __extension__ union {
        struct {
            unsigned int escr[PERFCTR_MAX_COUNTERS];
            unsigned int pebs_enable;
            unsigned int pebs_matrix_vert;
        } p4;
        unsigned int evntsel_high[PERFCTR_MAX_COUNTERS];
        struct {
            unsigned int _padding[PERFCTR_MAX_COUNTERS];
            unsigned int offcore_rsp[2];
        } nhlm;
    };
    int ireset[PERFCTR_MAX_COUNTERS]; /* minus the period */
    unsigned int _reserved1, _reserved2, _reserved3, _reserved4;
};

struct vperfctr_control {
    int si_signo;
    struct perfctr_cpu_control cpu_control;
    unsigned int preserve; /* a bit for each slot whose sum carries on */
    unsigned int flags;
    unsigned int _reserved2, _reserved3, _reserved4;
};

struct gperfctr_cpu_control {
    unsigned int cpu;
    struct perfctr_cpu_control cpu_control;
    unsigned int _reserved1, _reserved2, _reserved3, _reserved4;
};

struct gperfctr_cpu_state {
    unsigned int cpu;
    struct perfctr_cpu_control cpu_control;
    struct perfctr_sum_ctrs sum;
    unsigned int _reserved1, _reserved2, _reserved3, _reserved4;
};

/* The driver's state page. There is none to map, but programs may name its types. */
struct perfctr_cpu_state {
    unsigned int cstatus;
    struct {
        unsigned int id;
        int isuspend_cpu;
    } k1;
    unsigned int tsc_start;
    unsigned long long tsc_sum;
    struct {
        unsigned int map;
        unsigned int start;
        unsigned long long sum;
    } pmc[PERFCTR_MAX_COUNTERS];
};

struct vperfctr_state {
    struct perfctr_cpu_state cpu_state;
};

enum perfctr_unit_mask_type {
    perfctr_um_type_fixed,
    perfctr_um_type_exclusive,
    perfctr_um_type_bitmask
};

struct perfctr_unit_mask_value {
    unsigned int value;
    const char *description;
};

struct perfctr_unit_mask {
    unsigned short default_value;
    __extension__ enum perfctr_unit_mask_type type : 8;
    unsigned char nvalues;
    struct perfctr_unit_mask_value values[1]; /* really nvalues long */
};

struct perfctr_event {
    unsigned short evntsel;
    unsigned short counters_set;
    const struct perfctr_unit_mask *unit_mask;
    const char *name;
    const char *description;
};

struct perfctr_event_set {
    unsigned int cpu_type;
    const char *event_prefix;
    const struct perfctr_event_set *include;
    unsigned int nevents;
    const struct perfctr_event *events;
};

/*
 * Status words. A status word packs a control's tsc_on, its number of plain counters, nractrs, and
 * its number of interrupting ones, nrictrs.
 */

/** Returns the status word of a control with these fields. */
static __inline__ unsigned int perfctr_mk_cstatus(unsigned int tsc_on, unsigned int nractrs,
                                                  unsigned int nrictrs)
{
    return tsc_on << 31 | nrictrs << 16 | (nractrs + nrictrs) << 8 | nractrs;
}

/** Returns 0 if a status word has nothing counting, and otherwise another number. */
static __inline__ unsigned int perfctr_cstatus_enabled(unsigned int cstatus)
{
    return cstatus;
}

/** Returns 1 if a status word has the TSC on, and otherwise 0. */
static __inline__ int perfctr_cstatus_has_tsc(unsigned int cstatus)
{
    return (int)(cstatus >> 31);
}

/** Returns the number of plain counters in a status word. */
static __inline__ unsigned int perfctr_cstatus_nractrs(unsigned int cstatus)
{
    return cstatus & 0x7F;
}

/** Returns the number of all counters in a status word. */
static __inline__ unsigned int perfctr_cstatus_nrctrs(unsigned int cstatus)
{
    return cstatus >> 8 & 0x7F;
}

/** Returns 0 if a status word has no interrupting counter, and otherwise another number. */
static __inline__ unsigned int perfctr_cstatus_has_ictrs(unsigned int cstatus)
{
    return cstatus & 0x7FU << 16;
}

#endif
