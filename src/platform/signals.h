/* Plumbing around the program's signals. Safe in signal handlers. */
#ifndef TALLY_PLATFORM_SIGNALS_H
#define TALLY_PLATFORM_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* Keeps handlers, which may call the library or leave by longjmp, off the calling thread. */
static inline void signals_block(sigset_t *previous)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, previous);
}

static inline void signals_restore(const sigset_t *previous)
{
    pthread_sigmask(SIG_SETMASK, previous, NULL);
}

/* Installs a handler that blocks all signals, unless it is in place. Returns 0 or -errno. */
int signal_take_over(int number, signal_handler *handler, struct sigaction *displaced);

/* False only if the calling thread is certainly in no handler. It takes a system call a signal. */
bool signal_handler_may_be_running(void);

/* Runs the action's handler, if it has one. */
void signal_run_action(const struct sigaction *action, int number, siginfo_t *info, void *context);

/* Makes a descriptor send that signal to that thread when it has news. Sets errno if it fails. */
bool signal_on_news(int fd, pid_t tid, int number);

#endif
