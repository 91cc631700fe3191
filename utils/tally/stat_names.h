/* Event names as the library takes them, and as OProfile's ocount did. */
#ifndef TALLY_COMMAND_STAT_NAMES_H
#define TALLY_COMMAND_STAT_NAMES_H

/* Stores the event's code and returns NULL, or returns a new string with the reason. */
char *stat_resolve_name(const char *name, int *code);

#endif
