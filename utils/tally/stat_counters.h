/* The event sets of one run of tally stat. */
#ifndef TALLY_COMMAND_STAT_COUNTERS_H
#define TALLY_COMMAND_STAT_COUNTERS_H

#include "stat_table.h"

#include <sys/resource.h>

struct stat_counters {
    struct stat_table *table;
    struct probe *probes;
    size_t probe_count;
    bool begins_process; /* the next probe is the first on its process */
};

/* Exits if nothing can be counted. command is the waiting child, or 0. */
struct stat_counters stat_counters_open(struct stat_table *table, pid_t command);

void stat_counters_start(struct stat_counters *counters);

/* Adds what has happened since the last reading to the table. */
void stat_counters_read(struct stat_counters *counters);

/* Adds the events that only wait4 can tell. */
void stat_add_rusage(struct stat_table *table, const struct rusage *usage);

void stat_counters_close(struct stat_counters *counters);

/* Starts counting a thread in rows of its own, unless that is done already. */
void stat_counters_greet_thread(struct stat_counters *counters, pid_t tid);

/* Takes an ending thread's last reading, and frees its descriptors. */
void stat_counters_retire_thread(struct stat_counters *counters, pid_t tid);

#endif
