#include "core/alarms.h"

#include "core/groups.h"
#include "core/handles.h"
#include "core/sampling.h"
#include "core/scope.h"
#include "core/signals.h"
#include "platform/clock.h"
#include "setup/settings.h"

#include <errno.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>

static void set_timer(const struct alarm *alarm, int first_ns, int interval_ns)
{
    struct itimerspec times = {
        .it_value = {first_ns / NS_PER_SECOND, first_ns % NS_PER_SECOND},
        .it_interval = {interval_ns / NS_PER_SECOND, interval_ns % NS_PER_SECOND}};

    if (alarm->signal)
        timer_settime(alarm->timer, 0, &times, NULL);
}

/* Without the claim, the set is being started or stopped. The counter keeps what is due. */
static bool claim_if_running(struct eventset *set)
{
    uintptr_t unclaimed = 0;

    if (!set || !atomic_compare_exchange_strong(&set->claim, &unclaimed, (uintptr_t)arch_thread()))
        return false;
    /* It is paused if this signal interrupted one of its callbacks. */
    if (set->is_running && set->is_enabled)
        return true;
    eventset_release(set);
    return false;
}

/* Some counters wait after an interrupt until it is handled, so one within a start must come again.
 */
static void remind_after_start(const struct eventset *set)
{
    enum { LONG_ENOUGH_NS = 20000 };

    if (set && set->claim == (uintptr_t)arch_thread() && !set->is_running && !set->is_changing &&
        set->is_enabled)
        set_timer(&set->reminder, LONG_ENOUGH_NS, 0);
}

static void on_interrupt(ucontext_t *context)
{
    for (int component = 0; this_thread && component < this_thread->started_end; component++) {
        struct eventset *set = this_thread->started[component];
        if (!claim_if_running(set)) {
            remind_after_start(set);
            continue;
        }
        if (set->owner != this_thread || !set->reminder.signal) {
            eventset_release(set);
        } else if (sigismember(&context->uc_sigmask, OVERFLOW_SIGNAL)) {
            set_timer(&set->reminder, 1, 0);
            eventset_release(set);
        } else {
            sampling_deliver(set, BY_INTERRUPT, context);
        }
    }
}

static void on_tick(struct eventset *set, ucontext_t *context)
{
    if (!claim_if_running(set))
        return;
    groups_rotate(set);
    if (set->owner == this_thread && sampling_uses(set, BY_POLLING))
        sampling_deliver(set, BY_POLLING, context);
    else
        eventset_release(set);
}

/* A timer of ours carries the address of its set's place in the handle table. */
static int handle_of_timer(const siginfo_t *info)
{
    uintptr_t offset = (uintptr_t)info->si_value.sival_ptr - (uintptr_t)handle_table.sets;

    if (info->si_code != SI_TIMER || offset >= sizeof handle_table.sets)
        return PAPI_NULL;
    return (int)(offset / sizeof *handle_table.sets);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno, handle = handle_of_timer(info);

    /* Whoever sent it, one from a counter may have been merged into it. */
    if ((number == INTERRUPT_SIGNAL || number == OVERFLOW_SIGNAL) && !handles_were_wiped())
        on_interrupt(context);
    else
        on_tick(handle_lookup(handle), context);
    if (handle == PAPI_NULL && !signal_is_interrupt(info))
        signal_pass_on(number, info, context);
    errno = saved_errno;
}

static int open_alarm(const struct eventset *set, struct alarm *alarm, clockid_t clock, int number)
{
    struct sigevent event = {
        .sigev_notify = set->owner ? SIGEV_THREAD_ID : SIGEV_SIGNAL,
        .sigev_signo = number,
        .sigev_value.sival_ptr = &handle_table.sets[set->handle],
    };

    /* glibc gives this field no public name. */
    event._sigev_un._tid = set->owner ? set->owner->tid : 0;
    if (timer_create(clock, &event, &alarm->timer) != 0)
        return FAILF(PAPI_ESYS, "no timer can be created: %s; see ulimit -i", strerror(errno));
    int status = signal_borrow(number, on_signal);
    if (status == PAPI_OK)
        alarm->signal = number;
    else
        timer_delete(alarm->timer);
    return status;
}

static void close_alarm(struct alarm *alarm, bool in_forked_child)
{
    if (!alarm->signal)
        return;
    if (!in_forked_child)
        timer_delete(alarm->timer);
    signal_give_back(alarm->signal);
    alarm->signal = 0;
}

static int open_reminder(struct eventset *set)
{
    int status = signal_borrow(INTERRUPT_SIGNAL, on_signal);

    if (status == PAPI_OK &&
        (status = open_alarm(set, &set->reminder, CLOCK_MONOTONIC, OVERFLOW_SIGNAL)) != PAPI_OK)
        signal_give_back(INTERRUPT_SIGNAL);
    return status;
}

/* The wall clock interrupts sleeps, so it serves only where the work may be in another process. */
static clockid_t ticker_clock(const struct eventset *set, bool for_rotation)
{
    if (settings.timer.itimer_num == ITIMER_REAL ||
        (for_rotation && !scope_is_caller_alone(&set->options)))
        return CLOCK_MONOTONIC;
    return set->options.inherits ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID;
}

int alarms_open(struct eventset *set, bool for_rotation)
{
    int status = PAPI_OK;

    sampling_choose_sources(set);
    if (!set->reminder.signal && sampling_uses(set, BY_INTERRUPT))
        status = open_reminder(set);
    bool polls = sampling_uses(set, BY_POLLING);
    if (status != PAPI_OK || (!polls && !for_rotation))
        return status;
    int slice_ns = set->options.slice_ns ? set->options.slice_ns : settings.slice_ns;
    set->tick_ns =
        !for_rotation || (polls && settings.timer.ns < slice_ns) ? settings.timer.ns : slice_ns;
    if (set->ticker.signal)
        return PAPI_OK;
    return open_alarm(set, &set->ticker, ticker_clock(set, for_rotation),
                      settings.timer.itimer_sig);
}

void alarms_close(struct eventset *set, bool in_forked_child)
{
    if (set->reminder.signal)
        signal_give_back(INTERRUPT_SIGNAL);
    close_alarm(&set->reminder, in_forked_child);
    close_alarm(&set->ticker, in_forked_child);
}

int alarms_start(struct eventset *set)
{
    int status = sampling_restart(set);

    if (status == PAPI_OK)
        set_timer(&set->ticker, set->tick_ns, set->tick_ns);
    return status;
}

void alarms_stop(struct eventset *set)
{
    set_timer(&set->ticker, 0, 0);
}
