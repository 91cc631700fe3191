/* OProfile's way of naming an event. */
#ifndef TALLY_COMMAND_OPROFILE_H
#define TALLY_COMMAND_OPROFILE_H

#include <stdbool.h>

/* A new string in the library's spelling. The unit mask is a name or a number; NULL or 0 is none.
 */
char *oprofile_event(const char *name, const char *mask, bool ignores_case);

#endif
