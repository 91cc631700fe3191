#include "meters.h"

#include "utils/common/heap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct device {
    const char *host, *name; /* the key */
    const char *set;         /* of the first rank that had it */
    size_t meter;
};

struct meter_sum {
    bool is_seen;
    amount value;
    double begin_ns, end_ns;
    double idle_ns,
        covered_ns; /* in between: when no rank read it, and what the value stands for */
};

static struct device *device_named(struct meters *meters, const char *host, const char *name)
{
    const char *key[] = {hash_text(&meters->names, host), hash_text(&meters->names, name)};

    return hash_get(&meters->devices, key, sizeof key, sizeof(struct device));
}

size_t meter_number(struct meters *meters, const char *host, const char *devices)
{
    const char *set = hash_text(&meters->names, devices ? devices : "");
    size_t meter = meters->count;

    /* The first pass looks for a device that is known, and the second enters the others. */
    for (int pass = 0; pass < 2; pass++) {
        char *copy = formatted("%s", set), *rest = copy;
        for (const char *name; (name = strsep(&rest, " "));) {
            struct device *device = device_named(meters, host, name);
            if (device->set && pass == 0) {
                meter = device->meter;
                meters->are_mixed |= device->set != set;
            } else if (!device->set && pass == 1) {
                device->set = set;
                device->meter = meter;
            }
        }
        free(copy);
    }
    meters->count += meter == meters->count;
    return meter;
}

void meters_free(struct meters *meters)
{
    hash_free(&meters->names);
    hash_free(&meters->devices);
}

void meter_sums_add(struct meter_sums *sums, size_t meter, struct sighting seen)
{
    for (; sums->count <= meter; sums->count++) {
        sums->each = room_for_next(sums->each, sums->count, sizeof *sums->each);
        sums->each[sums->count] = (struct meter_sum){0};
    }
    struct meter_sum *sum = &sums->each[meter];
    const double length_ns = seen.end_ns - seen.begin_ns,
                 gap_ns = fmax(seen.begin_ns - sum->end_ns, sum->begin_ns - seen.end_ns);

    sums->total -= sum->value;
    if (!sum->is_seen) {
        *sum = (struct meter_sum){true, seen.value, seen.begin_ns, seen.end_ns, 0, length_ns};
    } else if (gap_ns > 0 && seen.end_ns > 0 && sum->end_ns > 0) {
        sum->value += seen.value;
        sum->covered_ns += length_ns;
        sum->idle_ns += gap_ns;
    } else {
        /* It may lie in what seemed an idle time. */
        sum->idle_ns = 0;
        sum->value = fmaxl(sum->value, seen.value);
        sum->covered_ns = fmax(sum->covered_ns, length_ns);
    }
    sum->begin_ns = fmin(sum->begin_ns, seen.begin_ns);
    sum->end_ns = fmax(sum->end_ns, seen.end_ns);
    sums->total += sum->value;
}

bool meter_sums_fall_short(const struct meter_sums *sums)
{
    for (size_t meter = 0; meter < sums->count; meter++) {
        const struct meter_sum *sum = &sums->each[meter];
        if (sum->covered_ns < 0.9 * (sum->end_ns - sum->begin_ns - sum->idle_ns))
            return true;
    }
    return false;
}
