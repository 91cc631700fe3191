/* The tally command, which hands over to a subcommand. */
#include "../common/machine.h"
#include "../common/options.h"
#include "../common/program.h"
#include "build_config.h"
#include "subcommands.h"
#include "utils/tally/output/printable.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

static const struct subcommand {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *purpose;
} subcommands[] = {
    {"doctor", doctor_command, "say what this machine can count, and check its counters"},
    {"stat", stat_command, "count events in a command, in running processes or on CPUs"},
    {"run", run_command, "measure a program's MPI calls and OpenMP loops, with no change to it"},
    {"record", record_command, "sample where the events of a program happen"},
    {"report", report_command, "merge region reports, or show where a recording's samples fell"},
    {"diff", diff_command, "compare two runs, and fail if one has grown"},
    {"roofline", roofline_command, "measure this machine's peak arithmetic and bandwidths"},
    {"list", list_command, "list the metrics and the events of this machine"},
};

static int print_help(void)
{
    puts("Usage: tally COMMAND [ARGUMENT...]\n"
         "Shows where a program's time and events went.\n\nCommands:");
    for (int i = 0; i < LENGTH_OF(subcommands); i++)
        printf("  %-15s %s\n", subcommands[i].name, subcommands[i].purpose);
    puts("\n  -h, --help      show this text; 'tally COMMAND --help' shows a command's options\n"
         "      --version   show the version");
    return finish_program();
}

static int run(const struct subcommand *subcommand, int argc, char **argv)
{
    static char full_name[32];

    /* Messages and --help start with this. */
    snprintf(full_name, sizeof full_name, "tally %s", subcommand->name);
    program_invocation_short_name = full_name;
    return subcommand->run(argc, argv);
}

int main(int argc, char **argv)
{
    /* Names in reports are UTF-8, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    if (argc < 2)
        usage_error("name a command");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return print_help();
    if (strcmp(argv[1], "--version") == 0) {
        printf("tally (PAPI interface %s)\nRelease " TALLY_RELEASE "\n", interface_version());
        return finish_program();
    }
    for (int i = 0; i < LENGTH_OF(subcommands); i++)
        if (strcmp(argv[1], subcommands[i].name) == 0)
            return run(&subcommands[i], argc - 1, argv + 1);
    usage_error("unknown %s '%s'", argv[1][0] == '-' ? "option" : "command", printable(argv[1]));
}
