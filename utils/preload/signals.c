/* Shares the timer's signal with a program that handles, resets or waits for every signal. */
#include "hooks.h"
#include "thread_timer.h"

#include <dlfcn.h>
#include <stddef.h>
#include <sys/signalfd.h>

static __typeof__(sigaction) *next_sigaction;
static __typeof__(signal) *next_signal, *next_sysv_signal, *next_sigset;
static __typeof__(sigwait) *next_sigwait;
static __typeof__(sigtimedwait) *next_sigtimedwait;
static __typeof__(signalfd) *next_signalfd;

static bool is_taken_over;
static struct sigaction programs_action;

/* Other libraries' constructors may call the wrappers before this library's has run. */
static void find_next(void)
{
    if (next_sigaction)
        return;
    FIND_NEXT(signal);
    FIND_NEXT(sysv_signal);
    FIND_NEXT(sigset);
    FIND_NEXT(sigwait);
    FIND_NEXT(sigtimedwait);
    FIND_NEXT(signalfd);
    FIND_NEXT(sigaction);
}

static void handle(int number, siginfo_t *info, void *context)
{
    if (thread_timer_handle(info, context))
        return;
    const struct sigaction action = programs_action;
    if (action.sa_handler == SIG_DFL) {
        next_sigaction(number, &action, NULL);
        raise(number);
    } else if (action.sa_handler != SIG_IGN && action.sa_flags & SA_SIGINFO) {
        action.sa_sigaction(number, info, context);
    } else if (action.sa_handler != SIG_IGN) {
        action.sa_handler(number);
    }
}

bool signals_take_over(void)
{
    struct sigaction action = {.sa_sigaction = handle,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};

    find_next();
    /* A handler that left by siglongjmp would leave a slot half filled. */
    sigfillset(&action.sa_mask);
    return is_taken_over = next_sigaction(TIMER_SIGNAL, &action, &programs_action) == 0;
}

static bool is_ours(int number)
{
    find_next();
    return is_taken_over && number == TIMER_SIGNAL;
}

static sighandler_t note_handler(sighandler_t handler)
{
    sighandler_t former = programs_action.sa_handler;

    programs_action = (struct sigaction){.sa_handler = handler};
    return former;
}

static const sigset_t *without_ours(const sigset_t *wanted, sigset_t *copy)
{
    if (!is_ours(TIMER_SIGNAL))
        return wanted;
    *copy = *wanted;
    sigdelset(copy, TIMER_SIGNAL);
    return copy;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names
EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *former)
{
    if (!is_ours(number))
        return next_sigaction(number, action, former);
    const struct sigaction before = programs_action;
    if (action)
        programs_action = *action;
    if (former)
        *former = before;
    return 0;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    return is_ours(number) ? note_handler(handler) : next_signal(number, handler);
}

EXPORTED sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return is_ours(number) ? note_handler(handler) : next_sysv_signal(number, handler);
}

/* It is what signal means in strict ISO C. NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*)
 */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return is_ours(number) ? note_handler(handler) : next_sysv_signal(number, handler);
}

EXPORTED sighandler_t sigset(int number, sighandler_t handler)
{
    return is_ours(number) && handler != SIG_HOLD ? note_handler(handler)
                                                  : next_sigset(number, handler);
}

EXPORTED int sigaltstack(const stack_t *wanted, stack_t *former)
{
    return thread_timer_swap_stack(wanted, former);
}

EXPORTED int sigwait(const sigset_t *set, int *number)
{
    sigset_t copy;

    set = without_ours(set, &copy);
    return next_sigwait(set, number);
}

EXPORTED int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    sigset_t copy;

    set = without_ours(set, &copy);
    return next_sigtimedwait(set, info, timeout);
}

EXPORTED int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return sigtimedwait(set, info, NULL);
}

EXPORTED int signalfd(int fd, const sigset_t *set, int flags)
{
    sigset_t copy;

    set = without_ours(set, &copy);
    return next_signalfd(fd, set, flags);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
