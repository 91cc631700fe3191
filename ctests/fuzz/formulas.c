/* A formula, infix or postfix, and a unit with its scale. */
#include "fuzz/support/fuzz.h"

#include "base/error.h"
#include "base/text.h"
#include "events/figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double terms[MAX_FIGURE_OPERANDS] = {3, 0, -7, 1e9, 0.5, 11, 13, 17};

static int number_term(const char *name, size_t length, void *unused)
{
    const char *digits = name + 1;

    (void)unused;
    return length > 1 ? (int)(text_to_count(&digits) % MAX_FIGURE_OPERANDS)
                      : FAIL(PAPI_ENOEVNT, "there is no such term");
}

static bool is_accepted(int status)
{
    REQUIRE(status == PAPI_OK || *error_noted());
    error_note(NULL);
    return status == PAPI_OK;
}

static void check_printed_form(const struct formula *formula)
{
    char text[MAX_FORMULA_STEPS * 32], cut[10];
    struct formula again;

    formula_print_postfix(formula, text, sizeof text);
    formula_print_postfix(formula, cut, sizeof cut);
    REQUIRE(strncmp(text, cut, sizeof cut - 1) == 0);
    /* The largest numbers round up to infinity. */
    if (strstr(text, "e+308"))
        return;
    REQUIRE(formula_parse_postfix(text, number_term, NULL, &again) == PAPI_OK);
    REQUIRE(again.length == formula->length);
    for (int i = 0; i < again.length; i++)
        REQUIRE(again.steps[i].kind == formula->steps[i].kind &&
                again.steps[i].term == formula->steps[i].term);
}

static void use_formula(const struct formula *formula)
{
    int weights[MAX_FIGURE_OPERANDS];

    formula_evaluate(formula, terms);
    formula_is_weighted_sum(formula, MAX_FIGURE_OPERANDS, weights);
    check_printed_form(formula);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = text_of(bytes, size);
    struct figure_formula figure;
    struct quotient quotient;
    struct formula formula;
    const char *unit;
    double scale;

    if (is_accepted(formula_parse_infix(text, number_term, NULL, &formula)))
        use_formula(&formula);
    if (is_accepted(formula_parse_postfix(text, number_term, NULL, &formula)))
        use_formula(&formula);
    if (is_accepted(figure_parse(text, &figure)) &&
        figure_evaluate(&figure.formula, terms, &quotient))
        REQUIRE(quotient.above / quotient.below == formula_evaluate(&figure.formula, terms));
    if (units_split(text, &scale, &unit))
        REQUIRE(scale > 0 && isfinite(scale) && strlen(unit) < size);
    free(text);
    return 0;
}
