/* Variables, callbacks and created counters. */
#include "counters.h"

#include "publishing.h"

typedef void ringer(pid_t tid, int signal);

static _Atomic(ringer *) ring_thread;

static int publish_counter(papi_handle_t handle, const char *name, int mode,
                           struct publication publication, void **counter)
{
    if (mode & ~(PAPI_SDE_RW | PAPI_SDE_INSTANT) || publication.type < PAPI_SDE_long_long ||
        publication.type > PAPI_SDE_float)
        return sde_fail(SDE_EINVAL, name, "the mode or the type is none of PAPI_SDE_");
    publication.is_writable = mode & PAPI_SDE_RW;
    publication.kind = (mode & PAPI_SDE_INSTANT ? TALLY_VALUE_IS_GAUGE : 0U) |
                       (publication.type >= PAPI_SDE_double ? TALLY_VALUE_IS_REAL : 0U);
    return publish_handle(handle, name, publication, counter);
}

int papi_sde_register_counter(papi_handle_t handle, const char *name, int mode, int type,
                              void *variable)
{
    struct publication publication = {VARIABLE, .type = type, .pointer = variable};

    return variable ? publish_counter(handle, name, mode, publication, NULL)
                    : sde_fail(SDE_EINVAL, name, "the variable is NULL");
}

int papi_sde_register_counter_cb(papi_handle_t handle, const char *name, int mode, int type,
                                 papi_sde_fptr_t callback, void *argument)
{
    struct publication publication = {CALLBACK, .type = type, .pointer = argument,
                                      .callback = callback};

    return callback ? publish_counter(handle, name, mode, publication, NULL)
                    : sde_fail(SDE_EINVAL, name, "the callback is NULL");
}

int papi_sde_create_counter(papi_handle_t handle, const char *name, int mode, void **counter)
{
    return publish_counter(handle, name, mode, (struct publication){.source = CREATED}, counter);
}

static void ring(const struct sde_event *event)
{
    pid_t tid = event->alarm_thread;

    if (tid)
        ring_thread(tid, event->alarm_signal);
}

/* Of the threads that pass the mark together, the one that moves it rings. */
static COLD NOINLINE int pass_alarm(struct sde_event *event, long long now)
{
    long long mark = event->alarm_at, period = event->alarm_period;

    if (period <= 0 || now < mark)
        return SDE_OK;
    uint64_t excess = ((uint64_t)now - (uint64_t)mark) % (uint64_t)period;
    if (atomic_compare_exchange_strong(&event->alarm_at, &mark,
                                       wrapping_sum(now, period - (long long)excess)))
        ring(event);
    return SDE_OK;
}

static COLD NOINLINE int refuse_handle(void)
{
    return sde_fail(SDE_EINVAL, NULL, "the handle is not that of a created counter");
}

int papi_sde_inc_counter(void *counter, long long increment)
{
    struct sde_event *event = counter;

    if (UNLIKELY(!event || LOAD_RELAXED(event->source) != CREATED))
        return refuse_handle();
    long long now = wrapping_sum(
        atomic_fetch_add_explicit(&event->count, increment, memory_order_relaxed), increment);
    return LIKELY(now < LOAD_RELAXED(event->alarm_at)) ? SDE_OK : pass_alarm(event, now);
}

int papi_sde_reset_counter(void *counter)
{
    struct sde_event *event = counter;

    if (!event || event->source != CREATED)
        return refuse_handle();
    event->count = 0;
    /* The client must see the fall, to count its next period from here. */
    long long period = event->alarm_period;
    if (period) {
        event->alarm_at = period;
        ring(event);
    }
    return SDE_OK;
}

bool counter_set_alarm(struct sde_event *event, void *owner, long long period, long long first,
                       ringer *ring_with)
{
    void *holder = NULL;

    if ((period && event->source != CREATED) ||
        (!atomic_compare_exchange_strong(&event->alarm_owner, &holder, owner) && holder != owner))
        return false;
    ring_thread = ring_with;
    event->alarm_thread = 0;
    event->alarm_period = period;
    event->alarm_at = period ? wrapping_sum(event->count, first) : LLONG_MAX;
    if (!period)
        event->alarm_owner = NULL;
    return true;
}

void counter_aim_alarm(struct sde_event *event, pid_t tid, int signal)
{
    event->alarm_signal = signal;
    event->alarm_thread = tid;
}
