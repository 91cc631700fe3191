/* tally report: the command line. */
#include "../common/options.h"
#include "../common/program.h"
#include "perf_data.h"
#include "profile_command.h"
#include "report_formats.h"
#include "report_merge.h"
#include "subcommands.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct format {
    void (*print)(const struct call_tree *tree);
    bool lists_ranks;
} formats[] = {[AS_TEXT] = {print_tree_as_text, false},
               [AS_CSV] = {print_tree_as_csv, false},
               [AS_JSON] = {print_tree_as_json, true},
               [AS_HTML] = {print_tree_as_html, true},
               [AS_FOLDED] = {print_tree_as_text, false}}; /* only a suffix leads here */

static void add_operand(struct call_tree *tree, struct inputs *inputs, const char *path)
{
    const char *why = inputs_add(inputs, path);

    if (why)
        skip_input(tree, path, why);
}

static bool is_region_report(const char *path)
{
    struct report_file file;
    bool is_report = report_file_read(&file, path);

    report_file_free(&file);
    return is_report;
}

static int report_regions(const struct report_output *output, bool is_flat, char *const *operands)
{
    const struct format *format = &formats[output_format(output)];
    struct inputs inputs = {0};
    struct call_tree tree;

    if (!*operands && access(REPORT_FOLDER, F_OK) != 0)
        errx(EXIT_FAILURE, "there is no " REPORT_FOLDER " here; run a program that has regions, "
                           "or name the folder of its reports or a recording");
    tree_start(&tree, is_flat);
    if (!*operands)
        add_operand(&tree, &inputs, REPORT_FOLDER);
    for (; *operands; operands++)
        add_operand(&tree, &inputs, *operands);
    if (output->path && is_region_report(output->path))
        usage_error("the output would overwrite a region report");
    inputs_arrange(&inputs);
    if (format->lists_ranks)
        tree.group_count =
            inputs.rank_count < MAX_RANK_GROUPS ? inputs.rank_count : MAX_RANK_GROUPS;
    merge_inputs(&tree, &inputs);
    inputs_free(&inputs);
    if (!tree.file_count)
        errx(EXIT_FAILURE, "no report could be read");
    output_open(output);
    format->print(&tree);
    bool is_complete = json_array_size(tree.skipped) == 0;
    tree_free(&tree);
    return finish_program() == EXIT_SUCCESS && is_complete ? EXIT_SUCCESS : EXIT_FAILURE;
}

int report_command(int argc, char **argv)
{
    struct profile_request request = {0};
    bool *is_asked = request.output.is_asked, is_flat = false;
    const struct utility_option options[] = {
        {0, "csv", "print CSV", .flag = &is_asked[AS_CSV]},
        JSON_OPTION(&is_asked[AS_JSON]),
        {0, "html", "print a page: tree and heat map, or flame graph", .flag = &is_asked[AS_HTML]},
        {0, "flat", "merge regions by name, whatever their call path", .flag = &is_flat},
        {'o', "output", "write to FILE; its suffix gives the default format", .argument = "FILE",
         .text = &request.output.path},
        {0, "by", "recordings: symbol (default), image, thread, line or calls", .argument = "VIEW",
         .text = &request.view},
        {'e', "event", "recordings: the event to show, if there are several", .argument = "NAME",
         .text = &request.event},
        {0, "top", "recordings: show only the first N rows", .argument = "N", .text = &request.top},
        {0, "folded", "recordings: print each stack and its weight", .flag = &is_asked[AS_FOLDED]},
        {0, "debug-dir", "recordings: look for debug files in DIR too", .argument = "DIR",
         .text = &request.debug_folder},
        {0}};
    const struct utility utility = {
        "Merges the region reports of all threads and ranks, by default from " REPORT_FOLDER ".\n"
        "Or shows where the samples of a recording fell, by default those of " DEFAULT_RECORDING
        ".",
        "[DIR|FILE...]", .options = options};
    char **operands = argv + parse_options(&utility, argc, argv);

    if (!asks_for_profile(&request, operands))
        return report_regions(&request.output, is_flat, operands);
    if (is_flat)
        usage_error("--flat is for region reports");
    return report_profile(&request, operands);
}
