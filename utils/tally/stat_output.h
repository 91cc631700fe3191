/* The results of tally stat as text, CSV or JSON. */
#ifndef TALLY_COMMAND_STAT_OUTPUT_H
#define TALLY_COMMAND_STAT_OUTPUT_H

#include "stat_table.h"

/* The descriptor for -o's argument, which may be NULL. Exits if it cannot be opened. */
int stat_open_output(const char *path);

/* Prints the whole, or one interval. False, with a message, if it could not be written. */
bool stat_print(int output, const struct stat_table *table, bool is_first);

#endif
