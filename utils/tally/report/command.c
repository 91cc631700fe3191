/* tally report: the command line. */
#include "report.h"
#include "utils/common/options.h"
#include "utils/common/program.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/perf_data.h"
#include "utils/tally/profile/report.h"
#include "utils/tally/stat/merge.h"
#include "utils/tally/subcommands.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_TOP = 15 };

/* The options that only region reports take. */
struct region_request {
    bool is_flat, is_trace, shows_all;
    const char *roofs;
};

static bool is_region_report(const char *path)
{
    struct report_file file;
    bool is_report = report_file_read(&file, path, false);

    report_file_free(&file);
    return is_report;
}

static enum unit unit_named(const char *name)
{
    for (enum unit unit = EACH_THREAD; name && unit < UNIT_COUNT; unit++)
        if (strcasecmp(name, unit_names[unit]) == 0)
            return unit;
    return UNIT_COUNT;
}

/* Exits if an option does not apply. */
static struct request check_options(const struct profile_request *shared,
                                    const struct region_request *own)
{
    const bool *is_asked = shared->output.is_asked;
    struct request request = {
        .format = output_format(&shared->output),
        .unit = unit_named(shared->view),
        .top =
            own->shows_all ? INT_MAX : number_argument("--top", shared->top, 1, INT_MAX, USUAL_TOP),
        .shows_all = own->shows_all};

    if (recording_option(shared))
        usage_error("%s is for recordings, and these are region reports", recording_option(shared));
    if (shared->view && request.unit == UNIT_COUNT)
        usage_error("for region reports, --by takes thread, rank or host, not '%s'",
                    printable(shared->view));
    if (own->is_trace && (is_asked[AS_CSV] || is_asked[AS_HTML] || shared->view || own->is_flat ||
                          own->roofs || shared->top || own->shows_all))
        usage_error("--trace writes JSON with every thread's calls, and takes only -o");
    if (shared->view && request.format == AS_HTML)
        usage_error("--by does not apply to the page, which shows ranks and threads anyway");
    if (own->roofs && (shared->view || request.format == AS_CSV))
        usage_error("--roofs does not apply to %s", shared->view ? "--by" : "CSV");
    if (shared->top && own->shows_all)
        usage_error("give only one of --top and --all");
    if ((shared->top || own->shows_all) && request.format != AS_TEXT && request.format != AS_FOLDED)
        usage_error("%s is for text; the other formats have every region",
                    shared->top ? "--top" : "--all");
    return request;
}

static void print_report(const struct request *request, bool is_trace)
{
    static void (*const printers[FORMAT_COUNT])(const struct request *) = {
        [AS_TEXT] = print_tree_as_text,
        [AS_CSV] = print_tree_as_csv,
        [AS_JSON] = print_tree_as_json,
        [AS_HTML] = print_tree_as_html,
        [AS_FOLDED] = print_tree_as_text}; /* only by a suffix */

    /* These two have no place for notes. */
    if (is_trace || request->format == AS_CSV)
        write_notes(stderr, request->tree->notes, "tally report: ", "");
    else if (request->format == AS_JSON && request->tree->run.identities.count > 1)
        warnx("merging the reports of %zu different runs", request->tree->run.identities.count);
    (is_trace                      ? print_trace
     : request->unit != UNIT_COUNT ? print_units
                                   : printers[request->format])(request);
}

static int report_regions(const struct profile_request *shared, const struct region_request *own,
                          char *const *operands)
{
    const struct report_output *output = &shared->output;
    struct request request = check_options(shared, own);
    bool is_whole_run = request.unit == UNIT_COUNT && !own->is_trace;
    struct inputs inputs = {0};
    struct call_tree tree;

    if (!*operands && access(REPORT_FOLDER, F_OK) != 0)
        errx(EXIT_FAILURE, "there is no " REPORT_FOLDER " here; run a program that has regions, "
                           "or name the folder of its reports or a recording");
    tree_start(&tree, own->is_flat);
    if (!*operands)
        add_operand(&tree, &inputs, REPORT_FOLDER);
    for (; *operands; operands++)
        add_operand(&tree, &inputs, *operands);
    if (output->path && is_region_report(output->path))
        usage_error("the output would overwrite a region report");
    inputs_arrange(&inputs);
    if (is_whole_run && (request.format == AS_JSON || request.format == AS_HTML))
        tree.group_count =
            inputs.rank_count < MAX_RANK_GROUPS ? inputs.rank_count : MAX_RANK_GROUPS;
    tree.keeps_threads = is_whole_run && request.format == AS_HTML;
    merge_inputs(&tree, &inputs);
    if (!tree.file_count)
        errx(EXIT_FAILURE, "no report could be read");
    if (own->is_trace && !tree.run.has_times)
        errx(EXIT_FAILURE, "there is no trace in PAPI's reports, or in those of format 1: they do "
                           "not say when a region was entered");
    if (is_whole_run && request.format != AS_CSV) {
        roofs_load(&tree, own->roofs);
        find_what_matters(&tree, &inputs);
    }
    output_open(output);
    request.tree = &tree;
    request.inputs = &inputs;
    print_report(&request, own->is_trace);
    bool is_complete = json_array_size(tree.skipped) == 0;
    tree_free(&tree);
    inputs_free(&inputs);
    return finish_program() == EXIT_SUCCESS && is_complete ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* With no operand, and both kinds of input here, the options tell which is meant. */
static bool is_for_regions(const struct profile_request *shared, const char *own_option,
                           char *const *operands)
{
    bool has_regions = access(REPORT_FOLDER, F_OK) == 0;
    bool is_for_both =
        !recording_option(shared) && (!shared->view || unit_named(shared->view) != UNIT_COUNT);

    if (*operands)
        return !names_recording(operands);
    const bool has_recording = access(*default_recordings(), F_OK) == 0;
    if (own_option || (shared->view && is_for_both && unit_named(shared->view) != EACH_THREAD))
        return has_regions || !has_recording;
    if (!has_recording)
        return has_regions || is_for_both;
    if (has_regions && is_for_both && (shared->view || shared->top))
        warnx("this is %s; name " REPORT_FOLDER " to see the regions", *default_recordings());
    return has_regions && is_for_both && !shared->view && !shared->top;
}

int report_command(int argc, char **argv)
{
    static struct profile_request request;
    struct region_request regions = {0};
    const char *input = NULL;
    bool *is_asked = request.output.is_asked;
    const struct utility_option options[] = {
        {0, "csv", "print CSV", .flag = &is_asked[AS_CSV]},
        JSON_OPTION(&is_asked[AS_JSON]),
        {0, "html", "print a page: tree and heat map, or flame graph", .flag = &is_asked[AS_HTML]},
        {0, "flat", "merge regions by name, whatever their call path", .flag = &regions.is_flat},
        {0, "all", "print every region, and each metric across the ranks",
         .flag = &regions.shows_all},
        {0, "trace", "print the regions over time, as JSON for Perfetto",
         .flag = &regions.is_trace},
        {0, "roofs", "use the roofs that tally roofline -o saved there", .argument = "FILE",
         .text = &regions.roofs},
        {'o', "output", "write to FILE; its suffix gives the default format", .argument = "FILE",
         .text = &request.output.path},
        {0, "by", "a row for each: thread, rank, host, symbol, inlined, image, line or calls",
         .argument = "VIEW", .text = &request.view},
        {'s', "sort", .argument = "VIEW", .text = &request.view},
        {'e', "event", "recordings: the event to show, if there are several", .argument = "NAME",
         .text = &request.event},
        {0, "top", "show only the N longest regions, or first rows", .argument = "N",
         .text = &request.top},
        {0, "folded", "recordings: print each stack and its weight", .flag = &is_asked[AS_FOLDED]},
        {0, "debug-dir", "recordings: look for debug files in DIR too", .argument = "DIR",
         .text = &request.debug_folder},
        {0, "source", "recordings: show the source round the hottest lines",
         .flag = &request.shows_source},
        {0, "no-inline", "recordings: leave inlined functions out of stacks",
         .flag = &request.hides_inlined},
        {0, "rank", "recordings: only these ranks", .argument = "LIST", .list = &request.ranks},
        {0, "pid", "recordings: only these processes", .argument = "LIST", .list = &request.pids},
        {0, "tid", "recordings: only these threads", .argument = "LIST", .list = &request.tids},
        {'c', "comms", "recordings: only the threads of these names", .argument = "LIST",
         .list = &request.thread_names},
        {'C', "cpu", "recordings: only these CPUs", .argument = "LIST", .list = &request.cpus},
        {0, "time", "recordings: only between these seconds", .argument = "FROM,TO",
         .text = &request.time},
        {'i', "input", "read this file, as an operand would", .argument = "FILE", .text = &input},
        /* perf's words for what is so anyway. */
        {0, "stdio", .help = NULL},
        {0, "inline", .help = NULL},
        {0, "children", .help = NULL},
        {0, "no-children", .help = NULL},
        {0, "group", .help = NULL},
        {0, "demangle", .help = NULL},
        {'n', "show-nr-samples", .help = NULL},
        {'f', "force", .help = NULL},
        {0}};
    const struct utility utility = {
        "Merges the region reports of all threads and ranks, by default from " REPORT_FOLDER ".\n"
        "Or shows where the samples of a recording fell, by default those of " DEFAULT_RECORDING
        ".",
        "[DIR|FILE...]", .options = options, .has_strict_letters = true};
    char **operands = argv + parse_options(&utility, argc, argv);
    const char *region_option = regions.is_flat     ? "--flat"
                                : regions.roofs     ? "--roofs"
                                : regions.is_trace  ? "--trace"
                                : regions.shows_all ? "--all"
                                                    : NULL;

    /* The word before the operands has been read, and makes room. */
    if (input)
        *--operands = (char *)input;
    if (*operands && is_stat_result(*operands)) {
        if (region_option || recording_option(&request) || request.top)
            usage_error("results of tally stat take only --by rank, --csv, --json and -o");
        return report_stat_results(operands, request.view, &request.output);
    }
    if (is_for_regions(&request, region_option, operands))
        return report_regions(&request, &regions, operands);
    if (region_option)
        usage_error("%s is for region reports", region_option);
    return report_profile(&request, operands);
}
