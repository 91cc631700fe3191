/* How presets are made from native events. */
#ifndef TALLY_EVENTS_PRESETS_H
#define TALLY_EVENTS_PRESETS_H

#include "perf/cpu_table.h"

struct preset_recipe {
    const char *formula;        /* over native names; NULL if this CPU has no truthful event */
    const char *note;           /* a caveat, or why there is no formula; may be NULL */
    char line[TABLE_LINE_SIZE]; /* holds the two, if they come from the CPU's table */
};

/* The code of the named preset, or 0. */
int preset_find(const char *name);

/*
 * From the CPU's table if that has the preset, and otherwise from the kernel's generic events.
 * Fails for lack of descriptors or memory.
 */
int preset_recipe(int code, struct preset_recipe *recipe);

#endif
