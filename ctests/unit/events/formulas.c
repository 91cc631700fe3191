/* Seeded properties of the formula parser and of the reader of user-defined events. */
#include "base/text.h"
#include "events/user_line.h"
#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 2000, TEXT_SIZE = 2048 };

static const double terms[] = {3, 5, 11, 17};

static int below(int limit)
{
    static unsigned seed = 1;

    return rand_r(&seed) % limit;
}

#define PICK(array) ((array)[below(LENGTH(array))])
#define APPEND(text, ...) snprintf((text) + strlen(text), TEXT_SIZE - strlen(text), __VA_ARGS__)

static int name_term(const char *name, size_t length, void *unused)
{
    (void)unused;
    return length == 2 && name[0] == 'N' && strchr("0123", name[1]) ? name[1] - '0' : PAPI_EINVAL;
}

/* Writes a random formula with no more brackets than it needs, and returns its value. */
static double write_formula(char *text, int depth, int outer_rank)
{
    if (depth == 0 || below(4) == 0) {
        int leaf = below(8);
        APPEND(text, leaf < 4 ? "N%d" : " %d ", leaf);
        return leaf < 4 ? terms[leaf] : leaf;
    }
    int kind = below(4), rank = kind / 2;
    APPEND(text, "%s", rank < outer_rank ? "(" : "");
    double left = write_formula(text, depth - 1, rank);
    APPEND(text, "%c", "+-*/"[kind]);
    double right = write_formula(text, depth - 1, rank + 1);
    APPEND(text, "%s", rank < outer_rank ? ")" : "");
    const double results[] = {left + right, left - right, left * right,
                              right != 0 ? left / right : NAN};
    return results[kind];
}

static bool are_close(double first, double second)
{
    return isnan(first) ? isnan(second) : fabs(first - second) <= 1e-9 * (1 + fabs(first));
}

TEST(infix_postfix_and_weights_agree_with_the_arithmetic)
{
    for (int round = 0; round < ROUNDS; round++) {
        char text[TEXT_SIZE] = "";
        struct formula formula;
        int weights[LENGTH(terms)];
        double expected = write_formula(text, 5, 0), sum = 0;
        CHECK_OK(formula_parse_infix(text, name_term, NULL, &formula));
        CHECK(are_close(expected, formula_evaluate(&formula, terms)));
        formula_print_postfix(&formula, text, sizeof text);
        CHECK_OK(formula_parse_postfix(text, name_term, NULL, &formula));
        CHECK(are_close(expected, formula_evaluate(&formula, terms)));
        if (!formula_is_weighted_sum(&formula, LENGTH(terms), weights))
            continue;
        for (int i = 0; i < LENGTH(terms); i++)
            sum += weights[i] * terms[i];
        CHECK(are_close(expected, sum));
    }
}

/* The same with min, max, comparisons and both forms of a choice. */
static double write_choosy_formula(char *text, int depth)
{
    static const char *const forms[][4] = {{"min(", ",", ")"},    {"MAX (", " , ", ")"},
                                           {"(", "<", ")"},       {"(", ">=", ")"},
                                           {"(", "==", ")"},      {"(", "-", ")"},
                                           {"(", "?", " :", ")"}, {"(", " if ", " else ", ")"}};
    double parts[3] = {0};
    int kind = below(LENGTH(forms)), count = forms[kind][3] ? 3 : 2;

    if (depth == 0) {
        int leaf = below(5);
        APPEND(text, leaf < 4 ? "N%d" : "0", leaf);
        return leaf < 4 ? terms[leaf] : 0;
    }
    for (int i = 0; i < count; i++) {
        APPEND(text, "%s", forms[kind][i]);
        parts[i] = write_choosy_formula(text, below(depth));
    }
    APPEND(text, "%s", forms[kind][count]);
    double a = parts[0], b = parts[1], c = parts[2];
    const double results[] = {a < b ? a : b, a > b ? a : b, a < b,          a >= b,
                              a == b,        a - b,         a != 0 ? b : c, b != 0 ? a : c};
    return results[kind];
}

TEST(choices_keep_their_value_through_every_printed_form)
{
    static const char *const names[] = {"N0", "N1", "N2", "N3"};

    for (int round = 0; round < ROUNDS; round++) {
        char text[TEXT_SIZE] = "";
        struct formula formula;
        double expected = write_choosy_formula(text, 3);
        CHECK_OK(formula_parse_infix(text, name_term, NULL, &formula));
        CHECK(are_close(expected, formula_evaluate(&formula, terms)));
        formula_print_postfix(&formula, text, sizeof text);
        CHECK_OK(formula_parse_postfix(text, name_term, NULL, &formula));
        CHECK(formula_print_infix(&formula, names, text, sizeof text));
        CHECK_OK(formula_parse_infix(text, name_term, NULL, &formula));
        CHECK(are_close(expected, formula_evaluate(&formula, terms)));
    }
}

TEST(overlong_and_over_deep_formulas_are_refused)
{
    char deep[TEXT_SIZE] = "", lengthy[TEXT_SIZE] = "N0";
    struct formula formula;

    memset(deep, '(', sizeof deep - 1);
    for (int i = 0; i < MAX_FORMULA_STEPS / 2; i++)
        APPEND(lengthy, "+N0");
    CHECK_EQ(formula_parse_infix(deep, name_term, NULL, &formula), PAPI_ECOUNT);
    CHECK_EQ(formula_parse_infix(lengthy, name_term, NULL, &formula), PAPI_ECOUNT);
}

static const char *const fields[] = {"event",        "Mine",  "Derived_Infix",    "N0/N1", "a::b",
                                     "pmu/a=1,b=2/", "ldesc", "Per s/k, it's so", "NOTE",  "n"};

static void write_untidy_line(char *text)
{
    static const char *const separators[] = {",", ";", "\t"}, *const blanks[] = {"", " ", "  "};
    static const char *const ends[] = {"", "# a comment, \"with\" a/b", " "};
    const char *separator = PICK(separators);

    for (int i = 0; i < LENGTH(fields); i++) {
        const char *quote = below(3) ? "" : "\"";
        APPEND(text, "%s%s%s%s%s%s", i ? separator : "", PICK(blanks), quote, fields[i], quote,
               PICK(blanks));
    }
    for (int extra = below(3); extra > 0; extra--)
        APPEND(text, "%s", separator);
    APPEND(text, "%s", PICK(ends));
}

TEST(an_untidy_line_reads_like_a_clean_one)
{
    for (int round = 0; round < ROUNDS; round++) {
        char text[TEXT_SIZE] = "";
        struct user_line line;
        write_untidy_line(text);
        CHECK_OK(user_line_parse(text, &line));
        CHECK_TEXT(line.name, fields[1]);
        CHECK_TEXT(line.formula, fields[3]);
        CHECK_EQ(line.term_count, 2);
        CHECK_TEXT(line.terms[1], fields[5]);
        CHECK_TEXT(line.texts[USER_LONG_DESCRIPTION], fields[7]);
        CHECK_TEXT(line.texts[USER_NOTE], fields[9]);
    }
}

TEST(a_damaged_line_is_refused_or_stays_within_its_terms)
{
    static const char damage[] = "\"',;\t/#()|+N19 \xff";
    int accepted = 0;

    for (int round = 0; round < 5 * ROUNDS; round++) {
        char text[TEXT_SIZE] = "";
        struct user_line line;
        struct formula formula;
        write_untidy_line(text);
        for (int i = below(3), length = (int)strlen(text); i >= 0; i--)
            text[below(length)] = PICK(damage);
        if (user_line_parse(text, &line) != PAPI_OK || line.type != LINE_DEFINITION)
            continue;
        accepted++;
        CHECK_OK(user_line_formula(&line, 1, &formula));
        for (int i = 0; i < formula.length; i++)
            CHECK_RANGE(formula.steps[i].term, 0, line.term_count - 1);
    }
    CHECK_RANGE(accepted, 1, 4 * ROUNDS);
}

static long double value_of(const struct weighted_sum *sum)
{
    long double value = (long double)sum->constant;

    for (int i = 0; i < LENGTH(terms); i++)
        value += (long double)sum->weights[i] * terms[i];
    return value;
}

TEST(a_fraction_has_the_value_of_its_formula)
{
    int fractions = 0;

    for (int round = 0; round < ROUNDS; round++) {
        char text[TEXT_SIZE] = "";
        struct formula formula;
        struct fraction fraction;
        write_formula(text, 1 + below(3), 0);
        CHECK_OK(formula_parse_infix(text, name_term, NULL, &formula));
        if (!formula_as_fraction(&formula, &fraction))
            continue;
        double expected = formula_evaluate(&formula, terms);
        long double divisor = value_of(&fraction.divisor);
        CHECK_EQ(divisor == 0, isnan(expected) != 0);
        long double error = divisor == 0 ? 0 : value_of(&fraction.dividend) / divisor - expected;
        CHECK(error < 1e-9 && error > -1e-9);
        fractions++;
    }
    CHECK_AT_LEAST(fractions, ROUNDS / 2);
}

TEST(decimals_make_fractions_and_products_of_terms_do_not)
{
    struct formula formula;
    struct fraction fraction;

    CHECK_OK(formula_parse_infix("0.25 * N0 + N1 / 0.1", name_term, NULL, &formula));
    CHECK(formula_as_fraction(&formula, &fraction));
    CHECK_EQ(fraction.dividend.weights[0], 1);
    CHECK_EQ(fraction.dividend.weights[1], 40);
    CHECK_EQ(fraction.divisor.constant, 4);
    CHECK_OK(formula_parse_infix("N0 * N1", name_term, NULL, &formula));
    CHECK(!formula_as_fraction(&formula, &fraction));
}
