/*
 * Energy meters, widened to 64 bits. The kernel's wrap after some minutes under load, so a thread
 * looks at those in use often enough never to miss a turn.
 */
#ifndef TALLY_POWERCAP_METERS_H
#define TALLY_POWERCAP_METERS_H

#include <stdbool.h>
#include <stdint.h>

struct meter;

/* These two need the library's lock. The file counts from 0 to `highest` microjoules. */
int meter_acquire(const char *path, uint64_t highest, struct meter **meter);
void meter_release(struct meter *meter, bool in_forked_child);

/* Safe in signal handlers. */
bool meter_read(struct meter *meter, uint64_t *microjoules);

/* Whether, after that time of monotonic_ns, it began anew or went unread for a whole turn. */
bool meter_had_gap(const struct meter *meter, int64_t since_ns);

#endif
