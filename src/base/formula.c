#include "base/formula.h"

#include "base/error.h"
#include "base/soft_real.h"

#include <limits.h>
#include <math.h>
#include <papi.h>
#include <string.h>

int formula_append(struct formula *formula, struct formula_step step)
{
    if (formula->length == MAX_FORMULA_STEPS)
        return FAILF(PAPI_ECOUNT, "a formula may have at most %d terms, numbers and operators",
                     MAX_FORMULA_STEPS);
    formula->steps[formula->length++] = step;
    return PAPI_OK;
}

int formula_operand_start(const struct formula *formula, int end)
{
    for (int missing = 1; missing > 0 && end > 0;)
        missing += formula_arity(formula->steps[--end].kind) - 1;
    return end;
}

static double compare(char kind, double left, double right)
{
    bool is_less = real_is_less(left, right), is_greater = real_is_less(right, left);

    if (real_is_nan(left) || real_is_nan(right))
        return NAN;
    if (kind == STEP_MIN || kind == STEP_MAX)
        return is_less == (kind == STEP_MIN) ? left : right;
    return real_of_whole(kind == '<'             ? is_less
                         : kind == '>'           ? is_greater
                         : kind == STEP_AT_MOST  ? !is_greater
                         : kind == STEP_AT_LEAST ? !is_less
                                                 : (is_less || is_greater) == (kind == '!'));
}

/* The value that is not chosen may have divided by zero. */
static double choose(double condition, double if_true, double if_false)
{
    return real_is_nan(condition)                                     ? condition
           : real_is_less(0, condition) || real_is_less(condition, 0) ? if_true
                                                                      : if_false;
}

static double apply(char kind, double left, double right)
{
    return kind == '+'   ? real_sum(left, right)
           : kind == '-' ? real_difference(left, right)
           : kind == '*' ? real_product(left, right)
           : kind == '/' ? real_quotient(left, right)
                         : compare(kind, left, right);
}

double formula_evaluate(const struct formula *formula, const double *terms)
{
    double stack[MAX_FORMULA_STEPS] = {NAN};
    int height = 0;

    for (const struct formula_step *step = formula->steps; step < formula->steps + formula->length;
         step++) {
        if (step->kind == STEP_TERM || step->kind == STEP_NUMBER) {
            stack[height++] = step->kind == STEP_TERM ? terms[step->term] : step->number;
        } else if (step->kind == STEP_CHOICE && height > 2) {
            height -= 2;
            stack[height - 1] = choose(stack[height - 1], stack[height], stack[height + 1]);
        } else if (height > 1) {
            height--;
            stack[height - 1] = apply(step->kind, stack[height - 1], stack[height]);
        }
    }
    return stack[0];
}

/* No term is multiplied by another, or divided by. */
static bool is_linear(const struct formula *formula)
{
    bool has_term[MAX_FORMULA_STEPS] = {false};
    int height = 0;

    for (const struct formula_step *step = formula->steps; step < formula->steps + formula->length;
         step++) {
        if (step->kind == STEP_TERM || step->kind == STEP_NUMBER) {
            has_term[height++] = step->kind == STEP_TERM;
            continue;
        }
        if (height < 2 || !strchr("+-*/", step->kind))
            return false;
        bool right = has_term[--height], *left = &has_term[height - 1];
        if (right && (step->kind == '/' || (step->kind == '*' && *left)))
            return false;
        *left |= right;
    }
    return true;
}

static bool is_whole(double real, long long whole)
{
    return bits_of_real(real_sum(real, 0)) == bits_of_real(real_of_whole(whole));
}

bool formula_is_weighted_sum(const struct formula *formula, int term_count, int *weights)
{
    double terms[MAX_FORMULA_STEPS] = {0};

    if (!is_linear(formula) || !is_whole(formula_evaluate(formula, terms), 0))
        return false;
    for (int i = 0; i < term_count; i++) {
        terms[i] = 1;
        double weight = formula_evaluate(formula, terms);
        terms[i] = 0;
        long long whole = whole_part(weight);
        if (whole <= INT_MIN || whole >= INT_MAX || !is_whole(weight, whole))
            return false;
        weights[i] = (int)whole;
    }
    return true;
}
