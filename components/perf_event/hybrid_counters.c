#include "hybrid_counters.h"

#include "components/common/kernel_names.h"
#include "components/common/perf_counters.h"
#include "perf/core_types.h"
#include "perf/diagnosis.h"
#include "perf/group.h"
#include "perf/topdown.h"

#include <stdlib.h>

/*
 * The clock runs whenever the target is on this kind of core. The group has lost the time by which
 * the clock gained on it: call that the lead. But the two cannot be read at the same instant, so a
 * lead that is read is too short if the clock came first, and too long if it came last. `lost` is
 * raised only when the short one proves a loss, and then to the long one. So it stands perfectly
 * still while the group counts, which is what tells an exact count from a scaled one.
 */
struct hybrid_counters {
    struct tally_counters base;
    struct tally_counters
        *group; /* NULL for events that this kind of core lacks: all time is lost */
    int core_type;
    struct perf_group clock;
    void *thread; /* the one that may use the pages, or NULL */

    atomic_bool is_enabled;
    _Atomic int64_t lost, origin; /* the origin is the lead that stands for no loss */
    _Atomic uint64_t idle;        /* the group's enabled - running, when `lost` was last right */
};

void hybrid_describe_event(struct tally_native_event *event)
{
    const struct perf_encoding *encoding = perf_encoding_of(event);

    if (!perf_is_on_core(&encoding->attr) || !perf_is_hybrid())
        return;
    event->chooses_core_type = encoding->chooses_core_type;
    event->core_types = encoding->chooses_core_type ? encoding->core_types : all_core_types();
    event->lacking_core_types =
        encoding->core_types ? event->core_types & ~encoding->core_types : 0;
    for (int core_type = 0; core_type < core_pmus()->count; core_type++) {
        struct perf_event_attr attr = encoding->attr;
        core_type_encode(core_type, encoding, &attr);
        event->has_no_interrupt |=
            encoding_counts_on(encoding, core_type) && perf_is_topdown(&attr);
    }
}

static struct hybrid_counters *hybrid_of(struct tally_counters *counters)
{
    return (struct hybrid_counters *)counters;
}

static int read_group(const struct hybrid_counters *hybrid, struct tally_reading *reading)
{
    if (hybrid->group)
        return hybrid->group->ops->read(hybrid->group, reading);
    *reading = (struct tally_reading){0};
    return PAPI_OK;
}

static int checked(int result)
{
    return result == 0 ? PAPI_OK
                       : FAIL(PAPI_ESYS, "the kernel refused a call on the clock of one kind of "
                                         "core; the program may have closed its descriptor");
}

static int read_clock(const struct hybrid_counters *hybrid, struct tally_reading *clock)
{
    clock->enabled = clock->running = 0;
    return checked(perf_group_read(&hybrid->clock, clock));
}

static uint64_t idle_time(const struct tally_reading *reading)
{
    return reading->enabled - reading->running;
}

static void raise_lost(struct hybrid_counters *hybrid, int64_t shortest, int64_t longest)
{
    /* More than this between two reads means that the reader was preempted. */
    enum { LONGEST_SKEW_NS = 50000 };
    int64_t known = hybrid->lost;

    if (longest > shortest + LONGEST_SKEW_NS)
        longest = shortest + LONGEST_SKEW_NS;
    while (shortest > known && !atomic_compare_exchange_weak(&hybrid->lost, &known, longest))
        continue;
}

/* Reads the group, and brings `lost` up to date. The clock's times stay 0 if it was not needed. */
static int read_with_clock(struct hybrid_counters *hybrid, struct tally_reading *reading,
                           struct tally_reading *clock)
{
    int64_t origin = hybrid->origin;
    bool was_enabled = hybrid->is_enabled;
    int status = read_group(hybrid, reading);

    clock->enabled = clock->running = 0;
    if (status < 0 || !was_enabled || (hybrid->group && idle_time(reading) == hybrid->idle))
        return status;
    uint64_t idle = idle_time(reading);
    if ((status = read_clock(hybrid, clock)) < 0)
        return status;
    int64_t longest = (int64_t)(clock->running - reading->running) - origin;
    if (longest > hybrid->lost && (status = read_group(hybrid, reading)) < 0)
        return status;
    /* A rotation's signal may have come in between. */
    if (hybrid->is_enabled && hybrid->origin == origin) {
        raise_lost(hybrid, (int64_t)(clock->running - reading->running) - origin, longest);
        hybrid->idle = idle;
    }
    return PAPI_OK;
}

/*
 * The kernel rewrites the clock's page whenever the thread comes to this kind of core. Once the
 * thread has left, which the clock's idle time shows, nothing changes until then.
 */
static int read_times_of_kind(struct tally_counters *counters, struct tally_reading *reading)
{
    struct hybrid_counters *hybrid = hybrid_of(counters);
    perf_page *page = hybrid->thread == arch_thread() ? hybrid->clock.members[0].page : NULL;
    uint64_t idle_at_last_arrival = page ? perf_page_lost_time(page) : 0;
    struct tally_reading clock;
    int status = read_with_clock(hybrid, reading, &clock);

    /* The thread may have left only after the group was read. */
    if (status == PAPI_OK && page && clock.enabled && idle_time(&clock) != idle_at_last_arrival &&
        (status = read_group(hybrid, reading)) == PAPI_OK)
        status = TALLY_COUNTERS_AT_REST;
    if (status >= 0)
        reading->enabled = reading->running + (uint64_t)hybrid->lost;
    return status;
}

static perf_page *user_page(struct tally_counters *counters, int member)
{
    struct tally_counters *group = hybrid_of(counters)->group;

    return group && group->ops->user_page ? group->ops->user_page(group, member) : NULL;
}

static perf_page *guard_page(struct tally_counters *counters, uint32_t *clocks)
{
    *clocks = 0;
    return hybrid_of(counters)->clock.members[0].page;
}

/* The clock starts first and stops last, and what it gains by that is no loss. */
static int enable(struct tally_counters *counters)
{
    struct hybrid_counters *hybrid = hybrid_of(counters);
    struct tally_reading reading, clock;

    int status = checked(perf_group_enable(&hybrid->clock));
    if (status == PAPI_OK && hybrid->group)
        status = counters_enable(hybrid->group);
    if (status == PAPI_OK)
        status = read_group(hybrid, &reading);
    if (status == PAPI_OK)
        status = read_clock(hybrid, &clock);
    if (status != PAPI_OK)
        return status;
    hybrid->origin = (int64_t)(clock.running - reading.running) - hybrid->lost;
    hybrid->idle = idle_time(&reading);
    hybrid->is_enabled = true;
    return PAPI_OK;
}

static int disable(struct tally_counters *counters)
{
    struct hybrid_counters *hybrid = hybrid_of(counters);
    struct tally_reading reading, clock;

    read_with_clock(hybrid, &reading, &clock);
    hybrid->is_enabled = false;
    int status = hybrid->group ? counters_disable(hybrid->group) : PAPI_OK;
    perf_group_disable(&hybrid->clock);
    return status;
}

static int join(struct tally_counters *counters, const struct tally_request *request)
{
    struct hybrid_counters *hybrid = hybrid_of(counters);

    if (encoding_counts_on(perf_encoding_of(request->event), hybrid->core_type) != !!hybrid->group)
        return TALLY_COUNTERS_FOREIGN;
    return hybrid->group ? hybrid->group->ops->join(hybrid->group, request) : PAPI_OK;
}

static int test_schedule(struct tally_counters *counters)
{
    struct tally_counters *group = hybrid_of(counters)->group;

    return group && group->ops->test_schedule ? group->ops->test_schedule(group) : PAPI_OK;
}

static int resume_period(struct tally_counters *counters, int member, uint64_t done)
{
    struct tally_counters *group = hybrid_of(counters)->group;

    return group && group->ops->resume_period ? group->ops->resume_period(group, member, done)
                                              : PAPI_ENOSUPP;
}

static unsigned count_throttles(struct tally_counters *counters)
{
    struct tally_counters *group = hybrid_of(counters)->group;

    return group && group->ops->count_throttles ? group->ops->count_throttles(group) : 0;
}

static void close_group(struct tally_counters *counters, bool in_forked_child)
{
    struct hybrid_counters *hybrid = hybrid_of(counters);

    if (hybrid->group)
        hybrid->group->ops->close(hybrid->group, in_forked_child);
    perf_group_close(&hybrid->clock, in_forked_child);
    free(hybrid);
}

static const struct tally_counters_ops hybrid_ops = {
    .size = sizeof hybrid_ops,
    .join = join,
    .enable = enable,
    .disable = disable,
    .read = read_times_of_kind,
    .close = close_group,
    .user_page = user_page,
    .guard_page = guard_page,
    .test_schedule = test_schedule,
    .resume_period = resume_period,
    .count_throttles = count_throttles,
};

static int open_clock(struct hybrid_counters *hybrid, const struct tally_request *request,
                      const struct tally_target *target)
{
    struct perf_event_attr model = kernel_event_for(request, target);

    model.inherit_thread &= !hybrid->base.is_estimate;
    int result = core_type_open_clock(target->core_type, &model,
                                      target->thread && ARCH_READS_HYBRID_COUNTERS, &hybrid->clock);
    if (result < 0)
        return perf_explain_refusal(result, &model, target->cpu >= 0);
    hybrid->thread = hybrid->clock.members[0].page ? target->thread : NULL;
    return PAPI_OK;
}

static int join_void(struct tally_counters *counters, const struct tally_request *request)
{
    (void)counters, (void)request;
    return PAPI_OK;
}

static int read_void(struct tally_counters *counters, struct tally_reading *reading)
{
    (void)counters;
    *reading = (struct tally_reading){0};
    return PAPI_OK;
}

static void close_void(struct tally_counters *counters, bool in_forked_child)
{
    (void)counters, (void)in_forked_child;
}

int hybrid_counters_open(const struct tally_request *request, const struct tally_target *target,
                         struct tally_counters **counters)
{
    static const struct tally_counters_ops void_ops = {
        .size = sizeof void_ops, .join = join_void, .read = read_void, .close = close_void};
    static struct tally_counters void_group = {.ops = &void_ops, .is_void = true};
    bool exists = encoding_counts_on(perf_encoding_of(request->event), target->core_type);

    if (target->cpu >= 0 && core_pmu_of_cpu(target->cpu) != target->core_type) {
        *counters = &void_group;
        return PAPI_OK;
    }
    /* A CPU is of one kind all the time. */
    if (target->cpu >= 0 && exists)
        return perf_counters_open(request, target, counters);
    struct hybrid_counters *hybrid = calloc(1, sizeof *hybrid);
    if (!hybrid)
        return FAIL_NO_MEMORY();
    hybrid->core_type = target->core_type;
    perf_group_init(&hybrid->clock, target->thread ? 0 : target->tid, target->cpu);
    int status = exists ? perf_counters_open(request, target, &hybrid->group) : PAPI_OK;
    if (hybrid->group)
        hybrid->base = *hybrid->group;
    hybrid->base.ops = &hybrid_ops;
    if (status == PAPI_ENOEVNT && !request->event->chooses_core_type)
        error_note_formatted("on %s, %s; to count one kind of core, name it, as in cpu_core/NAME/",
                             core_pmus()->each[target->core_type].name, error_noted());
    if (status == PAPI_OK)
        status = open_clock(hybrid, request, target);
    if (status == PAPI_OK)
        *counters = &hybrid->base;
    else
        close_group(&hybrid->base, false);
    return status;
}
