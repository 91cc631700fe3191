#include "witness.h"

#include "platform/clock.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A scheduler signals a job's processes one by one, and timeout signals tally and then its group.
 */
enum { SPREAD_MS = 150, STEP_MS = 5, MEMORY_NS = NS_PER_SECOND / 8, PATIENCE_MS = 2000 };

static pid_t witness;
static volatile sig_atomic_t channel = -1;

/* "pkill tally" must miss it, as it misses the command. "pkill -f solver" still reaches both. */
static void disguise(void)
{
    prctl(PR_SET_NAME, "signal-witness");
    memset(program_invocation_name, 0, strlen(program_invocation_name));
}

static _Noreturn void serve(int own_end)
{
    int64_t seen_ns[NSIG] = {0};
    struct signalfd_siginfo info;
    sigset_t all;

    disguise();
    sigfillset(&all);
    struct pollfd watched[] = {{own_end, POLLIN, 0}, {signalfd(-1, &all, SFD_NONBLOCK), POLLIN, 0}};
    for (unsigned char number; poll(watched, 2, -1) >= 0 || errno == EINTR;) {
        while (read(watched[1].fd, &info, sizeof info) > 0)
            seen_ns[info.ssi_signo % NSIG] = clock_ns(CLOCK_MONOTONIC);
        if (!watched[0].revents)
            continue;
        if (read(own_end, &number, 1) != 1)
            break;
        number = clock_ns(CLOCK_MONOTONIC) - seen_ns[number % NSIG] < MEMORY_NS;
        send(own_end, &number, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

void witness_start(int unwanted_fd)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    if ((witness = fork()) == 0) {
        close(unwanted_fd);
        close(ends[0]);
        serve(ends[1]);
    }
    close(ends[1]);
    channel = ends[0];
}

void witness_end(void)
{
    int fd = channel;

    channel = -1;
    close(fd);
    /* It may be stopped, and so never see the end of its channel. */
    if (witness > 0 && waitpid(witness, NULL, WNOHANG) == 0 && kill(witness, SIGKILL) == 0)
        waitpid(witness, NULL, 0);
    witness = 0;
}

bool witness_saw(int number)
{
    for (int waited_ms = 0; waited_ms < SPREAD_MS; waited_ms += STEP_MS) {
        unsigned char byte = (unsigned char)number;

        if (send(channel, &byte, 1, MSG_NOSIGNAL) != 1 ||
            poll(&(struct pollfd){channel, POLLIN, 0}, 1, PATIENCE_MS) != 1 ||
            recv(channel, &byte, 1, 0) != 1)
            break;
        if (byte)
            return true;
        poll(NULL, 0, STEP_MS);
    }
    return false;
}
