#include "overflow.h"

#include "events.h"
#include "messages.h"
#include "periods.h"

/* A linear congruential generator, with its better half first. */
static uint64_t next_random(struct pfm_context *context)
{
    context->random_state = context->random_state * 6364136223846793005U + 1442695040888963407U;
    return context->random_state >> 32 | context->random_state << 32;
}

void pfm2_reset_pmds(struct pfm_context *context, struct set *set, enum reset_kind kind)
{
    for (uint64_t rest = set->to_reset; rest;) {
        int index = take_register(&rest);
        struct pmd *pmd = &set->pmds[index];
        uint64_t value = kind == LONG_RESET ? pmd->long_reset : pmd->short_reset;
        uint64_t random =
            pmd->flags & PFM_REGFL_RANDOM ? next_random(context) & pmd->random_mask : 0;
        set_pmd(set, index, value - random);
        pmd->least_period = period_of(value);
    }
}

/* `unsampled` events lie between the wrap and the sample, and belong to no later period. */
static uint32_t ask_format(const struct pfm_context *context, const struct set *set, int index,
                           const struct sample *sample, uint64_t unsampled)
{
    const struct pmd *pmd = &set->pmds[index];
    struct pfm_ovfl_regs place = {sample->tgid, sample->tid, sample->cpu};
    struct pfm_ovfl_arg overflow = {.ovfl_pmd = register_number(index),
                                    .active_set = set->id,
                                    .pmd_last_reset = pmd->last_reset - unsampled,
                                    .pmd_eventid = pmd->event_id};

    for (uint64_t rest = pmd->sampled_pmds; rest;)
        overflow.smpl_pmds_values[overflow.num_smpl_pmds++] =
            pmd_value(&set->pmds[take_register(&rest)], &set->last);
    context->buffer.format->fmt_handler(context->buffer.memory, &overflow,
                                        (unsigned long)sample->ip, sample->time, &place);
    return overflow.ovfl_ctrl;
}

static void report(struct pfm_context *context, const struct set *set, const struct sample *sample)
{
    pfarg_msg_t message = {.pfm_ovfl_msg = {.msg_type = PFM_MSG_OVFL,
                                            .msg_ovfl_pid = sample->tid,
                                            .msg_active_set = set->id,
                                            .msg_ovfl_cpu = (uint16_t)sample->cpu,
                                            .msg_ovfl_tid = sample->tgid,
                                            .msg_ovfl_ip = sample->ip}};

    pfm2_unpack_vector(set->overflowed, message.pfm_ovfl_msg.msg_ovfl_pmds);
    context->restarts_owed++;
    pfm2_notify(context, &message);
}

/* Whether the event's overflows are the PMD's wraps. If not, only the count tells. */
static bool is_in_step(const struct set *set, int index)
{
    return !((set->to_arm | set->adrift) & BIT(index)) &&
           set->pmds[index].kernel_period >= set->pmds[index].least_period;
}

/* How many events have passed since the PMD wrapped. A clock's overflow may come a little early. */
static uint64_t overshoot_of(const struct set *set, int index)
{
    uint64_t value = pmd_value(&set->pmds[index], &set->last);

    return period_of(value) == NEVER ? value : 0;
}

/* More than skid or steering explains: the kernel dropped records, or repeated a far longer period.
 */
static bool has_missed_periods(const struct pmd *pmd, uint64_t overshoot, bool in_step)
{
    uint64_t random = pmd->flags & PFM_REGFL_RANDOM ? pmd->random_mask & (NEVER - 1) : 0;

    if (in_step)
        return overshoot > period_of(pmd->last_reset) / 2;
    return overshoot / 2 > period_of(pmd->short_reset) + random;
}

/*
 * A record that came late shortens the next period by as much, so that the number of samples
 * follows from the count alone. Periods that were missed altogether lengthen this sample's instead.
 */
static void overflow(struct pfm_context *context, struct set *set, int index,
                     const struct sample *sample)
{
    struct pmd *pmd = &set->pmds[index];
    bool notifies = pmd->flags & PFM_REGFL_OVFL_NOTIFY;
    uint32_t control = PFM_OVFL_CTRL_MASK | PFM_OVFL_CTRL_NOTIFY;
    bool was_in_step = is_in_step(set, index);
    uint64_t overshoot = overshoot_of(set, index);
    uint64_t unsampled = has_missed_periods(pmd, overshoot, was_in_step) ? overshoot : 0;
    uint64_t carried = was_in_step || unsampled ? 0 : overshoot;

    set->overflowed = BIT(index);
    set->to_reset |= BIT(index) | pmd->reset_pmds;
    if (set == context->active && (set->flags & PFM_SETFL_OVFL_SWITCH) && pmd->switches_left &&
        --pmd->switches_left == 0)
        context->is_switch_due = true;
    if (context->buffer.format)
        control = ask_format(context, set, index, sample, unsampled);
    else if ((context->is_switch_due || set != context->active) && !notifies)
        control = 0;

    if (control & PFM_OVFL_CTRL_MASK) {
        context->state = MASKED;
        set->is_frozen = true;
    } else if ((control & PFM_OVFL_CTRL_RESET) && !context->is_switch_due) {
        pfm2_reset_pmds(context, set, SHORT_RESET);
        pmd->base += carried;
        if (!was_in_step)
            set->adrift |= BIT(index);
        /* The kernel has begun such a period by itself. */
        if (period_of(pmd->last_reset) == pmd->kernel_period)
            set->to_arm &= ~BIT(index);
    } else {
        pmd->least_period = NEVER;
        set->to_arm |= BIT(index);
    }
    if (notifies && (control & PFM_OVFL_CTRL_NOTIFY))
        report(context, set, sample);
}

static bool has_wrapped(const struct set *set, int index, const struct tally_reading *reading)
{
    const struct pmd *pmd = &set->pmds[index];

    return pmd->least_period != NEVER &&
           (is_in_step(set, index) || period_of(pmd_value(pmd, reading)) == NEVER);
}

static void handle_overflows(struct pfm_context *context, struct set *set, int index,
                             const struct sample *sample)
{
    pfm2_finish_steering(set, index);
    if (!has_wrapped(set, index, &sample->reading))
        return;
    if (has_lost_time(set, &sample->reading))
        set->lost |= set->used;
    set->last = sample->reading;
    do
        overflow(context, set, index, sample);
    while (context->state == LOADED && !is_in_step(set, index) &&
           has_wrapped(set, index, &set->last));
}

/* -1 if the event is not in the set's group. */
static int member_with_id(const struct set *set, uint64_t id)
{
    int member = set ? set->events.group.size : 0;

    while (member-- > 0 && set->events.group.members[member].id != id)
        continue;
    return member;
}

static struct set *set_with_id(const struct pfm_context *context, uint64_t id)
{
    return member_with_id(context->leaving, id) >= 0 ? context->leaving : context->counting;
}

/* Joint sets share the timer, whose record may be from the turn before. */
static bool ends_slice(const struct set *set, const struct sample *sample)
{
    int64_t spent = (int64_t)(set_duration(set, &sample->reading) - set->slice_start);

    return !set->events.is_joint || (spent > 0 && (uint64_t)spent >= set->timeout / 2);
}

static void handle_sample(struct pfm_context *context, const struct sample *sample)
{
    struct set *set = set_with_id(context, sample->id);
    int member = member_with_id(set, sample->id);

    if (member < 0)
        return;
    if (member == set->events.timer)
        context->is_switch_due |= set == context->active && ends_slice(set, sample);
    else if (set->events.pmd_of[member] >= 0)
        handle_overflows(context, set, set->events.pmd_of[member], sample);
}

/* A throttled event stands still until the next tick, with its group on newer kernels. */
static void handle_throttling(struct pfm_context *context, const struct throttling *record)
{
    struct set *set = set_with_id(context, record->id);

    set->lost |= set->used;
}

void pfm2_handle_samples(struct pfm_context *context)
{
    union {
        struct perf_event_header header;
        struct sample sample;
        struct throttling throttling;
    } record;

    while (context->ring.control && perf_ring_take(&context->ring, &record.header, sizeof record)) {
        if (context->state != LOADED)
            continue;
        if (record.header.type == PERF_RECORD_SAMPLE)
            handle_sample(context, &record.sample);
        else if (record.header.type == PERF_RECORD_THROTTLE)
            handle_throttling(context, &record.throttling);
    }
}
