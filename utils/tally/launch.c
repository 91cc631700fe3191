#include "launch.h"

#include "base/compiler.h"
#include "utils/common/heap.h"
#include "utils/tally/output/printable.h"
#include "witness.h"

#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <limits.h>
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

/* The library keeps SIGRTMIN + 2 for itself. */
static bool is_forwarded(int number)
{
    static const int named[] = {SIGINT,  SIGTERM,   SIGHUP,  SIGQUIT, SIGUSR1, SIGUSR2,
                                SIGALRM, SIGVTALRM, SIGXCPU, SIGPWR,  SIGURG,  SIGWINCH};

    for (int i = 0; i < LENGTH_OF(named); i++)
        if (named[i] == number)
            return true;
    return number >= SIGRTMIN && number <= SIGRTMAX && number != SIGRTMIN + 2;
}

static volatile sig_atomic_t command_pid, caught_signal;

/* The command gets the dispositions that tally was started with. */
static struct sigaction first_actions[NSIG], first_child_action;

static void forward(int number)
{
    int saved_errno = errno;
    pid_t pid = command_pid;

    /* Schedulers warn a job with the others, and the command may well go on. */
    if ((!pid && number != SIGURG && number != SIGWINCH) || number == SIGINT || number == SIGTERM ||
        number == SIGHUP || number == SIGQUIT)
        caught_signal = number;
    if (pid > 0 && (getpgid(pid) != getpgrp() || !witness_saw(number)))
        kill(pid, number);
    errno = saved_errno;
}

void launch_catch_signals(void)
{
    static bool is_done;
    struct sigaction action = {.sa_handler = forward, .sa_flags = SA_RESTART};

    if (is_done)
        return;
    is_done = true;
    sigfillset(&action.sa_mask);
    for (int i = 1; i < NSIG; i++) /* one may be ignored, as under nohup */
        if (is_forwarded(i) && sigaction(i, NULL, &first_actions[i]) == 0 &&
            first_actions[i].sa_handler != SIG_IGN)
            sigaction(i, &action, NULL);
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
    /* recv, since a read would be counted in the command's /proc/PID/io. */
    ssize_t (*volatile await)(int, void *, size_t, int) = recv;
    char go;

    for (int i = 1; i < NSIG; i++)
        if (is_forwarded(i))
            sigaction(i, &first_actions[i], NULL);
    sigaction(SIGCHLD, &first_child_action, NULL);
    if (send(channel, "", 1, MSG_NOSIGNAL) != 1 || await(channel, &go, 1, 0) != 1)
        _exit(EXIT_FAILURE);
    /* Signals stay blocked until here, so that an early Ctrl-C cannot kill the child while tally
     * opens its counters. */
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
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        err(EXIT_FAILURE, "cannot start the command");
    launch->pid = fork();
    if (launch->pid < 0)
        err(EXIT_FAILURE, "cannot start the command");
    if (launch->pid == 0) {
        close(ends[0]);
        wait_and_exec(ends[1], argv, &mask);
    }
    command_pid = launch->pid;
    close(ends[1]);
    /* After the command, so that no signal reaches the witness alone. */
    witness_start(ends[0]);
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

    /* Wait without reaping first, so that no signal is forwarded to a pid that has been reused. */
    while (waitid(P_PID, (id_t)launch->pid, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    command_pid = 0;
    witness_end();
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

/* The library lies beside libpapi, in a build folder and in an installation alike. */
void launch_preload(const char *name)
{
    const char *others = getenv("LD_PRELOAD");
    char folder[PATH_MAX];
    Dl_info libpapi;

    if (!dladdr(dlsym(RTLD_DEFAULT, "tally_sampler_open"), &libpapi) ||
        !realpath(libpapi.dli_fname, folder))
        errx(EXIT_FAILURE, "cannot find the folder of libpapi");
    *strrchr(folder, '/') = '\0';
    if (strpbrk(folder, " :"))
        errx(EXIT_FAILURE, "LD_PRELOAD cannot name a library in '%s', for its blank or colon",
             folder);
    char *library = formatted("%s/%s", folder, name);
    if (access(library, R_OK) != 0)
        err(EXIT_FAILURE, "cannot read %s", library);
    char *list = formatted("%s%s%s", others ? others : "", others ? ":" : "", library);
    if (setenv("LD_PRELOAD", list, 1) != 0)
        err(EXIT_FAILURE, "cannot set LD_PRELOAD");
    free(list);
    free(library);
    /* AddressSanitizer refuses to start unless its own library comes first. */
    const char *options = getenv("ASAN_OPTIONS"), *leave = "verify_asan_link_order=0";
    if (options && strstr(options, leave))
        return;
    list = formatted("%s%s%s", leave, options ? ":" : "", options ? options : "");
    setenv("ASAN_OPTIONS", list, 1);
    free(list);
}
