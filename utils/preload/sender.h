/* The program's end of the channel. All but sender_connect is safe in signal handlers. */
#ifndef TALLY_PRELOAD_SENDER_H
#define TALLY_PRELOAD_SENDER_H

#include "channel.h"

#include <stdbool.h>
#include <stddef.h>

/* NULL if no recording is under way. */
struct channel *sender_connect(void);

/* A record of the calling thread, just now. */
struct tally_record sender_record(enum tally_record_kind kind);

/* Returns false, and counts a loss, if there is no room. */
bool sender_send(const struct tally_record *record, const void *payload, size_t size);

#endif
