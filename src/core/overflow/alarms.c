#include "core/overflow/alarms.h"

#include "base/notice.h"
#include "core/groups.h"
#include "core/handles.h"
#include "core/overflow/callbacks.h"
#include "core/overflow/counters.h"
#include "core/overflow/overflow.h"
#include "core/overflow/signal_choice.h"
#include "core/overflow/signals.h"
#include "core/registry/settings.h"
#include "core/scope.h"
#include "platform/clock.h"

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

/* Without the run lock, the set is being started or stopped. The counter keeps what is due. */
static bool lock_if_running(struct eventset *set, const ucontext_t *context)
{
    uintptr_t unlocked = 0;

    if (!set ||
        !atomic_compare_exchange_strong(&set->run_lock, &unlocked, (uintptr_t)arch_thread()))
        return false;
    if (set->is_running && !set->pause.frame)
        return true;
    if (set->is_running && set->owner == this_thread)
        callbacks_resume_if_left(set, context);
    eventset_run_unlock(set);
    return false;
}

/* Some counters wait after an interrupt until it is handled, so one within a start must come again.
 */
static void remind_after_start(const struct eventset *set)
{
    enum { LONG_ENOUGH_NS = 20000 };

    if (set && set->run_lock == (uintptr_t)arch_thread() && !set->is_running &&
        !set->is_write_locked && set->is_enabled)
        set_timer(&set->deferred_timer, LONG_ENOUGH_NS, 0);
}

static void on_interrupt(int number, ucontext_t *context)
{
    for (int component = 0; this_thread && component < this_thread->started_end; component++) {
        struct eventset *set = this_thread->started[component];
        if (!lock_if_running(set, context)) {
            remind_after_start(set);
            continue;
        }
        if (set->owner != this_thread || !set->deferred_timer.signal) {
            eventset_run_unlock(set);
        } else if (sigismember(&context->uc_sigmask, OVERFLOW_SIGNAL)) {
            set_timer(&set->deferred_timer, 1, 0);
            eventset_run_unlock(set);
        } else {
            callbacks_deliver(set, BY_INTERRUPT, number, context);
        }
    }
}

static void on_tick(struct eventset *set, ucontext_t *context)
{
    if (!lock_if_running(set, context))
        return;
    groups_rotate(set);
    if (set->owner != this_thread || !overflow_uses(set, BY_POLLING)) {
        eventset_run_unlock(set);
    } else if (sigismember(&context->uc_sigmask, settings.timer.itimer_sig)) {
        /* That is how PAPI's programs hold polled callbacks back. */
        set->held_ticks++;
        eventset_run_unlock(set);
    } else {
        callbacks_deliver(set, BY_POLLING, set->poll_timer.signal, context);
    }
}

/* How many sets have counters that send OVERFLOW_SIGNAL, as the program's descriptors may too. */
static atomic_int real_time_senders;

/* The signal of a descriptor has a code that says what its news is. */
static bool is_from_counter(const siginfo_t *info)
{
    int number = info->si_signo;

    return signal_is_from_interrupt_thread(info) ||
           ((number == OVERFLOW_SIGNAL ? real_time_senders > 0
                                       : number != settings.timer.itimer_sig) &&
            info->si_code >= POLL_IN && info->si_code <= POLL_HUP);
}

/* A timer of ours carries an address in its set's slot of the handle table: a poll timer's is odd.
 */
static void on_signal(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    uintptr_t offset = (uintptr_t)info->si_value.sival_ptr - (uintptr_t)handle_table.sets;
    bool is_from_timer = info->si_code == SI_TIMER && offset < sizeof handle_table.sets;

    if (is_from_timer && offset % 2)
        on_tick(handle_table.sets[offset / sizeof *handle_table.sets], context);
    /* Whoever sent it, one from a counter may have been merged into it. */
    else if (!handles_were_wiped())
        on_interrupt(number, context);
    if (!is_from_timer && !is_from_counter(info))
        signal_pass_on(number, info, context);
    errno = saved_errno;
}

static int open_alarm(const struct eventset *set, struct alarm *alarm, clockid_t clock, int number)
{
    struct sigevent event = {
        .sigev_notify = set->owner ? SIGEV_THREAD_ID : SIGEV_SIGNAL,
        .sigev_signo = number,
        .sigev_value.sival_ptr = (char *)handle_slot(set->handle) + (alarm == &set->poll_timer),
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

int alarms_choose_signal(struct eventset *set)
{
    for (int i = 0; i < set->entry_count; i++)
        if (overflow_period(set, &set->entries[i])) {
            int number = signal_for_counters(), status = signal_borrow(number, on_signal);
            set->interrupt_signal = status == PAPI_OK ? number : 0;
            real_time_senders += set->interrupt_signal == OVERFLOW_SIGNAL;
            return status;
        }
    return PAPI_OK;
}

static void give_back_interrupt_signal(struct eventset *set)
{
    if (set->interrupt_signal)
        signal_give_back(set->interrupt_signal);
    real_time_senders -= set->interrupt_signal == OVERFLOW_SIGNAL;
    set->interrupt_signal = 0;
}

/* The wall clock interrupts sleeps, so it serves only where the work may be in another process. */
static clockid_t poll_timer_clock(const struct eventset *set, bool for_rotation)
{
    if (settings.timer.itimer_num == ITIMER_REAL ||
        (for_rotation && !scope_is_caller_alone(&set->options)))
        return CLOCK_MONOTONIC;
    return set->options.inherits ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID;
}

int alarms_open(struct eventset *set, bool for_rotation)
{
    int status = PAPI_OK;

    overflow_choose_sources(set);
    if (!overflow_uses(set, BY_INTERRUPT))
        give_back_interrupt_signal(set);
    else if (!set->deferred_timer.signal)
        status = open_alarm(set, &set->deferred_timer, CLOCK_MONOTONIC, OVERFLOW_SIGNAL);
    if (status == PAPI_OK)
        status = callbacks_prepare(set);
    bool polls = overflow_uses(set, BY_POLLING);
    if (status != PAPI_OK || (!polls && !for_rotation))
        return status;
    int slice_ns = set->options.slice_ns ? set->options.slice_ns : settings.slice_ns;
    set->tick_ns =
        !for_rotation || (polls && settings.timer.ns < slice_ns) ? settings.timer.ns : slice_ns;
    if (set->poll_timer.signal)
        return PAPI_OK;
    return open_alarm(set, &set->poll_timer, poll_timer_clock(set, for_rotation),
                      signal_for_poll_timer());
}

void alarms_close(struct eventset *set, bool in_forked_child)
{
    give_back_interrupt_signal(set);
    close_alarm(&set->deferred_timer, in_forked_child);
    close_alarm(&set->poll_timer, in_forked_child);
}

/* Runs that are shorter than the interval would never see a tick. */
int alarms_start(struct eventset *set)
{
    enum { AFTER_THE_START_NS = 20000 };
    int status = overflow_resume(set);

    set->held_ticks = 0;
    set->has_lost_interrupt = set->has_delivered = false;
    if (status == PAPI_OK && set->poll_timer.signal)
        set_timer(&set->poll_timer,
                  overflow_is_due(set, BY_POLLING) ? AFTER_THE_START_NS : set->tick_ns,
                  set->tick_ns);
    return status;
}

void alarms_stop(struct eventset *set)
{
    set_timer(&set->poll_timer, 0, 0);
}

bool alarms_suit_program(const struct eventset *set)
{
    if ((!set->deferred_timer.signal && !set->poll_timer.signal) || callbacks_are_running())
        return true;
    return signal_still_suits(set->deferred_timer.signal, set->deferred_timer.signal) &&
           signal_still_suits(set->interrupt_signal, signal_for_counters()) &&
           signal_still_suits(set->poll_timer.signal, signal_for_poll_timer());
}

static bool was_taken(int number)
{
    return number && !signal_is_borrowed(number);
}

int alarms_judge(const struct eventset *set)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    bool lacks_interrupt = overflow_is_due(set, BY_INTERRUPT);

    if (callbacks_are_running())
        return PAPI_OK;
    for (int i = 0; lacks_interrupt && i < set->entry_count; i++)
        if (set->entries[i].sampler.overflow_counters &&
            !overflow_counters_read(&set->entries[i], &(long long){0}))
            return FAIL(PAPI_ESYS, "samples were lost, since their counter cannot be read; the "
                                   "program may have closed its descriptor");
    if ((lacks_interrupt && (set->has_lost_interrupt || was_taken(set->interrupt_signal) ||
                             was_taken(set->deferred_timer.signal))) ||
        ((set->rotates || overflow_is_due(set, BY_POLLING)) && was_taken(set->poll_timer.signal)))
        return FAIL(PAPI_ECLOST,
                    "the program took over the signal behind the set's samples or turns while it "
                    "ran; the counts are stored, and the next start finds another way");
    if (lacks_interrupt && signal_is_blocked(OVERFLOW_SIGNAL) && !set->has_delivered)
        notice_once(&warned, "a set was stopped with all its samples held back, since the thread "
                             "blocks SIGRTMIN+2; they come only in a run that lets it in");
    if (signal_is_blocked(OVERFLOW_SIGNAL) ||
        !((lacks_interrupt && signal_is_blocked(set->interrupt_signal)) ||
          (set->held_ticks > 1 && !set->has_delivered &&
           signal_is_blocked(settings.timer.itimer_sig))))
        return PAPI_OK;
    return FAIL(PAPI_ECLOST,
                "no sample could be delivered, since the thread blocks SIGPROF, or has "
                "blocked SIGURG or SIGWINCH since the start; the counts are stored");
}
