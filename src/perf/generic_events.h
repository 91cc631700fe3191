/* The events that the kernel names itself, on every CPU. */
#ifndef TALLY_PERF_GENERIC_EVENTS_H
#define TALLY_PERF_GENERIC_EVENTS_H

#include "perf/encoding.h"

/* Encodes [perf::]NAME[:u][:k][:h] and corrects its letter case; false for any other name. */
bool generic_event_encode(char *name, struct perf_encoding *encoding);

void generic_event_list(tally_name_visitor *visit, void *context);

#endif
