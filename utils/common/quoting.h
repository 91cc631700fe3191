/* Writing any bytes into CSV and XML so that readers take them as text. */
#ifndef TALLY_UTILS_QUOTING_H
#define TALLY_UTILS_QUOTING_H

#include <stdio.h>

/* Text that a spreadsheet would run as a formula gets an apostrophe first. */
void print_csv_quoted(FILE *stream, const char *text);

/* The same, but with no quotes around a text that needs none. */
void print_csv_word(FILE *stream, const char *text);

/* Prints ` name="text"`. What XML cannot hold becomes U+FFFD. */
void print_xml_attribute(const char *name, const char *text);

#endif
