/* The events that programs can list. */
#include "base/compiler.h"

#include <libperfctr.h>
#include <stddef.h>

enum { ANY_COUNTER = 0xFFFF };

#define FIXED_MASK(value)                                                                          \
    (&(const struct perfctr_unit_mask){.default_value = (value), .type = perfctr_um_type_fixed})

static const struct perfctr_event architectural_events[] = {
    {0x3C, ANY_COUNTER, NULL, "UNHALTED_CORE_CYCLES", "Cycles in which the core ran"},
    {0x3C, ANY_COUNTER, FIXED_MASK(0x01), "UNHALTED_REFERENCE_CYCLES",
     "Bus cycles in which the core ran"},
    {0xC0, ANY_COUNTER, NULL, "INSTRUCTIONS_RETIRED", "Instructions"},
    {0x2E, ANY_COUNTER, FIXED_MASK(0x4F), "LLC_REFERENCES", "Requests to the last-level cache"},
    {0x2E, ANY_COUNTER, FIXED_MASK(0x41), "LLC_MISSES", "Misses in the last-level cache"},
    {0xC4, ANY_COUNTER, NULL, "BRANCH_INSTRUCTIONS_RETIRED", "Branches"},
    {0xC5, ANY_COUNTER, NULL, "MISPREDICTED_BRANCH_RETIRED", "Mispredicted branches"},
};

static const struct perfctr_event_set sets[] = {
    {PERFCTR_X86_GENERIC, "", NULL, 0, NULL},
    {PERFCTR_X86_INTEL_ATOM, "ATOM_", NULL, LENGTH_OF(architectural_events), architectural_events},
};

const struct perfctr_event_set *perfctr_cpu_event_set(unsigned cpu_type)
{
    for (int i = 0; i < LENGTH_OF(sets); i++)
        if (sets[i].cpu_type == cpu_type)
            return &sets[i];
    return NULL;
}
