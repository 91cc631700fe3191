/*
 * An event that interrupts too often is stopped until the next tick, while its times run on as if
 * it counted. The only trace is a record in its ring.
 */
#ifndef TALLY_PERF_THROTTLES_H
#define TALLY_PERF_THROTTLES_H

#include <stdbool.h>

/* A list of watched events, which begins as NULL. */
struct perf_throttles;

/* For an event whose samples have no fields, and that has no page mapped. Returns 0 or -errno. */
int perf_throttles_watch(struct perf_throttles **list, int fd);

/* Changes if some event may have been throttled since the last call. From any thread. */
unsigned perf_throttles_count(struct perf_throttles *list);

/* Makes room in the rings, while the events are disabled. */
void perf_throttles_drain(struct perf_throttles *list);

void perf_throttles_close(struct perf_throttles *list, bool in_forked_child);

#endif
