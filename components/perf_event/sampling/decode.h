/* Turns the kernel's records into those of tally.h. */
#ifndef TALLY_PERF_EVENT_SAMPLING_DECODE_H
#define TALLY_PERF_EVENT_SAMPLING_DECODE_H

#include "sampler.h"

/* Returns the record's stream, or NULL to skip it. The result points into raw, which may change. */
struct stream *decode_record(const struct sampler *sampler, struct perf_event_header *raw,
                             struct tally_record *record);

#endif
