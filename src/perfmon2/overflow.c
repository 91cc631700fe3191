#include "perfmon2/overflow.h"

#include "perfmon2/events.h"
#include "perfmon2/messages.h"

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

static uint32_t ask_format(const struct pfm_context *context, const struct set *set, int index,
                           const struct sample *sample)
{
    const struct pmd *pmd = &set->pmds[index];
    struct pfm_ovfl_regs place = {sample->tgid, sample->tid, sample->cpu};
    /* Until the new period is armed, the kernel repeats the old one. */
    bool is_repeat = (set->to_arm & BIT(index)) && pmd->kernel_period >= pmd->least_period;
    struct pfm_ovfl_arg overflow = {.ovfl_pmd = register_number(index),
                                    .active_set = set->id,
                                    .pmd_last_reset =
                                        is_repeat ? -pmd->kernel_period : pmd->last_reset,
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

static void overflow(struct pfm_context *context, struct set *set, int index,
                     const struct sample *sample)
{
    struct pmd *pmd = &set->pmds[index];
    bool notifies = pmd->flags & PFM_REGFL_OVFL_NOTIFY;
    uint32_t control = PFM_OVFL_CTRL_MASK | PFM_OVFL_CTRL_NOTIFY;

    set->overflowed = BIT(index);
    set->to_reset |= BIT(index) | pmd->reset_pmds;
    if ((set->flags & PFM_SETFL_OVFL_SWITCH) && pmd->switches_left && --pmd->switches_left == 0)
        context->is_switch_due = true;
    if (context->buffer.format)
        control = ask_format(context, set, index, sample);
    else if (context->is_switch_due && !notifies)
        control = 0;

    if (control & PFM_OVFL_CTRL_MASK) {
        context->state = MASKED;
        context->is_frozen = true;
    } else if ((control & PFM_OVFL_CTRL_RESET) && !context->is_switch_due) {
        pfm2_reset_pmds(context, set, SHORT_RESET);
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

/* The kernel may still be repeating a period that is shorter than the PMD's. */
static bool has_wrapped(const struct pmd *pmd, const struct reading *reading)
{
    return pmd->least_period != NEVER &&
           (pmd->kernel_period >= pmd->least_period || period_of(pmd_value(pmd, reading)) == NEVER);
}

static void handle_sample(struct pfm_context *context, struct set *set, const struct sample *sample)
{
    const struct events *events = &set->events;
    int member = 0;

    while (member < events->group.size && events->ids[member] != sample->id)
        member++;
    if (member == events->group.size)
        return;
    int index = events->pmd_of[member];
    if (index < 0) {
        context->is_switch_due = true;
    } else if (has_wrapped(&set->pmds[index], &sample->reading)) {
        if (has_lost_time(set, &sample->reading))
            set->lost |= set->used;
        set->last = sample->reading;
        overflow(context, set, index, sample);
    }
}

void pfm2_handle_samples(struct pfm_context *context)
{
    struct sample sample;

    while (context->ring.control && perf_ring_take(&context->ring, &sample.header, sizeof sample))
        if (sample.header.type == PERF_RECORD_SAMPLE && context->state == LOADED)
            handle_sample(context, context->counting, &sample);
}
