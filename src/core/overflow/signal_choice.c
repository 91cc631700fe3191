#include "core/overflow/signal_choice.h"

#include "base/compiler.h"
#include "core/overflow/signals.h"
#include "core/registry/settings.h"

static const int harmless_signals[] = {SIGURG, SIGWINCH};

bool signal_is_blocked(int number)
{
    sigset_t blocked;

    return pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && sigismember(&blocked, number) == 1;
}

static int unused_signal(bool may_be_blocked)
{
    for (size_t i = 0; i < LENGTH_OF(harmless_signals); i++)
        if (signal_is_unused(harmless_signals[i]) &&
            (may_be_blocked || !signal_is_blocked(harmless_signals[i])))
            return harmless_signals[i];
    return 0;
}

/* A thread that blocks PAPI's signal too is likely to have blocked all, and only for now. */
int signal_for_counters(void)
{
    int number = unused_signal(false);

    if (!number && signal_is_blocked(OVERFLOW_SIGNAL))
        number = unused_signal(true);
    return number ? number : OVERFLOW_SIGNAL;
}

/* SIGPROF is PAPI's default, so a program may let only that one in. But gprof and others use it. */
int signal_for_poll_timer(void)
{
    int asked = settings.timer.itimer_sig;

    if (asked != SIGPROF || !signal_is_blocked(OVERFLOW_SIGNAL))
        return asked != SIGPROF ? asked : OVERFLOW_SIGNAL;
    int number = unused_signal(false);
    return number ? number : signal_is_blocked(SIGPROF) ? OVERFLOW_SIGNAL : SIGPROF;
}

bool signal_still_suits(int borrowed, int best)
{
    return !borrowed || (signal_is_borrowed(borrowed) &&
                         (!signal_is_blocked(borrowed) || signal_is_blocked(best)));
}
