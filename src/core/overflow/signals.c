#include "core/overflow/signals.h"

#include "base/compiler.h"
#include "base/error.h"

#include <limits.h>
#include <papi.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct loan {
    int borrowers;
    signal_handler *handler;
    struct sigaction original;
} loans[NSIG] BULKY;

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

bool signal_is_borrowed(int number)
{
    struct sigaction current;

    return sigaction(number, NULL, &current) == 0 && has_handler(&current) &&
           current.sa_sigaction == loans[number].handler;
}

bool signal_is_unused(int number)
{
    struct sigaction current;

    return sigaction(number, NULL, &current) == 0 &&
           !has_handler(signal_is_borrowed(number) ? &loans[number].original : &current);
}

int signal_borrow(int number, signal_handler *handler)
{
    struct loan *loan = &loans[number];
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};

    if (!signal_is_borrowed(number)) {
        sigaction(number, NULL, &loan->original);
        action.sa_flags |= loan->original.sa_flags & SA_ONSTACK;
        action.sa_mask = loan->original.sa_mask;
        if (sigaction(number, &action, NULL) != 0)
            return FAILF(PAPI_ESYS, "signal %d cannot be caught", number);
        loan->handler = handler;
    }
    loan->borrowers++;
    return PAPI_OK;
}

bool signal_take_pending(int number, siginfo_t *info)
{
    const struct timespec at_once = {0};
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, number);
    /* The C library's sigtimedwait is a point of cancellation. */
    return syscall(SYS_rt_sigtimedwait, &only, info, &at_once, NSIG / CHAR_BIT) == number;
}

/* One may be pending for the thread and one for the process. Those of timers and events are
 * dropped. */
static int take_programs_pending(int number, siginfo_t kept[2])
{
    int count = 0;

    while (count < 2 && signal_take_pending(number, &kept[count]))
        count += kept[count].si_code == SI_USER || kept[count].si_code == SI_TKILL ||
                 kept[count].si_code == SI_KERNEL;
    return count;
}

void signal_give_back(int number)
{
    struct loan *loan = &loans[number];
    struct sigaction current, ignore = {.sa_handler = SIG_IGN};

    if (--loan->borrowers > 0 || sigaction(number, NULL, &current) != 0 ||
        current.sa_sigaction != loan->handler)
        return;
    /* Ignoring a signal discards it wherever it is pending. The default action might be to die. */
    siginfo_t kept[2];
    int count = has_handler(&loan->original) ? 0 : take_programs_pending(number, kept);
    if (loan->original.sa_handler == SIG_DFL)
        sigaction(number, &ignore, NULL);
    sigaction(number, &loan->original, NULL);
    for (int i = 0; i < count; i++)
        if (kept[i].si_code == SI_TKILL)
            raise(number);
        else
            kill(getpid(), number);
}

void signal_pass_on(int number, siginfo_t *info, void *context)
{
    signal_run_action(&loans[number].original, number, info, context);
}
