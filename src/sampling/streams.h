/* Opens a set's events for sampling, on each thread and CPU of its scope. */
#ifndef TALLY_SAMPLING_STREAMS_H
#define TALLY_SAMPLING_STREAMS_H

#include "core/eventset.h"
#include "sampling/sampler.h"

/* Needs the library's lock. Close the streams whatever the result. */
int streams_open(struct tally_sampler *sampler, const struct eventset *set);

int streams_enable(const struct tally_sampler *sampler);
void streams_disable(const struct tally_sampler *sampler);
void streams_close(struct tally_sampler *sampler);

/* NULL if no stream has the id. */
struct stream *stream_with_id(const struct tally_sampler *sampler, uint64_t id);

#endif
