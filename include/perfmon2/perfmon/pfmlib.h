/*
 * libpfm-3: finds events by name, and works out the registers that count them.
 *
 * By default a call returns PFMLIB_SUCCESS or a negative PFMLIB_ERR_ code. Calls about this
 * machine's PMU and events need pfm_initialize first, and give PFMLIB_ERR_NOINIT without it. A null
 * pointer or a bad index gives PFMLIB_ERR_INVAL.
 */
#ifndef TALLY_PERFMON2_PFMLIB_H
#define TALLY_PERFMON2_PFMLIB_H

#include "perfmon.h"

#include <inttypes.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* libpfm4 has symbols with these names, and may be in the same process. */
#define pfm_initialize pfm3_initialize
#define pfm_strerror pfm3_strerror
#define pfm_find_event pfm3_find_event
#define pfm_get_version pfm3_get_version

#define PFMLIB_VERSION 0x3000a
#define PFMLIB_MAJ_VERSION(version) ((version) >> 16)
#define PFMLIB_MIN_VERSION(version) (0xffff & (version))

#define PFMLIB_MAX_PMCS 512
#define PFMLIB_MAX_PMDS 512
#define PFMLIB_REG_MAX 512
#define PFMLIB_REG_WORD_BITS (8 * sizeof(unsigned long))
#define PFMLIB_REG_BV (PFMLIB_REG_MAX / PFMLIB_REG_WORD_BITS)
#define PFMLIB_MAX_MASKS_PER_EVENT 48

#define PFM_PLM0 0x1 /* kernel */
#define PFM_PLM1 0x2
#define PFM_PLM2 0x4
#define PFM_PLM3 0x8 /* user */

#define PFMLIB_PFP_SYSTEMWIDE 0x1

#define PFMLIB_NO_PMU (-1)
#define PFMLIB_UNKNOWN_PMU 0
#define PFMLIB_AMD64_PMU 16
#define PFMLIB_I386_P6_PMU 32
#define PFMLIB_PENTIUM4_PMU 33
#define PFMLIB_CORE_PMU 36
#define PFMLIB_INTEL_ATOM_PMU 39
#define PFMLIB_INTEL_NHM_PMU 40
#define PFMLIB_INTEL_WSM_PMU 41
#define PFMLIB_GEN_IA32_PMU 63
/* Extensions. */
#define PFMLIB_ARMV8_PMU 256
#define PFMLIB_LINUX_PMU 257

#define PFMLIB_SUCCESS 0
#define PFMLIB_ERR_NOTSUPP (-1)
#define PFMLIB_ERR_INVAL (-2)
#define PFMLIB_ERR_NOINIT (-3)
#define PFMLIB_ERR_NOTFOUND (-4)
#define PFMLIB_ERR_NOASSIGN (-5)
#define PFMLIB_ERR_FULL (-6)
#define PFMLIB_ERR_EVTMANY (-7)
#define PFMLIB_ERR_MAGIC (-8)
#define PFMLIB_ERR_FEATCOMB (-9)
#define PFMLIB_ERR_EVTSET (-10)
#define PFMLIB_ERR_EVTINCOMP (-11)
#define PFMLIB_ERR_TOOMANY (-12)
#define PFMLIB_ERR_BADHOST (-19)
#define PFMLIB_ERR_UMASK (-22)
#define PFMLIB_ERR_NOMEM (-23)

typedef int pfm_err_t;

typedef struct {
    unsigned long bits[PFMLIB_REG_BV];
} pfmlib_regmask_t;

typedef struct {
    unsigned int event;
    unsigned int plm; /* 0 for the default */
    unsigned long flags;
    unsigned int unit_masks[PFMLIB_MAX_MASKS_PER_EVENT];
    unsigned int num_masks;
    unsigned long reserved[2];
} pfmlib_event_t;

typedef struct {
    unsigned long long reg_value;
    unsigned long long reg_addr;
    unsigned int reg_num;
    unsigned int reg_reserved1;
    unsigned long reg_alt_addr;
} pfmlib_reg_t;

typedef struct {
    unsigned int pfp_event_count;
    unsigned int pfp_dfl_plm;
    unsigned int pfp_flags;
    unsigned int reserved1;
    pfmlib_event_t pfp_events[PFMLIB_MAX_PMCS];
    pfmlib_regmask_t pfp_unavail_pmcs;
    unsigned long reserved[6];
} pfmlib_input_param_t;

typedef struct {
    unsigned int pfp_pmc_count;
    unsigned int pfp_pmd_count;
    pfmlib_reg_t pfp_pmcs[PFMLIB_MAX_PMCS];
    pfmlib_reg_t pfp_pmds[PFMLIB_MAX_PMDS];
    unsigned long reserved[7];
} pfmlib_output_param_t;

typedef struct {
    unsigned int pfm_debug : 1;
    unsigned int pfm_verbose : 1;
    unsigned int pfm_reserved : 30;
} pfmlib_options_t;

/* The library */

/**
 * Starts libpfm-3, and finds this machine's PMU and events. With no PMU, there are software events.
 */
pfm_err_t pfm_initialize(void);
/** Accepts the options for debugging. They have no effect, since the library prints nothing. */
pfm_err_t pfm_set_options(pfmlib_options_t *options);
/** Returns the fixed text of a PFMLIB_ result code. */
char *pfm_strerror(int code);
/** Stores the version of the interface, for PFMLIB_MAJ_VERSION and PFMLIB_MIN_VERSION. */
pfm_err_t pfm_get_version(unsigned int *version);

/* The PMU */

/**
 * Stores the type of this machine's PMU. It is PFMLIB_GEN_IA32_PMU, PFMLIB_AMD64_PMU,
 * PFMLIB_ARMV8_PMU or, with no PMU, PFMLIB_LINUX_PMU.
 */
pfm_err_t pfm_get_pmu_type(int *type);
/** Writes the name of this machine's PMU, cut to size bytes. */
pfm_err_t pfm_get_pmu_name(char *name, int size);
/** Writes the name of a type of PMU, cut to size bytes. */
pfm_err_t pfm_get_pmu_name_bytype(int type, char *name, size_t size);
/** Tells whether the library knows a type of PMU. PFMLIB_ERR_NOTSUPP: it does not. */
pfm_err_t pfm_is_pmu_supported(int type);
/** Starts libpfm-3 for a type of PMU. PFMLIB_ERR_NOTSUPP: type is not this machine's. */
pfm_err_t pfm_force_pmu(int type);
/** Prints the known types of PMU and this machine's, through a function like printf. */
pfm_err_t pfm_list_supported_pmus(int (*print)(const char *format, ...));
/** Stores the number of hardware counters. With no PMU it is 1. */
pfm_err_t pfm_get_num_counters(unsigned int *count);
/** Stores the number of PMCs, those for software events included. */
pfm_err_t pfm_get_num_pmcs(unsigned int *count);
/** Stores the number of PMDs, those for software events included. */
pfm_err_t pfm_get_num_pmds(unsigned int *count);
/** Stores the width of a counter in bits, which is always 64. */
pfm_err_t pfm_get_hw_counter_width(unsigned int *width);
/** Stores the mask of the PMDs that count, which all do. */
pfm_err_t pfm_get_impl_counters(pfmlib_regmask_t *mask);
/** Stores the mask of the PMCs that exist. */
pfm_err_t pfm_get_impl_pmcs(pfmlib_regmask_t *mask);
/** Stores the mask of the PMDs that exist. */
pfm_err_t pfm_get_impl_pmds(pfmlib_regmask_t *mask);

/*
 * Events. An event's index runs from 0 to below pfm_get_num_events. A unit mask is part of an
 * event's code here, so no event lists any.
 */

/** Stores the number of events. */
pfm_err_t pfm_get_num_events(unsigned int *count);
/** Stores the length of the longest event name, without its NUL. */
pfm_err_t pfm_get_max_event_name_len(size_t *length);
/** Stores the event that counts cycles. With no PMU it is TASK_CLOCK, in nanoseconds. */
pfm_err_t pfm_get_cycle_event(pfmlib_event_t *event);
/** Stores the event that counts instructions. With no PMU it is found, but cannot be loaded. */
pfm_err_t pfm_get_inst_retired_event(pfmlib_event_t *event);
/** Stores the index of the named event. Fails as pfm_find_event_byname does. */
pfm_err_t pfm_find_event(const char *name, unsigned int *index);
/**
 * Stores the index of the named event. Letter case, and all from a colon on, are ignored.
 * PFMLIB_ERR_NOTFOUND: there is no such event.
 */
pfm_err_t pfm_find_event_byname(const char *name, unsigned int *index);
/** Stores the index of the first event with that code. PFMLIB_ERR_NOTFOUND: there is none. */
pfm_err_t pfm_find_event_bycode(int code, unsigned int *index);
/** Stores the index of the next event with that code. Fails as pfm_find_event_bycode does. */
pfm_err_t pfm_find_event_bycode_next(int code, unsigned int previous, unsigned int *index);
/** Looks for a unit mask of an event by name. PFMLIB_ERR_UMASK: always, as there are none. */
pfm_err_t pfm_find_event_mask(unsigned int index, const char *name, unsigned int *mask);
/**
 * Fills *event for the named event, for pfm_dispatch_events. PFMLIB_ERR_UMASK: name has a unit
 * mask. Fails as pfm_find_event_byname does.
 */
pfm_err_t pfm_find_full_event(const char *name, pfmlib_event_t *event);
/** Writes the name of *event. PFMLIB_ERR_FULL: it does not fit in size bytes. */
pfm_err_t pfm_get_full_event_name(pfmlib_event_t *event, char *name, size_t size);
/** Writes an event's name, cut to size bytes. */
pfm_err_t pfm_get_event_name(unsigned int index, char *name, size_t size);
/** Stores an event's code, as a PMC takes it. */
pfm_err_t pfm_get_event_code(unsigned int index, int *code);
/** Stores an event's code on one counter. PFMLIB_ERR_INVAL: that counter cannot count it. */
pfm_err_t pfm_get_event_code_counter(unsigned int index, unsigned int counter, int *code);
/** Stores the mask of the counters that can count an event. */
pfm_err_t pfm_get_event_counters(unsigned int index, pfmlib_regmask_t *counters);
/** Stores an event's description, which the caller frees. PFMLIB_ERR_NOMEM: memory ran out. */
pfm_err_t pfm_get_event_description(unsigned int index, char **description);
/** Stores the number of an event's unit masks, which is 0. */
pfm_err_t pfm_get_num_event_masks(unsigned int index, unsigned int *count);
/** Asks for the name of a unit mask. PFMLIB_ERR_INVAL: always, as there are none. */
pfm_err_t pfm_get_event_mask_name(unsigned int index, unsigned int mask, char *name, size_t size);
/** Asks for the code of a unit mask. PFMLIB_ERR_INVAL: always, as there are none. */
pfm_err_t pfm_get_event_mask_code(unsigned int index, unsigned int mask, unsigned int *code);
/** Asks for the description of a unit mask. PFMLIB_ERR_INVAL: always, as there are none. */
pfm_err_t pfm_get_event_mask_description(unsigned int index, unsigned int mask, char **description);

/* Counting */

/**
 * Assigns events to counters, and works out the registers. *output gets the values for
 * pfm_write_pmcs, and each event's PMD in order. model_output is ignored. PFMLIB_ERR_NOASSIGN: the
 * events do not fit the counters. PFMLIB_ERR_INVAL: an event is unknown, or pfp_dfl_plm names no
 * privilege level. PFMLIB_ERR_UMASK: an event has a unit mask. PFMLIB_ERR_NOTSUPP: model_input is
 * not NULL.
 */
pfm_err_t pfm_dispatch_events(pfmlib_input_param_t *input, void *model_input,
                              pfmlib_output_param_t *output, void *model_output);

/** Starts a context's active event set. Returns 0, or -1 with errno. Fails as pfm_start does. */
static __inline__ int pfm_self_start(int fd)
{
    return pfm_start(fd, NULL);
}

/** Stops a context. Returns 0, or -1 with errno. Fails as pfm_stop does. */
static __inline__ int pfm_self_stop(int fd)
{
    return pfm_stop(fd);
}

/* Masks of registers. A mask has a bit for each number below PFMLIB_REG_MAX. */

/** Sets one bit of a mask. */
static __inline__ int pfm_regmask_set(pfmlib_regmask_t *mask, unsigned int bit)
{
    if (!mask || bit >= PFMLIB_REG_MAX)
        return PFMLIB_ERR_INVAL;
    mask->bits[bit / PFMLIB_REG_WORD_BITS] |= 1UL << bit % PFMLIB_REG_WORD_BITS;
    return PFMLIB_SUCCESS;
}

/** Clears one bit of a mask. */
static __inline__ int pfm_regmask_clr(pfmlib_regmask_t *mask, unsigned int bit)
{
    if (!mask || bit >= PFMLIB_REG_MAX)
        return PFMLIB_ERR_INVAL;
    mask->bits[bit / PFMLIB_REG_WORD_BITS] &= ~(1UL << bit % PFMLIB_REG_WORD_BITS);
    return PFMLIB_SUCCESS;
}

/** Tests one bit of a mask. Returns 1 if it is set, and otherwise 0, for bad arguments too. */
static __inline__ int pfm_regmask_isset(pfmlib_regmask_t *mask, unsigned int bit)
{
    return mask && bit < PFMLIB_REG_MAX &&
           (mask->bits[bit / PFMLIB_REG_WORD_BITS] >> bit % PFMLIB_REG_WORD_BITS & 1);
}

/** Stores how many bits of a mask are set. */
static __inline__ int pfm_regmask_weight(pfmlib_regmask_t *mask, unsigned int *weight)
{
    unsigned bit;

    if (!mask || !weight)
        return PFMLIB_ERR_INVAL;
    for (*weight = bit = 0; bit < PFMLIB_REG_MAX; bit++)
        *weight += (unsigned)pfm_regmask_isset(mask, bit);
    return PFMLIB_SUCCESS;
}

/** Compares two masks. Returns 1 if they are equal, and otherwise 0, for a null pointer too. */
static __inline__ int pfm_regmask_eq(pfmlib_regmask_t *left, pfmlib_regmask_t *right)
{
    unsigned i;

    if (!left || !right)
        return 0;
    for (i = 0; i < PFMLIB_REG_BV; i++)
        if (left->bits[i] != right->bits[i])
            return 0;
    return 1;
}

/** Copies the mask *source to *result. */
static __inline__ int pfm_regmask_copy(pfmlib_regmask_t *result, pfmlib_regmask_t *source)
{
    if (!result || !source)
        return PFMLIB_ERR_INVAL;
    *result = *source;
    return PFMLIB_SUCCESS;
}

/** Inverts every bit of a mask. */
static __inline__ int pfm_regmask_not(pfmlib_regmask_t *mask)
{
    unsigned i;

    if (!mask)
        return PFMLIB_ERR_INVAL;
    for (i = 0; i < PFMLIB_REG_BV; i++)
        mask->bits[i] = ~mask->bits[i];
    return PFMLIB_SUCCESS;
}

/** Stores the bits that are in both of two masks. */
static __inline__ int pfm_regmask_and(pfmlib_regmask_t *result, pfmlib_regmask_t *left,
                                      pfmlib_regmask_t *right)
{
    unsigned i;

    if (!result || !left || !right)
        return PFMLIB_ERR_INVAL;
    for (i = 0; i < PFMLIB_REG_BV; i++)
        result->bits[i] = left->bits[i] & right->bits[i];
    return PFMLIB_SUCCESS;
}

/** Stores the bits that are in *left but not in *right. */
static __inline__ int pfm_regmask_andnot(pfmlib_regmask_t *result, pfmlib_regmask_t *left,
                                         pfmlib_regmask_t *right)
{
    unsigned i;

    if (!result || !left || !right)
        return PFMLIB_ERR_INVAL;
    for (i = 0; i < PFMLIB_REG_BV; i++)
        result->bits[i] = left->bits[i] & ~right->bits[i];
    return PFMLIB_SUCCESS;
}

/** Stores the bits that are in either of two masks. */
static __inline__ int pfm_regmask_or(pfmlib_regmask_t *result, pfmlib_regmask_t *left,
                                     pfmlib_regmask_t *right)
{
    unsigned i;

    if (!result || !left || !right)
        return PFMLIB_ERR_INVAL;
    for (i = 0; i < PFMLIB_REG_BV; i++)
        result->bits[i] = left->bits[i] | right->bits[i];
    return PFMLIB_SUCCESS;
}

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
