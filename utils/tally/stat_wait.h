/* Waiting for the end of a run of tally stat, or of an interval. */
#ifndef TALLY_COMMAND_STAT_WAIT_H
#define TALLY_COMMAND_STAT_WAIT_H

#include "stat_counters.h"

#include <limits.h>

/* Deadlines are in nanoseconds of CLOCK_MONOTONIC. */
#define NO_DEADLINE LLONG_MAX
#define NS_PER_MS 1000000LL

/*
 * An inherited counter gives only a sum. With this, each new thread and child of the command stops
 * at its birth, until stat_wait_for_command has given it counters of its own.
 */
void stat_trace_threads(pid_t command);

/* True if the command has ended, and false at the deadline. It is not reaped. */
bool stat_wait_for_command(struct stat_counters *counters, pid_t command, long long deadline_ns);

/* True after a signal, or if there are processes and all have ended. */
bool stat_wait_for_processes(const struct id_list *pids, long long deadline_ns);

#endif
