/* The command line of tally record. */
#include "record.h"

#include "build_config.h"
#include "platform/user_registers.h"
#include "utils/common/options.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/ranks.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PAGES = 1 << 18 };

struct typed_options {
    char *events, *cpus;
    const char *period, *frequency, *pages, *pid, *tid, *call_graph, *output;
    bool is_user_only, is_kernel_only;
};

static int read_arguments(int argc, char **argv, struct record_request *request,
                          struct typed_options *typed)
{
    struct record_plan *plan = &request->plan;
    const struct utility_option options[] = {
        {'e', "event", "what to sample, between commas; cycles by default", .argument = "EVENTS",
         .list = &typed->events},
        {'c', "count", "sample once in so many events", .argument = "PERIOD",
         .text = &typed->period},
        {'F', "frequency", "sample so often a second, or max; 1000 by default", .argument = "HZ",
         .text = &typed->frequency},
        {'g', "callgraph", "record call chains", .flag = &plan->wants_chains},
        {0, "call-graph", "record them by fp, or by dwarf[,BYTES] as -g does", .argument = "WAY",
         .text = &typed->call_graph},
        {'m', "mmap-pages", "the size of each buffer, a power of two; or as in 4M",
         .argument = "PAGES", .text = &typed->pages},
        {'o', "output", "the file to write, with %r, %h, %p; perf.data by default",
         .argument = "FILE", .text = &typed->output},
        {'p', "pid", "sample a running process", .argument = "PID", .text = &typed->pid},
        {'t', "tid", "sample a running thread", .argument = "TID", .text = &typed->tid},
        {'a', "all-cpus", "sample everything on all CPUs", .flag = &plan->wants_all_cpus},
        {'C', "cpu", "sample everything on these CPUs", .argument = "LIST", .list = &typed->cpus},
        {0, "sample-cpu", "note each sample's CPU, as -a does", .flag = &plan->wants_cpus},
        {0, "all-user", "sample user mode only", .flag = &typed->is_user_only},
        {0, "all-kernel", "sample kernel mode only", .flag = &typed->is_kernel_only},
        {'N', "no-buildid-cache", "keep no copies of the programs in containers",
         .flag = &request->saves_nothing},
        {'q', "quiet", "print the closing line only if something was missed",
         .flag = &request->is_quiet},
        /* perf's words for what is so anyway. */
        {'T', "timestamp", .help = NULL},
        {'P', "period", .help = NULL},
        {0, "buildid-mmap", .help = NULL},
        {0, "no-bpf-event", .help = NULL},
        {0}};
    const struct utility utility = {
        "Samples where a program's events happen, for 'tally report' or 'perf report'.\n"
        "An event may be written as OProfile's name:count:unitmask:kernel:user.\n"
        "With -p or -a, it samples until Ctrl-C, or for as long as COMMAND runs.",
        "[--] [COMMAND [ARGUMENT...]]", options, .stops_at_operand = true,
        .has_strict_letters = true};

    return parse_options(&utility, argc, argv);
}

static unsigned choose_frequency(const char *text)
{
    if (!text || strcasecmp(text, "max") != 0)
        return (unsigned)number_argument("-F", text, 1, HIGHEST_HZ, DEFAULT_RECORD_HZ);
    char *limit = machine_file("/proc/sys/kernel/perf_event_max_sample_rate");
    long highest = limit ? strtol(limit, NULL, 10) : DEFAULT_RECORD_HZ;
    free(limit);
    return highest > 0 && highest < HIGHEST_HZ ? (unsigned)highest : HIGHEST_HZ;
}

/* A size is rounded up to a power of two. */
static unsigned choose_pages(const char *text)
{
    static const char units[] = "BKMG";
    char *end = NULL;
    const double number = text ? strtod(text, &end) : 0;
    const char *unit =
        text && number > 0 && *end && !end[1] ? strchr(units, toupper((unsigned char)*end)) : NULL;
    unsigned pages = unit ? 1 : (unsigned)number_argument("-m", text, 1, MOST_PAGES, 0);

    while (unit && pages < MOST_PAGES &&
           (double)pages * getpagesize() < number * (1 << 10 * (unit - units)))
        pages *= 2;
    if (pages & (pages - 1))
        usage_error("-m takes a power of two, not '%s'", text);
    return pages;
}

/* Each sample copies that much, so it is less where they come often, or at an unknown rate. */
static unsigned usual_stack_size(const struct record_plan *plan)
{
    const struct planned_event *first = plan->events;
    const double hertz = !first->period ? plan->frequency
                         : is_time_event(first) || is_cycles_event(first)
                             ? 1e9 / (double)first->period
                             : HIGHEST_HZ;

    return hertz * plan->event_count <= 2000   ? 32768
           : hertz * plan->event_count <= 4000 ? 16384
                                               : 8192;
}

static void choose_call_graph(struct record_plan *plan, const char *way)
{
    const bool can_unwind = BUILT_WITH_LIBDW * USER_REGISTER_MASK != 0;
    const size_t length = way ? strcspn(way, ",") : 0;

    plan->wants_chains |= way != NULL;
    if (!plan->wants_chains || (way ? strcasecmp(way, "fp") == 0 : !can_unwind))
        return;
    if (way && (length != strlen("dwarf") || strncasecmp(way, "dwarf", length) != 0))
        usage_error("--call-graph takes fp or dwarf[,BYTES], not '%s'", printable(way));
    if (!can_unwind)
        usage_error("--call-graph dwarf needs a build with libdw, for x86-64 or arm64");
    plan->is_stack_size_given = way && way[length];
    const int size = number_argument("the BYTES of --call-graph",
                                     plan->is_stack_size_given ? way + length + 1 : NULL, 1,
                                     LARGEST_STACK_COPY, (int)usual_stack_size(plan));
    plan->stack_size = (unsigned)(size + 7) / 8 * 8;
}

static void choose_target(struct record_request *request, const struct typed_options *typed)
{
    struct record_plan *plan = &request->plan;

    if (typed->cpus &&
        (!id_list_parse(&plan->cpus, typed->cpus, 0, HIGHEST_CPU) || !plan->cpus.count))
        usage_error("-C takes CPUs, such as 0,4-7, not '%s'", printable(typed->cpus));
    plan->wants_all_cpus |= typed->cpus != NULL;
    plan->wants_cpus |= plan->wants_all_cpus;
    if ((typed->pid != NULL) + (typed->tid != NULL) + plan->wants_all_cpus > 1)
        usage_error("give only one of -p, -t and -a");
    plan->is_one_thread = typed->tid;
    plan->pid = number_argument(typed->tid ? "-t" : "-p", typed->tid ? typed->tid : typed->pid, 1,
                                INT_MAX, 0);
    plan->awaits_exec = !plan->pid && !plan->wants_all_cpus;
    if (plan->awaits_exec && !request->command)
        usage_error("name a command, or give -p or -a");
}

void read_record_options(struct record_request *request, int argc, char **argv)
{
    struct record_plan *plan = &request->plan;
    struct typed_options typed = {.output = DEFAULT_RECORDING};
    int first = read_arguments(argc, argv, request, &typed);

    request->command = first < argc ? argv + first : NULL;
    if (typed.period && typed.frequency)
        usage_error("give -c or -F, not both");
    if (strcmp(typed.output, "-") == 0)
        usage_error("a recording cannot go to stdout; give -o a file");
    choose_target(request, &typed);
    plan->frequency = choose_frequency(typed.frequency);
    plan->buffer_pages = choose_pages(typed.pages);
    plan_events(plan, typed.events ? typed.events : "cycles",
                typed.period ? period_argument("-c", typed.period) : 0);
    for (int i = 0; typed.is_user_only != typed.is_kernel_only && i < plan->event_count; i++)
        plan->events[i].domain = typed.is_user_only ? PAPI_DOM_USER : PAPI_DOM_KERNEL;
    choose_call_graph(plan, typed.call_graph);
    request->path = own_file_name(typed.output, false);
    free(typed.events);
    free(typed.cpus);
}
