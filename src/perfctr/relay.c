#include "perfctr/relay.h"

#include "perfctr/registry.h"
#include "platform/signals.h"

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
    const struct pctr_counters *counters = &perfctr->counters;

    for (unsigned slot = 0; slot < counters->ledger.slots; slot++)
        if (info->si_code == POLL_HUP && info->si_fd == counters->fds.slots[slot])
            return true;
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

int pctr_relay_install(int program_signal)
{
    struct carrier *carrier = &carriers[program_signal == carriers[0].signal];
    int result = signal_take_over(carrier->signal, relay, &carrier->displaced);

    return result < 0 ? result : carrier->signal;
}
