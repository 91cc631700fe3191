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
        kind |= native_kind(definition->terms[i]);
    return kind;
}

static double real_value(const struct definition *definition, const long long *terms)
{
    double numbers[MAX_TERMS], sum = 0;

    for (int i = 0; i < definition->term_count; i++) {
        numbers[i] = value_as_real(native_kind(definition->terms[i]), terms[i]);
        sum = real_sum(sum, real_product(numbers[i], real_of_whole(definition->weights[i])));
    }
    return definition->formula ? formula_evaluate(definition->formula, numbers) : sum;
}

bool definition_as_fraction(const struct definition *definition, struct fraction *fraction)
{
    if (definition->fraction)
        *fraction = *definition->fraction;
    if (definition->formula)
        return definition->fraction;
    *fraction =
        (struct fraction){.divisor.constant = definition->is_estimate ? definition->divisor : 1};
    for (int i = 0; i < definition->term_count; i++)
        fraction->dividend.weights[i] = (long long)definition->weights[i] *
                                        (definition->is_estimate ? definition->multiplier : 1);
    return true;
}

/* False if it does not fit. */
static bool add_up(const struct weighted_sum *weighted, const long long *terms, int count,
                   long long *sum)
{
    long long product;

    *sum = weighted->constant;
    for (int i = 0; i < count; i++)
        if (__builtin_mul_overflow(terms[i], weighted->weights[i], &product) ||
            __builtin_add_overflow(*sum, product, sum))
            return false;
    return true;
}

static long long formula_value(const struct definition *definition, const long long *terms)
{
    const struct fraction *fraction = definition->fraction;
    long long dividend, divisor;

    if (fraction && add_up(&fraction->dividend, terms, definition->term_count, &dividend) &&
        add_up(&fraction->divisor, terms, definition->term_count, &divisor) && divisor > 0)
        return dividend / divisor;
    return whole_part(real_value(definition, terms));
}

long long definition_value(const struct definition *definition, unsigned kind,
                           const long long *terms)
{
    uint64_t sum = 0;

    if (kind & TALLY_VALUE_IS_REAL)
        return bits_of_real(real_value(definition, terms));
    if (definition->formula)
        sum = (uint64_t)formula_value(definition, terms);
    for (int i = 0; !definition->formula && i < definition->term_count; i++)
        sum += (uint64_t)terms[i] * (uint64_t)(int64_t)definition->weights[i];
    int64_t value = (int64_t)sum > 0 || kind || definition->may_be_negative ? (int64_t)sum : 0;
    return definition->is_estimate && !definition->formula
               ? rescale(value, definition->multiplier, definition->divisor)
               : value;
}

unsigned definition_core_types(const struct definition *definition)
{
    unsigned core_types = 0;

    for (int i = 0; i < definition->term_count; i++)
        core_types |= definition->terms[i]->event.core_types;
    return core_types;
}

struct core_type_rule definition_core_type_rule(const struct definition *definition)
{
    struct core_type_rule rule = {0};

    for (int i = 0; i < definition->term_count; i++) {
        const struct tally_native_event *event = &definition->terms[i]->event;
        rule.lacking |= event->lacking_core_types;
        rule.chosen |= event->chooses_core_type ? event->core_types : 0;
    }
    return rule;
}

int definition_location(const struct definition *definition)
{
    int widest = PAPI_LOCATION_CORE;

    for (int i = 0; i < definition->term_count; i++)
        if (definition->terms[i]->event.location > widest)
            widest = definition->terms[i]->event.location;
    return widest;
}

const char *definition_devices(const struct definition *definition)
{
    for (int i = 0; i < definition->term_count; i++)
        if (definition->terms[i]->event.devices)
            return definition->terms[i]->event.devices;
    return "";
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
    formula_append(formula,
                   (struct formula_step){.kind = STEP_NUMBER, .number = real_of_whole(number)});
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
