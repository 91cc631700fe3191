/*
 * Text and JSON strings into a file. A report must be written when memory has run out, and from a
 * thread that leaves malloc and stdio to the program, so this uses neither them nor a JSON library.
 */
#ifndef TALLY_REGIONS_PRINTER_H
#define TALLY_REGIONS_PRINTER_H

#include <stddef.h>

struct printer {
    int fd;
    int error; /* the first errno value, after which nothing is written */
    size_t used;
    char buffer[1 << 16];
};

void print(struct printer *printer, const char *text);

/* In quotes. Bytes that are not UTF-8 become U+FFFD. */
void print_string(struct printer *printer, const char *text);

/* With no quotes. `kind` says whether it is the bits of a double. */
void print_value(struct printer *printer, unsigned kind, long long value);

/* Each prints the lead, such as `, "calls": `, and then a string: PAPI writes every value as one.
 */
void print_text(struct printer *printer, const char *lead, const char *text);
void print_number(struct printer *printer, const char *lead, long long number);
void print_kind(struct printer *printer, const char *lead, unsigned kind, long long value);

/* Returns the error, or 0. */
int printer_flush(struct printer *printer);

#endif
