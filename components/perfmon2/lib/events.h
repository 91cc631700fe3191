/* Opens the kernel's events for a set. The context is locked, and not counting. */
#ifndef TALLY_PERFMON2_LIB_EVENTS_H
#define TALLY_PERFMON2_LIB_EVENTS_H

#include "context.h"

/* What the kernel writes at the end of a period. */
struct sample {
    struct perf_event_header header;
    uint64_t id, ip;
    uint32_t tgid, tid;
    uint64_t time;
    uint32_t cpu, reserved;
    struct tally_reading reading;
};

struct throttling {
    struct perf_event_header header;
    uint64_t time, id;
};

/* Opens the events of all sets' staged_pmcs in one group. False if they do not fit. */
bool pfm2_stage_joint_events(const struct pfm_context *context);

/* Opens the events of staged_pmcs as staged_events. */
int pfm2_stage_events(const struct pfm_context *context, struct set *set);
/* Puts the staged events in place of the set's own, for each set in order. The PMDs keep their
 * values. */
void pfm2_adopt_events(struct set *set);
void pfm2_discard_staged_events(struct set *set);
void pfm2_close_events(struct set *set);

/* Fails if the caller may not measure the target at all. */
int pfm2_open_anchor(struct pfm_context *context);

/* One of the errors that the interface documents, for one of the kernel's. */
int pfm2_refusal(int error);

#endif
