#include "relay.h"

#include "platform/signals.h"
#include "registry.h"

#include <unistd.h>

/* SIGURG is the second choice, since libpapi uses it. */
static struct carrier {
    int signal;
    struct sigaction displaced;
} carriers[] = {{.signal = SIGWINCH}, {.signal = SIGURG}};

static void announce(struct vperfctr *perfctr)
{
    unsigned slots = pctr_take_overflows(perfctr);
    siginfo_t info;

    if (!slots || !perfctr->counters.opened.si_signo)
        return;
    memset(&info, 0, sizeof info);
    info.si_signo = perfctr->counters.opened.si_signo;
    info.si_code = SI_PMC_OVF;
    info.si_pmc_ovf_mask = (int)slots;
    /* It is blocked until this handler returns, and so arrives with the program's own context. */
    syscall(SYS_rt_tgsigqueueinfo, getpid(), perfctr->target.task.tid, info.si_signo, &info);
}

static void pass_on(int signal, siginfo_t *info, void *context)
{
    /* The displaced handler may pass signals on to this one in turn. */
    static THREAD_LOCAL const siginfo_t *in_transit;
    const struct sigaction *displaced = &carriers[signal != carriers[0].signal].displaced;

    if (in_transit == info)
        return;
    in_transit = info;
    signal_run_action(displaced, signal, info, context);
    in_transit = NULL;
}

static bool is_from(const struct vperfctr *perfctr, const siginfo_t *info)
{
    const struct perf_group *group = &perfctr->counters.events.slots;

    if (info->si_code != POLL_HUP && info->si_code != POLL_IN)
        return false;
    for (int member = 0; member < group->size; member++)
        if (info->si_fd == group->members[member].fd)
            return perf_fd_is(info->si_fd, group->members[member].id);
    return false;
}

static void relay(int signal, siginfo_t *info, void *context)
{
    struct vperfctr *perfctr = pctr_registry_own();
    int saved_errno = errno;

    /* Whoever sent it, an overflow's signal may have merged with it. */
    if (perfctr)
        announce(perfctr);
    errno = saved_errno;
    if (!perfctr || !is_from(perfctr, info))
        pass_on(signal, info, context);
}

enum use { UNUSED, BY_RELAY, BY_PROGRAM };

static enum use use_of(int signal)
{
    struct sigaction action;

    if (sigaction(signal, NULL, &action) != 0)
        return BY_PROGRAM;
    if (action.sa_sigaction == relay)
        return BY_RELAY;
    return action.sa_handler == SIG_DFL ? UNUSED : BY_PROGRAM;
}

/* In the program's handler its own signal is blocked, and perhaps all others, but not for long. */
static bool is_held_back(int carrier, int program_signal, const sigset_t *blocked)
{
    return blocked && sigismember(blocked, carrier) == 1 &&
           !(program_signal && sigismember(blocked, program_signal) == 1);
}

bool pctr_relay_hears(int carrier, int program_signal, const sigset_t *blocked)
{
    return carrier && !is_held_back(carrier, program_signal, blocked) &&
           use_of(carrier) == BY_RELAY;
}

/* 0 if it cannot serve. One that the program has no use for is best, and then one that is shared.
 */
static int merit_of(const struct carrier *carrier, int program_signal, const sigset_t *blocked)
{
    if (carrier->signal == program_signal || is_held_back(carrier->signal, program_signal, blocked))
        return 0;
    enum use use = use_of(carrier->signal);
    bool is_free = use == UNUSED || (use == BY_RELAY && carrier->displaced.sa_handler == SIG_DFL);
    bool is_open = !blocked || sigismember(blocked, carrier->signal) != 1;
    return 1 + is_free + 2 * is_open;
}

int pctr_relay_choose(int present, int program_signal, const sigset_t *blocked)
{
    if (pctr_relay_hears(present, program_signal, blocked))
        return present;
    int first = merit_of(&carriers[0], program_signal, blocked);
    int second = merit_of(&carriers[1], program_signal, blocked);
    if (!first && !second)
        return -EBUSY;
    struct carrier *carrier = &carriers[second > first];
    int result = signal_take_over(carrier->signal, relay, &carrier->displaced);
    return result < 0 ? result : carrier->signal;
}
