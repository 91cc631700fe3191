/* Asking the library what it can count. It must have been started. */
#ifndef TALLY_COMMAND_AVAILABILITY_H
#define TALLY_COMMAND_AVAILABILITY_H

/* The event_objection for metric_choose. The text lasts until the next call. */
const char *why_not_countable(const char *name);

#endif
