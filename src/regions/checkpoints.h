/*
 * Saves a partial report now and then, so that a job that is killed leaves one. Two threads do it,
 * with all signals blocked. The writer has a table of descriptors of its own, so its files never
 * meet the program's. The reader shares the program's, and only reads the counters of open regions.
 */
#ifndef TALLY_REGIONS_CHECKPOINTS_H
#define TALLY_REGIONS_CHECKPOINTS_H

#include <stdint.h>

/* Starts the threads, unless they run. */
void checkpoints_begin(void);

/* Ends them, after the save that may be under way. */
void checkpoints_end(void);

/* In a forked child, which has no such threads. */
void checkpoints_forget(void);

/* They must not keep a process alive whose own threads have all ended. */
void checkpoints_note_thread_exit(void);

/* For the writer: has the reader run the function, and waits. */
void checkpoints_ask_reader(void (*function)(void *), void *argument);

/* The CPU time that they have taken. */
int64_t checkpoints_cpu_ns(void);

#endif
