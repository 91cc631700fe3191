/* A kernel event in no group, which writes records into a ring. Failures are -errno. */
#ifndef TALLY_PERF_SAMPLED_EVENT_H
#define TALLY_PERF_SAMPLED_EVENT_H

#include "platform/perf_abi.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Returns the descriptor of a disabled event, and stores its id. */
int perf_sampled_open(struct perf_event_attr attr, pid_t tid, int cpu, uint64_t *id);

struct sampled_totals {
    uint64_t count, running;
    uint64_t losses; /* records that found no room */
    bool has_losses; /* before Linux 6.0, that is not told */
};

/* If that fails, the totals are zeros. */
bool perf_sampled_read(int fd, uint64_t id, struct sampled_totals *totals);

#endif
