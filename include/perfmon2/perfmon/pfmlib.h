/* libpfm-3: finds events by name, and works out the registers that count them. */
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

pfm_err_t pfm_initialize(void);
pfm_err_t pfm_set_options(pfmlib_options_t *options);
char *pfm_strerror(int code);
pfm_err_t pfm_get_version(unsigned int *version);

pfm_err_t pfm_get_pmu_type(int *type);
pfm_err_t pfm_get_pmu_name(char *name, int size);
pfm_err_t pfm_get_pmu_name_bytype(int type, char *name, size_t size);
pfm_err_t pfm_is_pmu_supported(int type);
pfm_err_t pfm_force_pmu(int type);
pfm_err_t pfm_list_supported_pmus(int (*print)(const char *format, ...));
pfm_err_t pfm_get_num_counters(unsigned int *count);
pfm_err_t pfm_get_num_pmcs(unsigned int *count);
pfm_err_t pfm_get_num_pmds(unsigned int *count);
pfm_err_t pfm_get_hw_counter_width(unsigned int *width);
pfm_err_t pfm_get_impl_counters(pfmlib_regmask_t *mask);
pfm_err_t pfm_get_impl_pmcs(pfmlib_regmask_t *mask);
pfm_err_t pfm_get_impl_pmds(pfmlib_regmask_t *mask);

pfm_err_t pfm_get_num_events(unsigned int *count);
pfm_err_t pfm_get_max_event_name_len(size_t *length);
pfm_err_t pfm_get_cycle_event(pfmlib_event_t *event);
pfm_err_t pfm_get_inst_retired_event(pfmlib_event_t *event);
pfm_err_t pfm_find_event(const char *name, unsigned int *index);
pfm_err_t pfm_find_event_byname(const char *name, unsigned int *index);
pfm_err_t pfm_find_event_bycode(int code, unsigned int *index);
pfm_err_t pfm_find_event_bycode_next(int code, unsigned int previous, unsigned int *index);
pfm_err_t pfm_find_event_mask(unsigned int index, const char *name, unsigned int *mask);
pfm_err_t pfm_find_full_event(const char *name, pfmlib_event_t *event);
pfm_err_t pfm_get_full_event_name(pfmlib_event_t *event, char *name, size_t size);
pfm_err_t pfm_get_event_name(unsigned int index, char *name, size_t size);
pfm_err_t pfm_get_event_code(unsigned int index, int *code);
pfm_err_t pfm_get_event_code_counter(unsigned int index, unsigned int counter, int *code);
pfm_err_t pfm_get_event_counters(unsigned int index, pfmlib_regmask_t *counters);
/* The caller frees a description. */
pfm_err_t pfm_get_event_description(unsigned int index, char **description);
pfm_err_t pfm_get_num_event_masks(unsigned int index, unsigned int *count);
pfm_err_t pfm_get_event_mask_name(unsigned int index, unsigned int mask, char *name, size_t size);
pfm_err_t pfm_get_event_mask_code(unsigned int index, unsigned int mask, unsigned int *code);
pfm_err_t pfm_get_event_mask_description(unsigned int index, unsigned int mask, char **description);

pfm_err_t pfm_dispatch_events(pfmlib_input_param_t *input, void *model_input,
                              pfmlib_output_param_t *output, void *model_output);

static __inline__ int pfm_self_start(int fd)
{
    return pfm_start(fd, NULL);
}

static __inline__ int pfm_self_stop(int fd)
{
    return pfm_stop(fd);
}

static __inline__ int pfm_regmask_set(pfmlib_regmask_t *mask, unsigned int bit)
{
    if (!mask || bit >= PFMLIB_REG_MAX)
        return PFMLIB_ERR_INVAL;
    mask->bits[bit / PFMLIB_REG_WORD_BITS] |= 1UL << bit % PFMLIB_REG_WORD_BITS;
    return PFMLIB_SUCCESS;
}

static __inline__ int pfm_regmask_clr(pfmlib_regmask_t *mask, unsigned int bit)
{
    if (!mask || bit >= PFMLIB_REG_MAX)
        return PFMLIB_ERR_INVAL;
    mask->bits[bit / PFMLIB_REG_WORD_BITS] &= ~(1UL << bit % PFMLIB_REG_WORD_BITS);
    return PFMLIB_SUCCESS;
}

static __inline__ int pfm_regmask_isset(pfmlib_regmask_t *mask, unsigned int bit)
{
    return mask && bit < PFMLIB_REG_MAX &&
           (mask->bits[bit / PFMLIB_REG_WORD_BITS] >> bit % PFMLIB_REG_WORD_BITS & 1);
}

static __inline__ int pfm_regmask_weight(pfmlib_regmask_t *mask, unsigned int *weight)
{
    unsigned bit;

    if (!mask || !weight)
        return PFMLIB_ERR_INVAL;
    for (*weight = bit = 0; bit < PFMLIB_REG_MAX; bit++)
        *weight += (unsigned)pfm_regmask_isset(mask, bit);
    return PFMLIB_SUCCESS;
}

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

static __inline__ int pfm_regmask_copy(pfmlib_regmask_t *result, pfmlib_regmask_t *source)
{
    if (!result || !source)
        return PFMLIB_ERR_INVAL;
    *result = *source;
    return PFMLIB_SUCCESS;
}

static __inline__ int pfm_regmask_not(pfmlib_regmask_t *mask)
{
    unsigned i;

    if (!mask)
        return PFMLIB_ERR_INVAL;
    for (i = 0; i < PFMLIB_REG_BV; i++)
        mask->bits[i] = ~mask->bits[i];
    return PFMLIB_SUCCESS;
}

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
