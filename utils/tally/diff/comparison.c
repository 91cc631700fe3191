/* The values of two runs side by side, and what their differences amount to. */
#include "diff.h"

#include "base/text.h"
#include "utils/common/heap.h"
#include "utils/common/json_output.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* A new string. */
static char *key_of(const char *name)
{
    char *key = formatted("%s", text_after(name, "perf::") ? text_after(name, "perf::") : name);

    text_change_case(key, false);
    return key;
}

struct compared_metric *metric_called(struct comparison *comparison, const char *name)
{
    char *text = key_of(name);
    const char *key = hash_text(&comparison->names, text);
    struct compared_metric *metric =
        hash_get(&comparison->metrics, &key, sizeof key, sizeof *metric);

    metric->name = metric->name ? metric->name : hash_text(&comparison->names, name);
    free(text);
    return metric;
}

struct compared_metric *find_compared(const struct comparison *comparison, const char *name)
{
    char *text = key_of(name);
    const char *key = hash_find(&comparison->names, text, strlen(text) + 1);

    free(text);
    return hash_find(&comparison->metrics, &key, sizeof key);
}

void add_measurement(struct comparison *comparison, enum side side, const char *place,
                     struct compared_metric *metric, struct measurement measurement, double share)
{
    const struct difference key = {hash_text(&comparison->names, place), .metric = metric};
    const size_t known = comparison->changes.count;
    struct difference *change =
        hash_get(&comparison->changes, &key, offsetof(struct difference, sides), sizeof key);
    struct measurement *own = &change->sides[side];

    change->arrival = comparison->changes.count > known ? known : change->arrival;
    change->share = fmax(change->share, share);
    measurement.is_there = true;
    measurement.value += own->value;
    measurement.error = hypot(measurement.error, own->error);
    measurement.quality = worse(measurement.quality, own->quality);
    *own = measurement;
    metric->has_values[side] |= !isnan(own->value);
    metric->largest = fmaxl(metric->largest, fabsl(own->value));
}

void add_note(struct comparison *comparison, char *text)
{
    json_push_once(comparison->notes, json_text(text));
    free(text);
}

amount relative_change(const struct difference *change)
{
    const struct measurement *before = &change->sides[BEFORE], *after = &change->sides[AFTER];

    if (!before->is_there || !after->is_there)
        return NAN;
    return after->value == before->value ? 0
                                         : (after->value - before->value) / fabsl(before->value);
}

/* Student's t for 95%, on both sides. */
static double critical_value(double degrees)
{
    static const double fewest[] = {12.71, 4.30, 3.18, 2.78, 2.57};

    return degrees < 1 + LENGTH_OF(fewest) ? fewest[degrees < 1 ? 0 : (int)degrees - 1]
                                           : 1.96 + 2.37 / degrees + 3.3 / (degrees * degrees);
}

/* By Welch's test. */
bool is_noise(const struct difference *change)
{
    const struct measurement *sides = change->sides;
    double variance = 0, spread = 0;

    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        variance += sides[side].error * sides[side].error;
        spread += sides[side].error > 0 ? pow(sides[side].error, 4) / sides[side].degrees : 0;
    }
    return variance > 0 && fabsl(sides[AFTER].value - sides[BEFORE].value) <=
                               critical_value(variance * variance / spread) * sqrt(variance);
}

const char *verdict_of(const struct difference *change)
{
    const amount relative = relative_change(change);

    if (!change->sides[BEFORE].is_there || !change->sides[AFTER].is_there)
        return change->sides[AFTER].is_there ? "new" : "gone";
    return isnan(relative)    ? "unknown"
           : relative == 0    ? "same"
           : is_noise(change) ? "noise"
           : relative > 0     ? "more"
                              : "less";
}

/* A change weighs by its part of the metric's largest value, so that a tiny region which doubles
 * does not come first, nor do a few context switches. A ratio's also weighs by its region's share
 * of the run. */
static double weight_of(const struct difference *change)
{
    const amount before = change->sides[BEFORE].value, after = change->sides[AFTER].value;
    const struct compared_metric *metric = change->metric;
    const amount few = metric->is_ratio || metric->is_time ? 0 : 1000;
    double weight = (double)(fabsl(after - before) / (metric->largest + few));
    const struct measurement *sides = change->sides;

    if (sides[BEFORE].is_repeat + sides[AFTER].is_repeat ==
        sides[BEFORE].is_there + sides[AFTER].is_there)
        return 0;
    if (!(weight > 0) || !metric->has_values[BEFORE] || !metric->has_values[AFTER])
        return 0;
    weight *= metric->is_ratio ? change->share / 2 : 1;
    return is_noise(change) ? weight : 2 + weight;
}

static int heaviest_first(const void *first, const void *second)
{
    const struct difference *a = *(struct difference *const *)first,
                            *b = *(struct difference *const *)second;

    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

void comparison_finish(struct comparison *comparison)
{
    const char *const *cpus = comparison->cpus;

    if (cpus[BEFORE] && cpus[AFTER] && *cpus[BEFORE] && *cpus[AFTER] &&
        strcmp(cpus[BEFORE], cpus[AFTER]) != 0)
        add_note(comparison, formatted("The runs were on different CPUs: %s, and %s.", cpus[BEFORE],
                                       cpus[AFTER]));
    for (size_t i = 0; i < comparison->metrics.count; i++) {
        const struct compared_metric *metric = comparison->metrics.items[i];
        if (metric->has_values[BEFORE] != metric->has_values[AFTER])
            add_note(comparison,
                     formatted("Only %s has %s.", comparison->paths[metric->has_values[AFTER]],
                               metric->name));
    }
    comparison->sorted = allocate(comparison->changes.count, sizeof(struct difference *));
    for (size_t i = 0; i < comparison->changes.count; i++) {
        struct difference *change = comparison->sorted[i] = comparison->changes.items[i];
        change->weight = weight_of(change);
    }
    qsort(comparison->sorted, comparison->changes.count, sizeof(struct difference *),
          heaviest_first);
}

void comparison_free(struct comparison *comparison)
{
    hash_free(&comparison->changes);
    hash_free(&comparison->metrics);
    hash_free(&comparison->names);
    free(comparison->sorted);
    json_decref(comparison->notes);
}
