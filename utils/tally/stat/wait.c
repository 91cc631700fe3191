/* Waiting for the end of a run of tally stat, or of an interval. */
#include "stat.h"

#include "platform/clock.h"
#include "platform/pidfd.h"
#include "utils/tally/launch.h"

#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Bounds the delay after a signal that comes just before a wait, and on kernels with no pidfd. */
#define LONGEST_NAP_NS (100 * NS_PER_MS)

/* False if the deadline has passed. */
static bool time_until(long long deadline_ns, long long longest_ns, struct timespec *span)
{
    long long left = deadline_ns - clock_ns(CLOCK_MONOTONIC);

    if (left > longest_ns)
        left = longest_ns;
    *span =
        (struct timespec){.tv_sec = left / NS_PER_SECOND, .tv_nsec = (long)(left % NS_PER_SECOND)};
    return left > 0;
}

static long trace(long request, pid_t tid, long data)
{
    return syscall(SYS_ptrace, request, (long)tid, 0L, data);
}

void stat_trace_threads(pid_t command)
{
    if (trace(PTRACE_SEIZE, command,
              PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                  PTRACE_O_TRACEEXIT) != 0)
        err(EXIT_FAILURE, "--per-thread cannot follow the command's threads with ptrace");
}

static void serve_traced_thread(struct stat_counters *counters, pid_t tid)
{
    int status;

    if (waitpid(tid, &status, __WALL) != tid)
        return;
    int event = status >> 16, signal = WSTOPSIG(status);

    if (!WIFSTOPPED(status) || event == PTRACE_EVENT_EXIT)
        stat_counters_end_thread(counters, tid);
    else if (event == PTRACE_EVENT_STOP)
        stat_counters_add_thread(counters, tid);
    if (!WIFSTOPPED(status))
        return;
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
        trace(PTRACE_LISTEN, tid, 0); /* job control has stopped it */
    else
        trace(PTRACE_CONT, tid, event ? 0 : signal);
}

bool stat_wait_for_command(struct stat_counters *counters, pid_t command, long long deadline_ns)
{
    sigset_t child_signal, mask;
    struct timespec span;
    bool has_ended = false;

    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, &mask);
    for (bool has_time = true; has_time && !has_ended;) {
        siginfo_t info = {0};

        if (waitid(P_ALL, 0, &info, WEXITED | WNOWAIT | WNOHANG | __WALL) != 0)
            err(EXIT_FAILURE, "cannot wait for the command");
        has_ended = info.si_pid == command && info.si_code != CLD_TRAPPED;
        has_time = time_until(deadline_ns, NO_DEADLINE, &span);
        if (info.si_pid && !has_ended)
            serve_traced_thread(counters, info.si_pid);
        else if (!has_ended && has_time)
            sigtimedwait(&child_signal, NULL, deadline_ns == NO_DEADLINE ? NULL : &span);
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return has_ended;
}

/* Waits for that long at most. */
static bool process_ends(pid_t pid, const struct timespec *span)
{
    struct pollfd watch = {.fd = open_pidfd(pid), .events = POLLIN};
    bool has_ended = process_has_ended(pid) || ppoll(&watch, 1, span, NULL) > 0;

    if (watch.fd >= 0)
        close(watch.fd);
    return has_ended;
}

bool stat_wait_for_processes(const struct id_list *pids, long long deadline_ns)
{
    struct timespec span;

    for (size_t ended = 0; !launch_caught_signal();) {
        if (!time_until(deadline_ns, LONGEST_NAP_NS, &span))
            return false;
        if (!pids->count)
            nanosleep(&span, NULL);
        else if (process_ends(pids->each[ended], &span) && ++ended == pids->count)
            break;
    }
    return true;
}
