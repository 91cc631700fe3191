/* An event in the kernel's terms. */
#ifndef TALLY_PERF_ENCODING_H
#define TALLY_PERF_ENCODING_H

#include "base/scaling.h"
#include "platform/perf_abi.h"

#include <stdbool.h>
#include <stdint.h>
#include <tally_component.h>

enum { PMU_NAME_SIZE = 64 };

struct perf_encoding {
    struct perf_event_attr attr;
    bool has_domain; /* its name chose the privilege levels, which the set's domain then leaves */
    bool needs_mask; /* only the head of a family: attr means nothing without a unit mask */
    bool needs_pebs; /* it counts nothing unless precise_ip is set */
    const char *description;
    const char *libpfm_pmu;       /* the table of libpfm4 that encoded it, or NULL */
    char units[PAPI_MIN_STR_LEN]; /* what one count is, as in "ns" or "2.3e-10 Joules" */

    /* By position among the core PMUs. */
    unsigned core_types;    /* a bit for each on which it counts; none means all */
    bool chooses_core_type; /* its name did, so the other kinds of core are no concern */
    bool has_configs;
    uint64_t configs[MAX_CORE_TYPES], configs1[MAX_CORE_TYPES];

    char uncore_family[PMU_NAME_SIZE]; /* empty unless it is an uncore event */
    bool has_cpu;                      /* only that CPU is counted, or its package */
    int cpu;
};

static inline bool encoding_counts_on(const struct perf_encoding *encoding, int core_type)
{
    return !encoding->core_types || encoding->core_types & 1U << core_type;
}

static inline uint64_t encoding_config_on(const struct perf_encoding *encoding, int core_type)
{
    return encoding->has_configs ? encoding->configs[core_type] : encoding->attr.config;
}

static inline uint64_t encoding_config1_on(const struct perf_encoding *encoding, int core_type)
{
    return encoding->has_configs ? encoding->configs1[core_type] : encoding->attr.config1;
}

/* The event has those codes on that kind of core. */
static inline void encoding_add_core_type(struct perf_encoding *encoding, int core_type,
                                          const struct perf_event_attr *codes)
{
    encoding->has_configs = true;
    encoding->core_types |= 1U << core_type;
    encoding->configs[core_type] = codes->config;
    encoding->configs1[core_type] = codes->config1;
}

static inline void perf_attr_set_domain(struct perf_event_attr *attr, int domain)
{
    attr->exclude_user = !(domain & PAPI_DOM_USER);
    attr->exclude_kernel = !(domain & PAPI_DOM_KERNEL);
    attr->exclude_hv = !(domain & PAPI_DOM_SUPERVISOR);
}

/* A generic event in user mode, which is the most that every user may open. */
static inline struct perf_event_attr perf_user_attr(unsigned type, unsigned config)
{
    return (struct perf_event_attr){
        .type = type, .config = config, .exclude_kernel = 1, .exclude_hv = 1};
}

static inline bool perf_is_software(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT ||
           attr->type == PERF_TYPE_BREAKPOINT;
}

static inline bool perf_is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;
}

/* These happen inside the scheduler, so leaving out kernel mode would hide every one. */
static inline bool perf_is_scheduler_event(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                                attr->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

#endif
