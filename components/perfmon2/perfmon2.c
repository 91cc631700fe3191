/* The CPU backend over the perfmon2 interface. */
#include "components/common/kernel_names.h"
#include "components/common/register_counters.h"
#include "platform/signals.h"

#include <errno.h>
#include <perfmon/perfmon.h>
#include <stdlib.h>
#include <sys/queue.h>

/* A context. With `keeps_time`, a clock follows the events. */
struct bank {
    int fd;
    int count;
    bool keeps_time;
    uint64_t period;
    LIST_ENTRY(bank) link;
};

/* Under the library's lock. */
static LIST_HEAD(, bank) banks;

static int register_count(const struct bank *bank)
{
    return bank->count + bank->keeps_time;
}

static int start(void *handle)
{
    const struct bank *bank = handle;

    /* It fails harmlessly unless an overflow has masked the context. */
    if (bank->period)
        pfm_restart(bank->fd);
    return pfm_start(bank->fd, NULL);
}

static int stop(void *handle)
{
    return pfm_stop(((const struct bank *)handle)->fd);
}

static int write_data_register(const struct bank *bank, int index)
{
    pfarg_pmd_t data = {.reg_num = (uint16_t)(PFM_LINUX_FIRST + index),
                        .reg_flags = bank->period ? PFM_REGFL_OVFL_NOTIFY : 0,
                        .reg_value = -bank->period,
                        .reg_long_reset = -bank->period,
                        .reg_short_reset = -bank->period};

    return pfm_write_pmds(bank->fd, &data, 1);
}

static int rewind_counts(void *handle)
{
    const struct bank *bank = handle;
    int result = 0;

    for (int i = 0; i < register_count(bank); i++)
        result |= write_data_register(bank, i);
    return result;
}

static void close_bank(void *handle, bool in_forked_child)
{
    struct bank *bank = handle;
    int saved_errno = errno;

    if (bank->fd >= 0 && !in_forked_child)
        pfm_unload_context(bank->fd);
    if (bank->fd >= 0)
        pfm_close(bank->fd);
    LIST_REMOVE(bank, link);
    free(bank);
    errno = saved_errno;
}

static int write_registers(const struct bank *bank, const struct bank_program *program)
{
    const uint64_t clock = PFM_LINUX_SELECT(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK) |
                           PFM_SELECT_USER | PFM_SELECT_ENABLE;

    for (int i = 0; i < register_count(bank); i++) {
        pfarg_pmc_t control = {.reg_num = (uint16_t)(PFM_LINUX_FIRST + i),
                               .reg_value = i < bank->count ? program->selects[i] : clock};
        if (pfm_write_pmcs(bank->fd, &control, 1) != 0 || write_data_register(bank, i) != 0)
            return -1;
    }
    return 0;
}

static int open_bank(const struct tally_target *target, const struct bank_program *program,
                     void **handle)
{
    pfarg_ctx_t context = {.ctx_flags = PFM_FL_SHARED | PFM_FL_OVFL_NO_MSG |
                                        (target->cpu >= 0 ? PFM_FL_SYSTEM_WIDE : 0)};
    pfarg_load_t load = {.load_pid = (uint32_t)(target->cpu >= 0 ? target->cpu : target->tid)};
    struct bank *bank = malloc(sizeof *bank), *other;

    if (!bank)
        return -1;
    *bank = (struct bank){.fd = pfm_create_context(&context, NULL, NULL, 0),
                          .count = program->count,
                          .keeps_time = program->keeps_time,
                          .period = program->period};
    /* The program has closed that one's descriptor, and its number now names this context. */
    LIST_FOREACH(other, &banks, link)
        if (other->fd == bank->fd)
            other->fd = -1;
    LIST_INSERT_HEAD(&banks, bank, link);
    if (bank->fd < 0 || write_registers(bank, program) != 0 ||
        (bank->period && !signal_on_news(bank->fd, target->tid, program->signal)) ||
        pfm_load_context(bank->fd, &load) != 0) {
        close_bank(bank, false);
        return -1;
    }
    *handle = bank;
    return 0;
}

static int read_registers(struct tally_counters *counters, struct tally_reading *reading)
{
    const struct bank *bank = ((struct banked *)counters)->bank;
    int count = register_count(bank), saved_errno = errno;
    pfarg_pmd_t data[count];

    /* A read looks at nothing else, and clearing all of them would cost more than the rest. */
    for (int i = 0; i < count; i++) {
        data[i].reg_num = (uint16_t)(PFM_LINUX_FIRST + i);
        data[i].reg_set = 0;
        data[i].reg_flags = 0;
    }
    if (pfm_read_pmds(bank->fd, data, count) != 0)
        return register_read_failed(counters, saved_errno);
    for (int i = 0; i < bank->count; i++)
        reading->values[i] = data[i].reg_value;
    reading->enabled = reading->running = bank->keeps_time ? data[count - 1].reg_value : 0;
    return PAPI_OK;
}

static const struct bank_interface interface = {
    .name = "perfmon2",
    .signals_late = true,
    .open = open_bank,
    .start = start,
    .stop = stop,
    .rewind = rewind_counts,
    .close = close_bank,
    .read = read_registers,
};

static int probe(void)
{
    return register_probe(&interface);
}

static void describe(PAPI_component_info_t *info)
{
    register_describe(&interface, info);
    info->available_granularities = PAPI_GRN_THR | PAPI_GRN_SYS | PAPI_GRN_SYS_CPU;
    info->cpu = 1;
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

const struct tally_component perfmon2_component = {
    TALLY_COMPONENT_HEAD,
    .name = "perfmon2",
    .description = "Counters through the emulated perfmon2 interface",
    .backend_rank = ONLY_ON_REQUEST,
    .probe = probe,
    .describe = describe,
    .name_pmus = kernel_names_name_pmus,
    .resolve = kernel_names_resolve,
    .list = list,
    .open = open_group,
};
