/* The run's time in equal bins, with how long a region's calls took in each, over all threads. */
#include "report.h"

#include "utils/common/heap.h"

#include <math.h>
#include <stdlib.h>

enum { BIN_COUNT = 120, MAX_REGIONS = 24, LONG_PAUSE = 20 };

/* One thread's time for a call. */
struct peak {
    double ns;
    long rank, thread;
};

struct bin {
    double calls, time_ns;
    struct peak slowest; /* by its mean */
    struct peak longest;
    double longest_entry;
};

struct axis {
    const struct call_tree *tree;
    struct bin **bins; /* for each row; NULL for one that is not shown */
    double bin_ns;
};

static int bin_at(const struct axis *axis, double ns)
{
    return (int)fmin(BIN_COUNT - 1, fmax(0, ns / axis->bin_ns));
}

static void add_record(const struct axis *axis, struct bin *bins, const struct record *record,
                       long rank)
{
    const double start_ns = (double)(record->file->start_ns - axis->tree->run.start_ns);
    const long thread = record->file->first_thread + record->thread;
    struct interval next = {0};

    for (bool has_next = next_interval(record, &next); has_next;) {
        const struct interval at = next;
        has_next = next_interval(record, &next);
        /* A call stands for its thread until the next, or the mean would jump to that of whichever
         * thread happens to be inside. A long pause stays a gap. */
        double until_ns = has_next && next.begin_ns - at.end_ns < LONG_PAUSE * at.time_ns / at.calls
                              ? next.begin_ns - 1
                              : at.end_ns;
        int first = bin_at(axis, start_ns + at.begin_ns), last = bin_at(axis, start_ns + until_ns);
        double mean_ns = at.time_ns / at.calls;
        for (struct bin *bin = &bins[first]; bin <= &bins[last]; bin++) {
            bin->calls += at.calls / (last - first + 1);
            bin->time_ns += at.time_ns / (last - first + 1);
            if (mean_ns > bin->slowest.ns)
                bin->slowest = (struct peak){mean_ns, rank, thread};
        }
        struct bin *bin = &bins[bin_at(axis, start_ns + at.longest.begin_ns)];
        if (at.longest.ns > bin->longest.ns) {
            bin->longest = (struct peak){at.longest.ns, rank, thread};
            bin->longest_entry = at.longest.number;
        }
    }
}

static void add_file(const struct axis *axis, const struct report_file *file, long rank)
{
    struct region **regions = find_regions(axis->tree, file);

    for (size_t i = 0; file->has_times && i < file->record_count; i++)
        if (regions[i] && axis->bins[regions[i]->row])
            add_record(axis, axis->bins[regions[i]->row], &file->records[i], rank);
    free(regions);
}

static void yield_peak(struct writer *writer, const void *source)
{
    const struct peak *peak = source;
    const struct cell row[] = {AMOUNT("time", round(peak->ns)), WHOLE("rank", peak->rank),
                               WHOLE("thread", peak->thread)};

    PUT_ROW(writer, row);
}

static void yield_bins(struct writer *writer, const void *bins)
{
    for (const struct bin *bin = bins; bin < (const struct bin *)bins + BIN_COUNT; bin++) {
        const struct cell row[] = {
            AMOUNT("mean", round(bin->time_ns / bin->calls)),
            ONLY_IF(bin->slowest.ns > 0,
                    TABLE("slowest", yield_peak, &bin->slowest, .shape = ONE_OBJECT)),
            ONLY_IF(bin->longest.ns > 0,
                    TABLE("longest", yield_peak, &bin->longest, .shape = ONE_OBJECT)),
            ONLY_IF(bin->longest.ns > 0, AMOUNT("entry", bin->longest_entry))};
        PUT_ROW(writer, row);
    }
}

void yield_time_axis(struct writer *writer, const void *source)
{
    const struct request *request = source;
    const struct call_tree *tree = request->tree;
    struct axis axis = {tree, allocate(tree->regions.count, sizeof(struct bin *)),
                        fmax(1, (double)(tree->run.end_ns - tree->run.start_ns) / BIN_COUNT)};
    bool *is_shown = choose_longest(tree, MAX_REGIONS);

    for (size_t i = 0; i < tree->regions.count; i++)
        axis.bins[i] = is_shown[i] ? allocate(BIN_COUNT, sizeof(struct bin)) : NULL;
    for (size_t next = 0; next < request->inputs->count;) {
        struct rank rank = rank_read(tree, request->inputs, &next, false);
        for (size_t i = 0; i < rank.count; i++)
            add_file(&axis, &rank.files[i], rank.number);
        rank_free(&rank);
    }
    for (size_t i = 0; i < tree->regions.count; i++) {
        const struct cell row[] = {WHOLE("region", (long long)i),
                                   TABLE("bins", yield_bins, .source = axis.bins[i])};
        if (axis.bins[i])
            PUT_ROW(writer, row);
        free(axis.bins[i]);
    }
    free(axis.bins);
    free(is_shown);
}
