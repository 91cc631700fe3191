/* Arithmetic over numbered terms, for derived events and metrics. Results are PAPI codes. */
#ifndef TALLY_BASE_FORMULA_H
#define TALLY_BASE_FORMULA_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_FORMULA_STEPS = 128, MAX_FORMULA_NESTING = 32 };
enum {
    STEP_TERM = 'N',
    STEP_NUMBER = '#',
    STEP_MIN = 'm',
    STEP_MAX = 'M',
    STEP_AT_MOST = 'l',
    STEP_AT_LEAST = 'g',
    STEP_CHOICE = '?' /* of a condition and two values */
};

/* In postfix order. */
struct formula {
    int length;
    struct formula_step {
        char kind; /* one of those, or of + - * / < > = ! */
        int term;
        double number;
    } steps[MAX_FORMULA_STEPS];
};

/* Gives a name's term, from 0, or a PAPI code with a noted cause. The name is not terminated. */
typedef int formula_namer(const char *name, size_t length, void *context);

/*
 * Infix has + - * /, comparisons, min(), max(), "A if C else B" or "C ? A : B", brackets, numbers
 * and names. A name begins with a letter and goes on with letters, digits and _ . : or else stands
 * in {braces}. Postfix separates the same with bars, and has "C|A|B|?|".
 */
int formula_parse_infix(const char *text, formula_namer *namer, void *context,
                        struct formula *formula);
int formula_parse_postfix(const char *text, formula_namer *namer, void *context,
                          struct formula *formula);

int formula_append(struct formula *formula, struct formula_step step);

/* How many values a step takes. */
static inline int formula_arity(char kind)
{
    return kind == STEP_TERM || kind == STEP_NUMBER ? 0 : kind == STEP_CHOICE ? 3 : 2;
}

/* Where the part of the formula that ends before that step begins. */
int formula_operand_start(const struct formula *formula, int end);

/* NAN after a division by zero. Safe in signal handlers. */
double formula_evaluate(const struct formula *formula, const double *terms);

enum { MAX_WEIGHTS = 12 };

struct weighted_sum {
    long long constant, weights[MAX_WEIGHTS];
};

struct fraction {
    struct weighted_sum dividend, divisor;
};

/*
 * Whether it is the quotient of two sums of whole multiples of its terms, as nearly all formulas
 * are. Those can be worked out exactly, and in far fewer instructions.
 */
bool formula_as_fraction(const struct formula *formula, struct fraction *fraction);

/* Whether it is just one such sum. If so, stores the multiples. */
bool formula_is_weighted_sum(const struct formula *formula, int term_count, int *weights);

/* As in "N0|2|*|", cut to fit. */
void formula_print_postfix(const struct formula *formula, char *text, size_t size);

/* With the names in braces. False if it does not fit. */
bool formula_print_infix(const struct formula *formula, const char *const *names, char *text,
                         size_t size);

#endif
