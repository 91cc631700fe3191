/* The command line of tally stat. */
#include "stat.h"

#include "base/text.h"
#include "utils/common/heap.h"
#include "utils/common/options.h"
#include "utils/tally/output/printable.h"

#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_INTERVAL_MS = 86400000, MOST_REPEATS = 100000 };

struct typed_options {
    char *pids, *cpus;
    const char *interval, *interval_limit, *repeats, *log_fd;
};

static int read_arguments(int argc, char **argv, struct stat_options *plain,
                          struct typed_options *typed)
{
    const struct utility_option options[] = {
        {'e', "events", "count these events", .argument = "LIST", .list = &plain->events},
        {0, "event", .argument = "LIST", .list = &plain->events},
        {'M', "metric-groups", .argument = "LIST", .list = &plain->metrics},
        {'m', "metrics", "count these metrics, or a file's; see 'tally list'", .argument = "LIST",
         .list = &plain->metrics},
        {'u', "user", "count user mode only", .flag = &plain->user_only},
        {0, "all-user", .flag = &plain->user_only},
        {'p', "pid", "count these running processes", .argument = "LIST", .list = &typed->pids},
        {'a', "all-cpus", "count everything on all CPUs", .flag = &plain->all_cpus},
        {'C', "cpu", "count everything on these CPUs, such as 0,4-7", .argument = "LIST",
         .list = &typed->cpus},
        {'t', "per-thread", "give each thread its own rows", .flag = &plain->per_thread},
        {'c', "per-cpu", "give each CPU its own rows, with -a or -C", .flag = &plain->per_cpu},
        {'A', "no-aggr", .flag = &plain->per_cpu},
        {0, "per-core", "give each core its own rows", .flag = &plain->per_core},
        {0, "per-socket", "give each socket its own rows", .flag = &plain->per_socket},
        {'G', "cgroup", "count only this cgroup's tasks, on all CPUs or those of -C",
         .argument = "NAME", .text = &plain->cgroup},
        {'I', "interval", "print every MS milliseconds, N times at most", .argument = "MS[:N]",
         .text = &typed->interval},
        {0, "interval-print", .argument = "MS", .text = &typed->interval},
        {0, "interval-count", .argument = "N", .text = &typed->interval_limit},
        {'r', "repeat", "run N times, and print the mean and the spread", .argument = "N",
         .text = &typed->repeats},
        {0, "csv", "print CSV", .flag = &plain->csv},
        JSON_OPTION(&plain->json),
        {'x', "field-separator", "print the fields of perf stat -x, with this between",
         .argument = "TEXT", .text = &plain->separator},
        {0, "stamp", "begin each row of text with the host and the time",
         .flag = &plain->shows_stamps},
        {'o', "output", "write there, with %r, %h and %p; - is stdout", .argument = "FILE",
         .text = &plain->output},
        {0, "append", "add to that file, in place of replacing it", .flag = &plain->appends},
        {0, "log-fd", "write to this descriptor, not to stderr", .argument = "FD",
         .text = &typed->log_fd},
        {'B', "big-num", .help = NULL},
        {0, "scale", .help = NULL},
        {0},
    };
    const struct utility utility = {
        "Counts events in a command with its threads and children, in running processes or on "
        "CPUs.\nWith -p, -a or -C, counting lasts as long as the command, or until Ctrl-C.",
        "[--] [COMMAND [ARGUMENT...]]", options, .stops_at_operand = true,
        .has_strict_letters = true};

    return parse_options(&utility, argc, argv);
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
    if ((options->per_cpu || options->per_core || options->per_socket) && !options->cpus.count)
        usage_error("--per-%s needs -a or -C", options->per_cpu    ? "cpu"
                                               : options->per_core ? "core"
                                                                   : "socket");
    if (options->per_cpu + options->per_core + options->per_socket > 1)
        usage_error("give only one of --per-cpu, --per-core and --per-socket");
    if (options->separator && (options->csv || options->json))
        usage_error("-x does not go with --csv or --json");
    if (options->appends && !options->output && options->log_fd == STDERR_FILENO)
        usage_error("--append needs -o");
    if (options->per_thread && options->cpus.count)
        usage_error("--per-thread does not go with -a or -C");
    if (options->csv && options->json)
        usage_error("--csv does not go with --json");
    if (options->repeats > 1 && !options->command)
        usage_error("-r needs a command");
    if (options->repeats > 1 && (options->interval_ms || options->per_thread))
        usage_error("-r does not go with -I or --per-thread");
}

static bool lacks_names(const char *list)
{
    return list && !list[strspn(list, EVENT_SEPARATORS)];
}

struct stat_options stat_parse_options(int argc, char **argv)
{
    struct stat_options options = {0};
    struct typed_options typed = {0};
    int end = read_arguments(argc, argv, &options, &typed);

    options.command = end < argc ? argv + end : NULL;
    if (lacks_names(options.events))
        usage_error("-e names no event");
    stat_take_time_events(&options);
    if (lacks_names(options.metrics))
        usage_error("-m names no metric");
    if (typed.pids &&
        (strchr(typed.pids, '-') || !id_list_parse(&options.pids, typed.pids, 1, INT_MAX)))
        usage_error("-p takes process ids, such as 41,42, not '%s'", printable(typed.pids));
    if (typed.cpus && !id_list_parse(&options.cpus, typed.cpus, 0, HIGHEST_CPU))
        usage_error("-C takes CPUs, such as 0,4-7, not '%s'", printable(typed.cpus));
    options.all_cpus = (options.all_cpus || options.cgroup) && !typed.cpus;
    if (options.all_cpus && !(options.cpus = online_cpus()).count)
        errx(EXIT_FAILURE, "cannot read the list of online CPUs in /sys/devices/system/cpu");
    if (typed.interval)
        parse_interval(typed.interval, &options);
    options.interval_limit = number_argument("--interval-count", typed.interval_limit, 1, INT_MAX,
                                             options.interval_limit);
    options.log_fd = number_argument("--log-fd", typed.log_fd, 0, INT_MAX, STDERR_FILENO);
    options.repeats = number_argument("-r", typed.repeats, 1, MOST_REPEATS, 1);
    free(typed.pids);
    free(typed.cpus);
    check_combination(&options);
    return options;
}
