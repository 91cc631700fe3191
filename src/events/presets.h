/* How presets are made from native events. */
#ifndef TALLY_EVENTS_PRESETS_H
#define TALLY_EVENTS_PRESETS_H

#include <stdbool.h>

enum { MAX_TERMS = 4 };

struct preset_recipe {
    int code;
    bool estimates_cycles;        /* the sum is CPU time, to be turned into cycles */
    const char *terms[MAX_TERMS]; /* native names, added up; one that begins with - is subtracted */
    const char *note;
};

/* The code of the named preset, or 0. */
int preset_find(const char *name);

/* A preset's recipes, best first: pass NULL, then the last result, until NULL comes back. */
const struct preset_recipe *preset_next_recipe(int code, const struct preset_recipe *previous);

#endif
