/* Assigns events to counters, and works out the PMCs. */
#include "pfmlib_table.h"

#include <string.h>

#define FIXED_PMDS ((BIT(FIXED_COUNTERS) - 1) << FIXED_CONTROL)

static uint64_t free_counters(const struct event_table *table, pfmlib_regmask_t *unavailable)
{
    uint64_t counters = table->registers.pmds;

    for (uint64_t rest = table->registers.pmcs; rest;) {
        int pmc = take_register(&rest);
        if (pfm_regmask_isset(unavailable, register_number(pmc)))
            counters &= ~(pmc == FIXED_CONTROL ? FIXED_PMDS : BIT(pmc));
    }
    return counters;
}

static uint64_t select_of(uint64_t code, unsigned levels)
{
    return code | SELECT_ENABLE | SELECT_INTERRUPT | (levels & PFM_PLM0 ? SELECT_KERNEL : 0) |
           (levels & PFM_PLM3 ? SELECT_USER : 0);
}

static uint64_t fixed_field(int counter, unsigned levels)
{
    uint64_t field = FIXED_INTERRUPT | (levels & PFM_PLM0 ? FIXED_KERNEL : 0) |
                     (levels & PFM_PLM3 ? FIXED_USER : 0);

    return field << FIXED_FIELD_BITS * (counter - FIXED_CONTROL);
}

static void add_pmc(pfmlib_output_param_t *output, int index, uint64_t value)
{
    output->pfp_pmcs[output->pfp_pmc_count++] =
        (pfmlib_reg_t){.reg_num = register_number(index), .reg_value = value};
}

static pfm_err_t assign(const struct event_table *table, pfmlib_input_param_t *input,
                        pfmlib_output_param_t *output)
{
    uint64_t available = free_counters(table, &input->pfp_unavail_pmcs), fixed_control = 0;

    if (input->pfp_event_count > REGISTER_COUNT)
        return PFMLIB_ERR_NOASSIGN;
    for (unsigned i = 0; i < input->pfp_event_count; i++) {
        const pfmlib_event_t *request = &input->pfp_events[i];
        unsigned levels = request->plm ? request->plm : input->pfp_dfl_plm;
        if (request->event >= table->size || !(levels & (PFM_PLM0 | PFM_PLM3)))
            return PFMLIB_ERR_INVAL;
        if (request->num_masks)
            return PFMLIB_ERR_UMASK;
        const struct table_event *event = &table->events[request->event];
        uint64_t choices = event->counters & available;
        if (!choices)
            return PFMLIB_ERR_NOASSIGN;
        /* A fixed counter is of no use to any other event. */
        int counter = __builtin_ctzll(choices & FIXED_PMDS ? choices & FIXED_PMDS : choices);
        available &= ~BIT(counter);
        output->pfp_pmds[output->pfp_pmd_count++].reg_num = register_number(counter);
        if (BIT(counter) & FIXED_PMDS)
            fixed_control |= fixed_field(counter, levels);
        else
            add_pmc(output, counter, select_of(event->code, levels));
    }
    if (fixed_control)
        add_pmc(output, FIXED_CONTROL, fixed_control);
    return PFMLIB_SUCCESS;
}

pfm_err_t pfm_dispatch_events(pfmlib_input_param_t *input, void *model_input,
                              pfmlib_output_param_t *output, void *model_output)
{
    pfm_err_t result = check_request(input && output && input->pfp_dfl_plm);

    (void)model_output;
    if (result != PFMLIB_SUCCESS)
        return result;
    memset(output, 0, sizeof *output);
    result = model_input ? PFMLIB_ERR_NOTSUPP : assign(pfm2_event_table(), input, output);
    if (result != PFMLIB_SUCCESS)
        memset(output, 0, sizeof *output);
    return result;
}
