/* Lines on stderr. Safe in signal handlers. */
#ifndef TALLY_BASE_NOTICE_H
#define TALLY_BASE_NOTICE_H

#include <stdatomic.h>
#include <stdbool.h>

void notice_set_quiet(bool silence);

/* Writes the parts, up to the first NULL, as one line. */
void notice_write(const char *const parts[]);

/* Warns about the numbers, once for each flag, unless the user asked for quiet. */
void notice_once(atomic_flag *given, const char *text);

#endif
