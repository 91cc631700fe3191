/* The description of the machine that opens each listing. */
#ifndef TALLY_UTILS_MACHINE_H
#define TALLY_UTILS_MACHINE_H

#include <jansson.h>

/* The library's interface version as a.b.c.d. Needs no PAPI_library_init. */
const char *interface_version(void);

void print_machine_header(const char *title);

/* Prints {"machine": the same facts, key: listing}, and takes over the listing. */
void print_machine_json(const char *key, json_t *listing);

#endif
