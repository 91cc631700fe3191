/*
 * Decides whether events can be on the PMU together, for every scope, kind of core and backend.
 *
 * perf_event_open refuses a group that an idle PMU has no room for. It knows which counters each
 * event may use, and that some of AMD's take two. But the PMU is not idle while the NMI watchdog
 * counts cycles, so a group may open and never run. The kernel is therefore also asked about the
 * group with one more cycle counter. Nothing is started for that, and so nothing is disturbed.
 *
 * Results are 0 or -errno. -ENOSPC means that there is no room, and comes with a noted cause.
 */
#ifndef TALLY_PERF_SCHEDULE_H
#define TALLY_PERF_SCHEDULE_H

#include "perf/group.h"

/* perf_group_add, if the longer group can run. */
int perf_schedule_add(struct perf_group *group, const struct perf_event_attr *attr,
                      bool user_reads);

/*
 * Runs the disabled group, or a copy, on the calling thread for a moment, which also finds counters
 * that other programs have pinned. It may take the counters from whatever runs there.
 */
int perf_schedule_test(const struct perf_group *group);

/* Notes the cause for a PMU that is simply full. */
void perf_schedule_note_full(void);

#endif
