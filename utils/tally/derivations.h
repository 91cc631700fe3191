/* The figures to work out from a rank's events: those in its files, and the usual ones. */
#ifndef TALLY_COMMAND_DERIVATIONS_H
#define TALLY_COMMAND_DERIVATIONS_H

#include "metrics/figure.h"

struct derivation {
    char *name, *unit;             /* the unit may be NULL */
    struct figure_formula formula; /* over the names that the report uses */
};

/* Of several with one name, the first that a rank has the events for applies. */
struct derivations {
    struct derivation *each;
    size_t count;
};

/* Copies its arguments. */
void derivations_add(struct derivations *list, const char *name, const char *unit,
                     const struct figure_formula *formula);

/* Those of data/metrics that any report shows if it has their events. */
void derivations_add_usual(struct derivations *list);

/* Adds those with a name that the list lacks. */
void derivations_merge(struct derivations *list, const struct derivations *more);

void derivations_clear(struct derivations *list);

#endif
