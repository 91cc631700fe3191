/* Where each region lies under the roofs that tally roofline measured. */
#include "report.h"
#include "utils/common/heap.h"
#include "utils/common/json_output.h"
#include "utils/tally/roofs.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_of_unit(const json_t *roof, const char *unit)
{
    return strcmp(json_text_at(roof, "unit"), unit) == 0;
}

static bool are_roofs(const json_t *document)
{
    const json_t *roofs = json_object_get(document, "roofs"), *roof;
    size_t index;

    json_array_foreach(roofs, index, roof)
        if (!json_text_at(roof, "name") || !json_text_at(roof, "unit"))
            return false;
    return json_array_size(roofs) >= 2 &&
           json_number_value(json_object_get(document, "cores")) >= 1 &&
           json_number_value(json_object_get(document, "format_version")) == ROOFS_FORMAT_VERSION;
}

static void note_other_cpu(const struct call_tree *tree)
{
    const char *measured_on = json_text_at(tree->roofs, "cpu");

    if (measured_on && *tree->run.cpu_model && strcmp(measured_on, tree->run.cpu_model) != 0) {
        char *note = formatted("The roofs were measured on %s, but the run was on %s.", measured_on,
                               tree->run.cpu_model);
        json_push(tree->notes, json_text(note));
        free(note);
    }
}

void roofs_load(struct call_tree *tree, const char *named_path)
{
    char *path = named_path ? formatted("%s", named_path) : roofs_path(tree->run.cpu_model);
    bool is_wanted = find_figure(tree, INTENSITY_FIGURE) != NO_METRIC;
    json_error_t error;

    if (named_path && !is_wanted)
        warnx("--roofs does not apply, since no region counted the metric ROOFLINE");
    if (is_wanted && (named_path || (path && access(path, F_OK) == 0))) {
        tree->roofs = json_load_file(path, 0, &error);
        if (!are_roofs(tree->roofs)) {
            skip_input(tree, path, tree->roofs ? "it is not from this tally roofline" : error.text);
            json_decref(tree->roofs);
            tree->roofs = NULL;
        }
        note_other_cpu(tree);
    } else if (is_wanted) {
        json_push(tree->notes, json_string("To see which roof bounds each region, run 'tally "
                                           "roofline' on such a node, and report again."));
    }
    free(path);
}

/* A cache that all cores cannot use at once has no figure for them. */
static double height_for(const struct call_tree *tree, const json_t *roof, double cores)
{
    double all = json_number_value(json_object_get(roof, "all_cores"));
    double sum = fmin(cores, json_number_value(json_object_get(tree->roofs, "cores"))) *
                 json_number_value(json_object_get(roof, "one_core"));

    return cores > 1 && all > 0 ? fmin(sum, all) : sum;
}

/* Of the roofs with that unit that are not below the rate, the lowest peak or the outermost memory,
 * which comes last. With none, the highest. */
static const json_t *roof_above(const struct call_tree *tree, const char *unit, double cores,
                                double rate)
{
    const bool is_bandwidth = strcmp(unit, BYTES_UNIT) == 0;
    const double tolerance = 1.2; /* of the roof's measurement */
    const json_t *roofs = json_object_get(tree->roofs, "roofs"), *roof, *best = NULL;
    size_t index;

    json_array_foreach(roofs, index, roof) {
        double height = height_for(tree, roof, cores), so_far = height_for(tree, best, cores);
        if (is_of_unit(roof, unit) && height > 0 &&
            (!best || (so_far * tolerance < rate
                           ? height > so_far
                           : (height < so_far || is_bandwidth) && height * tolerance >= rate)))
            best = roof;
    }
    return best;
}

bool place_under_roofs(const struct call_tree *tree, const struct region *region,
                       struct roofline_point *point)
{
    size_t rate = find_figure(tree, "GFLOP/s"), intensity = find_figure(tree, INTENSITY_FIGURE);

    if (!tree->roofs || rate == NO_METRIC)
        return false;
    const struct summary *time = &region->summaries[TIME];
    double ranks_per_host = fmax(1, (double)time->rank_count / (double)tree->hosts.count);
    double threads = (double)(region->summaries[THREAD_TIME].sum / time->sum);
    /* Regions that count the whole process have threads that the report does not list. */
    size_t busy = find_figure(tree, "CPUs busy");
    if (busy != NO_METRIC)
        threads = fmax(threads, (double)statistics_of(tree, region, busy).total);
    *point = (struct roofline_point){
        .cores = ceil(fmax(1, ranks_per_host * round(threads))),
        .gflops = (double)statistics_of(tree, region, rate).total * ranks_per_host,
        .intensity = (double)statistics_of(tree, region, intensity).total,
        .quality = region->summaries[intensity].quality};
    const json_t *peak = roof_above(tree, FLOPS_UNIT, point->cores, point->gflops);
    const json_t *slope =
        roof_above(tree, BYTES_UNIT, point->cores, point->gflops / point->intensity);
    double flat = height_for(tree, peak, point->cores);
    /* A region that moved no bytes has no intensity, and only the peak is above it. */
    double sloped = height_for(tree, slope, point->cores) * point->intensity;
    if (!peak || !slope || !(point->gflops > 0))
        return false;
    point->is_compute_bound = !(sloped < flat);
    point->roof = json_text_at(point->is_compute_bound ? peak : slope, "name");
    point->attainable = point->is_compute_bound ? flat : sloped;
    return true;
}
