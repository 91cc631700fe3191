/* Puts the report into papi_hl_output, beside those of the other ranks. */
#ifndef TALLY_REGIONS_OUTPUT_H
#define TALLY_REGIONS_OUTPUT_H

/* Warns now, not after hours of computing, if the folder will not take a report. */
void output_check_early(void);

/* Moves an earlier run's reports away now. If this run died at once, they would pass for its own.
 */
void output_claim_folder(void);

/* At exit. It replaces the partial one. */
void output_write(void);

/* For the thread that writes checkpoints. It has no stderr, so a failure waits for the exit. */
void output_save_partial(void);

/* In a forked child, whose report is a file of its own. */
void output_forget(void);

#endif
