#include "core/overflow/callbacks.h"

#include "base/notice.h"
#include "core/groups.h"
#include "core/overflow/counters.h"
#include "core/overflow/exclusion.h"
#include "core/overflow/overflow.h"
#include "core/overflow/signals.h"
#include "platform/clock.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static THREAD_LOCAL uintptr_t handlers_frame;

/*
 * The kernel gives the counters to the groups that are enabled first, so switching a multiplexed
 * set off and on would upset its turns. Such a set counts on, and the pause is subtracted.
 */
int callbacks_prepare(struct eventset *set)
{
    if (set->at_pause || !overflow_state(set) || !set->options.multiplexes || set->rotates ||
        set->options.inherits)
        return PAPI_OK;
    set->at_pause = calloc(set->plan.words, sizeof *set->at_pause);
    return set->at_pause ? PAPI_OK : FAIL_NO_MEMORY();
}

/* The children of an inheriting set would work on, uncounted. */
static void pause_set(struct eventset *set)
{
    if (set->at_pause) {
        exclusion_begin(set);
    } else if (!set->options.inherits) {
        groups_disable(set);
    }
}

static void resume_set(struct eventset *set)
{
    set->pause.frame = 0;
    if (set->at_pause) {
        exclusion_end(set);
    } else {
        groups_enable(set);
    }
}

/* Stacks grow downwards. */
static bool is_below(uintptr_t frame)
{
    enum { DEEPEST_CALLBACK = 1 << 20 };

    return frame && frame - (uintptr_t)__builtin_frame_address(0) < DEEPEST_CALLBACK;
}

bool callbacks_are_running(void)
{
    return is_below(handlers_frame);
}

static void note_lasting_pause(struct eventset *set)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;

    if (set->at_pause || set->options.inherits)
        return;
    set->pause.was_left = true;
    notice_once(&warned, "an overflow handler jumped out and left its signal blocked, so counting "
                         "has paused; use sigsetjmp(env, 1)");
}

/*
 * A caller that is above the handler's frame has left it for sure. One that is deeper, or on
 * another thread, cannot tell a slow callback from a jump.
 */
bool callbacks_may_have_left(struct eventset *set)
{
    enum { LONGEST_SURE_PAUSE_NS = 100000 };

    if (set->owner == this_thread && !is_below(set->pause.frame))
        note_lasting_pause(set);
    return !set->at_pause && !set->options.inherits &&
           clock_ns(CLOCK_MONOTONIC) - set->pause.since_ns > LONGEST_SURE_PAUSE_NS;
}

void callbacks_resume_if_left(struct eventset *set, const ucontext_t *context)
{
    if (sigismember(&context->uc_sigmask, set->pause.signal))
        return;
    /* siglongjmp restores the mask before it jumps, and so this signal lands below the first. */
    if ((uintptr_t)(context + 1) > set->pause.frame)
        note_lasting_pause(set);
    handlers_frame = 0;
    resume_set(set);
}

/* If some other signal of that number came first, it must still be handled. */
static void take_back_signal(int number)
{
    siginfo_t info;

    if (signal_take_pending(number, &info) && !signal_is_from_interrupt_thread(&info))
        syscall(SYS_rt_tgsigqueueinfo, getpid(), this_thread->tid, number, &info);
}

static int64_t count_due(const struct eventset *set, struct entry *entry)
{
    struct sampler *sampler = &entry->sampler;
    int64_t lead = 0;

    if (overflow_read_count(set, entry, &sampler->last_seen) != PAPI_OK)
        return 0;
    /* The program counter of another event's interrupt would say nothing about this one. */
    if (sampler->overflow_counters &&
        !overflow_counters_have_fired(entry, sampler->last_seen, &lead))
        return 0;
    /* An overflow counter gains a little with each pause, so its interrupt may be that much early.
     */
    lead = lead < sampler->threshold / 2 ? lead : sampler->threshold / 2;
    /* A value that fell earns samples as soon as it rises again. */
    if (sampler->last_seen < sampler->delivered && !entry->is_count)
        sampler->delivered = sampler->last_seen;
    return advance((uint64_t)sampler->last_seen + (uint64_t)lead, (uint64_t)sampler->delivered) /
           sampler->threshold;
}

/* Some counters cannot pause. Were callbacks to earn callbacks, the program might never go on. */
static void excuse_callbacks(const struct eventset *set, struct entry *entry)
{
    int64_t counted;

    if (overflow_read_count(set, entry, &counted) == PAPI_OK)
        entry->sampler.delivered += counted - entry->sampler.last_seen;
}

static bool is_same_pause(const struct eventset *set, unsigned run)
{
    return set->is_running && set->run == run && set->pause.frame;
}

/* A callback may stop the set, restart it or even destroy it, so the run lock is let go meanwhile.
 */
static bool call_back(struct eventset *set, int position, ucontext_t *context)
{
    PAPI_overflow_handler_t handler = set->overflow_handler;
    uintptr_t outer_frame = handlers_frame;
    unsigned run = set->run;
    int handle = set->handle;

    handlers_frame = set->pause.frame;
    set->pause.since_ns = clock_ns(CLOCK_MONOTONIC);
    eventset_run_unlock(set);
    handler(handle, arch_program_counter(context), (long long)(1ULL << position), context);
    handlers_frame = outer_frame;
    if (eventset_run_lock(set) != PAPI_OK)
        return false;
    if (is_same_pause(set, run))
        return true;
    eventset_run_unlock(set);
    return false;
}

/* Callbacks that were held back may jump to a mask that blocks OVERFLOW_SIGNAL again. */
static int block_signal_for_jumps(const struct eventset *set, int handled,
                                  const ucontext_t *context)
{
    int number = set->interrupt_signal;
    sigset_t only;

    if (!number || number == handled || sigismember(&context->uc_sigmask, number))
        return handled;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    return number;
}

void callbacks_deliver(struct eventset *set, enum sample_source source, int signal,
                       ucontext_t *context)
{
    bool has_sent_signal = false;

    pause_set(set);
    set->has_delivered = true;
    set->pause.since_ns = clock_ns(CLOCK_MONOTONIC);
    set->pause.signal = signal = block_signal_for_jumps(set, signal, context);
    set->pause.frame = (uintptr_t)__builtin_frame_address(0);
    for (int position = 0; position < set->entry_count; position++) {
        struct entry *entry = &set->entries[position];
        struct sampler *sampler = &entry->sampler;
        int64_t due = sampler->source == source ? count_due(set, entry) : 0;
        if (due == 0)
            continue;
        if (sampler->profile.region_count) {
            sampler->delivered += due * sampler->threshold;
            histogram_add(&sampler->profile, arch_program_counter(context), (uint64_t)due);
            due = 0;
        } else if (!has_sent_signal) {
            interrupt_thread(this_thread->tid, signal);
            has_sent_signal = true;
        }
        for (; due > 0; due--) {
            sampler->delivered += sampler->threshold;
            if (!call_back(set, position, context))
                return;
        }
        if (source == BY_POLLING)
            excuse_callbacks(set, entry);
    }
    /* Another set's interrupt may have been merged into it. */
    if (has_sent_signal && this_thread->started_end == 1)
        take_back_signal(signal);
    resume_set(set);
    eventset_run_unlock(set);
}
