/* The CPU backend over perfctr's library interface. */
#include "components/common/kernel_names.h"
#include "components/common/register_counters.h"

#define PERFCTR_NO_UCONTEXT_MACRO

#include <errno.h>
#include <libperfctr.h>
#include <stddef.h>
#include <stdlib.h>

/* One of the two handles is set. */
struct bank {
    struct vperfctr *own;
    struct rvperfctr *remote;
    struct vperfctr_control control;
};

/* The sums are read straight into a reading, where the TSC lands on the time spent running. */
_Static_assert(offsetof(struct perfctr_sum_ctrs, pmc) ==
                   offsetof(struct tally_reading, values) - offsetof(struct tally_reading, running),
               "the layouts must agree");

static int install(const struct bank *bank, struct vperfctr_control *control)
{
    return bank->remote ? rvperfctr_control(bank->remote, control)
                        : vperfctr_control(bank->own, control);
}

/* Counters that ran for even a moment could take the place of a running set's until the next tick.
 */
static int install_stopped(const struct bank *bank, unsigned preserve)
{
    struct vperfctr_control control = bank->control;

    control.flags |= VPERFCTR_CONTROL_STOPPED;
    control.preserve = preserve;
    return install(bank, &control);
}

/* A control with every slot preserved resumes after a stop and after an overflow alike. */
static int start(void *handle)
{
    struct bank *bank = handle;

    return install(bank, &bank->control);
}

static int stop(void *handle)
{
    const struct bank *bank = handle;

    return bank->remote ? rvperfctr_stop(bank->remote) : vperfctr_stop(bank->own);
}

static int rewind_counts(void *handle)
{
    return install_stopped(handle, 0);
}

static void close_bank(void *handle, bool in_forked_child)
{
    struct bank *bank = handle;
    int saved_errno = errno;

    (void)in_forked_child;
    if (bank->remote)
        rvperfctr_close(bank->remote);
    if (bank->own)
        vperfctr_close(bank->own);
    free(bank);
    errno = saved_errno;
}

static void write_control(const struct bank_program *program, struct vperfctr_control *control)
{
    struct perfctr_cpu_control *cpu = &control->cpu_control;

    cpu->tsc_on = program->keeps_time;
    cpu->nractrs = (unsigned)program->count;
    for (int i = 0; i < program->count; i++) {
        cpu->pmc_map[i] = PERFCTR_LINUX_COUNTER(i);
        cpu->evntsel[i] = (unsigned)program->selects[i];
        cpu->evntsel_high[i] = (unsigned)(program->selects[i] >> 32);
        control->preserve |= 1U << i;
    }
    if (!program->period)
        return;
    cpu->nractrs = 0;
    cpu->nrictrs = 1;
    cpu->evntsel[0] |= PERFCTR_EVNTSEL_INTERRUPT;
    cpu->ireset[0] = program->period < INT_MAX ? -(int)program->period : -INT_MAX;
    control->si_signo = program->signal;
}

static int open_bank(const struct tally_target *target, const struct bank_program *program,
                     void **handle)
{
    struct bank *bank = calloc(1, sizeof *bank);

    if (!bank)
        return -1;
    write_control(program, &bank->control);
    if (target->thread)
        bank->own = vperfctr_open_mode(VPERFCTR_OPEN_EXTRA);
    else
        bank->remote = rvperfctr_open_mode(target->tid, VPERFCTR_OPEN_EXTRA);
    if ((!bank->own && !bank->remote) || install_stopped(bank, 0) != 0) {
        close_bank(bank, false);
        return -1;
    }
    *handle = bank;
    return 0;
}

static int read_sums(struct tally_counters *counters, struct tally_reading *reading)
{
    const struct bank *bank = ((struct banked *)counters)->bank;
    struct perfctr_sum_ctrs *sums = (struct perfctr_sum_ctrs *)&reading->running;
    int saved_errno = errno;

    reading->running = 0;
    if (UNLIKELY((LIKELY(bank->own) ? vperfctr_read_ctrs(bank->own, sums)
                                    : rvperfctr_read_ctrs(bank->remote, sums)) != 0))
        return register_read_failed(counters, saved_errno);
    reading->enabled = reading->running;
    return PAPI_OK;
}

static const struct bank_interface interface = {
    .name = "perfctr",
    .open = open_bank,
    .start = start,
    .stop = stop,
    .rewind = rewind_counts,
    .close = close_bank,
    .read = read_sums,
};

static int probe(void)
{
    return register_probe(&interface);
}

static void describe(PAPI_component_info_t *info)
{
    struct perfctr_info machine;

    register_describe(&interface, info);
    info->fast_counter_read =
        perfctr_get_info(&machine) == 0 && (machine.cpu_features & PERFCTR_FEATURE_RDPMC);
}

static int list(const char *parent, tally_name_visitor *visit, void *context)
{
    return register_list(&interface, parent, visit, context);
}

static int open_group(const struct tally_request *request, const struct tally_target *target,
                      struct tally_counters **counters)
{
    return register_open(&interface, request, target, counters);
}

const struct tally_component perfctr_component = {
    TALLY_COMPONENT_HEAD,
    .name = "perfctr",
    .description = "Counters through the emulated perfctr interface",
    .backend_rank = ONLY_ON_REQUEST,
    .probe = probe,
    .describe = describe,
    .name_pmus = kernel_names_name_pmus,
    .resolve = kernel_names_resolve,
    .list = list,
    .open = open_group,
};
