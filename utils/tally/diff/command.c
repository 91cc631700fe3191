/* tally diff: the command line, and the limits that make it a gate. */
#include "diff.h"

#include "base/text.h"
#include "utils/common/heap.h"
#include "utils/common/layout.h"
#include "utils/common/options.h"
#include "utils/common/program.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/profile/report.h"
#include "utils/tally/stat/merge.h"
#include "utils/tally/subcommands.h"

#include <err.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { USUAL_TOP = 20, EXIT_OVER_LIMIT = 1 };

static void load_sides(struct comparison *comparison, char *const *paths, bool is_flat)
{
    static const char *const kinds[] = {[REGIONS] = "region reports",
                                        [COUNTS] = "a result of tally stat",
                                        [RECORDING] = "a recording"};

    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        bool is_recording = names_recording((char *[]){paths[side], NULL});
        json_t *counts = is_recording ? NULL : load_stat_result(paths[side]);
        enum input_kind kind = is_recording ? RECORDING : counts ? COUNTS : REGIONS;

        comparison->paths[side] = paths[side];
        if (kind == REGIONS)
            load_regions(comparison, side, is_flat);
        else if (is_flat)
            usage_error("--flat is for region reports");
        if (side == AFTER && kind != comparison->kind)
            errx(EXIT_USAGE, "%s cannot be compared with %s", kinds[comparison->kind], kinds[kind]);
        comparison->kind = kind;
        if (kind == RECORDING)
            load_recording(comparison, side);
        else if (kind == COUNTS)
            load_counts(comparison, side, counts);
        json_decref(counts);
    }
    if (comparison->ranks[BEFORE] != comparison->ranks[AFTER])
        add_note(comparison, formatted("The runs have %ld and %ld ranks.",
                                       comparison->ranks[BEFORE], comparison->ranks[AFTER]));
}

/* NAME=2%, where the name may hold an equals sign too. Returns how many changes are over it. */
static size_t apply_limit(struct comparison *comparison, char *limit)
{
    char *equals = strrchr(limit, '='), *end = NULL;
    double percent = equals ? strtod(equals + 1, &end) : 0;
    size_t count = 0, pairs = 0;

    if (!equals || end == equals + 1 || strcmp(text_trim(end), "%") != 0 || !(percent >= 0))
        usage_error(
            "--fail-above takes a metric and a percentage, as in instructions=2%%, not '%s'",
            printable(limit));
    *equals = '\0';
    const char *name = text_trim(limit);
    const struct compared_metric *metric = find_compared(comparison, name);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        if (!metric || !metric->has_values[side])
            errx(EXIT_USAGE, "%s has no value of '%s'", printable(comparison->paths[side]),
                 printable(name));
        else if (comparison->is_incomplete[side])
            errx(EXIT_USAGE,
                 "%s is of a run that did not finish, so its counts would pass any limit",
                 printable(comparison->paths[side]));
    for (size_t i = 0; i < comparison->changes.count; i++) {
        struct difference *change = comparison->changes.items[i];
        if (change->metric != metric)
            continue;
        if (strcmp(verdict_of(change), "unknown") == 0 &&
            isnan(change->sides[BEFORE].value) != isnan(change->sides[AFTER].value))
            errx(EXIT_USAGE, "one run has no value of '%s' for %s", printable(name),
                 printable(change->place));
        pairs += change->sides[BEFORE].is_there && change->sides[AFTER].is_there;
        /* The margin keeps a change of exactly the limit from failing by rounding. */
        if (100 * relative_change(change) > percent + 1e-9 && !is_noise(change)) {
            change->is_over_limit = true;
            count++;
        }
    }
    if (!pairs)
        errx(EXIT_USAGE, "the runs have no place in common with a value of '%s'", printable(name));
    if (count)
        warnx("%s grew by more than %g%% in %zu place%s", printable(name), percent, count,
              PLURAL(count));
    return count;
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat first, second;

    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

int diff_command(int argc, char **argv)
{
    struct report_output output = {0};
    struct comparison comparison = {.notes = must_have(json_array())};
    const char *top = NULL;
    char *limits = NULL;
    bool is_flat = false;
    size_t over_count = 0;
    const struct utility_option options[] = {
        {0, "fail-above", "exit with 1 if that metric grew by more anywhere; may be repeated",
         .argument = "NAME=PERCENT%", .list = &limits},
        {0, "csv", "print CSV", .flag = &output.is_asked[AS_CSV]},
        JSON_OPTION(&output.is_asked[AS_JSON]),
        {0, "html", "print a page", .flag = &output.is_asked[AS_HTML]},
        {0, "flat", "compare regions by name, whatever their call path", .flag = &is_flat},
        {0, "top", "print the N largest changes; default 20", .argument = "N", .text = &top},
        {'o', "output", "write to FILE; its suffix gives the default format", .argument = "FILE",
         .text = &output.path},
        {0}};
    const struct utility utility = {
        "Compares two runs: their region reports, results of tally stat --json, or recordings.",
        "DIR|FILE DIR|FILE", .options = options};
    char **operands = argv + parse_options(&utility, argc, argv);
    const enum report_format format = output_format(&output);
    const int most_rows = number_argument("--top", top, 1, INT_MAX, USUAL_TOP);

    if (!operands[0] || !operands[1] || operands[2])
        usage_error("name two runs: the one before, and the one after");
    if (top && format != AS_TEXT)
        usage_error("--top is for text; the other formats have every row");
    if (output.path &&
        (is_same_file(output.path, operands[0]) || is_same_file(output.path, operands[1])))
        usage_error("the output would overwrite an input");
    load_sides(&comparison, operands, is_flat);
    comparison_finish(&comparison);
    for (char *rest = limits; rest;)
        over_count += apply_limit(&comparison, strsep(&rest, "\n"));
    free(limits);
    if (output.path && strcmp(output.path, "-") != 0 && !freopen(output.path, "w", stdout))
        err(EXIT_USAGE, "cannot write %s", printable(output.path));
    print_comparison(&comparison, format, most_rows);
    comparison_free(&comparison);
    return finish_program() != EXIT_SUCCESS ? EXIT_USAGE
           : over_count                     ? EXIT_OVER_LIMIT
                                            : EXIT_SUCCESS;
}
