#include "core/read/anchor.h"

#include "base/value.h"
#include "platform/clock.h"

#include <stdlib.h>

/*
 * The kernel's clock for events and ours may differ in rate by some parts in 10,000, and prctl can
 * switch a group off without a trace in its page. So an anchor with clocks has a short life.
 */
enum { LIFE_NS = 2000000, TOLERANCE_NS = 5000 };

/* The kernel's own, if it offers that. It rewrites the page if it changes its mind. */
ALWAYS_INLINE int64_t clock_of(const struct anchor *anchor)
{
    return anchor->guard->cap_user_time ? (int64_t)perf_page_scale(anchor->guard, arch_read_clock())
                                        : clock_ns(CLOCK_MONOTONIC_RAW);
}

ALWAYS_INLINE bool is_clock(const struct anchor *anchor, ptrdiff_t member)
{
    return anchor->clocks >> (size_t)member % TALLY_MAX_GROUP_SIZE & 1;
}

ALWAYS_INLINE void extrapolate(const struct anchor *anchor, ptrdiff_t last, word64 gain,
                               struct tally_reading *reading)
{
    reading->running = anchor->running + gain;
    reading->enabled = reading->running + anchor->lost;
    do
        reading->values[last] = anchor->values[last] + (is_clock(anchor, last) ? gain : 0);
    while (--last >= 0);
}

/*
 * By how much the anchor has run ahead of a real reading. No value may go back by that, unless it
 * is more than the clocks can differ: then prctl has paused the group, and the real reading is
 * right.
 */
static word64 lead_over(const struct anchor *anchor, ptrdiff_t last,
                        const struct tally_reading *real)
{
    word64 gain = (word64)advance(anchor->shown, anchor->running);
    int64_t lead = 0;

    for (ptrdiff_t i = 0; i <= last; i++)
        if (is_clock(anchor, i) && advance(anchor->values[i] + gain, real->values[i]) > lead)
            lead = advance(anchor->values[i] + gain, real->values[i]);
    return lead <= TOLERANCE_NS ? (word64)lead : 0;
}

/*
 * Two readings that lie as far apart in running time as on our clock show that the group runs, and
 * that no interrupt came between a reading and the look at the clock.
 */
static bool keeps_pace(const struct anchor *anchor, const struct tally_reading *real, int64_t now)
{
    int64_t ran = advance(real->running, anchor->running), passed = now - anchor->taken_ns;

    return ran && llabs(passed - ran) <= TOLERANCE_NS + passed / 4096;
}

static NOINLINE int renew(const struct source *source, struct tally_reading *reading)
{
    struct anchor *anchor = source->anchor;
    perf_page *leader = source->pages ? *source->pages : anchor->guard;
    uint32_t sequence = perf_page_sequence(anchor->guard), leaders = perf_page_sequence(leader);
    word64 idle = perf_page_lost_time(leader);
    int status = counters_read(source->counters, reading);
    int64_t now = anchor->clocks ? clock_of(anchor) : 0;
    bool is_at_rest = status == TALLY_COUNTERS_AT_REST;

    if (anchor->is_being_renewed)
        return is_at_rest ? PAPI_OK : status;
    bool is_second = anchor->state != ANCHOR_NONE && anchor->sequence == sequence;
    anchor->is_being_renewed = true;
    anchor->state = ANCHOR_NONE;
    COMPILER_BARRIER();
    if (status == PAPI_OK || is_at_rest) {
        bool ticks = !anchor->clocks || (is_second && keeps_pace(anchor, reading, now));
        word64 lead = lead_over(anchor, source->last, reading);
        anchor->sequence = sequence;
        anchor->taken_ns = now;
        anchor->idle = idle;
        anchor->lost = reading->enabled - reading->running;
        anchor->running = reading->running;
        anchor->shown = reading->running + lead;
        for (ptrdiff_t i = 0; i <= source->last; i++)
            anchor->values[i] = reading->values[i];
        extrapolate(anchor, source->last, lead, reading);
        COMPILER_BARRIER();
        if (source->method == BY_CALL)
            anchor->state = ticks ? ANCHOR_TICKING : ANCHOR_UNPROVEN;
        else if (is_at_rest)
            anchor->state = ANCHOR_AT_REST;
        else if (source->pages && leader->index && perf_page_sequence(leader) == leaders)
            anchor->state = ANCHOR_ON_PAGES;
        status = PAPI_OK;
    }
    anchor->version++;
    COMPILER_BARRIER();
    anchor->is_being_renewed = false;
    return status;
}

int anchor_read(const struct source *source, struct tally_reading *reading)
{
    struct anchor *anchor = source->anchor;
    unsigned version = anchor->version;

    COMPILER_BARRIER();
    if (anchor->state != ANCHOR_TICKING)
        return renew(source, reading);
    word64 gain = anchor->clocks ? (word64)(clock_of(anchor) - anchor->taken_ns) : 0,
           least = (word64)advance(anchor->shown, anchor->running);
    extrapolate(anchor, source->last, gain > least ? gain : least, reading);
    if (gain > LIFE_NS || perf_page_sequence(anchor->guard) != anchor->sequence ||
        anchor->version != version)
        return renew(source, reading);
    anchor->shown = reading->running;
    return PAPI_OK;
}
