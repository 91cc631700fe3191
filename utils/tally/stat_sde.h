/* Software-defined events live inside the command, whose libsde reports their totals to a file. */
#ifndef TALLY_COMMAND_STAT_SDE_H
#define TALLY_COMMAND_STAT_SDE_H

#include "stat_table.h"

/* Before the first command is prepared: asks for those in the options, through the environment. */
void stat_sde_request(const struct stat_options *options);

/* Marks such an event as one that the command reports, or rejects it. */
void stat_sde_claim(struct stat_event *event);

/* Adds what the run's processes have reported, and forgets it. */
void stat_sde_collect(struct stat_table *table);

#endif
