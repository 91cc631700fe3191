#include "core/overflow/counters.h"

#include "core/overflow/overflow.h"

#include <stdlib.h>

/* One for each kind of core that has the event. The numbers are those of the last interrupt. */
struct overflow_counters {
    int size;
    struct tally_counters *each[MAX_CORE_TYPES];
    int64_t least_advance; /* from one interrupt to the next */
    int64_t count, counted;
    uint64_t interrupts;
};

bool overflow_counters_serve(const struct eventset *set, const struct entry *entry)
{
    return set->has_overflow_counters && overflow_period(set, entry) &&
           entry->definition.terms[0]->owner->may_be_throttled;
}

/*
 * Handling an interrupt takes time in which little is counted. If the interrupts came only in some
 * turns, those events would be scaled too low. But half of the counters must be left for the turns.
 */
static bool should_pin(const struct eventset *set, int count)
{
    return set->options.multiplexes && count <= (component_info(0)->num_cntrs + 1) / 2;
}

static void close_for_entry(struct entry *entry, bool in_forked_child)
{
    struct overflow_counters *own = entry->sampler.overflow_counters;

    for (int i = 0; own && i < own->size; i++)
        own->each[i]->ops->close(own->each[i], in_forked_child);
    free(own);
    entry->sampler.overflow_counters = NULL;
}

static int open_for_entry(const struct eventset *set, struct entry *entry, int count)
{
    enum { EVENTS_OF_A_TOGGLE = 500, EVENTS_OF_A_READ = 150 };
    const struct native *native = entry->definition.terms[0];
    struct tally_request request = {REQUEST_HEAD,
                                    .event = &native->event,
                                    .period = overflow_period(set, entry),
                                    .signal = set->interrupt_signal,
                                    .is_overflow_counter = true,
                                    .is_pinned = should_pin(set, count)};
    struct tally_target target = set->targets.each[0];

    struct overflow_counters *own = entry->sampler.overflow_counters = calloc(1, sizeof *own);
    if (!own)
        return FAIL_NO_MEMORY();
    for (target.core_type = 0; target.core_type < MAX_CORE_TYPES; target.core_type++) {
        if (!native_has_core_type(native, target.core_type) ||
            native->event.lacking_core_types >> target.core_type & 1)
            continue;
        int status = counters_open(native->owner->open, &request, &target, &own->each[own->size]);
        if (status != PAPI_OK && status != PAPI_ENOSUPP)
            return status;
        own->size += status == PAPI_OK;
    }
    if (!own->size)
        close_for_entry(entry, false);
    /* Nothing else counts all the time there, to show whether the program gets on. */
    else if (set->options.multiplexes && own->each[0]->uses_pmu)
        own->least_advance =
            (int64_t)count * EVENTS_OF_A_TOGGLE + (int64_t)set->entry_count * EVENTS_OF_A_READ;
    return PAPI_OK;
}

int overflow_counters_open(struct eventset *set)
{
    int status = PAPI_OK, count = 0;

    for (int i = 0; set->interrupt_signal && i < set->entry_count; i++)
        count += overflow_counters_serve(set, &set->entries[i]);
    for (int i = 0; count && i < set->entry_count && status == PAPI_OK; i++)
        if (overflow_counters_serve(set, &set->entries[i]))
            status = open_for_entry(set, &set->entries[i], count);
    return status;
}

void overflow_counters_close(struct eventset *set, bool in_forked_child)
{
    for (int i = 0; set->interrupt_signal && i < set->entry_count; i++)
        close_for_entry(&set->entries[i], in_forked_child);
}

static int toggle(const struct eventset *set, int (*turn)(struct tally_counters *))
{
    int status = PAPI_OK;

    for (int position = 0; position < set->entry_count; position++) {
        const struct overflow_counters *own = set->entries[position].sampler.overflow_counters;
        for (int i = 0; own && i < own->size; i++) {
            int outcome = turn(own->each[i]);
            status = outcome != PAPI_OK ? outcome : status;
        }
    }
    return status;
}

int overflow_counters_enable(const struct eventset *set)
{
    return toggle(set, counters_enable);
}

void overflow_counters_disable(const struct eventset *set)
{
    toggle(set, counters_disable);
}

static bool add_up(const struct overflow_counters *own, int64_t *count, uint64_t *interrupts)
{
    struct tally_reading now;

    *count = 0;
    *interrupts = 0;
    for (int i = 0; i < own->size; i++) {
        if (own->each[i]->ops->read(own->each[i], &now) != PAPI_OK)
            return false;
        *count += (int64_t)now.values[0];
        *interrupts += now.values[1];
    }
    return true;
}

bool overflow_counters_read(const struct entry *entry, long long *count)
{
    int64_t sum;

    if (!entry->sampler.overflow_counters ||
        !add_up(entry->sampler.overflow_counters, &sum, &(uint64_t){0}))
        return false;
    *count = sum;
    return true;
}

bool overflow_counters_have_fired(const struct entry *entry, int64_t counted, int64_t *lead)
{
    struct overflow_counters *own = entry->sampler.overflow_counters;
    uint64_t interrupts;
    int64_t count;

    if (!add_up(own, &count, &interrupts) || interrupts == own->interrupts)
        return false;
    /* They also count the pause and its end. Were that to fill a period, the program would starve.
     */
    int64_t advance = count - own->count;
    bool starves = advance > 2 * (counted - own->counted) + 1 || advance < own->least_advance;
    for (int i = 0; starves && i < own->size; i++)
        own->each[i]->ops->double_period(own->each[i]);
    own->count = count;
    own->counted = counted;
    own->interrupts = interrupts;
    *lead = count > counted ? count - counted : 0;
    return true;
}
