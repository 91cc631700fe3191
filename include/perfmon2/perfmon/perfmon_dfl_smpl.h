/* perfmon2's default sampling format: a header, then entries, each followed by its PMD values. */
#ifndef TALLY_PERFMON2_PERFMON_DFL_SMPL_H
#define TALLY_PERFMON2_PERFMON_DFL_SMPL_H

#include "perfmon.h"

#define PFM_DFL_SMPL_NAME "default"
#define PFM_DFL_SMPL_VERSION_MAJ 1U
#define PFM_DFL_SMPL_VERSION_MIN 0U
#define PFM_DFL_SMPL_VERSION (PFM_DFL_SMPL_VERSION_MAJ << 16 | PFM_DFL_SMPL_VERSION_MIN)

typedef struct {
    uint64_t buf_size;
    uint32_t buf_flags;
    uint32_t res1;
    uint64_t reserved[6];
} pfm_dfl_smpl_arg_t;

typedef struct {
    uint64_t hdr_count;
    uint64_t hdr_cur_offs;
    uint64_t hdr_overflows; /* how often the buffer has been full */
    uint64_t hdr_buf_size;
    uint64_t hdr_min_buf_space;
    uint32_t hdr_version;
    uint32_t hdr_buf_flags;
    uint64_t hdr_reserved[10];
} pfm_dfl_smpl_hdr_t;

typedef struct {
    uint32_t pid; /* the thread */
    uint16_t ovfl_pmd;
    uint16_t reserved;
    uint64_t last_reset_val;
    uint64_t ip;
    uint64_t tstamp; /* nanoseconds of CLOCK_MONOTONIC */
    uint16_t cpu;
    uint16_t set;
    uint32_t tgid;
} pfm_dfl_smpl_entry_t;

#endif
