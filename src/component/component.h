/*
 * What a component provides: it turns names into events, and opens, toggles and reads groups of
 * free-running counters. Baselines, formulas, scaling and quality belong to the core.
 *
 * Functions return a PAPI code and note a cause when they fail (base/error.h). The core holds its
 * lock around those of a component, and around a group's join, rehearse and close. A group's other
 * functions must be safe in signal handlers and leave errno alone. docs/components.md has an
 * example.
 */
#ifndef TALLY_COMPONENT_COMPONENT_H
#define TALLY_COMPONENT_COMPONENT_H

#include "base/error.h"
#include "base/reading.h"
#include "base/value.h"
#include "perf/encoding.h"
#include "perf/user_read.h"

#include <papi.h>

/* PAPI has no word for an event that all threads of a process share. */
enum { LOCATION_PROCESS = PAPI_LOCATION_CPU };

struct native_event {
    char *name; /* resolve may correct its letter case, or point it to a lasting name */
    const char *description;
    const char *units;
    int location;     /* PAPI_LOCATION_...; the first means that it follows the set's scope */
    atomic_uint kind; /* see base/value.h. One that is not 0 may change to another such */
    bool needs_mask;  /* it heads a family, and only the members can be counted */
    void *encoding;   /* the component's own; the core frees it */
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

/* For counters that the kernel does not run: sends that signal to a thread of this process. */
void interrupt_thread(pid_t tid);
bool signal_is_interrupt(const siginfo_t *info);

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
    COUNTERS_FOREIGN = 1,            /* from join: the event needs another kind of group */
    COUNTERS_STALE = 2,              /* from read: the target is gone; these were its last values */
    EVENT_OF_ANOTHER = PAPI_ECMP,    /* from resolve: a component that has `claims` may know it */
    COUNTERS_NOT_YET = PAPI_ENOEVNT, /* from read: an error, but the values serve as a baseline */
    COUNTERS_NO_TARGET = PAPI_EINVAL, /* from open: the thread has ended */
};

/* A group fails as a whole, so events that can fail apart belong in groups of their own. */
struct counters_ops {
    /* From any thread. Values come in the order in which the events joined. */
    int (*read)(struct counters *counters, struct reading *reading);
    /* In a forked child the group is still the parent's: release it without touching it. */
    void (*close)(struct counters *counters, bool in_forked_child);

    /* Optional: appends an event to a disabled group. PAPI_ECNFLCT if there is no room for it. */
    int (*join)(struct counters *counters, const struct request *request);
    /* Optional, for counters that do not always count. */
    int (*enable)(struct counters *counters);
    int (*disable)(struct counters *counters);
    /* Optional: at each new baseline, for a level that covers the time since then. */
    void (*rebase)(struct counters *counters);
    /* Optional: a page through which the target itself can read a member, or NULL. */
    perf_page *(*user_page)(struct counters *counters, int member);
    /* Optional: tries the group on the caller's CPU. PAPI_ECNFLCT if it would never run. */
    int (*rehearse)(struct counters *counters);
    /* Optional: before a start, lets a disabled group forget that it once lost its counters. */
    void (*recover)(struct counters *counters);
    /* Optional: begins a member's period anew. Fails if the member has no interrupt. */
    int (*restart_period)(struct counters *counters, int member);
};

static inline int counters_enable(struct counters *counters)
{
    return counters->ops->enable ? counters->ops->enable(counters) : PAPI_OK;
}

static inline int counters_disable(struct counters *counters)
{
    return counters->ops->disable ? counters->ops->disable(counters) : PAPI_OK;
}

/* The rank of a backend that is used only if TALLY_BACKEND names it, or no other was built. */
enum { ONLY_ON_REQUEST = 1 };

struct component {
    const char *name;
    const char *description;
    /* Of the components with a rank, the highest that works becomes the CPU backend. */
    int backend_rank;
    bool ignores_targets;  /* it counts a process or the machine: one group serves any scope */
    bool counts_processes; /* or else the core opens each thread */
    bool starts_thread;    /* it runs a thread of its own while it has groups */

    /* Optional: whether it can work here. It runs at each need until it succeeds; a backend's, at
     * every init. */
    int (*probe)(void);
    /* Optional if it ignores targets: fills in what it offers: domains, the number of counters,
     * abilities. */
    void (*describe)(PAPI_component_info_t *info);
    /* Optional, and apart from the rest since it may be slow: fills in pmu_names. */
    void (*name_pmus)(PAPI_component_info_t *info);
    /* Optional: whether a name with no "component:::" is its own. Every new name passes here. */
    bool (*claims)(const char *name);
    /* Completes an event from its name, which has no blanks. PAPI_ENOEVNT if it is not its own. */
    int (*resolve)(struct native_event *event);
    /* Optional: visits the names of its events or, given one of them, those with each unit mask. */
    void (*list)(const char *parent, name_visitor *visit, void *context);
    /* Opens a disabled group that holds one event. */
    int (*open)(const struct request *request, const struct target *target,
                struct counters **counters);

    /* Optional: brings an event's kind and description up to date. PAPI_ENOEVNT if it is absent. */
    int (*refresh)(struct native_event *event);
    /* Optional: passes on what PAPI_write gives, for events that can be set. */
    void (*write)(const struct native_event *event, long long value);
    /* For VALUE_IS_POINTER: makes the copy that the caller gets, or returns NULL. */
    void *(*copy_out)(const struct native_event *event);
};

/* For components whose events are the kernel's: keeps a copy of the encoding in the event. */
int native_event_keep_encoding(struct native_event *event, const struct perf_encoding *encoding);

static inline const struct perf_encoding *perf_encoding_of(const struct native_event *event)
{
    return event->encoding;
}

#endif
