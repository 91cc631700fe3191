/*
 * Clears an earlier run's reports out of papi_hl_output. Renaming the whole folder would take along
 * those of faster ranks, so only files from before this process began are moved.
 */
#ifndef TALLY_REGIONS_EARLIER_RUN_H
#define TALLY_REGIONS_EARLIER_RUN_H

#define OUTPUT_FOLDER "papi_hl_output"

/* A process with no rank takes a random number from here up to twice as much. */
enum { FIRST_UNRANKED = 500000 };

/* `own_name` is the file name of this process's rank, or NULL if it has none. */
void earlier_run_move_away(int folder, const char *parent, const char *own_name);

#endif
