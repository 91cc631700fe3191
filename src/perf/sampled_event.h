/* A kernel event in no group, which writes records into a ring. Failures are -errno. */
#ifndef TALLY_PERF_SAMPLED_EVENT_H
#define TALLY_PERF_SAMPLED_EVENT_H

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/types.h>

/* Returns the descriptor of a disabled event. */
int perf_sampled_open(struct perf_event_attr attr, pid_t tid, int cpu);

/* How many of its records found no room; 0 before Linux 6.0, which does not tell. */
uint64_t perf_sampled_losses(int fd);

#endif
