/* An event as arithmetic over native ones. */
#ifndef TALLY_EVENTS_DEFINITION_H
#define TALLY_EVENTS_DEFINITION_H

#include "base/formula.h"
#include "events/natives.h"

enum { MAX_TERMS = PAPI_MAX_INFO_TERMS };
_Static_assert((int)MAX_TERMS <= (int)MAX_WEIGHTS, "a fraction has a weight for each term");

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
    const struct fraction *fraction; /* the formula again, if it has that form */
    bool is_estimate, may_be_negative;
    int multiplier, divisor;
};

/* Whether it takes more than one counter's count, be that converted or not. */
static inline bool definition_is_derived(const struct definition *definition)
{
    return definition->term_count > 1 || definition->weights[0] != 1 || definition->formula;
}

static inline bool definition_divides(const struct definition *definition)
{
    return definition->formula || definition->is_estimate;
}

/* False if it has a formula of another form. */
bool definition_as_fraction(const struct definition *definition, struct fraction *fraction);

/* The position of a term, which is appended if need be. */
int definition_term(struct definition *definition, const struct native *native);

/* All the traits of its terms, just now: see base/value.h. */
unsigned definition_kind(const struct definition *definition);

/* Negative only where that is allowed: terms are read in turn, so a difference may just miss 0. */
long long definition_value(const struct definition *definition, unsigned kind,
                           const long long *terms);

/* A bit for each kind of core on which some term is opened; 0 unless the CPU is hybrid. */
unsigned definition_core_types(const struct definition *definition);

/* Both are bits for kinds of core, and 0 unless the CPU is hybrid. */
struct core_type_rule {
    unsigned chosen;  /* by the names of terms. With no time on any, there is no result */
    unsigned lacking; /* they lack a term. No term counts there, so that a ratio holds */
};

struct core_type_rule definition_core_type_rule(const struct definition *definition);

/* A PAPI_LOCATION: that of the term that counts most widely. */
int definition_location(const struct definition *definition);

/* Those of its first term that names any, or "". */
const char *definition_devices(const struct definition *definition);

/* The terms' units, if they agree and the arithmetic keeps them; otherwise "". */
const char *definition_units(const struct definition *definition);

void definition_to_formula(const struct definition *definition, struct formula *formula);

#endif
