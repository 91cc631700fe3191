/* Lengthens periods that stay throttled, and knows which period each sample had. */
#ifndef TALLY_PERF_EVENT_SAMPLING_THROTTLING_H
#define TALLY_PERF_EVENT_SAMPLING_THROTTLING_H

#include "sampler.h"

void throttling_note(struct sampled_event *event, const struct stream *stream, uint64_t time);

/* Returns whether it changed the event's period. */
bool throttling_relieve(struct sampler *sampler, int index);

/* The period that was set at that time, on the streams themselves but not on inherited copies. */
uint64_t throttling_period_at(const struct sampled_event *event, uint64_t time);

#endif
