/* Empties a sampler's rings into its format, in batches. */
#ifndef TALLY_PERF_EVENT_SAMPLING_DELIVERY_H
#define TALLY_PERF_EVENT_SAMPLING_DELIVERY_H

#include "sampler.h"

/* The last delivery comes after the streams are disabled, and adds the unannounced losses. */
void deliver_records(struct sampler *sampler, bool is_last);

#endif
