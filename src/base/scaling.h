/* From what was counted in part of the time to an estimate of the whole. Safe in signal handlers.
 */
#ifndef TALLY_BASE_SCALING_H
#define TALLY_BASE_SCALING_H

#include <stdbool.h>
#include <stdint.h>
#include <tally.h>

/* Fractions of the time are in billionths, since floating point would be counted. */
enum { ALL_THE_TIME = 1000000000 };

/* The kinds of core in a hybrid CPU. */
enum { MAX_CORE_TYPES = 4 };

/* An exact result is zero apart from its value. */
struct result {
    long long value;
    int missed; /* the fraction of the time in which it was not counted */
    enum tally_quality quality;
};

/* That of an event that nothing publishes just now. PAPI's programs know it by this value. */
#define RESULT_OF_UNPUBLISHED ((struct result){.value = -1, .quality = TALLY_NOT_COUNTED})

/* That of an event of one kind of core, whose target never ran there. It has missed nothing. */
#define RESULT_OF_UNUSED_CORES ((struct result){.quality = TALLY_NOT_COUNTED})

/* An event on one kind of core: its count, and for how long it did and did not count there. */
struct share {
    long long count;
    int64_t running, lost;
};

/* count * multiplier / divisor, to the nearest whole number. The divisor must be positive. */
long long scale_count(long long count, int64_t multiplier, int64_t divisor);

/*
 * The sum of the shares, each scaled by its own times. One that never counted is taken to have gone
 * at the others' rate.
 */
struct result scale_shares(const struct share *shares, int count);

/*
 * The same, less the shares that have their bits in `lacking`. Nothing tells what such a kind of
 * core would have counted, so time there adds nothing and makes the result an estimate.
 */
struct result scale_shares_except(const struct share *shares, int count, unsigned lacking);

/* A bit for each share that has any. */
unsigned shares_with_time(const struct share *shares, int count);

/* The fraction of the time, 0 to 1, for which it was counted. */
double result_coverage(struct result result);

#endif
