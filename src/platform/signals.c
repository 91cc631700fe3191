#include "platform/signals.h"

#include <errno.h>
#include <fcntl.h>

int signal_take_over(int number, signal_handler *handler, struct sigaction *displaced)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction current;

    if (sigaction(number, NULL, &current) != 0)
        return -errno;
    if (current.sa_sigaction == handler)
        return 0;
    *displaced = current;
    action.sa_flags |= current.sa_flags & SA_ONSTACK;
    sigfillset(&action.sa_mask);
    return sigaction(number, &action, NULL) == 0 ? 0 : -errno;
}

void signal_run_action(const struct sigaction *action, int number, siginfo_t *info, void *context)
{
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN)
        return;
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, info, context);
    else
        action->sa_handler(number);
}

/* The owner and the signal come first, or early news would send SIGIO to the process. */
bool signal_on_news(int fd, pid_t tid, int number)
{
    struct f_owner_ex owner = {.type = F_OWNER_TID, .pid = tid};

    return fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, number) == 0 &&
           fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

/* A signal is blocked while its handler runs, unless the handler was installed otherwise. */
bool signal_handler_may_be_running(void)
{
    struct sigaction action;
    sigset_t blocked;
    int saved_errno = errno;
    bool may_be = false;

    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG && !may_be; number++)
        if (sigaction(number, NULL, &action) == 0)
            may_be = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
                     (sigismember(&blocked, number) || action.sa_flags & SA_NODEFER);
    errno = saved_errno;
    return may_be;
}
