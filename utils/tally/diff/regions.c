/* One side of a comparison, from region reports. */
#include "diff.h"

#include "utils/common/heap.h"
#include "utils/common/options.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/report/report.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

static void add_region(struct comparison *comparison, enum side side, const struct call_tree *tree,
                       const struct region *region)
{
    char *path = region_path(region);

    for (size_t i = 0; i < tree->shown_count; i++) {
        const size_t index = tree->metric_order[i];
        const struct statistics of = statistics_of(tree, region, index);
        if (index == THREAD_TIME)
            continue;
        struct compared_metric *metric = metric_called(comparison, tree->metrics[index].name);
        metric->is_time = tree->metrics[index].is_time;
        metric->is_ratio = tree->metrics[index].kind >= KIND_INSTANT;
        add_measurement(
            comparison, side, path, metric,
            (struct measurement){.value = index == TIME || index == SELF_TIME ? of.mean : of.total,
                                 .is_repeat = index == SELF_TIME && !region->first_child,
                                 .quality = region->summaries[index].quality},
            (double)share_of_run(region));
    }
    free(path);
}

/* Two builds of a program often have two names. The later run takes the earlier one's. */
static void match_programs(struct comparison *comparison, enum side side, struct call_tree *tree)
{
    struct region *program = NULL;

    for (struct region *top = tree->root.first_child; top; top = top->next_sibling) {
        if (top->kind == TALLY_REGION_PROCESS && program)
            return;
        program = top->kind == TALLY_REGION_PROCESS ? top : program;
    }
    if (program && side == BEFORE) {
        comparison->program = hash_text(&comparison->names, program->name);
    } else if (program && comparison->program && strcmp(comparison->program, program->name) != 0) {
        add_note(comparison, formatted("%s is called %s in the later run.", comparison->program,
                                       program->name));
        program->name = comparison->program;
    }
}

void load_regions(struct comparison *comparison, enum side side, bool is_flat)
{
    const char *path = comparison->paths[side];
    struct inputs inputs = {0};
    struct call_tree tree;

    tree_start(&tree, is_flat);
    add_operand(&tree, &inputs, path);
    inputs_arrange(&inputs);
    merge_inputs(&tree, &inputs);
    /* With a rank missing, every count would seem to have fallen. */
    if (!tree.file_count || json_array_size(tree.skipped))
        errx(EXIT_USAGE, "%s cannot be compared, since not all of it can be read", printable(path));
    match_programs(comparison, side, &tree);
    comparison->is_incomplete[side] = tree.run.partial_files || tree.run.missing_ranks;
    FOR_EACH_REGION(region, &tree)
        add_region(comparison, side, &tree, region);
    comparison->cpus[side] = hash_text(&comparison->names, tree.run.cpu_model);
    comparison->ranks[side] = tree.rank_count;
    for (size_t i = 0; i < json_array_size(tree.notes); i++)
        add_note(comparison,
                 formatted("%s: %s", path, json_string_value(json_array_get(tree.notes, i))));
    tree_free(&tree);
    inputs_free(&inputs);
}
