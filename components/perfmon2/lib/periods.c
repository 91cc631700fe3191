#include "periods.h"

#include "perf/encoding.h"

/* Some PMUs take no very short period. The last one then stays, and the overflow comes late. */
static int give_period(const struct set *set, int member, uint64_t period)
{
    int result = perf_member_control(&set->events.group.members[member], PERF_EVENT_IOC_PERIOD,
                                     (long)&period);

    return result == -EINVAL ? 0 : result;
}

static int arm_timer(struct set *set)
{
    bool is_needed = set->must_arm_timer && set->events.timer >= 0;

    set->must_arm_timer = false;
    return is_needed
               ? give_period(set, set->events.timer, set->timeout < NEVER ? set->timeout : NEVER)
               : 0;
}

int pfm2_arm(struct set *set)
{
    set->adrift &= ~set->to_arm;
    set->lagging &= ~set->to_arm;
    while (set->to_arm) {
        struct pmd *pmd = &set->pmds[take_register(&set->to_arm)];
        uint64_t period = period_of(pmd_value(pmd, &set->last));
        if (!has_period(pmd))
            continue;
        if (period == NEVER)
            period = pmd->least_period;
        /* What is left of a period is shorter than the whole, but ends in an overflow too. */
        if (period < pmd->least_period)
            pmd->least_period = period;
        int result = give_period(set, pmd->member, pmd->kernel_period = period);
        if (result < 0)
            return result;
    }
    return arm_timer(set);
}

/*
 * The kernel repeats a period until the library next gets to run, so what little may be left of one
 * would flood the target with interrupts. Returns 0 if the event is best left alone.
 */
static uint64_t running_period(const struct pmd *pmd, const struct tally_reading *now)
{
    enum { SHORTEST_SHARE = 64 };
    uint64_t whole = period_of(pmd->last_reset), left = period_of(pmd_value(pmd, now));

    if (pmd->least_period == NEVER || whole == NEVER)
        return NEVER;
    if (left == NEVER)
        left = 0; /* it has wrapped already */
    /* It would not overflow for long. In a set that takes turns, this turn may be too short. */
    if (pmd->kernel_period / 2 > whole)
        return left > whole / SHORTEST_SHARE ? left : whole / SHORTEST_SHARE + 1;
    /* A fixed period then never needs another change. */
    if (!(pmd->flags & PFM_REGFL_RANDOM) && pmd->last_reset == pmd->short_reset)
        return whole;
    if (left > whole / 2)
        return left;
    return pmd->kernel_period > whole / 2 ? 0 : whole / 2 + 1;
}

/*
 * A software event that is given a period while it runs overflows at its next count, and then goes
 * through its former period once more. After that overflow, the former period is the new one.
 */
static bool will_lag(const struct set *set, const struct pmd *pmd, uint64_t period)
{
    return perf_is_software(&set->events.group.members[pmd->member].attr) &&
           pmd->kernel_period / 2 > period;
}

int pfm2_steer(struct set *set)
{
    struct tally_reading now = {0};
    int result = set->to_arm ? perf_group_read(&set->events.group, &now) : 0;

    while (set->to_arm && result == 0) {
        int index = take_register(&set->to_arm);
        struct pmd *pmd = &set->pmds[index];
        if (!has_period(pmd))
            continue;
        uint64_t period = running_period(pmd, &now);
        set->adrift |= BIT(index);
        if (period && will_lag(set, pmd, period))
            set->lagging |= BIT(index);
        if (period)
            result = give_period(set, pmd->member, pmd->kernel_period = period);
    }
    return result < 0 ? result : arm_timer(set);
}

void pfm2_finish_steering(struct set *set, int index)
{
    if (set->lagging & BIT(index))
        give_period(set, set->pmds[index].member, set->pmds[index].kernel_period);
    set->lagging &= ~BIT(index);
}

void pfm2_silence(struct set *set)
{
    for (uint64_t rest = set->used; rest;) {
        int index = take_register(&rest);
        struct pmd *pmd = &set->pmds[index];
        if (pmd->member >= 0 && pmd->kernel_period != NEVER) {
            give_period(set, pmd->member, pmd->kernel_period = NEVER);
            set->to_arm |= BIT(index);
        }
    }
    set->lagging = 0;
    if (set->events.timer >= 0)
        give_period(set, set->events.timer, NEVER);
}
