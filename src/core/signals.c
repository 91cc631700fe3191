#include "core/signals.h"

#include "base/compiler.h"
#include "base/error.h"

#include <papi.h>
#include <stddef.h>

static struct loan {
    int borrowers;
    signal_handler *handler;
    struct sigaction original;
} loans[NSIG] BULKY;

int signal_borrow(int number, signal_handler *handler)
{
    struct loan *loan = &loans[number];
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};

    if (loan->borrowers == 0) {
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

void signal_give_back(int number)
{
    struct loan *loan = &loans[number];
    struct sigaction current, ignore = {.sa_handler = SIG_IGN};

    if (--loan->borrowers > 0 || sigaction(number, NULL, &current) != 0 ||
        current.sa_sigaction != loan->handler)
        return;
    /* Ignoring a signal discards it wherever it is pending. The default action might be to die. */
    if (loan->original.sa_handler == SIG_DFL)
        sigaction(number, &ignore, NULL);
    sigaction(number, &loan->original, NULL);
}

void signal_pass_on(int number, siginfo_t *info, void *context)
{
    signal_run_action(&loans[number].original, number, info, context);
}
