#include "stat_options.h"

#include "../common/heap.h"
#include "../common/options.h"
#include "base/error.h"
#include "base/text.h"
#include "platform/tasks.h"
#include "printable.h"

#include <ctype.h>
#include <err.h>
#include <limits.h>
#include <papi.h>
#include <stdlib.h>
#include <string.h>

enum { HIGHEST_CPU = 65535, LONGEST_INTERVAL_MS = 86400000, MOST_REPEATS = 100000 };

struct typed_options {
    char *pids, *cpus;
    const char *interval, *repeats;
};

static void id_list_add(struct id_list *list, int id)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->each[i] == id)
            return;
    list->each = room_for_next(list->each, list->count, sizeof *list->each);
    list->each[list->count++] = id;
}

static int read_arguments(int argc, char **argv, struct stat_options *plain,
                          struct typed_options *typed)
{
    const struct utility_option options[] = {
        {'e', "events", "count these events", .argument = "LIST", .list = &plain->events},
        {'m', "metrics", "count these metrics; see 'tally list'", .argument = "LIST",
         .list = &plain->metrics},
        {'u', "user", "count user mode only", .flag = &plain->user_only},
        {'p', "pid", "count these running processes", .argument = "LIST", .list = &typed->pids},
        {'a', "all-cpus", "count everything on all CPUs", .flag = &plain->all_cpus},
        {'C', "cpu", "count everything on these CPUs, such as 0,4-7", .argument = "LIST",
         .list = &typed->cpus},
        {'t', "per-thread", "give each thread its own rows", .flag = &plain->per_thread},
        {'c', "per-cpu", "give each CPU its own rows, with -a or -C", .flag = &plain->per_cpu},
        {'I', "interval", "print every MS milliseconds, N times at most", .argument = "MS[:N]",
         .text = &typed->interval},
        {'r', "repeat", "run N times, and print the mean and the spread", .argument = "N",
         .text = &typed->repeats},
        {0, "csv", "print CSV", .flag = &plain->csv},
        JSON_OPTION(&plain->json),
        {'o', "output", "write there, not to stderr; - is stdout", .argument = "FILE",
         .text = &plain->output},
        {0},
    };
    const struct utility utility = {
        "Counts events in a command with its threads and children, in running processes or on "
        "CPUs.\nWith -p, -a or -C, counting lasts as long as the command, or until Ctrl-C.",
        "[--] [COMMAND [ARGUMENT...]]", options, .stops_at_operand = true};

    return parse_options(&utility, argc, argv);
}

static bool parse_ids(const char *text, int lowest, int highest, bool takes_ranges,
                      struct id_list *ids)
{
    for (char *end; isdigit((unsigned char)*text); text = end + 1) {
        long long first = strtoll(text, &end, 10), last = first;

        if (takes_ranges && *end == '-' && isdigit((unsigned char)end[1]))
            last = strtoll(end + 1, &end, 10);
        if (first < lowest || last < first || last > highest)
            return false;
        for (long long id = first; id <= last; id++)
            id_list_add(ids, (int)id);
        if (*end != ',' && *end != '\n')
            return !*end;
    }
    return false;
}

static struct id_list online_cpus(void)
{
    struct number_list cpus = {0};

    if (tasks_list_cpus(&cpus) != PAPI_OK)
        errx(EXIT_FAILURE, "%s", error_noted());
    return (struct id_list){cpus.each, (size_t)cpus.count};
}

static void parse_interval(const char *text, struct stat_options *options)
{
    char *length = formatted("%s", text), *limit = strchr(length, ':');

    if (limit)
        *limit++ = '\0';
    options->interval_ms = number_argument("-I", length, 1, LONGEST_INTERVAL_MS, 0);
    options->interval_limit = number_argument("the N of -I", limit, 1, INT_MAX, 0);
    free(length);
}

static void check_combination(const struct stat_options *options)
{
    if (!options->command && stat_counts_command(options))
        usage_error("name a command, or use -p, -a or -C");
    if (options->pids.count && options->cpus.count)
        usage_error("-p does not go with -a or -C");
    if (options->per_cpu && !options->cpus.count)
        usage_error("--per-cpu needs -a or -C");
    if (options->per_thread && options->cpus.count)
        usage_error("--per-thread does not go with -a or -C");
    if (options->csv && options->json)
        usage_error("--csv does not go with --json");
    if (options->repeats > 1 && !options->command)
        usage_error("-r needs a command");
    if (options->repeats > 1 && (options->interval_ms || options->per_thread))
        usage_error("-r does not go with -I or --per-thread");
}

static char *names_in(char *list, const char *complaint)
{
    if (list && !list[strspn(list, EVENT_SEPARATORS)])
        usage_error("%s", complaint);
    return list ? list : formatted("%s", "");
}

struct stat_options stat_parse_options(int argc, char **argv)
{
    struct stat_options options = {0};
    struct typed_options typed = {0};
    int end = read_arguments(argc, argv, &options, &typed);

    options.command = end < argc ? argv + end : NULL;
    options.events = names_in(options.events, "-e names no event");
    options.metrics = names_in(options.metrics, "-m names no metric");
    if (typed.pids && !parse_ids(typed.pids, 1, INT_MAX, false, &options.pids))
        usage_error("-p takes process ids, such as 41,42, not '%s'", printable(typed.pids));
    if (typed.cpus && !parse_ids(typed.cpus, 0, HIGHEST_CPU, true, &options.cpus))
        usage_error("-C takes CPUs, such as 0,4-7, not '%s'", printable(typed.cpus));
    options.all_cpus = options.all_cpus && !typed.cpus;
    if (options.all_cpus)
        options.cpus = online_cpus();
    if (typed.interval)
        parse_interval(typed.interval, &options);
    options.repeats = number_argument("-r", typed.repeats, 1, MOST_REPEATS, 1);
    free(typed.pids);
    free(typed.cpus);
    check_combination(&options);
    return options;
}
