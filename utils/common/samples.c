#include "samples.h"

#include "heap.h"
#include "json_output.h"

#include <math.h>
#include <stdlib.h>

struct samples allocate_samples(int count)
{
    return (struct samples){allocate((size_t)count, sizeof(long long)), count};
}

struct sample_summary summarize_samples(const struct samples *samples)
{
    struct sample_summary summary = {.min = samples->values[0], .max = samples->values[0]};
    double sum = 0, squares = 0;

    for (int i = 0; i < samples->count; i++) {
        long long value = samples->values[i];
        summary.min = value < summary.min ? value : summary.min;
        summary.max = value > summary.max ? value : summary.max;
        sum += (double)value;
    }
    summary.mean = sum / samples->count;
    for (int i = 0; i < samples->count; i++) {
        double distance = (double)samples->values[i] - summary.mean;
        squares += distance * distance;
    }
    summary.deviation = samples->count > 1 ? sqrt(squares / (samples->count - 1)) : 0;
    return summary;
}

json_t *sample_summary_json(const struct sample_summary *summary)
{
    return JSON_MEMBERS({"min", json_integer(summary->min)}, {"max", json_integer(summary->max)},
                        {"mean", json_real(summary->mean)},
                        {"deviation", json_real(summary->deviation)});
}

static int compare_samples(const void *left, const void *right)
{
    long long a = *(const long long *)left, b = *(const long long *)right;

    return (a > b) - (a < b);
}

void sort_samples(struct samples *samples)
{
    qsort(samples->values, (size_t)samples->count, sizeof *samples->values, compare_samples);
}

long long sample_percentile(const struct samples *samples, int percent)
{
    return samples->values[((long long)samples->count * percent + 99) / 100 - 1];
}
