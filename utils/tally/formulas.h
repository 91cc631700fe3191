/* The figures that are derived from events. */
#ifndef TALLY_COMMAND_FORMULAS_H
#define TALLY_COMMAND_FORMULAS_H

#include <stddef.h>

/* factor * numerator / denominator. Operands are events, or "time" in nanoseconds. Of several
 * formulas with one name, the first that a rank has the events for applies. */
struct formula {
    const char *name;
    double factor;
    const char *numerator, *denominator;
};

extern const struct formula formulas[];
extern const size_t formula_count;

#endif
