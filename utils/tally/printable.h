/* Making text from files safe to show. */
#ifndef TALLY_COMMAND_PRINTABLE_H
#define TALLY_COMMAND_PRINTABLE_H

#include <limits.h>

enum { PRINTABLE_WHOLE = INT_MAX };

/* A new string in which control characters and stray bytes are spelled out, as \x1b. Text wider
 * than max_width terminal columns loses its middle. Stores the width, unless that is NULL. */
char *printable(const char *text, int max_width, int *width);

#endif
