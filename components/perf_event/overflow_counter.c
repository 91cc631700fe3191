#include "overflow_counter.h"

#include "components/common/perf_counters.h"
#include "perf/group.h"

#include <stdlib.h>

struct overflow_counter {
    struct tally_counters base;
    struct tally_counters *event;
    uint64_t period, next_at; /* the count at which it interrupts next */
    uint64_t interrupts;
    bool is_one_shot, is_spent;
};

static struct overflow_counter *counter_of(struct tally_counters *counters)
{
    return (struct overflow_counter *)counters;
}

static int control(const struct overflow_counter *counter, unsigned long request, long argument)
{
    return perf_member_control(perf_counters_group(counter->event)->members, request, argument) == 0
               ? PAPI_OK
               : FAIL(PAPI_ESYS, "the kernel refused to arm an overflow counter");
}

static int read_counter(struct tally_counters *counters, struct tally_reading *reading)
{
    struct overflow_counter *counter = counter_of(counters);
    int status = counter->event->ops->read(counter->event, reading);

    if (status == PAPI_OK && reading->values[0] >= counter->next_at) {
        uint64_t periods = (reading->values[0] - counter->next_at) / counter->period + 1;
        counter->next_at += periods * counter->period;
        counter->interrupts += periods;
        counter->is_spent = true;
    }
    reading->values[1] = counter->interrupts;
    return status;
}

/*
 * Real-time signals queue up while they are blocked, and once the queue is full the kernel sends
 * SIGIO, which kills. So a counter that sends one is allowed a single interrupt at a time. A
 * refresh adds to those allowed, and must wait until the last was used.
 */
static int enable(struct tally_counters *counters)
{
    struct overflow_counter *counter = counter_of(counters);
    struct tally_reading now;

    if (!counter->is_one_shot || read_counter(counters, &now) != PAPI_OK || !counter->is_spent)
        return counters_enable(counter->event);
    counter->is_spent = false;
    return control(counter, PERF_EVENT_IOC_REFRESH, 1);
}

static int disable(struct tally_counters *counters)
{
    return counters_disable(counter_of(counters)->event);
}

static void double_period(struct tally_counters *counters)
{
    struct overflow_counter *counter = counter_of(counters);
    uint64_t period = 2 * counter->period;
    struct tally_reading now;

    if (read_counter(counters, &now) == PAPI_OK &&
        control(counter, PERF_EVENT_IOC_PERIOD, (long)&period) == PAPI_OK) {
        counter->period = period;
        counter->next_at = now.values[0] + period;
    }
}

static void close_counter(struct tally_counters *counters, bool in_forked_child)
{
    struct tally_counters *event = counter_of(counters)->event;

    event->ops->close(event, in_forked_child);
    free(counters);
}

int overflow_counter_open(const struct tally_request *request, const struct tally_target *target,
                          struct tally_counters **counters)
{
    static const struct tally_counters_ops ops = {.size = sizeof ops,
                                                  .read = read_counter,
                                                  .enable = enable,
                                                  .disable = disable,
                                                  .double_period = double_period,
                                                  .close = close_counter};
    struct overflow_counter *counter = malloc(sizeof *counter);

    if (!counter)
        return FAIL_NO_MEMORY();
    *counter = (struct overflow_counter){
        .base.ops = &ops, .is_one_shot = request->signal >= SIGRTMIN, .is_spent = true};
    int status = perf_counters_open(request, target, &counter->event);
    if (status != PAPI_OK) {
        free(counter);
        return status;
    }
    const struct perf_group *group = perf_counters_group(counter->event);
    if (!group || !group->members->signals) {
        close_counter(&counter->base, false);
        return PAPI_ENOSUPP;
    }
    counter->base.uses_pmu = counter->event->uses_pmu;
    counter->period = counter->next_at = group->members->attr.sample_period;
    *counters = &counter->base;
    return PAPI_OK;
}
