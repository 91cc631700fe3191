#include "launch.h"

#include "base/compiler.h"
#include "printable.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

static const int forwarded[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static volatile sig_atomic_t command_pid, caught_signal;

/* The command gets the dispositions that tally was started with. */
static struct sigaction first_actions[LENGTH_OF(forwarded)], first_child_action;

static void forward(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    pid_t pid = command_pid;

    (void)context;
    caught_signal = number;
    /* The terminal's keys reach the whole process group, and one Ctrl-C must not become two. */
    bool is_from_keyboard = info->si_code == SI_KERNEL && number != SIGHUP;

    if (pid > 0 && !(is_from_keyboard && getpgid(pid) == getpgrp()))
        kill(pid, number);
    errno = saved_errno;
}

void launch_catch_signals(void)
{
    static bool is_done;
    struct sigaction action = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};

    if (is_done)
        return;
    is_done = true;
    for (int i = 0; i < LENGTH_OF(forwarded); i++) {
        sigaction(forwarded[i], NULL, &first_actions[i]);
        if (first_actions[i].sa_handler != SIG_IGN) /* as under nohup */
            sigaction(forwarded[i], &action, NULL);
    }
    /* An ignored SIGCHLD would throw the command's status away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &first_child_action);
}

int launch_caught_signal(void)
{
    return caught_signal;
}

static _Noreturn void wait_and_exec(int channel, char **argv, const sigset_t *mask)
{
    /* Bound now, since the dynamic linker's search would be counted as the command's work. */
    int (*volatile exec)(const char *, char *const[]) = execvp;
    /* Unlike a read, it is not among the process's I/O statistics. */
    ssize_t (*volatile await)(int, void *, size_t, int) = recv;
    char go;

    for (int i = 0; i < LENGTH_OF(forwarded); i++)
        sigaction(forwarded[i], &first_actions[i], NULL);
    sigaction(SIGCHLD, &first_child_action, NULL);
    if (send(channel, "", 1, MSG_NOSIGNAL) != 1 || await(channel, &go, 1, 0) != 1)
        _exit(EXIT_FAILURE);
    /* Only now, so that an early Ctrl-C cannot take the child away while counters are opened. */
    sigprocmask(SIG_SETMASK, mask, NULL);
    exec(argv[0], argv);

    int error = errno;

    send(channel, &error, sizeof error, MSG_NOSIGNAL);
    _exit(EXIT_CANNOT_RUN);
}

void launch_prepare(struct launch *launch, char **argv)
{
    int ends[2];
    sigset_t all, mask;

    launch_catch_signals();
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        err(EXIT_FAILURE, "cannot start the command");
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    launch->pid = fork();
    if (launch->pid < 0)
        err(EXIT_FAILURE, "cannot start the command");
    if (launch->pid == 0) {
        close(ends[0]);
        wait_and_exec(ends[1], argv, &mask);
    }
    command_pid = launch->pid;
    close(ends[1]);
    recv(ends[0], &(char){0}, 1, 0); /* the child has done its own setting up */
    sigprocmask(SIG_SETMASK, &mask, NULL);
    launch->channel = ends[0];
}

int launch_release(struct launch *launch)
{
    int error = 0;
    ssize_t size;

    send(launch->channel, "", 1, MSG_NOSIGNAL);
    do
        size = read(launch->channel, &error, sizeof error);
    while (size < 0 && errno == EINTR);
    close(launch->channel);
    if (size != sizeof error)
        return 0;
    launch_wait(launch, NULL);
    return error;
}

void launch_abort(struct launch *launch)
{
    kill(launch->pid, SIGKILL);
    close(launch->channel);
    launch_wait(launch, NULL);
}

int launch_wait(struct launch *launch, struct rusage *usage)
{
    siginfo_t info;
    int status;

    /* Forwarding ends before the pid is free for reuse. */
    while (waitid(P_PID, (id_t)launch->pid, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    command_pid = 0;
    if (wait4(launch->pid, &status, 0, usage) < 0)
        err(EXIT_FAILURE, "cannot wait for the command");
    return status;
}

_Noreturn void launch_exit_unstarted(const char *command, int error)
{
    errx(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run '%s': %s",
         printable(command), strerror(error));
}

_Noreturn void launch_exit_like(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        exit(WEXITSTATUS(wait_status));

    int number = WTERMSIG(wait_status);
    sigset_t only;

    fflush(NULL);
    prctl(PR_SET_DUMPABLE, 0); /* tally's core must not replace the command's */
    signal(number, SIG_DFL);
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(EXIT_SIGNAL_BASE + number);
}
