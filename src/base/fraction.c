/* Brings a formula into the form of one fraction. */
#include "base/formula.h"
#include "base/soft_real.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The constant is number 0, and the weights follow. */
enum { PARTS = 1 + MAX_WEIGHTS };

static long long *part_of(struct weighted_sum *sum, int number)
{
    return number ? &sum->weights[number - 1] : &sum->constant;
}

static bool is_constant(const struct weighted_sum *sum)
{
    static const long long none[MAX_WEIGHTS];

    return memcmp(sum->weights, none, sizeof none) == 0;
}

/* Adds or subtracts left * right. One of them must be constant. */
static bool add_product(struct weighted_sum *sum, int sign, struct weighted_sum left,
                        struct weighted_sum right)
{
    struct weighted_sum *other = is_constant(&left) ? &right : &left;
    long long factor = is_constant(&left) ? left.constant : right.constant, product;

    for (int i = 0; i < PARTS; i++)
        if (__builtin_mul_overflow(*part_of(other, i), factor * sign, &product) ||
            __builtin_add_overflow(*part_of(sum, i), product, part_of(sum, i)) ||
            *part_of(sum, i) == LLONG_MIN)
            return false;
    return is_constant(&left) || is_constant(&right);
}

static long long common_factor(long long left, long long right)
{
    return right ? common_factor(right, left % right) : llabs(left);
}

static void reduce(struct fraction *fraction)
{
    long long factor = 0;

    for (int i = 0; i < PARTS; i++)
        factor = common_factor(common_factor(factor, *part_of(&fraction->dividend, i)),
                               *part_of(&fraction->divisor, i));
    factor = fraction->divisor.constant < 0 ? -factor : factor;
    for (int i = 0; i < PARTS && factor; i++) {
        *part_of(&fraction->dividend, i) /= factor;
        *part_of(&fraction->divisor, i) /= factor;
    }
}

/* A number as people write them, with a few decimals. */
static bool take_number(double number, struct fraction *fraction)
{
    for (long long scale = 1; scale <= 1000000000; scale *= 10) {
        long long whole = whole_part(real_sum(real_product(number, real_of_whole(scale)),
                                              real_is_less(number, 0) ? -0.5 : 0.5));
        *fraction = (struct fraction){.dividend.constant = whole, .divisor.constant = scale};
        if (whole != LLONG_MIN &&
            bits_of_real(real_quotient(real_of_whole(whole), real_of_whole(scale))) ==
                bits_of_real(real_sum(number, 0)))
            return true;
    }
    return false;
}

static bool combine(char kind, struct fraction *left, const struct fraction *right)
{
    static const struct weighted_sum one = {.constant = 1};
    struct fraction result = {0};
    bool holds;

    if (kind == '*') {
        holds = add_product(&result.dividend, 1, left->dividend, right->dividend) &&
                add_product(&result.divisor, 1, left->divisor, right->divisor);
    } else if (kind == '/') {
        /* A formula that divides by zero on the way has no value, so no divisor may move up. */
        holds = is_constant(&right->divisor) &&
                add_product(&result.dividend, 1, left->dividend, right->divisor) &&
                add_product(&result.divisor, 1, left->divisor, right->dividend);
    } else {
        bool is_common = memcmp(&left->divisor, &right->divisor, sizeof one) == 0;
        holds =
            add_product(&result.dividend, 1, left->dividend, is_common ? one : right->divisor) &&
            add_product(&result.dividend, kind == '-' ? -1 : 1, right->dividend,
                        is_common ? one : left->divisor) &&
            add_product(&result.divisor, 1, left->divisor, is_common ? one : right->divisor);
    }
    *left = result;
    return holds && (result.divisor.constant || !is_constant(&result.divisor));
}

/* Takes the part of the formula that ends before *end. */
static bool take_operand(const struct formula *formula, int *end, struct fraction *fraction)
{
    struct fraction right;

    if (*end == 0)
        return false;
    const struct formula_step *step = &formula->steps[--*end];
    if (step->kind == STEP_TERM) {
        *fraction = (struct fraction){.divisor.constant = 1};
        return step->term < MAX_WEIGHTS && (fraction->dividend.weights[step->term] = 1);
    }
    if (step->kind == STEP_NUMBER
            ? !take_number(step->number, fraction)
            : !strchr("+-*/", step->kind) || !take_operand(formula, end, &right) ||
                  !take_operand(formula, end, fraction) || !combine(step->kind, fraction, &right))
        return false;
    reduce(fraction);
    return true;
}

bool formula_as_fraction(const struct formula *formula, struct fraction *fraction)
{
    int end = formula->length;

    return take_operand(formula, &end, fraction);
}
