/* Printed piece by piece, since jansson's integers end at 2^63 and sums do not. */
#include "../common/heap.h"
#include "../common/json_output.h"
#include "figures.h"
#include "report_formats.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const kind_names[] = {[KIND_COUNT] = "count",
                                         [KIND_TIME] = "time",
                                         [KIND_EVENT] = "event",
                                         [KIND_INSTANT] = "instant",
                                         [KIND_DERIVED] = "derived"};

static void print_string(const char *text)
{
    json_t *string = must_have(json_text(text));

    print_json_safely(string, JSON_ENCODE_ANY);
    json_decref(string);
}

static void print_cell(const struct call_tree *tree, const struct region *region, size_t metric)
{
    const struct cell *cell = &region->cells[metric];
    const char *separator = "";

    print_string(tree->metrics[metric].name);
    printf(": {\"quality\": \"%s\"", quality_names[cell->quality]);
    for (enum figure figure = TOTAL; figure < FIGURE_COUNT; figure++) {
        printf(", \"%s\": ", figure_names[figure]);
        print_amount(figure_of(tree, region, metric, figure), "null");
    }
    fputs(", \"by_rank\": [", stdout);
    for (size_t i = 0; i < tree->group_count; i++) {
        if (!tree->groups[i].rank_count)
            continue;
        fputs(separator, stdout);
        print_amount(cell->group_max ? cell->group_max[i] : NAN, "null");
        separator = ", ";
    }
    fputs("]}", stdout);
}

static void print_region(const struct call_tree *tree, const struct region *region)
{
    char *path = region_path(region);

    fputs("    {\"name\": ", stdout);
    print_string(region->name);
    fputs(", \"path\": ", stdout);
    print_string(path);
    free(path);
    printf(", \"parent\": %ld, \"depth\": %d, \"ranks\": %ld, \"threads\": %ld, \"calls\": %.0Lf, "
           "\"unclosed\": %.0Lf, \"metrics\": {",
           region->depth ? (long)region->parent->row : NO_PARENT, region->depth,
           region->cells[CALLS].rank_count, region->max_threads, region->cells[CALLS].sum,
           region->unclosed_calls);
    for (size_t i = 0; i < tree->metric_count; i++) {
        printf("%s\n      ", i ? "," : "");
        print_cell(tree, region, tree->metric_order[i]);
    }
    fputs("}}", stdout);
}

static void print_groups(const struct call_tree *tree)
{
    const char *separator = "";

    for (const struct rank_group *group = tree->groups; group < tree->groups + tree->group_count;
         group++) {
        if (!group->rank_count)
            continue;
        printf("%s{\"first\": %ld, \"last\": %ld}", separator, group->first_rank, group->last_rank);
        separator = ", ";
    }
}

void print_tree_as_json(const struct call_tree *tree)
{
    printf("{\n  \"format_version\": 1, \"files\": %ld, \"ranks\": %ld, \"threads\": %ld,\n"
           "  \"skipped\": ",
           tree->file_count, tree->rank_count, tree->thread_count);
    print_json_safely(tree->skipped, JSON_ENCODE_ANY);
    fputs(",\n  \"notes\": ", stdout);
    print_json_safely(tree->notes, JSON_ENCODE_ANY);
    fputs(",\n  \"rank_groups\": [", stdout);
    print_groups(tree);
    fputs("],\n  \"metrics\": [", stdout);
    for (size_t i = 0; i < tree->metric_count; i++) {
        const struct metric *metric = &tree->metrics[tree->metric_order[i]];
        printf("%s\n    {\"name\": ", i ? "," : "");
        print_string(metric->name);
        if (metric->unit) {
            fputs(", \"unit\": ", stdout);
            print_string(metric->unit);
        }
        if (metric->is_real)
            fputs(", \"data_type\": \"double\"", stdout);
        printf(", \"kind\": \"%s\"}", kind_names[metric->kind]);
    }
    fputs("\n  ],\n  \"regions\": [", stdout);
    for (struct region *region = first_region(tree); region; region = next_region(region)) {
        puts(region->row ? "," : "");
        print_region(tree, region);
    }
    puts("\n  ]\n}");
}
