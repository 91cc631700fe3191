/*
 * For how much of the time a sampler's events had counters. The kernel lets them take turns if they
 * do not all fit, and says so only by their running times, which are held against clocks here.
 */
#ifndef TALLY_PERF_EVENT_SAMPLING_COVERAGE_H
#define TALLY_PERF_EVENT_SAMPLING_COVERAGE_H

#include "base/scaling.h"
#include "sampler.h"

/* The clocks start after the streams and stop before them, so that no loss is made up. */
int coverage_open(struct sampler *sampler, const struct tally_sampling_request *request);
int coverage_enable(const struct sampler *sampler);
void coverage_disable(const struct sampler *sampler);
void coverage_close(struct sampler *sampler);

/* Adds the time so far on each kind of core. False if a clock cannot be read. */
bool coverage_read_clocks(const struct sampler *sampler, int64_t times[MAX_CORE_TYPES]);

/* Gives two times, in the ratio of all of that event's occurrences to those that it saw. */
void coverage_of_event(const struct sampler *sampler, int event,
                       const int64_t times[MAX_CORE_TYPES], int64_t *enabled, int64_t *running);

#endif
