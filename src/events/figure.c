#include "events/figure.h"

#include "base/error.h"
#include "base/soft_real.h"
#include "base/text.h"
#include "perf/generic_events.h"

#include <stdlib.h>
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

/* Puts names such as page-faults in braces, so that they are not read as subtractions. */
static void brace_kernel_names(const char *text, char *to)
{
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.:-";
    char name[PAPI_MAX_STR_LEN];

    for (size_t length; *text; text += length) {
        length = *text == '{' ? (size_t)(strchrnul(text, '}') - text) : strspn(text, letters);
        length += !length;
        text_copy(name, length < sizeof name ? length + 1 : 1, text);
        bool is_kernels = *text != '{' && strchr(name, '-') &&
                          generic_event_encode(name, &(struct perf_encoding){0});
        to =
            stpcpy(mempcpy(stpcpy(to, is_kernels ? "{" : ""), text, length), is_kernels ? "}" : "");
    }
}

int figure_parse(const char *text, struct figure_formula *parsed)
{
    char *braced = strchr(text, '-') ? malloc(2 * strlen(text) + 1) : NULL;

    if (braced)
        brace_kernel_names(text, braced);
    else if (strchr(text, '-'))
        return FAIL_NO_MEMORY();
    parsed->operand_count = 0;
    int status =
        formula_parse_infix(braced ? braced : text, number_operand, parsed, &parsed->formula);
    free(braced);
    return status;
}

static double evaluate_steps(const struct formula *formula, int start, int end,
                             const double *values)
{
    struct formula part;

    part.length = end - start;
    memcpy(part.steps, formula->steps + start, (size_t)part.length * sizeof *part.steps);
    return formula_evaluate(&part, values);
}

bool figure_evaluate(const struct formula *formula, const double *values, struct quotient *result)
{
    int last = formula->length - 1;

    if (formula->steps[last].kind == '/') {
        int divisor = formula_operand_start(formula, last);
        *result = (struct quotient){evaluate_steps(formula, 0, divisor, values),
                                    evaluate_steps(formula, divisor, last, values)};
    } else {
        *result = (struct quotient){formula_evaluate(formula, values), 1};
    }
    return real_is_less(0, result->below) && real_is_finite(result->below) &&
           real_is_finite(real_quotient(result->above, result->below));
}

bool units_split(const char *units, double *scale, const char **unit)
{
    const char *end;
    double number = text_to_double(units, &end);

    if (!real_is_less(0, number) || !real_is_finite(number) || (*end && *end != ' '))
        return false;
    *scale = number;
    *unit = end + strspn(end, " ");
    return true;
}
