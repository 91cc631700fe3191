/*
 * What a component provides: it turns names into events, and opens, toggles and reads groups of
 * free-running counters. Baselines, formulas, scaling and quality belong to the core.
 *
 * Functions return a PAPI code and note a cause when they fail (base/error.h). The core holds its
 * lock around all of them except enable, disable, read, recover and restart_period, which must be
 * safe in signal handlers and leave errno alone.
 */
#ifndef TALLY_COMPONENT_COMPONENT_H
#define TALLY_COMPONENT_COMPONENT_H

#include "base/error.h"
#include "base/reading.h"
#include "perf/encoding.h"
#include "perf/user_read.h"

#include <papi.h>

struct native_event {
    char *name; /* resolve may correct its letter case */
    const char *description;
    const char *units;
    int location;    /* PAPI_LOCATION_... */
    bool needs_mask; /* it heads a family, and only the members can be counted */
    void *encoding;  /* the component's own; the core frees it */
};

/* Who is counted besides a target's own thread. */
enum reach {
    REACH_THREAD,
    REACH_NEW_THREADS, /* those that it starts from now on, and theirs */
    REACH_DESCENDANTS, /* those, and new processes too */
    REACH_PROCESS,     /* all of its process; only for components that count processes */
};

/* Whose events are counted: a thread's, or everybody's on a CPU. The other number is -1. */
struct target {
    pid_t tid;
    int cpu;
    void *thread;      /* arch_thread() of the target if it is the caller alone, else NULL */
    unsigned pmu_type; /* one of several PMUs that share the event, or 0 */
    enum reach reach;
    int domain;
    bool rotates; /* the core scales by the readings' times, so they must be kept */
};

struct targets {
    struct target *each;
    int count;
};

/* The list begins as zeros, and its user frees `each`. */
int targets_append(struct targets *targets, struct target target);

/* What a counter sends to its target when its period is over. core/alarms.h says why. */
enum { INTERRUPT_SIGNAL = SIGURG };

struct request {
    const struct native_event *event;
    uint64_t period; /* a wish for an interrupt after so many events, or 0 */
};

/* The head of a component's own record for one group. */
struct counters {
    const struct counters_ops *ops;
    bool is_spread; /* a join that fails may leave it fit only for closing */
    bool is_scarce; /* it competes with other groups for hardware counters */
};

enum {
    COUNTERS_FOREIGN = 1, /* from join: the event needs another kind of group */
    COUNTERS_STALE = 2,   /* from read: the target is gone; these were its last values */
    COUNTERS_NO_TARGET = PAPI_EINVAL, /* from open: the thread has ended */
};

struct counters_ops {
    /* Appends an event to a disabled group. PAPI_ECNFLCT if there is no room for it. */
    int (*join)(struct counters *counters, const struct request *request);
    int (*enable)(struct counters *counters);
    int (*disable)(struct counters *counters);
    /* From any thread. Values come in the order in which the events joined. */
    int (*read)(struct counters *counters, struct reading *reading);
    /* In a forked child the group is still the parent's: release it without touching it. */
    void (*close)(struct counters *counters, bool in_forked_child);

    /* Optional: a page through which the target itself can read a member, or NULL. */
    perf_page *(*user_page)(struct counters *counters, int member);
    /* Optional: tries the group on the caller's CPU. PAPI_ECNFLCT if it would never run. */
    int (*rehearse)(struct counters *counters);
    /* Optional: before a start, lets a disabled group forget that it once lost its counters. */
    void (*recover)(struct counters *counters);
    /* Optional: begins a member's period anew. Fails if the member has no interrupt. */
    int (*restart_period)(struct counters *counters, int member);
};

/* The rank of a backend that is used only if TALLY_BACKEND names it, or no other was built. */
enum { ONLY_ON_REQUEST = 1 };

struct component {
    const char *name;
    const char *description;
    /* Of the components with a rank, the highest that works becomes the CPU backend. */
    int backend_rank;
    bool ignores_targets;  /* it counts the machine, so one group serves a set of any scope */
    bool counts_processes; /* or else the core opens each thread */

    /* Optional: whether it can work here. It runs at every init, so keep it cheap. */
    int (*probe)(void);
    /* Fills in what it offers: domains, the number of counters, abilities. */
    void (*describe)(PAPI_component_info_t *info);
    /* Optional: whether a name with no "component:::" is its own. Every new name passes here. */
    bool (*claims)(const char *name);
    /* Completes an event from its name. PAPI_ENOEVNT if the name is not one of its own. */
    int (*resolve)(struct native_event *event);
    /* Optional: visits the names of its events or, given one of them, those with each unit mask. */
    void (*list)(const char *parent, name_visitor *visit, void *context);
    /* Opens a disabled group that holds one event. */
    int (*open)(const struct request *request, const struct target *target,
                struct counters **counters);
};

/* For components whose events are the kernel's: keeps a copy of the encoding in the event. */
int native_event_keep_encoding(struct native_event *event, const struct perf_encoding *encoding);

static inline const struct perf_encoding *perf_encoding_of(const struct native_event *event)
{
    return event->encoding;
}

#endif
