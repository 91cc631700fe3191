#include "reading.h"

/* A walk through a group that is a gauge, which meets its counters in the same order each time. */
struct walk {
    const struct sde_baselines *baselines;
    int next;
};

enum source event_hold(struct sde_event *event)
{
    if (event->source == WITHDRAWN)
        return WITHDRAWN;
    event->readers++;
    enum source source = event->source;
    if (source == WITHDRAWN)
        event->readers--;
    return source;
}

void event_release(struct sde_event *event)
{
    event->readers--;
}

/* A sum of counters is a counter. Any other group is a gauge. */
unsigned event_kind(const struct sde_event *event)
{
    unsigned kind = event->kind;

    for (const struct membership *at = event->source == GROUP ? event->members : NULL; at;
         at = at->next)
        kind |= event_kind(at->member);
    return kind;
}

/* The owner writes with no regard for readers, so each type is loaded in one piece. */
static long long load_variable(const void *variable, int type)
{
    double real;
    float single;

    switch (type) {
    case PAPI_SDE_int:
        return __atomic_load_n((const int *)variable, __ATOMIC_RELAXED);
    case PAPI_SDE_double:
        __atomic_load((const double *)variable, &real, __ATOMIC_RELAXED);
        return bits_of_real(real);
    case PAPI_SDE_float:
        __atomic_load((const float *)variable, &single, __ATOMIC_RELAXED);
        return bits_of_real(real_of_single(single));
    default:
        return __atomic_load_n((const long long *)variable, __ATOMIC_RELAXED);
    }
}

static long long call_back(const struct publication *as)
{
    long long result = as->callback(as->pointer);
    float single;

    if (as->type != PAPI_SDE_float)
        return result;
    memcpy(&single, &result, sizeof single);
    return bits_of_real(real_of_single(single));
}

static long long sample(const struct sde_event *event)
{
    const struct publication *as = &event->as;

    switch (as->source) {
    case VARIABLE:
        return load_variable(as->pointer, as->type);
    case CALLBACK:
        return call_back(as);
    case RECORDED_COUNT:
    case QUANTILE:
        return ((const struct sde_event *)as->pointer)->count;
    default:
        return event->count;
    }
}

/* One that joined since the baseline is not in it, and counts from 0. */
static long long baseline_of(struct walk *walk, const struct membership *membership)
{
    for (int i = walk->next; walk->baselines && i < walk->baselines->count; i++)
        if (walk->baselines->each[i].membership == membership) {
            walk->next = i + 1;
            return walk->baselines->each[i].value;
        }
    return 0;
}

static long long combine(unsigned kind, int operation, long long left, long long right)
{
    bool is_less = kind & TALLY_VALUE_IS_REAL
                       ? real_is_less(real_from_bits(left), real_from_bits(right))
                       : left < right;

    if (operation == PAPI_SDE_SUM)
        return value_sum(kind, left, right);
    return is_less == (operation == PAPI_SDE_MIN) ? left : right;
}

static enum sde_outcome read_in(struct walk *walk, struct sde_event *event, long long *value);

static enum sde_outcome read_group(struct walk *walk, const struct sde_event *group,
                                   long long *value)
{
    unsigned kind = event_kind(group);
    enum sde_outcome outcome = SDE_ABSENT;

    for (const struct membership *at = group->members; at; at = at->next) {
        unsigned member_kind = event_kind(at->member);
        long long part;
        if (read_in(walk, at->member, &part) != SDE_READ)
            continue;
        if (kind & TALLY_VALUE_IS_GAUGE && !(member_kind & TALLY_VALUE_IS_GAUGE))
            part = value_difference(member_kind, part, baseline_of(walk, at));
        if (kind & TALLY_VALUE_IS_REAL)
            part = bits_of_real(value_as_real(member_kind, part));
        *value = outcome == SDE_READ ? combine(kind, group->as.type, *value, part) : part;
        outcome = SDE_READ;
    }
    return outcome;
}

static enum sde_outcome read_in(struct walk *walk, struct sde_event *event, long long *value)
{
    enum source source = event_hold(event);
    enum sde_outcome outcome = SDE_READ;

    *value = 0;
    if (source == WITHDRAWN) {
        if (event->kind & TALLY_VALUE_IS_GAUGE || !event->has_final)
            return SDE_ABSENT;
        *value = event->final;
        return SDE_READ;
    }
    if (source == GROUP)
        outcome = read_group(walk, event, value);
    else
        *value =
            event->offset ? value_sum(event->as.kind, event->offset, sample(event)) : sample(event);
    event_release(event);
    return outcome;
}

enum sde_outcome event_read(struct sde_event *event, const struct sde_baselines *baselines,
                            long long *value)
{
    if (baselines && baselines->count > MAX_SDE_BASELINES)
        return SDE_TOO_LARGE;
    return read_in(&(struct walk){baselines, 0}, event, value);
}

static void note_baselines(const struct sde_event *group, struct sde_baselines *baselines)
{
    for (const struct membership *at = group->members; at; at = at->next) {
        if (event_kind(at->member) & TALLY_VALUE_IS_GAUGE) {
            note_baselines(at->member, baselines);
        } else if (baselines->count++ < MAX_SDE_BASELINES) {
            baselines->each[baselines->count - 1].membership = at;
            event_read(at->member, NULL, &baselines->each[baselines->count - 1].value);
        }
    }
}

void event_rebase(struct sde_event *event, struct sde_baselines *baselines)
{
    baselines->count = 0;
    if (event_kind(event) & TALLY_VALUE_IS_GAUGE)
        note_baselines(event, baselines);
}

static void store_variable(void *variable, int type, long long value)
{
    if (type == PAPI_SDE_int)
        *(volatile int *)variable = (int)value;
    else if (type == PAPI_SDE_double)
        *(volatile double *)variable = real_from_bits(value);
    else if (type == PAPI_SDE_float)
        *(volatile float *)variable = single_of_real(real_from_bits(value));
    else
        *(volatile long long *)variable = value;
}

void event_write(struct sde_event *event, long long value)
{
    enum source source = event_hold(event);

    if (source == WITHDRAWN)
        return;
    if (event->as.is_writable && source == VARIABLE)
        store_variable(event->as.pointer, event->as.type, value);
    else if (event->as.is_writable && source == CREATED)
        event->count = value;
    event_release(event);
}
