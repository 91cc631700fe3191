/* Arithmetic over numbered terms, for derived events and metrics. Results are PAPI codes. */
#ifndef TALLY_BASE_FORMULA_H
#define TALLY_BASE_FORMULA_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_FORMULA_STEPS = 128, MAX_FORMULA_NESTING = 32 };
enum { STEP_TERM = 'N', STEP_NUMBER = '#' };

/* In postfix order. */
struct formula {
    int length;
    struct formula_step {
        char kind; /* STEP_TERM, STEP_NUMBER, or one of + - * / */
        int term;
        double number;
    } steps[MAX_FORMULA_STEPS];
};

/* Gives a name's term, from 0, or a PAPI code with a noted cause. The name is not terminated. */
typedef int formula_namer(const char *name, size_t length, void *context);

/*
 * Infix has + - * /, brackets, numbers and names. A name begins with a letter and goes on with
 * letters, digits and _ . : or else stands in {braces}. Postfix separates the same with bars.
 */
int formula_parse_infix(const char *text, formula_namer *namer, void *context,
                        struct formula *formula);
int formula_parse_postfix(const char *text, formula_namer *namer, void *context,
                          struct formula *formula);

int formula_append(struct formula *formula, struct formula_step step);

/* NAN after a division by zero. Safe in signal handlers. */
double formula_evaluate(const struct formula *formula, const double *terms);

/* Whether it is a sum of whole multiples of its terms. If so, stores the multiples. */
bool formula_is_weighted_sum(const struct formula *formula, int term_count, int *weights);

/* As in "N0|2|*|", cut to fit. */
void formula_print_postfix(const struct formula *formula, char *text, size_t size);

#endif
