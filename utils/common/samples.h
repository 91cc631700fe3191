/* A series of measurements, and its statistics. */
#ifndef TALLY_UTILS_SAMPLES_H
#define TALLY_UTILS_SAMPLES_H

#include <jansson.h>

enum { MAX_SAMPLES = 100000000 };

struct samples {
    long long *values;
    int count;
};

struct sample_summary {
    long long min, max;
    double mean, deviation;
};

/* count must be positive. The caller frees values. */
struct samples allocate_samples(int count);

struct sample_summary summarize_samples(const struct samples *samples);
json_t *sample_summary_json(const struct sample_summary *summary);

void sort_samples(struct samples *samples);

/* The least sample that is no smaller than that share of them. They must be sorted. */
long long sample_percentile(const struct samples *samples, int percent);

#endif
