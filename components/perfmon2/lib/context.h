/* A context, its sets and their registers. Internal functions fail with -errno. */
#ifndef TALLY_PERFMON2_LIB_CONTEXT_H
#define TALLY_PERFMON2_LIB_CONTEXT_H

#include "base/compiler.h"
#include "base/thread_id.h"
#include "perf/group.h"
#include "perf/ring.h"
#include "platform/own_file.h"
#include "registers.h"

#include <pthread.h>

/* The period of an event that only counts. The kernel cannot add one to an event that has none. */
#define NEVER BIT(62)

struct pmd {
    uint64_t base; /* its value, less the kernel's count */
    uint64_t last_reset, switches_left;
    int member; /* in the set's group, or -1 */
    uint32_t flags;
    uint64_t long_reset, short_reset, random_mask, switch_count, event_id;
    uint64_t reset_pmds, sampled_pmds;
    uint64_t least_period;  /* what the last write or reset asked for, without the random part */
    uint64_t kernel_period; /* what the event has now */
};

/*
 * The kernel's side of a set. The kernel cannot switch from one group to another in one step, so
 * the sets of a target that runs on meanwhile are *joint* if they fit: one group holds the events
 * of all, and a switch is only a reading. The first set owns that group, and the others have
 * copies.
 */
struct events {
    struct perf_group group;
    int timer;                        /* the member that ends a time slice, or -1 */
    int pmd_of[TALLY_MAX_GROUP_SIZE]; /* -1 for the timer, and for another set's events */
    bool is_connected;                /* to the ring */
    bool is_joint, is_copy;
};

struct set {
    struct set *next; /* by ascending id */
    uint16_t id;
    uint32_t flags;
    uint64_t timeout, runs;
    uint64_t duration_base; /* its active time, less the kernel's */
    uint64_t slice_start;   /* its active time when it last became active */
    /* Vectors of PMDs. */
    uint64_t used, overflowed, to_reset;
    uint64_t to_arm;  /* their events need a new period */
    uint64_t adrift;  /* they got it while counting, so their events overflow only near the wrap */
    uint64_t lagging; /* their events must be given the period once more */
    uint64_t lost;    /* they missed events: others had the PMU, or the kernel throttled them */
    bool is_frozen;   /* what the kernel counted since the last reading must be left out */
    bool must_arm_timer, is_staged;
    struct tally_reading last; /* up to date unless the set is counting */
    /* The group as a reader without the lock needs it: the real one's members may be freed. */
    struct perf_group readers_group;
    struct perf_member readers_leader;
    struct events events, staged_events;
    uint64_t pmcs[REGISTER_COUNT], staged_pmcs[REGISTER_COUNT];
    struct pmd pmds[REGISTER_COUNT];
};

struct sample_buffer {
    const struct pfm_smpl_fmt *format; /* NULL if there is none */
    void *memory;
    size_t size;
    struct own_file file;
};

enum context_state { UNLOADED, LOADED, MASKED };

/* Who turns the kernel's records into overflows. */
enum watcher { BY_NOBODY, BY_SIGNAL, BY_THREAD };

struct pfm_context {
    /* Contexts are reused but never freed, so these fields can be read at any time. */
    struct pfm_context *next;
    atomic_uint sequence; /* odd while it is locked */
    atomic_bool is_taken;
    _Atomic uint64_t inode;   /* of the program's socket; 0 once it is closed */
    atomic_int fd;            /* the number by which the program last named it */
    atomic_int signalled_tid; /* the thread whose handler serves it, or 0 */
    int holders_cancel_state; /* a thread that was cancelled in the lock would keep it */

    bool is_inherited;    /* a forked child's copy, of which only the descriptor is left */
    struct own_file peer; /* the library's end of the socket */
    uint32_t flags;
    struct register_file registers;
    struct set *sets, *active;
    struct set *counting;   /* the active set while its events are enabled */
    struct set *spare_sets; /* deleted, but a reader may still be looking at them */
    struct sample_buffer buffer;
    uint64_t random_state;

    enum context_state state;
    int target; /* a thread or a CPU */
    bool is_self, is_started, is_switch_due;
    struct set *leaving; /* during a switch between two groups, the set that counted until now */
    /* The target's time that no set has. While that is measured, the anchor runs too. */
    uint64_t gap, gap_origin;
    bool measures_gap;
    unsigned restarts_owed;
    int full_queue_size; /* as the kernel measures it; 0 if the queue had room */

    enum watcher watcher;
    int carrier;                  /* the signal, under BY_SIGNAL */
    bool has_missed_news;         /* the program took the carrier, or closed what brings the news */
    const sigset_t *callers_mask; /* during a call */
    struct perf_group
        anchor; /* an idle event that owns the ring, and hangs up at the target's end */
    struct perf_ring ring;
    bool has_service;
    struct own_file wake; /* the service thread's eventfd */
    pthread_t service;
};

static inline bool is_system_wide(const struct pfm_context *context)
{
    return context->flags & PFM_FL_SYSTEM_WIDE;
}

/* Such a target does none of its own work while the library runs, so a pause loses nothing. */
static inline bool is_called_by_target(const struct pfm_context *context)
{
    return context->is_self && context->target == arch_syscall(SYS_gettid, 0, 0, 0);
}

/* -1 if the program has closed it. */
static inline int anchor_fd(const struct pfm_context *context)
{
    const struct perf_member *anchor = context->anchor.members;

    return anchor && perf_fd_is(anchor->fd, anchor->id) ? anchor->fd : -1;
}

static inline struct set *find_set(const struct pfm_context *context, uint16_t id)
{
    struct set *set = context->sets;

    while (set && set->id != id)
        set = set->next;
    return set;
}

static inline uint64_t pmd_value(const struct pmd *pmd, const struct tally_reading *reading)
{
    int member = pmd->member;

    return pmd->base + (member < 0 ? 0 : reading->values[member]);
}

static inline uint64_t set_duration(const struct set *set, const struct tally_reading *reading)
{
    return set->duration_base + reading->enabled;
}

static inline bool has_lost_time(const struct set *set, const struct tally_reading *now)
{
    return now->enabled - now->running != set->last.enabled - set->last.running;
}

/* How many events until a PMD of this value wraps. */
static inline uint64_t period_of(uint64_t value)
{
    return value != 0 && -value < NEVER ? -value : NEVER;
}

static inline bool has_period(const struct pmd *pmd)
{
    return pmd->member >= 0 && (pmd->least_period != NEVER || pmd->kernel_period != NEVER);
}

static inline void set_pmd(struct set *set, int index, uint64_t value)
{
    struct pmd *pmd = &set->pmds[index];

    pmd->base += value - pmd_value(pmd, &set->last);
    pmd->last_reset = value;
    pmd->least_period = period_of(value);
    if (has_period(pmd))
        set->to_arm |= BIT(index);
    set->to_reset &= ~BIT(index);
    set->lost &= ~BIT(index);
}

/* Adds the set, or clears the one that has this id. NULL if memory is short. */
struct set *pfm2_renew_set(struct pfm_context *context, uint16_t id);

#endif
