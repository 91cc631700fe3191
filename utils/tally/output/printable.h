/* Making text from files safe to show. */
#ifndef TALLY_OUTPUT_PRINTABLE_H
#define TALLY_OUTPUT_PRINTABLE_H

#include <stdio.h>

/* A new string in which control characters and stray bytes are spelled out, as \x1b. */
char *printable(const char *text);

/* The same, but text wider than max_width terminal columns loses its middle. */
char *printable_within(const char *text, int max_width, int *width);

/* Returns how many columns it took. */
int print_printable(FILE *stream, const char *text);

#endif
