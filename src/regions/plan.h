/* What the environment asks of the region calls. It is worked out once, by the first of them. */
#ifndef TALLY_REGIONS_PLAN_H
#define TALLY_REGIONS_PLAN_H

#include "base/scaling.h"
#include "base/value.h"
#include "events/definition.h"

#include <limits.h>
#include <stdbool.h>
#include <tally.h>

enum { MAX_REGION_EVENTS = 128 };

struct planned_event {
    const char *name, *component;
    int selected; /* its position in the selection */
    char units[PAPI_MIN_STR_LEN];
    atomic_bool was_unreadable;   /* in some entry of any thread */
    bool is_instant, is_estimate; /* is_instant: the user wrote NAME=instant */
    bool is_per_core_type, is_beyond_cpu;
    struct core_type_rule rule;
    atomic_int location;
    atomic_uint kind; /* the latest that any thread saw */
};

struct plan {
    int event_count;
    int core_type_count;               /* how many shares each event has */
    struct tally_selection *selection; /* NULL if memory ran out */
    bool has_instants, multiplexes;
    bool merges_threads, prints_report, is_verbose;
    bool counts_process, counts_children, has_checkpoints;
    struct planned_event events[MAX_REGION_EVENTS];
    char parent[PATH_MAX]; /* the folder that holds papi_hl_output */
};

extern HIDDEN struct plan plan;

static inline unsigned planned_kind(int event)
{
    return LOAD_RELAXED(plan.events[event].kind) |
           (plan.events[event].is_instant ? TALLY_VALUE_IS_GAUGE : 0U);
}

/* The name in the report of an event of the selection, or NULL if regions do not count it. */
const char *planned_name(int selected);

/* Scales a count of that event up for the time in which it had no counter, which the shares give
 * for each kind of core. */
struct result planned_scale(int event, long long count, const struct share *shares);

/* The plan is made under the library's lock, when nothing may be loaded. So this comes first. */
void plan_load_components(void);

/* Needs the library's lock. After an error the plan is still usable, with fewer events. */
int plan_make(void);

/* Keeps the noted cause of the first reading that fails. It is safe in signal handlers. */
void plan_note_failure(void);
const char *plan_first_failure(void); /* or "" */

/* A thread's set has that granularity, so the CPU's events are not that thread's alone. */
void plan_widen_scope(int granularity);

/* Creates a stopped set with the planned events, and returns its handle or a published error. */
int plan_create_set(void);

#endif
