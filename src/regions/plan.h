/* What the environment asks of the region calls. It is worked out once, by the first of them. */
#ifndef TALLY_REGIONS_PLAN_H
#define TALLY_REGIONS_PLAN_H

#include "base/value.h"
#include "metrics/metrics.h"

#include <limits.h>
#include <stdbool.h>

enum { MAX_REGION_EVENTS = 128 };

struct planned_event {
    char *name;
    const char *component;
    int code; /* holds only while the plan is made */
    char units[PAPI_MIN_STR_LEN];
    bool is_instant, is_estimate; /* the first by the user's wish */
    int location;
    atomic_uint kind; /* the latest that any thread saw */
};

struct planned_metric {
    const struct data_file *file;
    struct recipe recipe;
    const char *reported_names[MAX_METRIC_EVENTS]; /* of the recipe's events */
    struct planned_metric *next;
};

struct plan {
    int event_count;
    struct planned_metric *metrics;
    bool has_instants, multiplexes;
    bool merges_threads, prints_report, is_verbose;
    long rank; /* -1 if no launcher gave one */
    struct planned_event events[MAX_REGION_EVENTS];
    char parent[PATH_MAX]; /* the folder that holds papi_hl_output */
};

extern HIDDEN struct plan plan;

static inline unsigned planned_kind(int event)
{
    return LOAD_RELAXED(plan.events[event].kind) |
           (plan.events[event].is_instant ? VALUE_IS_LEVEL : 0U);
}

/* Needs the library's lock. Even after an error the plan can be followed. */
int plan_make(void);

/* Creates a stopped set with the planned events, and returns its handle or a published error. */
int plan_create_set(void);

#endif
