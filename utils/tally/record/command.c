/* tally record: samples a command, a process or the machine into a perf.data file. */
#include "platform/clock.h"
#include "record.h"
#include "utils/common/program.h"
#include "utils/tally/launch.h"
#include "utils/tally/subcommands.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* The file is written after each round, so if tally is killed, two rounds' samples are lost at
 * most. */
enum { ROUND_MS = 100 };

struct recording {
    struct record_request request;
    struct record_file file;
    struct intake intake;
    struct launch launch;
    struct tally_sampler *sampler; /* one of these two is NULL */
    struct timer_sampler *timer;
    bool has_failed;
};

/* False once there is nothing more to wait for. */
static bool record_round(struct recording *recording, int timeout_ms)
{
    const uint64_t start_ns = (uint64_t)clock_ns(CLOCK_MONOTONIC);
    int result = 1;

    if (recording->timer)
        drain_timer_sampler(recording->timer, timeout_ms);
    else
        result = tally_sampler_drain(recording->sampler, timeout_ms);
    if (result < 0) {
        warnx("%s", failure_cause(result));
        recording->has_failed = true;
    }
    intake_release(&recording->intake, start_ns);
    record_file_end_round(&recording->file);
    return result > 0 && !recording->file.error;
}

static void describe_running(struct recording *recording)
{
    const struct record_plan *plan = &recording->request.plan;

    if (recording->sampler)
        describe_kernel(intake_take, &recording->intake);
    if (plan->wants_all_cpus)
        describe_all_processes(intake_take, &recording->intake);
    else if (!plan->awaits_exec)
        describe_process(plan->pid, intake_take, &recording->intake);
}

static void interrupt_wait(int number)
{
    (void)number;
}

/* The timer needs the environment set before the fork; the kernel needs the pid after it. */
static bool begin(struct recording *recording)
{
    struct record_plan *plan = &recording->request.plan;
    struct record_file *file = &recording->file;

    file->plan = plan;
    file->path = recording->request.path;
    recording->intake.file = file;
    file->is_from_timer = !kernel_can_sample();
    if (file->is_from_timer)
        recording->timer = open_timer_sampler(plan, intake_take, &recording->intake);
    launch_catch_signals();
    if (recording->request.command)
        launch_prepare(&recording->launch, recording->request.command);
    if (plan->awaits_exec)
        plan->pid = recording->launch.pid;
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, interrupt_wait);
    if (!file->is_from_timer) {
        recording->sampler = open_kernel_sampler(plan, intake_take, &recording->intake);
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

    if (!recording->request.command)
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
    intake_release(&recording->intake, UINT64_MAX);
    record_file_close(&recording->file);
    intake_free(&recording->intake);
    close_images(!recording->request.saves_nothing);
    recording->has_failed |= recording->file.error != 0;
}

int record_command(int argc, char **argv)
{
    static struct recording recording;

    read_record_options(&recording.request, argc, argv);
    start_library();
    if (!begin(&recording)) {
        if (recording.request.command)
            launch_abort(&recording.launch);
        return EXIT_FAILURE;
    }
    int error = recording.request.command ? launch_release(&recording.launch) : 0;
    if (error) {
        record_file_give_up(&recording.file);
        launch_exit_unstarted(recording.request.command[0], error);
    }
    record_file_take_place(&recording.file);
    /* The first rounds are short, to reach the files of a container's program that is soon over. */
    for (int wait_ms = 2; !is_over(&recording) && record_round(&recording, wait_ms);)
        wait_ms += wait_ms < ROUND_MS ? 2 : 0;
    finish(&recording);

    /* A full disk ends the recording, but not the command. */
    int wait_status = recording.request.command ? launch_wait(&recording.launch, NULL) : 0;
    print_record_summary(&recording.intake, recording.request.is_quiet);
    if (wait_status)
        launch_exit_like(wait_status);
    return recording.has_failed ? EXIT_FAILURE : finish_program();
}
