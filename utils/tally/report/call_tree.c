#include "call_tree.h"

#include "base/text.h"
#include "utils/common/heap.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OUTER_PATH_LENGTH = 500 };

static bool is_name_taken(const struct call_tree *tree, const char *name)
{
    for (size_t i = 0; i < tree->metric_count; i++)
        if (strcmp(tree->metrics[i].name, name) == 0)
            return true;
    return false;
}

/* The kernel's two CPU clocks count nanoseconds, in any spelling. */
static bool counts_time(const char *name, const char *unit)
{
    static const char *const clocks[] = {"task-clock", "task_clock", "cpu-clock", "cpu_clock"};

    for (size_t i = 0; !unit && i < LENGTH_OF(clocks); i++)
        if (strcasestr(name, clocks[i]))
            return true;
    return unit && strcmp(unit, "ns") == 0;
}

/* An event's unit becomes part of its name, so that every output shows it. */
size_t metric_named(struct call_tree *tree, const char *name, enum metric_kind kind,
                    const char *unit)
{
    /* Events are the same in any letter case. The kind keeps an event called "time" apart. */
    for (size_t i = 0; i < tree->metric_count; i++)
        if (tree->metrics[i].kind == kind && text_equal(tree->metrics[i].name_in_files, name))
            return i;
    const char *suffix = kind == KIND_INSTANT ? "=instant" : "";
    char *shown = unit && kind != KIND_DERIVED ? formatted("%s%s [%s]", name, suffix, unit)
                                               : formatted("%s%s", name, suffix);
    while (is_name_taken(tree, shown)) {
        char *taken = shown;
        shown = formatted("%s'", taken);
        free(taken);
    }
    tree->metrics = room_for_next(tree->metrics, tree->metric_count, sizeof *tree->metrics);
    tree->metrics[tree->metric_count] = (struct metric){
        hash_text(&tree->names, shown), hash_text(&tree->names, name),
        unit ? hash_text(&tree->names, unit) : NULL, .kind = kind,
        .is_time = kind == KIND_TIME || (kind != KIND_DERIVED && counts_time(name, unit))};
    free(shown);
    return tree->metric_count++;
}

void tree_start(struct call_tree *tree, bool is_flat)
{
    *tree = (struct call_tree){.is_flat = is_flat,
                               .root.depth = -1,
                               .run = {.cpu_model = "", .host = "", .command = "", .job = ""},
                               .findings = must_have(json_array()),
                               .notes = must_have(json_array()),
                               .skipped = must_have(json_array())};
    metric_named(tree, "calls", KIND_COUNT, NULL);
    metric_named(tree, "time", KIND_TIME, NULL);
    metric_named(tree, "thread_time", KIND_TIME, NULL);
    metric_named(tree, "self_time", KIND_TIME, NULL);
}

struct region *child_named(struct call_tree *tree, struct region *parent, const char *name)
{
    struct region key = {parent, .name = hash_text(&tree->names, name)};
    size_t known = tree->regions.count;
    struct region *child =
        hash_get(&tree->regions, &key, offsetof(struct region, first_child), sizeof key);

    if (tree->regions.count == known)
        return child;
    child->depth = parent->depth + 1;
    *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = child;
    parent->last_child = child;
    return child;
}

struct region *find_child(const struct call_tree *tree, const struct region *parent,
                          const char *name)
{
    struct region key = {(struct region *)parent,
                         .name = hash_find(&tree->names, name, strlen(name) + 1)};

    return hash_find(&tree->regions, &key, offsetof(struct region, first_child));
}

struct region **find_regions(const struct call_tree *tree, const struct report_file *file)
{
    struct region **regions = allocate(file->record_count, sizeof(struct region *));

    for (size_t i = 0; i < file->record_count; i++) {
        const struct record *record = &file->records[i];
        regions[i] = find_child(
            tree, tree->is_flat || !record->up ? &tree->root : regions[i - (size_t)record->up],
            record->name);
    }
    return regions;
}

void widen(const struct call_tree *tree, struct region *region)
{
    if (region->summary_count == (int)tree->metric_count)
        return;
    region->summaries =
        must_have(reallocarray(region->summaries, tree->metric_count, sizeof(struct summary)));
    while (region->summary_count < (int)tree->metric_count)
        region->summaries[region->summary_count++] = (struct summary){.coverage = 1};
}

/* Its total comes from the events' totals, and each rank gets an equal share of its host's. */
static void share_out_hosts(const struct call_tree *tree, struct region *region, size_t index)
{
    const struct metric *metric = &tree->metrics[index];
    struct summary *summary = &region->summaries[index];
    struct summary_details *details = summary->details;
    double values[metric->mixed_figure->event_count], terms[2];

    if (summary->rank_count < 2)
        return;
    for (int i = 0; i < metric->mixed_figure->event_count; i++)
        values[i] = (double)statistics_of(tree, region, metric->operands[i]).total;
    double total = tally_figure_evaluate(metric->mixed_figure, values,
                                         (double)region->summaries[TIME].sum, terms);
    amount factor = total * details->denominator / details->numerator;
    if (!isfinite(factor) || factor <= 0)
        return;
    details->numerator = terms[0];
    details->denominator = terms[1];
    summary->sum *= factor;
    summary->min *= factor;
    summary->max *= factor;
    for (size_t i = 0; details->group_max && i < tree->group_count; i++)
        details->group_max[i] *= factor;
}

void tree_finish(struct call_tree *tree)
{
    int row = 0;

    FOR_EACH_REGION(region, tree) {
        region->row = row++;
        widen(tree, region);
        for (size_t i = 0; i < tree->metric_count; i++) {
            struct summary *summary = &region->summaries[i];
            if (tree->metrics[i].mixed_figure)
                share_out_hosts(tree, region, i);
            if (summary->details && (tree->metrics[i].meters.are_mixed ||
                                     meter_sums_fall_short(&summary->details->by_meter)))
                summary->quality = worse(summary->quality, ESTIMATED);
            if (!summary->rank_count)
                summary->quality = NOT_COUNTED;
            else if (summary->rank_count < region->summaries[CALLS].rank_count)
                summary->quality = PARTIAL;
            tree->metrics[i].has_values |= summary->rank_count > 0;
            tree->metrics[i].is_ever_inexact |= summary->rank_count && summary->quality != EXACT;
        }
    }
    tree->metric_order = allocate(tree->metric_count, sizeof *tree->metric_order);
    for (enum metric_kind kind = KIND_COUNT; kind <= KIND_DERIVED; kind++)
        for (size_t i = 0; i < tree->metric_count; i++)
            if (tree->metrics[i].kind == kind &&
                (kind != KIND_DERIVED || tree->metrics[i].has_values))
                tree->metric_order[tree->shown_count++] = i;
}

void tree_free(struct call_tree *tree)
{
    FOR_EACH_REGION(region, tree) {
        for (int metric = 0; metric < region->summary_count; metric++) {
            struct summary_details *details = region->summaries[metric].details;
            free(details ? details->group_max : NULL);
            free(details ? details->by_meter.each : NULL);
            free(details);
        }
        free(region->summaries);
        free(region->stall);
        free(region->by_thread);
    }
    hash_free(&tree->regions);
    hash_free(&tree->hosts);
    hash_free(&tree->names);
    hash_free(&tree->run.identities);
    for (size_t i = 0; i < tree->metric_count; i++) {
        free(tree->metrics[i].operands);
        meters_free(&tree->metrics[i].meters);
    }
    free(tree->metrics);
    free(tree->metric_order);
    json_decref(tree->roofs);
    json_decref(tree->findings);
    json_decref(tree->notes);
    json_decref(tree->skipped);
}

struct statistics statistics_of(const struct call_tree *tree, const struct region *region,
                                size_t metric)
{
    const struct summary *of = &region->summaries[metric];
    enum metric_kind kind = tree->metrics[metric].kind;

    if (!of->rank_count)
        return (struct statistics){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    amount mean = of->sum / (amount)of->rank_count;
    return (struct statistics){
        .total = kind >= KIND_INSTANT ? of->details->numerator / of->details->denominator
                 : tree->metrics[metric].scope == WHOLE_MACHINE ? of->details->by_meter.total
                                                                : of->sum,
        .min = of->min,
        .mean = mean,
        .max = of->max,
        .imbalance = of->min == of->max         ? 0
                     : of->min < 0 || mean <= 0 ? NAN
                                                : of->max / mean - 1,
        .min_rank = (amount)of->min_rank,
        .max_rank = (amount)of->max_rank,
        .coverage = kind == KIND_DERIVED ? NAN : roundl(of->coverage * 1e6L) / 1e6L};
}

amount group_max_of(const struct call_tree *tree, const struct summary *summary, size_t group)
{
    if (!summary->rank_count)
        return NAN;
    return tree->group_count > 1 ? summary->details->group_max[group] : summary->max;
}

amount share_of_run(const struct region *region)
{
    return region->summaries[TIME].sum / region->run_ns;
}

struct weighed_row {
    double ns;
    int row;
};

static int by_weight(const void *first, const void *second)
{
    const struct weighed_row *a = first, *b = second;

    return a->ns != b->ns ? (a->ns < b->ns) - (a->ns > b->ns) : a->row - b->row;
}

bool *choose_longest(const struct call_tree *tree, size_t count)
{
    struct weighed_row *rows = allocate(tree->regions.count, sizeof *rows);
    bool *is_chosen = allocate(tree->regions.count, sizeof *is_chosen);

    /* A child was made after its parent, which weighs at least as much. */
    for (size_t i = tree->regions.count; i--;) {
        const struct region *region = tree->regions.items[i];
        struct weighed_row *own = &rows[region->row];
        *own =
            (struct weighed_row){fmax(own->ns, (double)region->summaries[TIME].max), region->row};
        if (region->depth)
            rows[region->parent->row].ns = fmax(rows[region->parent->row].ns, own->ns);
    }
    qsort(rows, tree->regions.count, sizeof *rows, by_weight);
    for (size_t i = 0; i < count && i < tree->regions.count; i++)
        is_chosen[rows[i].row] = true;
    free(rows);
    return is_chosen;
}

size_t find_figure(const struct call_tree *tree, const char *name)
{
    for (size_t i = 0; i < tree->metric_count; i++)
        if (tree->metrics[i].kind == KIND_DERIVED && tree->metrics[i].has_values &&
            strcmp(tree->metrics[i].name, name) == 0)
            return i;
    return NO_METRIC;
}

/* A long path loses its outer names, or deep trees would give output
 * that grows with the square of their depth. */
char *region_path(const struct region *region)
{
    char outer[MAX_OUTER_PATH_LENGTH + 1] = "", *start = outer + MAX_OUTER_PATH_LENGTH;
    const struct region *above = region->parent;

    for (; above->parent && strlen(above->name) < (size_t)(start - outer); above = above->parent) {
        size_t length = strlen(above->name);
        start -= length + 1;
        *(char *)mempcpy(start, above->name, length) = '/';
    }
    return formatted("%s%s%s", above->parent ? ".../" : "", start, region->name);
}

struct region *next_region(const struct region *region)
{
    if (region->first_child)
        return region->first_child;
    while (region && !region->next_sibling)
        region = region->parent;
    return region ? region->next_sibling : NULL;
}
