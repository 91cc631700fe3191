/* Adding a rank to the tree: its threads combine into one value for each region and metric. */
#include "call_tree.h"

#include "utils/common/heap.h"
#include "utils/common/json_output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A metric's value in one region of the rank. */
struct rank_value {
    amount value, counted_calls;
    amount span_ns;  /* of a shared event: the time in which the value was seen */
    double terms[2]; /* of a figure */
    enum quality quality;
    float coverage;
};

/* A figure that one of the rank's files allows. */
struct rank_figure {
    const struct tally_figure *figure;
    size_t metric, *operands;
};

struct adder {
    struct call_tree *tree;
    long rank;
    size_t group;
    struct rank_figure *figures;
    size_t figure_count;
    struct region *regions; /* those that the rank entered */
    struct rank_value *values;
};

/* Every rank repeats these, and each is noted once. */
static void remark(struct call_tree *tree, const char *subject, const char *text)
{
    if (!text || !*text)
        return;
    char *note = formatted("%s: %s.", subject, text);
    json_push_once(tree->notes, json_text(note));
    free(note);
}

/* A file that spells one event in two ways must not count it twice. */
static void find_metric(struct call_tree *tree, const struct report_file *file, size_t index)
{
    struct file_event *events = file->events;
    struct file_event *event = &events[index];
    enum metric_kind kind = event->is_instant ? KIND_INSTANT : KIND_EVENT;

    event->metric = metric_named(tree, event->name, kind, event->unit);
    for (size_t i = 0; i < index; i++)
        if (events[i].metric == event->metric) {
            char *name = formatted("%s#%zu", event->name, index + 1);
            event->metric = metric_named(tree, name, kind, event->unit);
            free(name);
        }
    struct metric *metric = &tree->metrics[event->metric];
    metric->is_real |= event->is_real;
    metric->is_scaled |= event->scale != 1;
    if (event->scope != OWN_THREAD && kind == KIND_EVENT)
        metric->scope = event->scope;
    if (metric->scope == WHOLE_MACHINE)
        metric->meter = meter_number(&metric->meters, file->host, event->devices);
}

/* One note names all the events that are shared so. */
static void remark_on_scope(struct call_tree *tree, const struct report_file *file,
                            enum scope scope, const char *text)
{
    char *names = NULL;

    for (size_t i = 0; i < file->event_count; i++)
        if (file->events[i].scope == scope && !file->events[i].is_instant) {
            char *earlier = names;
            names = formatted("%s%s%s", earlier ? earlier : "", earlier ? ", " : "",
                              file->events[i].name);
            free(earlier);
        }
    remark(tree, text, names);
    free(names);
}

/* Arithmetic intensity, for one, divides a rank's operations by all of its host's bytes. */
static void note_if_mixed(struct call_tree *tree, const struct rank_figure *from)
{
    struct metric *metric = &tree->metrics[from->metric];
    size_t count = (size_t)from->figure->event_count, of_hosts = 0;

    for (size_t i = 0; i < count; i++)
        of_hosts += tree->metrics[from->operands[i]].scope == WHOLE_MACHINE;
    if (metric->mixed_figure || !of_hosts || of_hosts == count)
        return;
    metric->mixed_figure = from->figure;
    metric->operands =
        memcpy(allocate(count, sizeof(size_t)), from->operands, count * sizeof(size_t));
}

static void take_figure(struct adder *adder, const struct report_file *file,
                        const struct tally_figure *figure)
{
    for (size_t i = 0; i < adder->figure_count; i++)
        if (strcmp(adder->figures[i].figure->name, figure->name) == 0)
            return;
    struct rank_figure taken = {
        figure,
        metric_named(adder->tree, figure->name, KIND_DERIVED,
                     figure->is_usual || !*figure->unit ? NULL : figure->unit),
        allocate((size_t)figure->event_count, sizeof(size_t))};
    for (int i = 0; i < figure->event_count; i++)
        taken.operands[i] = file->events[file->selected_events[figure->events[i]]].metric;
    note_if_mixed(adder->tree, &taken);
    adder->figures = room_for_next(adder->figures, adder->figure_count, sizeof *adder->figures);
    adder->figures[adder->figure_count++] = taken;
}

static bool is_recursive(const struct record *record, struct region *const *region)
{
    for (int up = record->up; up; up = record[-up].up ? up + record[-up].up : 0)
        if (region[-up] == *region && record[-up].calls > 0)
            return true;
    return false;
}

/* Links each record into its region's list. */
static void take_file(struct adder *adder, struct report_file *file)
{
    struct call_tree *tree = adder->tree;
    struct region **regions = allocate(file->record_count, sizeof(struct region *));

    FOR_EACH_NODE(metric, file->metrics)
        remark(tree, metric->key, node_text_at(metric, "note"));
    for (size_t i = 0; i < file->event_count; i++)
        find_metric(tree, file, i);
    remark_on_scope(tree, file, WHOLE_MACHINE,
                    "Of the whole machine, so a total takes each host once");
    remark_on_scope(tree, file, WHOLE_PROCESS,
                    "Of the whole process, so threads side by side are not added up");
    for (int i = 0; i < file->selection->figure_count; i++)
        take_figure(adder, file, file->selection->figures[i]);
    for (size_t i = 0; i < file->record_count; i++) {
        struct record *record = &file->records[i];
        bool is_top = tree->is_flat || !record->up;
        struct region *region = regions[i] =
            child_named(tree, is_top ? &tree->root : regions[i - (size_t)record->up], record->name);

        tree->thread_count += i == 0 || record->thread != record[-1].thread;
        record->inner_ns = 0;
        if (record->calls <= 0)
            continue;
        if (record->up)
            record[-record->up].inner_ns += record->time_ns;
        record->is_recursive = tree->is_flat && is_recursive(record, &regions[i]);
        if (!region->records) {
            region->next_in_rank = adder->regions;
            adder->regions = region;
        }
        record->next_in_region = region->records;
        region->records = record;
        region->kind = record->kind ? record->kind : region->kind;
    }
    tree->file_count++;
    free(regions);
}

/* An inner call of a recursion is part of the outer one already. */
static amount own_ns(const struct record *record)
{
    return record->is_recursive ? 0 : record->time_ns;
}

static int thread_number(const struct record *record)
{
    return record->file->first_thread + record->thread;
}

static void note_thread(const struct adder *adder, struct region *region, int thread, amount ns)
{
    const size_t groups = adder->tree->group_count;
    int row = thread < MAX_THREAD_ROWS ? thread : MAX_THREAD_ROWS - 1;

    if (row >= region->thread_rows) {
        region->by_thread =
            must_have(reallocarray(region->by_thread, ((size_t)row + 1) * groups, sizeof(float)));
        for (size_t i = (size_t)region->thread_rows * groups; i < ((size_t)row + 1) * groups; i++)
            region->by_thread[i] = NAN;
        region->thread_rows = row + 1;
    }
    float *highest = &region->by_thread[(size_t)row * groups + adder->group];
    *highest = fmaxf(*highest, (float)ns);
}

static void note_stall(const struct adder *adder, struct region *region,
                       const struct record *record)
{
    if (record->calls < 2 || record->longest.ns <= (region->stall ? region->stall->call.ns : 0))
        return;
    region->stall = region->stall ? region->stall : allocate(1, sizeof *region->stall);
    *region->stall = (struct stall){
        record->longest, (double)((record->time_ns - record->longest.ns) / (record->calls - 1)),
        (int)adder->rank, thread_number(record)};
}

/* Notes what the region keeps of single threads, and finds the rank's time in it. */
static void combine_threads(const struct adder *adder, struct region *region)
{
    amount thread_ns = 0, slowest_ns = 0, total_ns = 0;
    int count = 0, slowest = NO_THREAD;

    for (const struct record *record = region->records; record; record = record->next_in_region) {
        const struct record *next = record->next_in_region;
        region->unclosed_calls += record->unclosed_calls;
        note_stall(adder, region, record);
        thread_ns += own_ns(record);
        if (next && thread_number(next) == thread_number(record))
            continue;
        if (!count++ || thread_ns >= slowest_ns) {
            slowest_ns = thread_ns;
            slowest = thread_number(record);
        }
        if (adder->tree->keeps_threads && (next || count > 1))
            note_thread(adder, region, thread_number(record), thread_ns);
        total_ns += thread_ns;
        thread_ns = 0;
    }
    struct occupancy occupancy = count > 1 ? occupancy_of(region->records, slowest_ns, total_ns)
                                           : (struct occupancy){.ns = total_ns};
    /* Threads wait while others still work, so a wait is a mean, and no further part of the parent.
     */
    if (region->kind == TALLY_REGION_BARRIER && count > 1)
        occupancy = (struct occupancy){.ns = roundl(total_ns / count)};
    else
        region->parent->inner_ns += (double)occupancy.ns;
    region->occupancy = occupancy;
    region->max_threads = count > region->max_threads ? count : region->max_threads;
    region->thread_count += occupancy.is_in_turn ? 1 : count;
    region->thread_ns += (double)total_ns;
    if (!region->summary_count || !region->summaries[TIME].rank_count ||
        occupancy.ns > region->summaries[TIME].max) {
        region->slowest_thread = occupancy.is_in_turn ? NO_THREAD : slowest;
        region->slowest_thread_ns = (double)(occupancy.is_in_turn ? total_ns : slowest_ns);
    }
}

static void add_reading(struct rank_value *value, struct reading reading, amount calls)
{
    value->coverage = fminf(value->coverage, reading.coverage);
    if (reading.quality == NOT_COUNTED)
        return;
    value->value += reading.sum;
    value->counted_calls += calls;
    value->quality = worse(value->quality, reading.quality);
}

static const struct reading *reading_for(const struct record *record, size_t metric)
{
    for (size_t i = 0; i < record->file->event_count; i++)
        if (record->file->events[i].metric == metric)
            return record->readings[i].quality == NOT_COUNTED ? NULL : &record->readings[i];
    return NULL;
}

/* Without times, all threads are taken to have overlapped. */
static void add_to_sighting(struct sighting *sighting, const struct record *record, size_t metric,
                            amount origin_ns)
{
    const struct reading *reading = reading_for(record, metric);
    double start_ns = (double)(record->file->start_ns - origin_ns);
    bool has_times = record->file->has_times;

    if (!reading || record->is_recursive)
        return;
    sighting->begin_ns =
        fmin(sighting->begin_ns, has_times ? start_ns + record->begin_ns : -INFINITY);
    sighting->end_ns = fmax(sighting->end_ns, has_times ? start_ns + record->end_ns : INFINITY);
    sighting->value += reading->sum;
    sighting->ns += record->time_ns;
}

/* Threads that read one process-wide or machine-wide counter at once all see the same events, so
 * the sum of their readings is true only if they took turns. */
static void count_shared_event_once(const struct adder *adder, const struct region *region,
                                    size_t metric)
{
    const struct sighting empty = {INFINITY, -INFINITY, 0, 0};
    const bool is_per_process = adder->tree->metrics[metric].scope == WHOLE_PROCESS;
    struct rank_value *value = &adder->values[metric];
    struct sighting *sightings = NULL, latest = empty;
    size_t count = 0;

    value->span_ns = region->occupancy.ns;
    if (region->occupancy.is_in_turn) {
        value->quality = worse(value->quality, region->occupancy.is_estimate ? ESTIMATED : EXACT);
        return;
    }
    value->value = value->span_ns = 0;
    for (const struct record *record = region->records; record; record = record->next_in_region) {
        const struct record *next = record->next_in_region;
        add_to_sighting(&latest, record, metric, region->records->file->start_ns);
        if (next && next->file == record->file && next->recorder == record->recorder)
            continue;
        if (latest.ns > 0) {
            sightings = room_for_next(sightings, count, sizeof *sightings);
            sightings[count++] = latest;
        }
        latest = empty;
        if (next && (next->file == record->file || !is_per_process || !record->file->has_times))
            continue;
        struct sighting best = best_sightings(sightings, count);
        value->value += best.value;
        value->span_ns += best.ns;
        free(sightings);
        sightings = NULL;
        count = 0;
    }
    free(sightings);
    /* Threads that overlapped in part leave a time that no choice of them covers. */
    if (region->records && region->records->file->has_times && value->counted_calls > 0) {
        value->quality =
            worse(value->quality, value->span_ns < 0.9L * region->occupancy.ns ? ESTIMATED : EXACT);
        value->span_ns = fminl(value->span_ns, region->occupancy.ns);
    }
}

static void sum_records(const struct adder *adder, const struct region *region)
{
    const struct call_tree *tree = adder->tree;
    struct rank_value *values = adder->values;
    amount self_ns = 0;

    for (size_t i = 0; i < tree->metric_count; i++)
        values[i] = (struct rank_value){.coverage = 1};
    for (const struct record *record = region->records; record; record = record->next_in_region) {
        enum quality at_best = record->file->is_partial ? PARTIAL : EXACT;
        add_reading(&values[CALLS], (struct reading){record->calls, at_best, 1}, record->calls);
        add_reading(&values[THREAD_TIME], (struct reading){own_ns(record), at_best, 1},
                    record->calls);
        self_ns += record->time_ns - record->inner_ns;
        for (size_t i = 0; i < record->file->event_count; i++) {
            const struct file_event *event = &record->file->events[i];
            struct reading reading = record->readings[i];
            reading.sum = record->is_recursive && !event->is_instant ? 0 : reading.sum;
            reading.quality = worse(reading.quality, at_best);
            add_reading(&values[event->metric], reading, record->calls);
        }
    }
    values[TIME] = values[THREAD_TIME];
    values[TIME].value = region->occupancy.ns;
    if (region->occupancy.is_estimate)
        values[TIME].quality = worse(values[TIME].quality, ESTIMATED);
    /* In a tree, the time spent waiting for a worker belongs to that worker's region. */
    values[SELF_TIME] = values[TIME];
    values[SELF_TIME].value =
        fmaxl(0, tree->is_flat ? self_ns * (values[TIME].value / values[THREAD_TIME].value)
                               : values[TIME].value - region->inner_ns);
    for (size_t i = FIXED_METRIC_COUNT; i < tree->metric_count; i++)
        if (tree->metrics[i].scope != OWN_THREAD)
            count_shared_event_once(adder, region, i);
}

static void derive(const struct adder *adder, const struct rank_figure *from)
{
    const struct tally_figure *figure = from->figure;
    const struct rank_value *time = &adder->values[TIME];
    struct rank_value derived = {.counted_calls = time->counted_calls,
                                 .quality = figure->is_estimate ? ESTIMATED : EXACT,
                                 .coverage = 1};
    double operands[figure->event_count + 1], ns = (double)time->value;

    for (int i = 0; i < figure->event_count; i++) {
        const struct rank_value *operand = &adder->values[from->operands[i]];
        /* A ratio of different calls would mislead. */
        if (operand->counted_calls != time->counted_calls)
            return;
        const bool is_mean = adder->tree->metrics[from->operands[i]].kind == KIND_INSTANT;
        operands[i] = (double)(operand->value / (is_mean ? operand->counted_calls : 1));
        derived.quality = worse(derived.quality, operand->quality);
        if (adder->tree->metrics[from->operands[i]].scope != OWN_THREAD)
            ns = (double)operand->span_ns;
    }
    double value = tally_figure_evaluate(figure, operands, ns, derived.terms);
    if (isnan(value) || adder->values[from->metric].counted_calls > 0)
        return;
    /* Only a rate suffers from a doubtful time. */
    if (time->quality != EXACT &&
        tally_figure_evaluate(figure, operands, 2 * ns, (double[2]){0}) != value)
        derived.quality = worse(derived.quality, time->quality);
    derived.value = (amount)derived.terms[0] / derived.terms[1];
    adder->values[from->metric] = derived;
}

static struct summary_details *details_of(struct summary *summary)
{
    if (!summary->details)
        summary->details = allocate(1, sizeof *summary->details);
    return summary->details;
}

/* From the rank's first begin of the region to its last end, in nanoseconds since 1970. */
static struct sighting sighting_of(const struct region *region, amount value)
{
    struct sighting seen = {INFINITY, -INFINITY, .value = value};

    for (const struct record *record = region->records; record; record = record->next_in_region) {
        if (!record->file->has_times)
            return (struct sighting){.value = value};
        seen.begin_ns = fmin(seen.begin_ns, (double)(record->file->start_ns + record->begin_ns));
        seen.end_ns = fmax(seen.end_ns, (double)(record->file->start_ns + record->end_ns));
    }
    return seen;
}

static void note_in_group(const struct adder *adder, struct summary_details *details, amount value)
{
    if (!details->group_max) {
        details->group_max = allocate(adder->tree->group_count, sizeof *details->group_max);
        for (size_t i = 0; i < adder->tree->group_count; i++)
            details->group_max[i] = NAN;
    }
    details->group_max[adder->group] = fmaxl(details->group_max[adder->group], value);
}

static void fold(const struct adder *adder, const struct region *region, size_t index)
{
    struct summary *summary = &region->summaries[index];
    const struct metric *metric = &adder->tree->metrics[index];
    struct rank_value own = adder->values[index];

    summary->coverage = fminf(summary->coverage, own.coverage);
    if (own.counted_calls == 0)
        return;
    if (metric->scope == WHOLE_MACHINE)
        meter_sums_add(&details_of(summary)->by_meter, metric->meter,
                       sighting_of(region, own.value));
    if (metric->kind >= KIND_INSTANT) {
        bool is_mean = metric->kind == KIND_INSTANT;
        details_of(summary)->numerator += is_mean ? own.value : own.terms[0];
        details_of(summary)->denominator += is_mean ? own.counted_calls : own.terms[1];
        own.value /= is_mean ? own.counted_calls : 1;
    }
    if (!summary->rank_count || own.value < summary->min) {
        summary->min = own.value;
        summary->min_rank = (int)adder->rank;
    }
    if (!summary->rank_count || own.value > summary->max) {
        summary->max = own.value;
        summary->max_rank = (int)adder->rank;
    }
    summary->rank_count++;
    summary->sum += own.value;
    summary->quality = worse(
        summary->quality, own.counted_calls < adder->values[CALLS].value ? PARTIAL : own.quality);
    if (adder->tree->group_count > 1)
        note_in_group(adder, details_of(summary), own.value);
}

void tree_add_rank(struct call_tree *tree, const struct rank *rank, size_t group)
{
    struct adder adder = {tree, rank->number, .group = group};

    hash_text(&tree->hosts, rank->files->host);
    for (size_t i = 0; i < rank->count; i++)
        take_file(&adder, &rank->files[i]);
    adder.values = allocate(tree->metric_count, sizeof *adder.values);
    for (struct region *region = adder.regions; region; region = region->next_in_rank)
        region->inner_ns = 0;
    for (struct region *region = adder.regions; region; region = region->next_in_rank)
        combine_threads(&adder, region);
    for (struct region *region = adder.regions; region; region = region->next_in_rank) {
        sum_records(&adder, region);
        for (size_t i = 0; i < adder.figure_count; i++)
            derive(&adder, &adder.figures[i]);
        widen(tree, region);
        for (size_t i = 0; i < tree->metric_count; i++)
            fold(&adder, region, i);
        region->run_ns += rank->run_ns;
        region->records = NULL;
    }
    for (size_t i = 0; i < adder.figure_count; i++)
        free(adder.figures[i].operands);
    free(adder.figures);
    free(adder.values);
    tree->rank_count++;
    if (!tree->groups[group].rank_count++)
        tree->groups[group].first_rank = rank->number;
    tree->groups[group].last_rank = rank->number;
}
