/* An event as arithmetic over native ones. */
#ifndef TALLY_EVENTS_DEFINITION_H
#define TALLY_EVENTS_DEFINITION_H

#include "base/formula.h"
#include "events/natives.h"

enum { MAX_TERMS = PAPI_MAX_INFO_TERMS };

/*
 * The value is the weighted sum of the terms, times multiplier / divisor. If there is a formula,
 * which lasts until shutdown, the value is its result instead.
 */
struct definition {
    int code;
    int term_count;
    const struct native *terms[MAX_TERMS];
    int weights[MAX_TERMS];
    const struct formula *formula;
    bool is_estimate, may_be_negative;
    int multiplier, divisor;
};

/* Whether it takes more than one counter's count, be that converted or not. */
static inline bool definition_is_derived(const struct definition *definition)
{
    return definition->term_count > 1 || definition->weights[0] != 1 || definition->formula;
}

/* The position of a term, which is appended if need be. */
int definition_term(struct definition *definition, const struct native *native);

/* All the traits of its terms, just now: see base/value.h. */
unsigned definition_kind(const struct definition *definition);

/* Negative only where that is allowed: terms are read in turn, so a difference may just miss 0. */
long long definition_value(const struct definition *definition, unsigned kind,
                           const long long *terms);

/* A PAPI_LOCATION: that of the term that counts most widely. */
int definition_location(const struct definition *definition);

/* The terms' units, if they agree and the arithmetic keeps them; otherwise "". */
const char *definition_units(const struct definition *definition);

void definition_to_formula(const struct definition *definition, struct formula *formula);

#endif
