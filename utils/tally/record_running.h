/* Makes up the records of what was there before sampling began, from /proc. Their time is 0. */
#ifndef TALLY_COMMAND_RECORD_RUNNING_H
#define TALLY_COMMAND_RECORD_RUNNING_H

#include <sys/types.h>
#include <tally.h>

/* The names of its threads, and its executable mappings. */
void describe_process(pid_t pid, tally_format *format, void *context);
void describe_all_processes(tally_format *format, void *context);

/* A mapping whose pid is -1. */
void describe_kernel(tally_format *format, void *context);

#endif
