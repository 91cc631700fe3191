#include "oprofile.h"

#include "../common/heap.h"
#include "base/compiler.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* The architectural events of Intel and Arm, which need a unit mask under these names elsewhere. */
static const char *const generic_names[][2] = {
    {"CPU_CLK_UNHALTED", "cycles"},   {"CPU_CYCLES", "cycles"},
    {"INST_RETIRED", "instructions"}, {"UNHALTED_REFERENCE_CYCLES", "ref-cycles"},
    {"LLC_MISSES", "cache-misses"},   {"LLC_REFS", "cache-references"},
    {"BR_INST_RETIRED", "branches"},  {"BR_MISS_PRED_RETIRED", "branch-misses"},
};

char *oprofile_event(const char *name, const char *mask, bool ignores_case)
{
    char *end = NULL;
    unsigned long number = mask ? strtoul(mask, &end, text_after(mask, "0x") ? 16 : 10) : 0;

    if (end && *end)
        return formatted("%s:%s", name, mask);
    if (number)
        return formatted("%s:0x%lx", name, number);
    for (int i = 0; i < LENGTH_OF(generic_names); i++)
        if ((ignores_case ? text_compare : strcmp)(name, generic_names[i][0]) == 0)
            return formatted("%s", generic_names[i][1]);
    return formatted("%s", name);
}
