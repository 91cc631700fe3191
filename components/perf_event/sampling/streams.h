/* Opens a set's events for sampling, on each thread and CPU of its scope. */
#ifndef TALLY_PERF_EVENT_SAMPLING_STREAMS_H
#define TALLY_PERF_EVENT_SAMPLING_STREAMS_H

#include "sampler.h"

/* Close the streams whatever the result. */
int streams_open(struct sampler *sampler, const struct tally_sampling_request *request);

int streams_enable(const struct sampler *sampler);
void streams_disable(const struct sampler *sampler);
void streams_close(struct sampler *sampler, bool in_forked_child);

/* NULL if no stream has the id. */
struct stream *stream_with_id(const struct sampler *sampler, uint64_t id);

#endif
