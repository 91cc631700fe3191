/* The table in /proc/net/dev. Safe in signal handlers. */
#ifndef TALLY_NET_INTERFACES_H
#define TALLY_NET_INTERFACES_H

#include <stdbool.h>
#include <stdint.h>

enum { INTERFACE_FIELDS = 16 };

/* Returns false to end the walk. */
typedef bool interface_visitor(const char *name, const uint64_t values[INTERFACE_FIELDS],
                               void *context);

/* Returns as the host's read_lines does. Rows that are cut short are left out. */
int interfaces_visit(const char *path, interface_visitor *visit, void *context);

/* The kernel gives each new interface another index. 0 if it is not known. */
int interfaces_index(const char *name);

#endif
