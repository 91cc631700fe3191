#include "control.h"

#include "components/common/event_select.h"
#include "machine.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

enum {
    FIRST_FIXED_COUNTER = 0x40000000,
    PRIVILEGED_BITS = 1 << 19 | 1 << 21,
    MODE_BITS = SELECT_USER | SELECT_KERNEL | SELECT_INTERRUPT | SELECT_ENABLE,
};

static const unsigned fixed_events[PCTR_FIXED_COUNTERS] = {
    PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_REF_CPU_CYCLES};

static bool is_linux_counter(unsigned counter)
{
    return counter - PERFCTR_LINUX_COUNTER(0) < PERFCTR_MAX_COUNTERS;
}

static bool is_fixed_counter(unsigned counter)
{
    return counter - FIRST_FIXED_COUNTER < PCTR_FIXED_COUNTERS;
}

int pctr_control_normalize(const struct vperfctr_control *given, struct vperfctr_control *normal)
{
    const struct perfctr_cpu_control *from = &given->cpu_control;
    struct perfctr_cpu_control *to = &normal->cpu_control;

    if (from->nractrs > PERFCTR_MAX_COUNTERS ||
        from->nrictrs > PERFCTR_MAX_COUNTERS - from->nractrs)
        return -EINVAL;
    memset(normal, 0, sizeof *normal);
    normal->si_signo = given->si_signo;
    normal->flags = given->flags & VPERFCTR_CONTROL_CLOEXEC;
    to->tsc_on = from->tsc_on != 0;
    to->nractrs = from->nractrs;
    to->nrictrs = from->nrictrs;
    for (unsigned slot = 0; slot < pctr_control_slots(to); slot++) {
        to->pmc_map[slot] = from->pmc_map[slot];
        to->evntsel[slot] = from->evntsel[slot];
        if (is_linux_counter(from->pmc_map[slot]))
            to->evntsel_high[slot] = from->evntsel_high[slot];
        if (slot >= to->nractrs)
            to->ireset[slot] = from->ireset[slot];
    }
    return 0;
}

bool pctr_control_equals(const struct vperfctr_control *left, const struct vperfctr_control *right)
{
    /* The structure has no padding, and normalizing sets every byte of its union. */
    return memcmp((const char *)left, (const char *)right, sizeof *left) == 0;
}

static int check_counter(const struct perfctr_cpu_control *control, unsigned slot)
{
    unsigned counter = control->pmc_map[slot];

    for (unsigned earlier = 0; earlier < slot; earlier++)
        if (control->pmc_map[earlier] == counter)
            return -EINVAL;
    if (is_linux_counter(counter))
        return 0;
    errno = 0;
    unsigned general = pctr_machine_general_counters();
    if (counter < general || (general && is_fixed_counter(counter)))
        return 0;
    return errno == EMFILE || errno == ENFILE ? -errno : -EINVAL;
}

static int translate_slot(const struct perfctr_cpu_control *control, unsigned slot,
                          struct perf_event_attr *event)
{
    unsigned counter = control->pmc_map[slot];
    uint64_t select = (uint64_t)control->evntsel_high[slot] << 32 | control->evntsel[slot];
    enum select_model model = is_linux_counter(counter) ? MODEL_LINUX : MODEL_ATOM;
    bool interrupts = slot >= control->nractrs;
    int result = check_counter(control, slot);

    if (result < 0)
        return result;
    if (is_fixed_counter(counter)) {
        unsigned fixed_event = fixed_events[counter - FIRST_FIXED_COUNTER];
        model = MODEL_LINUX;
        select = (select & MODE_BITS) | PERFCTR_LINUX_EVNTSEL(PERF_TYPE_HARDWARE, fixed_event);
    }
    if (select & PRIVILEGED_BITS)
        return -EPERM;
    if (!select_is_on(select) || interrupts != !!(select & SELECT_INTERRUPT) ||
        (interrupts && control->ireset[slot] >= 0) || !select_translate(model, select, event))
        return -EINVAL;
    event->sample_period = (uint64_t)(-(int64_t)control->ireset[slot]);
    return 0;
}

int pctr_control_translate(const struct vperfctr_control *control,
                           struct perf_event_attr events[PERFCTR_MAX_COUNTERS])
{
    const struct perfctr_cpu_control *slots = &control->cpu_control;
    int result = 0;

    if (slots->nrictrs && (control->si_signo < 0 || control->si_signo >= NSIG))
        return -EINVAL;
    for (unsigned slot = 0; slot < pctr_control_slots(slots) && result == 0; slot++)
        result = translate_slot(slots, slot, &events[slot]);
    return result;
}
