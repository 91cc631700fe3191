/* tally report: the command line. */
#include "../common/options.h"
#include "../common/program.h"
#include "printable.h"
#include "profile_command.h"
#include "report_formats.h"
#include "report_merge.h"
#include "subcommands.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { AS_TEXT, AS_CSV, AS_JSON, AS_HTML, FORMAT_COUNT };

static const struct format {
    const char *suffix;
    void (*print)(const struct call_tree *tree);
    bool lists_ranks;
} formats[] = {[AS_TEXT] = {".txt", print_tree_as_text, false},
               [AS_CSV] = {".csv", print_tree_as_csv, false},
               [AS_JSON] = {".json", print_tree_as_json, true},
               [AS_HTML] = {".html", print_tree_as_html, true}};

static const struct format *choose_format(const bool *is_asked, const char *output)
{
    const char *suffix = output ? strrchr(output, '.') : NULL;
    const struct format *asked = NULL, *implied = &formats[AS_TEXT];

    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (is_asked[i] && asked)
            usage_error("give only one of --csv, --json and --html");
        if (is_asked[i])
            asked = &formats[i];
        if (suffix && strcasecmp(suffix, formats[i].suffix) == 0)
            implied = &formats[i];
    }
    return asked ? asked : implied;
}

static void add_operand(struct call_tree *tree, struct inputs *inputs, const char *path)
{
    const char *why = inputs_add(inputs, path);

    if (why)
        skip_input(tree, path, why);
}

static void redirect_output(const char *path)
{
    if (freopen(path, "w", stdout))
        return;
    const char *cause = strerror(errno);
    errx(EXIT_FAILURE, "cannot write %s: %s", printable(path), cause);
}

static bool is_region_report(const char *path)
{
    struct report_file file;
    bool is_report = report_file_read(&file, path);

    report_file_free(&file);
    return is_report;
}

int report_command(int argc, char **argv)
{
    bool is_asked[FORMAT_COUNT] = {false}, is_flat = false;
    const char *output = NULL;
    struct profile_request profile = {0};
    const struct utility_option options[] = {
        {0, "csv", "print CSV", .flag = &is_asked[AS_CSV]},
        JSON_OPTION(&is_asked[AS_JSON]),
        {0, "html", "print a page: tree and heat map, or flame graph", .flag = &is_asked[AS_HTML]},
        {0, "flat", "merge regions by name, whatever their call path", .flag = &is_flat},
        {'o', "output", "write to FILE; its suffix gives the default format", .argument = "FILE",
         .text = &output},
        PROFILE_OPTIONS(profile),
        {0}};
    const struct utility utility = {
        "Merges the region reports of all threads and ranks, by default from " REPORT_FOLDER ".\n"
        "Or shows where the samples of a recording fell, by default those of " DEFAULT_RECORDING
        ".",
        "[DIR|FILE...]", .options = options};
    int first_operand = parse_options(&utility, argc, argv);

    if (asks_for_profile(&profile, argv + first_operand)) {
        profile.as_csv = is_asked[AS_CSV];
        profile.as_json = is_asked[AS_JSON];
        profile.as_html = is_asked[AS_HTML];
        profile.is_flat = is_flat;
        profile.output = output;
        return report_profile(&profile, argv + first_operand);
    }
    const struct format *format = choose_format(is_asked, output);
    struct inputs inputs = {0};
    struct call_tree tree;

    if (first_operand == argc && access(REPORT_FOLDER, F_OK) != 0)
        errx(EXIT_FAILURE, "there is no " REPORT_FOLDER " here; run a program that has regions, "
                           "or name the folder of its reports or a recording");
    tree_start(&tree, is_flat);
    if (first_operand == argc)
        add_operand(&tree, &inputs, REPORT_FOLDER);
    for (int i = first_operand; i < argc; i++)
        add_operand(&tree, &inputs, argv[i]);
    if (output && is_region_report(output))
        usage_error("the output would overwrite a region report");
    inputs_arrange(&inputs);
    if (format->lists_ranks)
        tree.group_count =
            inputs.rank_count < MAX_RANK_GROUPS ? inputs.rank_count : MAX_RANK_GROUPS;
    merge_inputs(&tree, &inputs);
    inputs_free(&inputs);
    if (!tree.file_count)
        errx(EXIT_FAILURE, "no report could be read");
    if (output)
        redirect_output(output);
    format->print(&tree);
    bool is_complete = json_array_size(tree.skipped) == 0;
    tree_free(&tree);
    return finish_program() == EXIT_SUCCESS && is_complete ? EXIT_SUCCESS : EXIT_FAILURE;
}
