#include "global.h"

#include "control.h"
#include "machine.h"
#include "registry.h"
#include "results.h"

#include <stdlib.h>

enum { SHORTEST_INTERVAL_US = 10000 };

struct gperfctr {
    char unused;
};

struct cpu {
    unsigned number;
    struct perfctr_cpu_control control; /* outlasts a stop, as the sums do */
    struct pctr_counters counters;
    struct cpu *next;
};

/* Under the registry's lock. */
static struct cpu *cpus;

static struct cpu *find_cpu(unsigned number)
{
    struct cpu *cpu = cpus;

    while (cpu && cpu->number != number)
        cpu = cpu->next;
    return cpu;
}

static int count_set_up(void)
{
    int count = 0;

    for (const struct cpu *cpu = cpus; cpu; cpu = cpu->next)
        count += pctr_control_enables(&cpu->counters.opened.cpu_control);
    return count;
}

static int set_up_cpu(const struct gperfctr_cpu_control *request)
{
    struct vperfctr_control given = {.cpu_control = request->cpu_control}, normal;
    struct cpu *cpu = find_cpu(request->cpu);

    if (request->cpu_control.nrictrs)
        return -EPERM;
    if (pctr_registry_is_global())
        return -EBUSY;
    if (!cpu) {
        cpu = malloc(sizeof *cpu);
        if (!cpu)
            return -ENOMEM;
        *cpu = (struct cpu){.number = request->cpu, .next = cpus};
        cpus = cpu;
    } else {
        pctr_counters_close(&cpu->counters, false);
    }
    pctr_counters_init(&cpu->counters);

    struct pctr_place place = {.tid = -1, .cpu = (int)cpu->number};
    int result = pctr_control_normalize(&given, &normal);
    if (result == 0)
        result = pctr_counters_open(&cpu->counters, &normal, place);
    cpu->control = cpu->counters.opened.cpu_control;
    return result < 0 ? result : count_set_up();
}

static int stop_all(void)
{
    int result = 0;

    for (struct cpu *cpu = cpus; cpu; cpu = cpu->next) {
        int refusal = pctr_counters_disable(&cpu->counters);
        result = refusal < 0 ? refusal : result;
        pctr_counters_retire(&cpu->counters);
    }
    pctr_registry_end_global();
    return result;
}

static int start_all(void)
{
    int count = count_set_up(), result = count ? pctr_registry_claim_for_global() : 0;

    if (result < 0)
        return result;
    for (struct cpu *cpu = cpus; cpu && result == 0; cpu = cpu->next)
        result = pctr_counters_enable(&cpu->counters, 0, NULL);
    if (result < 0)
        stop_all();
    return result < 0 ? result : count;
}

static int read_cpu(struct gperfctr_cpu_state *state)
{
    const struct cpu *cpu = find_cpu(state->cpu);

    if (!cpu) {
        *state = (struct gperfctr_cpu_state){.cpu = state->cpu};
        return pctr_machine_check_cpu(state->cpu);
    }
    state->cpu_control = cpu->control;
    return pctr_offsets_read(&cpu->counters.offsets, &cpu->counters.events, &state->sum);
}

void pctr_global_forget(void)
{
    while (cpus) {
        struct cpu *cpu = cpus;
        cpus = cpu->next;
        pctr_counters_close(&cpu->counters, true);
        free(cpu);
    }
}

struct gperfctr *gperfctr_open(void)
{
    static struct gperfctr handle;
    int result = pctr_machine_check_access(0);

    return result < 0 ? pctr_no_pointer(result) : &handle;
}

void gperfctr_close(struct gperfctr *global)
{
    (void)global;
}

int gperfctr_info(const struct gperfctr *global, struct perfctr_info *info)
{
    return global ? perfctr_get_info(info) : pctr_result(-EFAULT);
}

struct perfctr_cpus_info *gperfctr_cpus_info(const struct gperfctr *global)
{
    return global ? pctr_machine_cpus() : pctr_no_pointer(-EFAULT);
}

int gperfctr_control(const struct gperfctr *global, struct gperfctr_cpu_control *control)
{
    sigset_t mask;
    int result = global && control ? pctr_machine_check_cpu(control->cpu) : -EFAULT;

    if (result == 0 && (result = pctr_registry_lock(&mask)) == 0) {
        result = set_up_cpu(control);
        pctr_registry_unlock(&mask);
    }
    return pctr_result(result);
}

int gperfctr_start(const struct gperfctr *global, unsigned interval_usec)
{
    sigset_t mask;

    /* Beyond this the interval means nothing, since every read is fresh. */
    if (interval_usec && interval_usec < SHORTEST_INTERVAL_US)
        return pctr_result(-EINVAL);
    int result = global ? pctr_registry_lock(&mask) : -EFAULT;
    if (result == 0) {
        result = start_all();
        pctr_registry_unlock(&mask);
    }
    return pctr_result(result);
}

int gperfctr_read(const struct gperfctr *global, struct gperfctr_cpu_state *state)
{
    sigset_t mask;
    int result = global && state ? pctr_registry_lock(&mask) : -EFAULT;

    if (result == 0) {
        result = read_cpu(state);
        pctr_registry_unlock(&mask);
    }
    return pctr_result(result);
}

int gperfctr_stop(const struct gperfctr *global)
{
    sigset_t mask;
    int result = global ? pctr_registry_lock(&mask) : -EFAULT;

    if (result == 0) {
        result = stop_all();
        pctr_registry_unlock(&mask);
    }
    return pctr_result(result);
}
