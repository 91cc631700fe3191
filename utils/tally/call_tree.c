#include "call_tree.h"

#include "../common/heap.h"
#include "../common/json_output.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NO_METRIC = -1 };

/* Events are the same in any letter case. The kind keeps an event called "time" apart. */
static char *metric_key(const char *name, enum metric_kind kind)
{
    char *key = formatted("%d %s", kind, name);

    text_change_case(key, true);
    return key;
}

static long find_metric(const struct call_tree *tree, const char *name, enum metric_kind kind)
{
    char *key = metric_key(name, kind);
    json_t *number = json_object_get(tree->metric_numbers, key);

    free(key);
    return number ? (long)json_integer_value(number) : NO_METRIC;
}

static bool is_name_taken(const struct call_tree *tree, const char *name)
{
    for (size_t i = 0; i < tree->metric_count; i++)
        if (strcmp(tree->metrics[i].name, name) == 0)
            return true;
    return false;
}

/* An event's unit becomes part of its name, so that every output shows it. */
static size_t metric_named(struct call_tree *tree, const char *name, enum metric_kind kind,
                           const char *unit)
{
    long known = find_metric(tree, name, kind);

    if (known != NO_METRIC)
        return (size_t)known;
    char *key = metric_key(name, kind);
    const char *suffix = kind == KIND_INSTANT ? "=instant" : "";
    char *shown = unit && kind != KIND_DERIVED ? formatted("%s%s [%s]", name, suffix, unit)
                                               : formatted("%s%s", name, suffix);
    while (is_name_taken(tree, shown)) {
        char *taken = shown;
        shown = formatted("%s'", taken);
        free(taken);
    }
    json_put(tree->metric_numbers, key, json_integer((json_int_t)tree->metric_count));
    free(key);
    tree->metrics = room_for_next(tree->metrics, tree->metric_count, sizeof *tree->metrics);
    tree->metrics[tree->metric_count] =
        (struct metric){.name = shown, .kind = kind, .unit = unit ? formatted("%s", unit) : NULL};
    return tree->metric_count++;
}

void tree_start(struct call_tree *tree, bool is_flat)
{
    *tree = (struct call_tree){.is_flat = is_flat,
                               .root.depth = -1,
                               .region_numbers = must_have(json_object()),
                               .metric_numbers = must_have(json_object()),
                               .host_numbers = must_have(json_object()),
                               .remarks = must_have(json_object()),
                               .notes = must_have(json_array()),
                               .skipped = must_have(json_array())};
    metric_named(tree, "calls", KIND_COUNT, NULL);
    metric_named(tree, "time", KIND_TIME, NULL);
    metric_named(tree, "thread_time", KIND_TIME, NULL);
    derivations_add_usual(&tree->usual);
}

static struct region *child_named(struct call_tree *tree, struct region *parent, const char *name)
{
    char *key = formatted("%p %s", (void *)parent, name);
    json_t *number = json_object_get(tree->region_numbers, key);

    if (!number)
        json_put(tree->region_numbers, key, json_integer((json_int_t)tree->region_count));
    free(key);
    if (number)
        return tree->regions[json_integer_value(number)];
    struct region *child = allocate(1, sizeof *child);
    child->name = must_have(strdup(name));
    child->parent = parent;
    child->depth = parent->depth + 1;
    *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = child;
    parent->last_child = child;
    tree->regions = room_for_next(tree->regions, tree->region_count, sizeof(struct region *));
    return tree->regions[tree->region_count++] = child;
}

/* Any file may bring new metrics. */
static void widen(const struct call_tree *tree, struct region *region)
{
    if (region->cell_count == tree->metric_count)
        return;
    region->cells = must_have(reallocarray(region->cells, tree->metric_count, sizeof(struct cell)));
    while (region->cell_count < tree->metric_count)
        region->cells[region->cell_count++] = (struct cell){.coverage = 1};
}

static enum quality worse(enum quality first, enum quality second)
{
    return first > second ? first : second;
}

static void add_reading(struct cell *cell, struct reading reading, amount calls)
{
    cell->coverage = fminf(cell->coverage, reading.coverage);
    if (reading.quality == NOT_COUNTED)
        return;
    cell->share.value += reading.sum;
    cell->share.counted_calls += calls;
    cell->share.quality = worse(cell->share.quality, reading.quality);
}

/* Each thread saw the events of all, so the one that saw most stands for the rank. */
static void add_shared_reading(const struct call_tree *tree, struct cell *cell,
                               struct reading reading, amount ns, amount calls)
{
    struct share *share = &cell->share;

    if (share->latest_recorder != tree->recorder_count) {
        share->latest_recorder = tree->recorder_count;
        share->latest_value = share->latest_ns = 0;
    }
    if (reading.quality != NOT_COUNTED) {
        share->latest_value += reading.sum;
        share->latest_ns += ns;
    }
    if (share->latest_ns > 0 && fabsl(share->latest_value) >= fabsl(share->value)) {
        share->value = share->latest_value;
        share->span_ns = share->latest_ns;
    }
    reading.sum = 0;
    add_reading(cell, reading, calls);
}

/* Threads run side by side, so a rank's time is that of its slowest. */
static void add_time(const struct call_tree *tree, struct region *region, amount ns, amount calls)
{
    struct share *slowest = &region->cells[TIME].share;

    if (region->latest_thread != tree->thread_count) {
        region->latest_thread = tree->thread_count;
        region->latest_thread_ns = 0;
        region->threads_in_rank++;
    }
    region->latest_thread_ns += ns;
    slowest->value = fmaxl(slowest->value, region->latest_thread_ns);
    slowest->counted_calls += calls;
    add_reading(&region->cells[THREAD_TIME], (struct reading){ns, EXACT, 1}, calls);
}

static void add_record(struct call_tree *tree, struct region *region, const struct record *record,
                       const size_t *metrics, size_t event_count, bool is_included_already)
{
    widen(tree, region);
    if (!region->is_in_rank) {
        region->is_in_rank = true;
        region->next_in_rank = tree->regions_in_rank;
        tree->regions_in_rank = region;
    }
    region->unclosed_calls += record->unclosed_calls;
    add_reading(&region->cells[CALLS], (struct reading){record->calls, EXACT, 1}, record->calls);
    amount ns = is_included_already ? 0 : record->time_ns;
    add_time(tree, region, ns, record->calls);
    for (size_t i = 0; i < event_count; i++) {
        struct reading reading = record->readings[i];
        if (is_included_already && tree->metrics[metrics[i]].kind != KIND_INSTANT)
            reading.sum = 0;
        if (tree->metrics[metrics[i]].scope != OWN_THREAD)
            add_shared_reading(tree, &region->cells[metrics[i]], reading, ns, record->calls);
        else
            add_reading(&region->cells[metrics[i]], reading, record->calls);
    }
}

static bool is_recursive(const struct report_file *file, struct region **regions, size_t index)
{
    for (long up = file->records[index].parent; up != NO_PARENT; up = file->records[up].parent)
        if (regions[up] == regions[index])
            return true;
    return false;
}

/* Every rank repeats these, and each is noted once. */
static void remark(struct call_tree *tree, const char *subject, const char *text)
{
    if (!text || !*text)
        return;
    char *note = formatted("%s: %s.", subject, text);
    if (!json_object_get(tree->remarks, note)) {
        json_put(tree->remarks, note, json_true());
        json_push(tree->notes, json_text(note));
    }
    free(note);
}

/* A file that spells one event in two ways must not count it twice. */
static size_t metric_for_event(struct call_tree *tree, const struct file_event *event,
                               const size_t *earlier, size_t earlier_count)
{
    enum metric_kind kind = event->is_instant ? KIND_INSTANT : KIND_EVENT;
    size_t metric = metric_named(tree, event->name, kind, event->unit);

    for (size_t i = 0; i < earlier_count; i++)
        if (earlier[i] == metric) {
            char *name = formatted("%s#%zu", event->name, earlier_count + 1);
            metric = metric_named(tree, name, kind, event->unit);
            free(name);
        }
    tree->metrics[metric].is_real |= event->is_real;
    if (event->scope != OWN_THREAD && kind == KIND_EVENT) {
        tree->metrics[metric].scope = event->scope;
        remark(tree, event->name,
               event->scope == WHOLE_MACHINE
                   ? "counts the whole machine, so its total takes each host once"
                   : "counts the whole process, so the thread that saw most stands for its rank");
    }
    return metric;
}

static void take_context(struct call_tree *tree, const struct report_file *file)
{
    const char *name;
    json_t *metric;

    if (!json_object_get(tree->host_numbers, file->host))
        json_put(tree->host_numbers, file->host,
                 json_integer((json_int_t)json_object_size(tree->host_numbers)));
    tree->host = (size_t)json_integer_value(json_object_get(tree->host_numbers, file->host));
    derivations_merge(&tree->carried, &file->derivations);
    json_object_foreach(file->metrics, name, metric)
        remark(tree, name, json_text_at(metric, "note"));
}

void tree_add_file(struct call_tree *tree, const struct report_file *file)
{
    size_t *metrics = allocate(file->event_count, sizeof *metrics);
    struct region **regions = allocate(file->record_count, sizeof(struct region *));

    take_context(tree, file);
    for (size_t i = 0; i < file->event_count; i++)
        metrics[i] = metric_for_event(tree, &file->events[i], metrics, i);
    for (size_t i = 0; i < file->record_count; i++) {
        const struct record *record = &file->records[i];
        bool is_top = tree->is_flat || record->parent == NO_PARENT;
        tree->thread_count += i == 0 || record->thread != record[-1].thread;
        tree->recorder_count += i == 0 || record->recorder != record[-1].recorder;
        regions[i] =
            child_named(tree, is_top ? &tree->root : regions[record->parent], record->name);
        if (record->calls > 0)
            add_record(tree, regions[i], record, metrics, file->event_count,
                       tree->is_flat && is_recursive(file, regions, i));
    }
    tree->file_count++;
    free(regions);
    free(metrics);
}

/* NULL unless the rank counted it in every call: a ratio of different calls would mislead. */
static const struct share *operand(const struct region *region, size_t metric)
{
    if (metric >= region->cell_count)
        return NULL;
    const struct share *share = &region->cells[metric].share;
    return share->counted_calls == region->cells[CALLS].share.counted_calls ? share : NULL;
}

static void derive(struct call_tree *tree, struct region *region,
                   const struct derivation *derivation, const size_t *operands)
{
    double values[MAX_FIGURE_OPERANDS];
    amount ns = region->cells[TIME].share.value;
    enum quality quality = EXACT;
    struct quotient quotient;

    for (int i = 0; i < derivation->formula.operand_count; i++) {
        const struct share *share = operand(region, operands[i]);
        if (!share)
            return;
        values[i] = (double)share->value;
        quality = worse(quality, share->quality);
        ns = tree->metrics[operands[i]].scope != OWN_THREAD ? share->span_ns : ns;
    }
    for (int i = 0; i < derivation->formula.operand_count; i++)
        if (operands[i] == TIME)
            values[i] = (double)ns;
    if (!figure_evaluate(&derivation->formula, values, &quotient))
        return;
    size_t metric = metric_named(tree, derivation->name, KIND_DERIVED, derivation->unit);
    widen(tree, region);
    struct cell *cell = &region->cells[metric];
    if (cell->share.counted_calls > 0)
        return;
    cell->share = (struct share){.value = (amount)quotient.above / quotient.below,
                                 .counted_calls = region->cells[CALLS].share.counted_calls,
                                 .quality = quality};
    cell->numerator += quotient.above;
    cell->denominator += quotient.below;
}

static void derive_in_rank(struct call_tree *tree, const struct derivation *derivation)
{
    size_t operands[MAX_FIGURE_OPERANDS] = {0};

    for (int i = 0; i < derivation->formula.operand_count; i++) {
        const char *name = derivation->formula.operands[i];
        long metric = strcmp(name, TIME_OPERAND) == 0 ? TIME : find_metric(tree, name, KIND_EVENT);
        if (metric == NO_METRIC)
            return;
        operands[i] = (size_t)metric;
    }
    for (struct region *region = tree->regions_in_rank; region; region = region->next_in_rank)
        derive(tree, region, derivation, operands);
}

/* Of a host's ranks, the one that saw most stands for it. */
static void note_on_host(struct cell *cell, size_t host, amount value)
{
    for (; cell->host_count <= host; cell->host_count++) {
        cell->host_max = room_for_next(cell->host_max, cell->host_count, sizeof *cell->host_max);
        cell->host_max[cell->host_count] = 0;
    }
    if (value > cell->host_max[host]) {
        cell->numerator += value - cell->host_max[host];
        cell->host_max[host] = value;
    }
}

static void note_in_group(const struct call_tree *tree, struct cell *cell, size_t group,
                          amount value)
{
    if (!tree->group_count)
        return;
    if (!cell->group_max) {
        cell->group_max = allocate(tree->group_count, sizeof *cell->group_max);
        for (size_t i = 0; i < tree->group_count; i++)
            cell->group_max[i] = NAN;
    }
    cell->group_max[group] = fmaxl(cell->group_max[group], value);
}

static void fold_share(const struct call_tree *tree, struct cell *cell, const struct metric *metric,
                       long rank, size_t group)
{
    struct share share = cell->share;

    cell->share = (struct share){0};
    if (share.counted_calls == 0)
        return;
    if (metric->scope == WHOLE_MACHINE)
        note_on_host(cell, tree->host, share.value);
    if (metric->kind == KIND_INSTANT) {
        cell->numerator += share.value;
        cell->denominator += share.counted_calls;
        share.value /= share.counted_calls;
    }
    if (!cell->rank_count || share.value < cell->min) {
        cell->min = share.value;
        cell->min_rank = rank;
    }
    if (!cell->rank_count || share.value > cell->max) {
        cell->max = share.value;
        cell->max_rank = rank;
    }
    cell->rank_count++;
    cell->sum += share.value;
    cell->counted_calls += share.counted_calls;
    cell->quality = worse(cell->quality, share.quality);
    note_in_group(tree, cell, group, share.value);
}

void tree_end_rank(struct call_tree *tree, long rank, size_t group)
{
    for (size_t i = 0; i < tree->carried.count; i++)
        derive_in_rank(tree, &tree->carried.each[i]);
    for (size_t i = 0; i < tree->usual.count; i++)
        derive_in_rank(tree, &tree->usual.each[i]);
    derivations_clear(&tree->carried);
    for (struct region *region = tree->regions_in_rank; region; region = region->next_in_rank) {
        for (size_t i = 0; i < region->cell_count; i++)
            fold_share(tree, &region->cells[i], &tree->metrics[i], rank, group);
        if (region->threads_in_rank > region->max_threads)
            region->max_threads = region->threads_in_rank;
        region->threads_in_rank = 0;
        region->is_in_rank = false;
    }
    tree->regions_in_rank = NULL;
    tree->rank_count++;
    if (!tree->groups[group].rank_count++)
        tree->groups[group].first_rank = rank;
    tree->groups[group].last_rank = rank;
}

void tree_finish(struct call_tree *tree)
{
    size_t row = 0, position = 0;

    for (struct region *region = first_region(tree); region; region = next_region(region)) {
        region->row = row++;
        widen(tree, region);
        for (size_t i = 0; i < tree->metric_count; i++) {
            struct cell *cell = &region->cells[i];
            if (!cell->rank_count)
                cell->quality = NOT_COUNTED;
            else if (cell->counted_calls < region->cells[CALLS].counted_calls)
                cell->quality = PARTIAL;
        }
    }
    tree->metric_order = allocate(tree->metric_count, sizeof *tree->metric_order);
    for (enum metric_kind kind = KIND_COUNT; kind <= KIND_DERIVED; kind++)
        for (size_t i = 0; i < tree->metric_count; i++)
            if (tree->metrics[i].kind == kind)
                tree->metric_order[position++] = i;
}

void tree_free(struct call_tree *tree)
{
    for (size_t i = 0; i < tree->region_count; i++) {
        struct region *region = tree->regions[i];
        for (size_t metric = 0; metric < region->cell_count; metric++) {
            free(region->cells[metric].group_max);
            free(region->cells[metric].host_max);
        }
        free(region->cells);
        free(region->name);
        free(region);
    }
    for (size_t i = 0; i < tree->metric_count; i++) {
        free(tree->metrics[i].name);
        free(tree->metrics[i].unit);
    }
    derivations_clear(&tree->usual);
    json_decref(tree->host_numbers);
    json_decref(tree->remarks);
    free(tree->regions);
    free(tree->metrics);
    free(tree->metric_order);
    json_decref(tree->region_numbers);
    json_decref(tree->metric_numbers);
    json_decref(tree->notes);
    json_decref(tree->skipped);
}

struct region *first_region(const struct call_tree *tree)
{
    return tree->root.first_child;
}

struct region *next_region(const struct region *region)
{
    if (region->first_child)
        return region->first_child;
    while (region && !region->next_sibling)
        region = region->parent;
    return region ? region->next_sibling : NULL;
}
