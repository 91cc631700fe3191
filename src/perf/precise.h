/*
 * Precise sampling, which perf's modifier :p asks for. On Intel that is PEBS, and some events count
 * only with it: without, they open and stay at 0.
 */
#ifndef TALLY_PERF_PRECISE_H
#define TALLY_PERF_PRECISE_H

#include "perf/encoding.h"

enum { HIGHEST_PRECISION = 3 };

/* Looks the event's code up, so that every spelling of a PEBS-only event is marked. */
void precise_mark_if_needed(struct perf_encoding *encoding);

/* What to try first for an event of a set. Its precise_ip is 0 if precision has no use. */
struct perf_event_attr precise_armed(struct perf_event_attr attr, bool needs_pebs);

/* Whether that result of perf_event_open, 0 or -errno, may be different with less precision. */
bool precise_is_refused(int result);

/* For a PEBS-only event that was so refused. Returns a PAPI code. */
int precise_explain_lack(void);

#endif
