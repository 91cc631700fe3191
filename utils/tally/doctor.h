/* What tally doctor finds out about a machine. */
#ifndef TALLY_COMMAND_DOCTOR_H
#define TALLY_COMMAND_DOCTOR_H

#include <jansson.h>

/* Starts the library if it can. Returns an array of {topic, status, finding, remedy}, where status
 * is "ok", "note" (nothing to do), "limit" (some uses are barred) or "problem" (most are). */
json_t *examine_machine(void);

#endif
