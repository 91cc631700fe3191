#include "core/read/snapshot.h"

#include "core/overflow/overflow.h"
#include "core/read/anchor.h"

static int keep(int status, const struct tally_reading *reading, const struct source *source,
                struct record *record)
{
    if (status > 0 && status != TALLY_COUNTERS_STALE && status != TALLY_COUNTERS_AT_REST)
        status = FAIL(PAPI_EBUG, "a component's read gave a result that has no meaning");
    if (status < 0 && status != TALLY_COUNTERS_NOT_YET) {
        record_fail(record);
        return status;
    }
    record_fill(record, reading, source->last);
    if (status == TALLY_COUNTERS_NOT_YET || status == TALLY_COUNTERS_STALE)
        record->stamp = status == TALLY_COUNTERS_STALE ? RECORD_STALE : RECORD_NOT_YET;
    return PAPI_OK;
}

int record_read(const struct source *source, struct record *record)
{
    struct tally_reading reading;

    return keep(counters_read(source->counters, &reading), &reading, source, record);
}

/* The backend's groups say what they have lost by their times. */
bool record_recover(struct eventset *set, const struct source *source, struct record *record)
{
    struct tally_counters *counters = source->counters;

    if (set->groups[source->group].component == 0 || !counters->ops->recover)
        return false;
    record_fail(record_of(set->plan.baseline, source));
    counters_disable(counters);
    counters->ops->recover(counters);
    if (counters_enable(counters) == PAPI_OK)
        record_read(source, record);
    return true;
}

/*
 * The page of a group that waits for its turn does not say whether it was switched off instead, or
 * whether the thread is on its kind of core. Before Linux 5.15, its enabled time is out of date
 * too. A group that has counters is a witness to all that, for as long as its page stays the same.
 */
struct witness {
    const struct source *source; /* NULL if there is none */
    uint32_t sequence;
    int64_t enabled; /* since the baseline */
};

static struct witness seek_witness(const struct eventset *set)
{
    for (const struct source *source = set->plan.sources; source != set->plan.sources_end;
         source++) {
        const struct record *base = record_of(set->plan.baseline, source);
        if (source->method == BY_CALL || !source->pages || record_state(base) != RECORD_FRESH)
            continue;
        perf_page *leader = *source->pages;
        uint32_t sequence = perf_page_sequence(leader);
        struct perf_times now = perf_page_times(leader);
        if (leader->index && now.ticks && perf_page_sequence(leader) == sequence)
            return (struct witness){
                source, sequence,
                advance(now.lost + now.origin + perf_page_scale(leader, now.ticks),
                        base->lost + record_running(base, source))};
    }
    return (struct witness){0};
}

/* The groups may change turns during a search, so that each is seen while it waits. */
static struct witness find_witness(const struct eventset *set)
{
    struct witness witness = seek_witness(set);

    return witness.source ? witness : seek_witness(set);
}

static bool is_outdated(const struct witness *witness)
{
    return witness->source && perf_page_sequence(*witness->source->pages) != witness->sequence;
}

/* The pages of a group with no counters hold its final counts. The lost time is left out. */
static bool count_waiting(const struct source *source, struct record *record)
{
    perf_page *leader = *source->pages;
    uint32_t sequence = perf_page_sequence(leader);

    for (ptrdiff_t i = 0; i <= source->last; i++)
        record->values[i] = (word64)source->pages[i]->offset;
    record->stamp = RECORD_FRESH;
    record->running = leader->time_running;
    return !leader->index && leader->cap_user_rdpmc && perf_page_sequence(leader) == sequence;
}

static bool take_waiting(const struct eventset *set, const struct source *source,
                         const struct witness *witness, struct record *record)
{
    const struct record *base = record_of(set->plan.baseline, source);

    if (!witness->source || record_state(base) != RECORD_FRESH || !count_waiting(source, record))
        return false;
    word64 running = (word64)advance(record->running, record_running(base, source));
    /* Tally's rotation disables a group that waits. */
    record->lost = set->rotates ? perf_page_lost_time(*source->pages)
                                : base->lost + (word64)advance((word64)witness->enabled, running);
    return true;
}

/* On a hybrid CPU, a group loses what the clock of its kind of core gains on it. */
static bool take_against_clock(const struct eventset *set, const struct source *source,
                               const struct witness *witness, struct record *record)
{
    struct anchor *anchor = source->anchor;
    struct tally_reading real;
    bool has_bias = anchor->has_clock_bias;

    if (!witness->source || !source->pages || set->rotates || overflow_state(set) ||
        set->groups[witness->source->group].core_type != set->groups[source->group].core_type ||
        (!has_bias && anchor_read(source, &real) != PAPI_OK))
        return false;
    struct perf_times clock = perf_page_times(anchor->guard);
    if (pages_count(source->pages, source->last, MIXED_WITH_GUARD, false, NULL, record->values))
        record_date(record, perf_page_times(*source->pages));
    else if (count_waiting(source, record))
        clock.origin += perf_page_scale(anchor->guard, clock.ticks);
    else
        return false;
    if (is_outdated(witness))
        return false;
    word64 gain = clock.origin - record->running;
    if (!has_bias)
        anchor->clock_bias = gain - (real.enabled - real.running);
    COMPILER_BARRIER();
    anchor->has_clock_bias = true;
    record->lost = (word64)advance(gain, anchor->clock_bias);
    return true;
}

/* A page may name no counter though the group has one, as on arm64 with user access off. */
static int read_despite_pages(struct eventset *set, struct source *source, struct record *record)
{
    perf_page *leader = *source->pages;
    uint32_t sequence = perf_page_sequence(leader);
    int status = record_read(source, record);

    if (status == PAPI_OK && !leader->index && record->running > leader->time_running &&
        perf_page_sequence(leader) == sequence)
        plan_give_up_pages(set, source);
    return status;
}

/* With no system call, but for a hybrid CPU's first. */
static bool take_from_pages(struct eventset *set, struct source *source,
                            const struct witness *witness, struct record *record)
{
    if (source->method == BY_PAGES &&
        pages_count(source->pages, source->last, ALL_ALIKE, false, NULL, record->values)) {
        record_date(record, perf_page_times(*source->pages));
        if (record_state(record) == RECORD_FRESH ||
            (!set->rotates && !set->options.multiplexes &&
             (record->lost == record_of(set->plan.baseline, source)->lost || !set->is_running)))
            return true;
        /* Scaling needs the true times, and with no clock in the page only the kernel has them. */
        plan_give_up_pages(set, source);
    }
    if (source->method == BY_PAGES)
        return take_waiting(set, source, witness, record);
    return source->method == BY_CORE_TYPE &&
           (take_against_clock(set, source, witness, record) ||
            anchor_count(source, MIXED_WITH_GUARD, false, record, record->values));
}

static int take_own(struct eventset *set, struct source *source, struct witness *witness,
                    struct record *record)
{
    enum { ATTEMPTS = 3 }; /* the groups may change turns in the middle of one */
    struct tally_reading reading;

    for (int attempt = 0; attempt < ATTEMPTS && (!attempt || is_outdated(witness)); attempt++) {
        if (is_outdated(witness))
            *witness = find_witness(set);
        if (take_from_pages(set, source, witness, record))
            return PAPI_OK;
    }
    if (source->method == BY_PAGES)
        return read_despite_pages(set, source, record);
    return source->anchor ? keep(anchor_read(source, &reading), &reading, source, record)
                          : record_read(source, record);
}

int snapshot_take(struct eventset *set, enum snapshot_purpose purpose, word64 *snapshot)
{
    const struct read_plan *plan = &set->plan;
    bool is_own = set->owner && set->owner->identity == arch_thread();
    struct witness witness =
        is_own && set->options.multiplexes ? find_witness(set) : (struct witness){0};
    int status = PAPI_OK, count = set->group_count;

    for (int i = 0; i < count; i++) {
        struct source *source = &plan->sources[purpose == TO_END_AN_INTERVAL ? i : count - 1 - i];
        struct record *record = record_of(snapshot, source);
        int outcome =
            is_own ? take_own(set, source, &witness, record) : record_read(source, record);
        status = outcome != PAPI_OK ? outcome : status;
    }
    return status;
}
