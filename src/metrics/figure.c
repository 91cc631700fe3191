#include "metrics/figure.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static int number_operand(const char *name, size_t length, void *context)
{
    struct figure_formula *parsed = context;
    char terminated[sizeof *parsed->operands];

    if (length >= sizeof terminated)
        return FAILF(PAPI_EINVAL, "a name in a formula may have at most %zu characters",
                     sizeof terminated - 1);
    text_copy(terminated, length + 1, name);
    for (int i = 0; i < parsed->operand_count; i++)
        if (text_equal(parsed->operands[i], terminated))
            return i;
    if (parsed->operand_count == MAX_FIGURE_OPERANDS)
        return FAILF(PAPI_ECOUNT, "a formula may name at most %d events", MAX_FIGURE_OPERANDS);
    TEXT_COPY(parsed->operands[parsed->operand_count], terminated);
    return parsed->operand_count++;
}

int figure_parse(const char *text, struct figure_formula *parsed)
{
    parsed->operand_count = 0;
    return formula_parse_infix(text, number_operand, parsed, &parsed->formula);
}

/* Where the right operand of the last operator begins. */
static int last_operand_start(const struct formula *formula)
{
    int start = formula->length - 1;

    for (int missing = 1; missing > 0;) {
        char kind = formula->steps[--start].kind;
        missing += kind == STEP_TERM || kind == STEP_NUMBER ? -1 : 1;
    }
    return start;
}

static double evaluate_steps(const struct formula *formula, int start, int end,
                             const double *values)
{
    struct formula part;

    part.length = end - start;
    memcpy(part.steps, formula->steps + start, (size_t)part.length * sizeof *part.steps);
    return formula_evaluate(&part, values);
}

bool figure_evaluate(const struct figure_formula *parsed, const double *values,
                     struct quotient *result)
{
    const struct formula *formula = &parsed->formula;
    int last = formula->length - 1;

    if (formula->steps[last].kind == '/') {
        int divisor = last_operand_start(formula);
        *result = (struct quotient){evaluate_steps(formula, 0, divisor, values),
                                    evaluate_steps(formula, divisor, last, values)};
    } else {
        *result = (struct quotient){formula_evaluate(formula, values), 1};
    }
    return result->below > 0 && isfinite(result->below) && isfinite(result->above / result->below);
}

bool units_split(const char *units, double *scale, const char **unit)
{
    const char *end;
    double number = text_to_double(units, &end);

    if (!(number > 0) || !isfinite(number) || (*end && *end != ' '))
        return false;
    *scale = number;
    *unit = end + strspn(end, " ");
    return true;
}
