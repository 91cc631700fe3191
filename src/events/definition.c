#include "events/definition.h"

#include "platform/clock.h"

#include <stdlib.h>
#include <string.h>

int definition_term(struct definition *definition, const struct native *native)
{
    for (int i = 0; i < definition->term_count; i++)
        if (definition->terms[i] == native)
            return i;
    if (definition->term_count == MAX_TERMS)
        return FAILF(PAPI_ECOUNT, "an event may be made of at most %d native ones", MAX_TERMS);
    definition->terms[definition->term_count] = native;
    return definition->term_count++;
}

unsigned definition_kind(const struct definition *definition)
{
    unsigned kind = 0;

    for (int i = 0; i < definition->term_count; i++)
        kind |= LOAD_RELAXED(definition->terms[i]->event.kind);
    return kind;
}

static double real_value(const struct definition *definition, const long long *terms)
{
    double numbers[MAX_TERMS], sum = 0;

    for (int i = 0; i < definition->term_count; i++) {
        numbers[i] = value_as_real(LOAD_RELAXED(definition->terms[i]->event.kind), terms[i]);
        sum += numbers[i] * definition->weights[i];
    }
    return definition->formula ? formula_evaluate(definition->formula, numbers) : sum;
}

long long definition_value(const struct definition *definition, unsigned kind,
                           const long long *terms)
{
    uint64_t sum = 0;

    if (kind & VALUE_IS_REAL)
        return bits_of_real(real_value(definition, terms));
    if (definition->formula)
        sum = (uint64_t)whole_part(real_value(definition, terms));
    for (int i = 0; !definition->formula && i < definition->term_count; i++)
        sum += (uint64_t)terms[i] * (uint64_t)(int64_t)definition->weights[i];
    int64_t value = (int64_t)sum > 0 || kind || definition->may_be_negative ? (int64_t)sum : 0;
    return definition->is_estimate && !definition->formula
               ? rescale(value, definition->multiplier, definition->divisor)
               : value;
}

int definition_location(const struct definition *definition)
{
    int widest = PAPI_LOCATION_CORE;

    for (int i = 0; i < definition->term_count; i++)
        if (definition->terms[i]->event.location > widest)
            widest = definition->terms[i]->event.location;
    return widest;
}

const char *definition_units(const struct definition *definition)
{
    const char *first = definition->terms[0]->event.units;

    if (!first || definition->formula || definition->is_estimate)
        return "";
    for (int i = 0; i < definition->term_count; i++) {
        const char *units = definition->terms[i]->event.units;
        if (abs(definition->weights[i]) != 1 || !units || strcmp(units, first) != 0)
            return "";
    }
    return first;
}

static void scale_formula(struct formula *formula, char kind, int number)
{
    if (number == 1)
        return;
    formula_append(formula, (struct formula_step){.kind = STEP_NUMBER, .number = number});
    formula_append(formula, (struct formula_step){.kind = kind});
}

void definition_to_formula(const struct definition *definition, struct formula *formula)
{
    if (definition->formula) {
        *formula = *definition->formula;
        return;
    }
    formula->length = 0;
    for (int i = 0; i < definition->term_count; i++) {
        bool subtracts = i > 0 && definition->weights[i] < 0;
        formula_append(formula, (struct formula_step){.kind = STEP_TERM, .term = i});
        scale_formula(formula, '*', subtracts ? -definition->weights[i] : definition->weights[i]);
        if (i > 0)
            formula_append(formula, (struct formula_step){.kind = subtracts ? '-' : '+'});
    }
    scale_formula(formula, '*', definition->multiplier);
    scale_formula(formula, '/', definition->divisor);
}
