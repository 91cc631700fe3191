/* tally stat: counts events in a command, in running processes or on CPUs. */
#include "platform/clock.h"
#include "stat.h"
#include "utils/common/program.h"
#include "utils/tally/launch.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/subcommands.h"

#include <err.h>
#include <stdlib.h>

struct job {
    struct stat_options options;
    struct stat_results results;
    struct launch launch;
    FILE *output;
    int pages; /* how often results were printed */
    bool has_lost_output;
    bool silences_library;
    struct rlimit descriptor_limit; /* as tally was started with */
};

static void print_results(struct job *job)
{
    if (!job->has_lost_output)
        job->has_lost_output = !stat_print(job->output, &job->results, !job->pages);
    job->pages++;
}

static bool wait_for_end(struct job *job, struct stat_counters *counters, long long deadline)
{
    return job->options.command ? stat_wait_for_command(counters, job->launch.pid, deadline)
                                : stat_wait_for_processes(&job->options.pids, deadline);
}

static void record_elapsed(struct stat_results *results, long long elapsed_ns)
{
    results->elapsed_ns.values[results->elapsed_ns.count++] = elapsed_ns;
}

static void count_intervals(struct job *job, struct stat_counters *counters, long long start)
{
    long long length = job->options.interval_ms * NS_PER_MS, previous = start;

    for (bool is_over = false; !is_over;) {
        /* Intervals keep to a grid, so that delays do not add up. */
        is_over = wait_for_end(job, counters, previous + length - (previous - start) % length);
        long long now = clock_ns(CLOCK_MONOTONIC);

        stat_counters_read(counters);
        stat_settle_debts(&job->results);
        record_elapsed(&job->results, now - previous);
        job->results.interval_end_ns = now - start;
        print_results(job);
        stat_clear_counts(&job->results);
        previous = now;
        is_over |= job->pages == job->options.interval_limit || job->has_lost_output;
    }
    if (job->options.command)
        wait_for_end(job, counters, NO_DEADLINE);
}

/* The command, if any, has been prepared. Returns its wait status. */
static int run_once(struct job *job)
{
    const struct stat_options *options = &job->options;
    struct stat_counters counters = stat_counters_open(&job->results, job->launch.pid);
    struct rusage usage = {0};
    long long elapsed_ns = 0;

    if (options->per_thread && stat_counts_command(options))
        stat_trace_threads(job->launch.pid);
    stat_counters_start(&counters);
    long long start = clock_ns(CLOCK_MONOTONIC);
    int error = options->command ? launch_release(&job->launch) : 0;

    if (error)
        launch_exit_unstarted(options->command[0], error);
    if (!job->results.elapsed_ns.count)
        stat_empty_output(job->output, options);
    if (options->interval_ms) {
        count_intervals(job, &counters, start);
    } else {
        wait_for_end(job, &counters, NO_DEADLINE);
        elapsed_ns = clock_ns(CLOCK_MONOTONIC) - start;
        stat_counters_read(&counters);
    }
    stat_counters_close(&counters);
    int wait_status = options->command ? launch_wait(&job->launch, &usage) : 0;

    stat_add_rusage(&job->results, &usage);
    stat_sde_collect(&job->results);
    record_elapsed(&job->results, elapsed_ns);
    return wait_status;
}

/*
 * Each event takes a descriptor for each thread or CPU, so the limit is raised. The command gets
 * the limit and the environment that tally was given.
 */
static void prepare_run(struct job *job)
{
    struct rlimit raised = {job->descriptor_limit.rlim_max, job->descriptor_limit.rlim_max};

    setrlimit(RLIMIT_NOFILE, &job->descriptor_limit);
    if (job->silences_library)
        unsetenv("TALLY_QUIET");
    if (job->options.command)
        launch_prepare(&job->launch, job->options.command);
    else
        launch_catch_signals();
    setrlimit(RLIMIT_NOFILE, &raised);
    if (job->silences_library)
        setenv("TALLY_QUIET", "1", true);
}

int stat_command(int argc, char **argv)
{
    static struct job job;
    int wait_status;

    job.options = stat_parse_options(argc, argv);
    job.output = stat_open_output(&job.options);
    /* The library's notices would only repeat the qualities and notes of the results. */
    job.silences_library = !getenv("TALLY_QUIET");
    getrlimit(RLIMIT_NOFILE, &job.descriptor_limit);
    stat_sde_request(&job.options);
    /* Fork before the library starts: the exec is counted, and then has less memory to free. */
    prepare_run(&job);
    start_library();
    job.results = stat_start_results(&job.options);
    while ((wait_status = run_once(&job)) == 0 && !launch_caught_signal() &&
           job.results.elapsed_ns.count < job.options.repeats)
        prepare_run(&job);
    /* A run that was cut short would falsify the mean. */
    if (launch_caught_signal() && job.results.elapsed_ns.count > 1)
        job.results.elapsed_ns.count--;
    if (job.results.elapsed_ns.count < job.options.repeats)
        stat_add_note(&job.results, "the runs ended early, by a failure or a signal");
    if (!job.options.interval_ms)
        print_results(&job);
    if (!job.results.has_counted)
        warnx("nothing was counted: %s",
              job.results.first_gap ? printable(job.results.first_gap) : "no event had a value");
    if ((job.has_lost_output || !job.results.has_counted) && wait_status == 0)
        return EXIT_FAILURE;
    launch_exit_like(wait_status);
}
