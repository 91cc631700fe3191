/* An event in the kernel's terms. */
#ifndef TALLY_PERF_ENCODING_H
#define TALLY_PERF_ENCODING_H

#include <linux/perf_event.h>
#include <papi.h>
#include <stdbool.h>

enum { MAX_CORE_TYPES = 4 };

struct perf_encoding {
    struct perf_event_attr attr;
    bool has_domain; /* its name chose the privilege levels, which the set's domain then leaves */
    bool needs_mask; /* only the head of a family: attr means nothing without a unit mask */
    const char *description;
    const char *units;
};

typedef void name_visitor(const char *name, void *context);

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

/* These happen inside the scheduler, so leaving out kernel mode would hide every one. */
static inline bool perf_is_scheduler_event(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                                attr->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

#endif
