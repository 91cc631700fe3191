/* tally record: samples a command, a process or the machine into a perf.data file. */
#include "../common/options.h"
#include "../common/program.h"
#include "launch.h"
#include "record_file.h"
#include "record_kernel.h"
#include "record_running.h"
#include "record_summary.h"
#include "record_timer.h"
#include "subcommands.h"

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* A kill costs the file no more than one round. */
enum { ROUND_MS = 100, HIGHEST_HZ = 100000, MOST_PAGES = 1 << 18 };

struct recording {
    struct record_plan plan;
    struct record_file file;
    char **command; /* or NULL */
    struct launch launch;
    struct tally_sampler *sampler; /* one of these two is NULL */
    struct timer_sampler *timer;
    bool has_failed;
};

static void read_command_line(struct recording *recording, int argc, char **argv)
{
    struct record_plan *plan = &recording->plan;
    char *events = NULL;
    const char *period = NULL, *frequency = NULL, *pages = NULL, *pid = NULL;
    const struct utility_option options[] = {
        {'e', "event", "what to sample, between commas; cycles by default", .argument = "EVENTS",
         .list = &events},
        {'c', "count", "sample once in so many events", .argument = "PERIOD", .text = &period},
        {'F', "frequency", "sample so often a second; 1000 by default", .argument = "HZ",
         .text = &frequency},
        {'g', "callgraph", "record call chains, by frame pointers", .flag = &plan->wants_chains},
        {'m', "mmap-pages", "the size of each buffer, a power of two", .argument = "PAGES",
         .text = &pages},
        {'o', "output", "the file to write; perf.data by default", .argument = "FILE",
         .text = &recording->file.path},
        {'p', "pid", "sample a running process", .argument = "PID", .text = &pid},
        {'a', "all-cpus", "sample everything on all CPUs", .flag = &plan->wants_all_cpus},
        {0}};
    const struct utility utility = {
        "Samples where a program's events happen, for 'tally report' or 'perf report'.\n"
        "An event may be written as OProfile's name:count:unitmask:kernel:user.\n"
        "With -p or -a, it samples until Ctrl-C, or for as long as COMMAND runs.",
        "[-- COMMAND [ARGUMENT...]]", .options = options};

    recording->file.path = DEFAULT_RECORDING;
    int first = parse_options(&utility, argc, argv);
    recording->command = first < argc ? argv + first : NULL;
    if (period && frequency)
        usage_error("give -c or -F, not both");
    if (pid && plan->wants_all_cpus)
        usage_error("give -p or -a, not both");
    plan->awaits_exec = !pid && !plan->wants_all_cpus;
    if (plan->awaits_exec && !recording->command)
        usage_error("name a command, or give -p or -a");
    plan->pid = number_argument("-p", pid, 1, INT_MAX, 0);
    plan->frequency = (unsigned)number_argument("-F", frequency, 1, HIGHEST_HZ, DEFAULT_RECORD_HZ);
    plan->buffer_pages = (unsigned)number_argument("-m", pages, 1, MOST_PAGES, 0);
    if (plan->buffer_pages & (plan->buffer_pages - 1))
        usage_error("-m takes a power of two, not '%s'", pages);
    plan_events(plan, events ? events : "cycles", period ? period_argument("-c", period) : 0);
    free(events);
}

/* False once there is nothing more to wait for. */
static bool record_round(struct recording *recording, int timeout_ms)
{
    int result = 1;

    if (recording->timer)
        drain_timer_sampler(recording->timer, timeout_ms);
    else
        result = tally_sampler_drain(recording->sampler, timeout_ms);
    if (result < 0) {
        warnx("%s", failure_cause(result));
        recording->has_failed = true;
    }
    record_file_end_round(&recording->file);
    return result > 0 && !recording->file.error;
}

static void describe_running(struct recording *recording)
{
    const struct record_plan *plan = &recording->plan;

    if (recording->sampler)
        describe_kernel(record_file_take, &recording->file);
    if (plan->wants_all_cpus)
        describe_all_processes(record_file_take, &recording->file);
    else if (!plan->awaits_exec)
        describe_process(plan->pid, record_file_take, &recording->file);
}

static void interrupt_wait(int number)
{
    (void)number;
}

/* The timer needs the environment set before the fork; the kernel needs the pid after it. */
static bool begin(struct recording *recording)
{
    struct record_plan *plan = &recording->plan;
    struct record_file *file = &recording->file;

    file->plan = plan;
    file->is_from_timer = !kernel_can_sample();
    if (file->is_from_timer)
        recording->timer = open_timer_sampler(plan, record_file_take, file);
    launch_catch_signals();
    if (recording->command)
        launch_prepare(&recording->launch, recording->command);
    if (plan->awaits_exec)
        plan->pid = recording->launch.pid;
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, interrupt_wait);
    if (!file->is_from_timer) {
        recording->sampler = open_kernel_sampler(plan, record_file_take, file);
        if (!recording->sampler)
            return false;
    }
    record_file_create(file);
    describe_running(recording);
    record_round(recording, 0);
    if (file->error && !file->data_size) {
        warnx("cannot write %s: %s", file->path, strerror(file->error));
        record_file_give_up(file);
        return false;
    }
    return true;
}

static bool is_over(const struct recording *recording)
{
    siginfo_t info = {0};

    if (!recording->command)
        return launch_caught_signal() != 0;
    return waitid(P_PID, (id_t)recording->launch.pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

static void finish(struct recording *recording)
{
    if (recording->timer)
        recording->has_failed |= !close_timer_sampler(recording->timer);
    else
        tally_sampler_close(recording->sampler);
    record_file_close(&recording->file);
    recording->has_failed |= recording->file.error != 0;
}

int record_command(int argc, char **argv)
{
    static struct recording recording;

    read_command_line(&recording, argc, argv);
    start_library();
    if (!begin(&recording)) {
        if (recording.command)
            launch_abort(&recording.launch);
        return EXIT_FAILURE;
    }
    int error = recording.command ? launch_release(&recording.launch) : 0;
    if (error) {
        record_file_give_up(&recording.file);
        launch_exit_unstarted(recording.command[0], error);
    }
    record_file_take_place(&recording.file);
    while (!is_over(&recording) && record_round(&recording, ROUND_MS))
        continue;
    finish(&recording);

    /* A full disk ends the recording, but not the command. */
    int wait_status = recording.command ? launch_wait(&recording.launch, NULL) : 0;
    print_record_summary(&recording.file);
    if (wait_status)
        launch_exit_like(wait_status);
    return recording.has_failed ? EXIT_FAILURE : finish_program();
}
