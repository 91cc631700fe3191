/*
 * A signal does not say whether it was sent to tally alone, or to its whole group or job, in which
 * case the command has it already. So an idle process stands beside the command, and is asked.
 */
#ifndef TALLY_WITNESS_H
#define TALLY_WITNESS_H

#include <stdbool.h>

/* Call it with all signals blocked. If it fails, the witness never sees anything. */
void witness_start(int unwanted_fd);
void witness_end(void);

/* Whether the witness got that signal too, just now. It is for a handler, and waits up to 150 ms.
 */
bool witness_saw(int number);

#endif
