/* The table in /proc/net/dev. Safe in signal handlers. */
#ifndef TALLY_NET_INTERFACES_H
#define TALLY_NET_INTERFACES_H

#include <stdbool.h>
#include <stdint.h>

enum { INTERFACE_FIELDS = 16 };

/* Returns false to end the walk. */
typedef bool interface_visitor(const char *name, const uint64_t values[INTERFACE_FIELDS],
                               void *context);

/* Returns 0, or -errno. Rows that are cut short are left out. */
int interfaces_visit(const char *path, interface_visitor *visit, void *context);

#endif
