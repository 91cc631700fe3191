/*
 * The kernel events behind one control, for a thread or a CPU. Failures are -errno. All but
 * open, retire and close is async-signal-safe.
 */
#ifndef TALLY_PERFCTR_LIB_COUNTERS_H
#define TALLY_PERFCTR_LIB_COUNTERS_H

#include "offsets.h"
#include "overflow_stop.h"
#include "perf/group.h"

struct pctr_counters {
    struct pctr_offsets offsets;
    struct pctr_events events;
    struct vperfctr_control opened; /* normalized; zeros if no event is open */
    struct pctr_overflow_stop overflow_stops[PERFCTR_MAX_COUNTERS]; /* by member of the group */
};

struct pctr_place {
    pid_t tid; /* as for perf_event_open */
    int cpu;
    bool wants_pages;
};

void pctr_counters_init(struct pctr_counters *counters);

/* Replaces the events by stopped ones for a normalized control. The sums stay, come what may. */
int pctr_counters_open(struct pctr_counters *counters, const struct vperfctr_control *control,
                       struct pctr_place place);
/* Makes each overflow send a signal to that thread. */
int pctr_counters_signal(struct pctr_counters *counters, pid_t tid, int signal);

/* Stops and closes the events, and keeps the sums. */
void pctr_counters_retire(struct pctr_counters *counters);
/* Closes the descriptors without touching the events. */
void pctr_counters_close(struct pctr_counters *counters, bool in_forked_child);

/* A start is these two, with the sums' rules of a control call in the first. */
int pctr_counters_prepare(struct pctr_counters *counters, unsigned preserve);
/* With an i-mode slot, the counting begins only when the caller takes the last step. */
int pctr_counters_enable(struct pctr_counters *counters, unsigned preserve, struct pctr_step *last);
int pctr_counters_disable(const struct pctr_counters *counters);

/* The slots that overflowed and have not been resumed. */
unsigned pctr_counters_overflows(const struct pctr_counters *counters);
/* These two leave the TSC alone. */
int pctr_counters_suspend(const struct pctr_counters *counters);
int pctr_counters_resume(struct pctr_counters *counters, struct pctr_step *last);

/* NULL if the event has none. */
perf_page *pctr_counters_page(const struct pctr_counters *counters, unsigned member);

#endif
