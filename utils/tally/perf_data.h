/* The layout of a perf.data file, as tally record writes it and tally report reads it. */
#ifndef TALLY_COMMAND_PERF_DATA_H
#define TALLY_COMMAND_PERF_DATA_H

#include "platform/perf_abi.h"

#include <stdint.h>

#define DEFAULT_RECORDING "perf.data"
#define KERNEL_MAPPING "[kernel.kallsyms]"      /* the symbol at its offset follows */
#define FILE_MAGIC UINT64_C(0x32454c4946524550) /* PERFILE2, if little-endian */

enum feature {
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OSRELEASE = 4,
    FEATURE_ARCH = 6,
    FEATURE_NRCPUS = 7,
    FEATURE_EVENT_DESC = 12,
    FEATURE_AUXTRACE = 18,
    FEATURE_DIRECTORY = 24,
    FEATURE_COMPRESSED = 27,
    /* Tally's own, which perf skips: the rank and the number of ranks, and for each event the
     * preset that it is a term of, and its factor there. */
    FEATURE_TALLY = 255,
    FEATURE_COUNT = 256
};

/* The records that a recorder adds to the kernel's. */
enum {
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE_INFO = 70,
    RECORD_AUXTRACE = 71,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83
};

/* A READ record for all tasks, in this format, says for how long an event had a counter. */
enum {
    ALL_TASKS = -1,
    COVERAGE_FORMAT =
        PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID
};

struct build_id {
    uint8_t bytes[20];
    uint32_t size; /* 0 if unknown */
};

struct file_section {
    uint64_t offset, size;
};

struct file_header {
    uint64_t magic, size, attr_entry_size;
    struct file_section attrs, data, event_types;
    uint64_t features[FEATURE_COUNT / 64];
};

enum { TIMER_MARK = 0x54414c4c /* "TALL", in sig_data */ };
enum source { SOURCE_COUNTER, SOURCE_CLOCK, SOURCE_TIMER, SOURCE_KERNEL_EVENT };

static inline enum source source_of(const struct perf_event_attr *attr)
{
    if (attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT)
        return SOURCE_KERNEL_EVENT;
    if (attr->type != PERF_TYPE_SOFTWARE)
        return SOURCE_COUNTER;
    if (attr->config == PERF_COUNT_SW_TASK_CLOCK)
        return attr->sig_data == TIMER_MARK ? SOURCE_TIMER : SOURCE_CLOCK;
    return attr->config == PERF_COUNT_SW_CPU_CLOCK ? SOURCE_CLOCK : SOURCE_KERNEL_EVENT;
}

#endif
