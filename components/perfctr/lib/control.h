/* What a control structure asks for, in the kernel's terms. Failures are -errno. */
#ifndef TALLY_PERFCTR_LIB_CONTROL_H
#define TALLY_PERFCTR_LIB_CONTROL_H

#include "platform/perf_abi.h"

#include <libperfctr.h>
#include <stdbool.h>

static inline bool pctr_control_enables(const struct perfctr_cpu_control *control)
{
    return control->tsc_on || control->nractrs || control->nrictrs;
}

static inline unsigned pctr_control_slots(const struct perfctr_cpu_control *control)
{
    return control->nractrs + control->nrictrs;
}

/*
 * Copies the fields that have a meaning and zeroes the others, `preserve` among them, so that
 * controls for the same events are equal byte for byte. Async-signal-safe.
 */
int pctr_control_normalize(const struct vperfctr_control *given, struct vperfctr_control *normal);

/* For normalized controls. Async-signal-safe. */
bool pctr_control_equals(const struct vperfctr_control *left, const struct vperfctr_control *right);

/* Checks a normalized control, and gives the event of each slot. */
int pctr_control_translate(const struct vperfctr_control *control,
                           struct perf_event_attr events[PERFCTR_MAX_COUNTERS]);

#endif
