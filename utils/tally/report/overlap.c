/* Whether a region's threads ran side by side or one after another. docs/report.md has the rules.
 */
#include "call_tree.h"

#include "utils/common/heap.h"

#include <math.h>
#include <stdlib.h>

struct span {
    double begin_ns, end_ns;
    double density; /* the part of it that was spent in the region */
    const struct record *owner;
};

struct spans {
    struct span *each;
    size_t count;
};

static void add_span(struct spans *spans, const struct record *owner, double begin_ns,
                     double length_ns, double inside_ns)
{
    if (!(length_ns > 0))
        return;
    spans->each = room_for_next(spans->each, spans->count, sizeof *spans->each);
    spans->each[spans->count++] =
        (struct span){begin_ns, begin_ns + length_ns, fmin(1, inside_ns / length_ns), owner};
}

/* Of a stretch of calls, the longest is known, and the first and the last are at least as long as
 * the shortest. */
static void add_interval(struct spans *stretches, struct spans *calls, const struct record *owner,
                         const struct interval *interval, double start_ns)
{
    const double shortest_ns = interval->shortest_ns;

    add_span(stretches, owner, start_ns + interval->begin_ns, interval->end_ns - interval->begin_ns,
             interval->time_ns);
    add_span(calls, owner, start_ns + interval->longest.begin_ns, interval->longest.ns, 0);
    if (interval->calls < 2)
        return;
    add_span(calls, owner, start_ns + interval->begin_ns, shortest_ns, 0);
    add_span(calls, owner, start_ns + interval->end_ns - shortest_ns, shortest_ns, 0);
}

static void collect(const struct record *records, bool reads_timelines, struct spans *stretches,
                    struct spans *calls)
{
    for (const struct record *record = records; record; record = record->next_in_region) {
        double start_ns = (double)(record->file->start_ns - records->file->start_ns);
        struct record whole = *record;
        whole.timeline = reads_timelines ? record->timeline : 0;
        for (struct interval at = {0}; !record->is_recursive && next_interval(&whole, &at);)
            add_interval(stretches, calls, record, &at, start_ns);
    }
}

static int by_value(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;

    return (a > b) - (a < b);
}

static int densest_first(const void *first, const void *second)
{
    return by_value(&((const struct span *)second)->density,
                    &((const struct span *)first)->density);
}

static bool do_threads_overlap(const struct spans *spans)
{
    const struct span *furthest = spans->each;

    if (!spans->count)
        return false;
    qsort(spans->each, spans->count, sizeof *spans->each, by_value);
    for (const struct span *span = spans->each; span < spans->each + spans->count; span++) {
        if (span->begin_ns < furthest->end_ns && span->owner != furthest->owner)
            return true;
        furthest = span->end_ns > furthest->end_ns ? span : furthest;
    }
    return false;
}

/* The first place in a sorted array whose value is not below that one. */
static size_t place_of(double value, const void *sorted, size_t count, size_t size)
{
    size_t low = 0;

    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (*(const double *)((const char *)sorted + middle * size) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Each moment counts for the densest span that holds it. Returns the sum, and the time that any
 * span holds. */
static double cover(const struct spans *spans, double *extent_ns)
{
    const size_t count = 2 * spans->count;
    double *edges = allocate(count, sizeof *edges), covered_ns = 0;
    size_t *skips = allocate(count, sizeof *skips); /* from a gap that is counted, to a later one */

    for (size_t i = 0; i < count; i++)
        edges[i] = i % 2 ? spans->each[i / 2].end_ns : spans->each[i / 2].begin_ns;
    qsort(edges, count, sizeof *edges, by_value);
    if (count)
        qsort(spans->each, spans->count, sizeof *spans->each, densest_first);
    *extent_ns = 0;
    for (size_t i = 0; i < spans->count; i++) {
        const struct span *span = &spans->each[i];
        size_t end = place_of(span->end_ns, edges, count, sizeof *edges);
        for (size_t gap = place_of(span->begin_ns, edges, count, sizeof *edges); gap < end;) {
            size_t next = skips[gap] ? skips[gap] : gap + 1;
            double length_ns = skips[gap] ? 0 : edges[next] - edges[gap];
            covered_ns += span->density * length_ns;
            *extent_ns += length_ns;
            skips[gap] = next > end ? next : end;
            gap = next;
        }
    }
    free(skips);
    free(edges);
    return covered_ns;
}

/* Returns whether two threads were certainly inside at once. */
static bool weigh(const struct record *records, bool reads_timelines, amount total_ns,
                  struct occupancy *occupancy)
{
    struct spans stretches = {0}, calls = {0};
    double extent_ns;

    collect(records, reads_timelines, &stretches, &calls);
    occupancy->ns = roundl(cover(&stretches, &extent_ns));
    bool is_side_by_side = do_threads_overlap(&calls) || total_ns > 1.001 * extent_ns;
    occupancy->is_estimate = !is_side_by_side && do_threads_overlap(&stretches);
    free(stretches.each);
    free(calls.each);
    return is_side_by_side;
}

/* NULL unless one process's library measured just these records. */
static const struct team_time *team_of(const struct record *records, amount total_ns)
{
    for (const struct record *record = records; record; record = record->next_in_region)
        if (record->team && record->team->total_ns == (double)total_ns &&
            record->team->listed_ns > 0)
            return record->team;
    return NULL;
}

struct occupancy occupancy_of(const struct record *records, amount slowest_ns, amount total_ns)
{
    const double tolerance = 1.02;
    const struct team_time *team = team_of(records, total_ns);
    struct occupancy occupancy = {.ns = slowest_ns};

    for (const struct record *record = records; record; record = record->next_in_region)
        if (!record->file->has_times)
            return occupancy;
    if (team && team->listed_ns == team->total_ns)
        return (struct occupancy){team->covered_ns,
                                  .is_in_turn = team->covered_ns == team->total_ns};
    /* The first, last and longest calls mostly settle it, without a look at the timelines. */
    occupancy.is_in_turn = !weigh(records, false, total_ns, &occupancy) &&
                           (!team || team->covered_ns == team->listed_ns) &&
                           (!occupancy.is_estimate || !weigh(records, true, total_ns, &occupancy));
    occupancy.ns =
        occupancy.is_in_turn ? total_ns : fminl(total_ns, fmaxl(slowest_ns, occupancy.ns));
    /* The later entries are taken to overlap as the listed ones did. */
    amount likely_ns = team ? roundl(total_ns * team->covered_ns / team->listed_ns) : 0;
    if (likely_ns > tolerance * occupancy.ns)
        return (struct occupancy){likely_ns, .is_estimate = true};
    return occupancy;
}

static int by_end(const void *first, const void *second)
{
    return by_value(&((const struct sighting *)first)->end_ns,
                    &((const struct sighting *)second)->end_ns);
}

/* Weighted interval scheduling: each becomes the best choice among those that end by then. */
struct sighting best_sightings(struct sighting *sightings, size_t count)
{
    if (!count)
        return (struct sighting){0};
    qsort(sightings, count, sizeof *sightings, by_end);
    for (size_t i = 1; i < count; i++) {
        struct sighting *own = &sightings[i];
        size_t before = place_of(own->begin_ns + 1, &sightings->end_ns, i, sizeof *sightings);
        own->value += before ? sightings[before - 1].value : 0;
        own->ns += before ? sightings[before - 1].ns : 0;
        if (fabsl(own[-1].value) >= fabsl(own->value)) {
            own->value = own[-1].value;
            own->ns = own[-1].ns;
        }
    }
    return sightings[count - 1];
}
