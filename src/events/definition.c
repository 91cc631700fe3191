#include "events/definition.h"

#include "platform/clock.h"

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

static long long formula_value(const struct definition *definition, const long long *terms)
{
    double numbers[MAX_TERMS];

    for (int i = 0; i < definition->term_count; i++)
        numbers[i] = (double)terms[i];
    double value = formula_evaluate(definition->formula, numbers);
    return !(value > 0) ? 0 : value < 0x1p63 ? (long long)value : LLONG_MAX;
}

long long definition_value(const struct definition *definition, const long long *terms)
{
    uint64_t sum = 0;

    if (definition->formula)
        return formula_value(definition, terms);
    for (int i = 0; i < definition->term_count; i++)
        sum += (uint64_t)terms[i] * (uint64_t)(int64_t)definition->weights[i];
    int64_t value = (int64_t)sum > 0 ? (int64_t)sum : 0;
    return definition->is_estimate ? rescale(value, definition->multiplier, definition->divisor)
                                   : value;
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
