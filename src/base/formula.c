#include "base/formula.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <papi.h>
#include <stdio.h>
#include <string.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

struct parser {
    const char *at;
    formula_namer *namer;
    void *context;
    struct formula *formula;
};

static bool is_among(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

int formula_append(struct formula *formula, struct formula_step step)
{
    if (formula->length == MAX_FORMULA_STEPS)
        return FAILF(PAPI_ECOUNT, "a formula may have at most %d terms, numbers and operators",
                     MAX_FORMULA_STEPS);
    formula->steps[formula->length++] = step;
    return PAPI_OK;
}

static char peek(struct parser *parser)
{
    parser->at += strspn(parser->at, BLANKS);
    return *parser->at;
}

static int expected(const struct parser *parser, const char *what)
{
    if (!*parser->at)
        return FAILF(PAPI_EINVAL, "the formula ends where %s should follow", what);
    return FAILF(PAPI_EINVAL, "the formula has \"%.20s\" where %s should be", parser->at, what);
}

static int parse_operand(struct parser *parser)
{
    struct formula_step step = {.kind = STEP_NUMBER};
    bool is_braced = peek(parser) == '{';
    const char *name = parser->at + is_braced;

    if (is_among(*parser->at, DIGITS ".")) {
        step.number = text_to_double(name, &parser->at);
        return parser->at == name || !isfinite(step.number) ? expected(parser, "a number")
                                                            : formula_append(parser->formula, step);
    }
    size_t length = is_braced ? strcspn(name, "}") : strspn(name, LETTERS DIGITS "_.:");
    if (is_braced ? !name[length] : !is_among(*name, LETTERS))
        return expected(parser, "a term or a number");
    parser->at = name + length + is_braced;
    step = (struct formula_step){.kind = STEP_TERM,
                                 .term = parser->namer(name, length, parser->context)};
    return step.term < 0 ? step.term : formula_append(parser->formula, step);
}

static int parse_level(struct parser *parser, const char *operators, int depth);

static int parse_factor(struct parser *parser, int depth)
{
    if (peek(parser) != '(')
        return parse_operand(parser);
    if (depth == MAX_FORMULA_NESTING)
        return FAILF(PAPI_ECOUNT, "brackets may nest at most %d deep", MAX_FORMULA_NESTING);
    parser->at++;
    int status = parse_level(parser, "+-", depth + 1);
    if (status == PAPI_OK && peek(parser) != ')')
        return expected(parser, "a closing bracket");
    parser->at += status == PAPI_OK;
    return status;
}

static int parse_level(struct parser *parser, const char *operators, int depth)
{
    for (char pending = 0;; pending = *parser->at++) {
        int status =
            *operators == '+' ? parse_level(parser, "*/", depth) : parse_factor(parser, depth);
        if (status == PAPI_OK && pending)
            status = formula_append(parser->formula, (struct formula_step){.kind = pending});
        if (status != PAPI_OK || !is_among(peek(parser), operators))
            return status;
    }
}

int formula_parse_infix(const char *text, formula_namer *namer, void *context,
                        struct formula *formula)
{
    struct parser parser = {text, namer, context, formula};

    formula->length = 0;
    int status = parse_level(&parser, "+-", 0);
    return status == PAPI_OK && peek(&parser) ? expected(&parser, "an operator") : status;
}

int formula_parse_postfix(const char *text, formula_namer *namer, void *context,
                          struct formula *formula)
{
    struct parser parser = {text, namer, context, formula};
    int status = PAPI_OK, height = 0;

    formula->length = 0;
    while (status == PAPI_OK && *(parser.at += strspn(parser.at, "|" BLANKS))) {
        bool is_operator = is_among(*parser.at, "+-*/");
        if (is_operator && height < 2)
            return expected(&parser, "a second operand");
        height += is_operator ? -1 : 1;
        status = is_operator ? formula_append(formula, (struct formula_step){.kind = *parser.at++})
                             : parse_operand(&parser);
    }
    return status == PAPI_OK && height != 1 ? expected(&parser, height ? "an operator" : "a term")
                                            : status;
}

static double apply(char kind, double left, double right)
{
    return kind == '+'   ? left + right
           : kind == '-' ? left - right
           : kind == '*' ? left * right
           : right != 0  ? left / right
                         : NAN;
}

double formula_evaluate(const struct formula *formula, const double *terms)
{
    double stack[MAX_FORMULA_STEPS] = {NAN};
    int height = 0;

    for (const struct formula_step *step = formula->steps; step < formula->steps + formula->length;
         step++) {
        if (step->kind == STEP_TERM || step->kind == STEP_NUMBER) {
            stack[height++] = step->kind == STEP_TERM ? terms[step->term] : step->number;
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
        if (height < 2)
            return false;
        bool right = has_term[--height], *left = &has_term[height - 1];
        if (right && (step->kind == '/' || (step->kind == '*' && *left)))
            return false;
        *left |= right;
    }
    return true;
}

bool formula_is_weighted_sum(const struct formula *formula, int term_count, int *weights)
{
    double terms[MAX_FORMULA_STEPS] = {0};

    if (!is_linear(formula) || formula_evaluate(formula, terms) != 0)
        return false;
    for (int i = 0; i < term_count; i++) {
        terms[i] = 1;
        double weight = formula_evaluate(formula, terms);
        terms[i] = 0;
        if (!(weight > INT_MIN && weight < INT_MAX) || weight != (int)weight)
            return false;
        weights[i] = (int)weight;
    }
    return true;
}

void formula_print_postfix(const struct formula *formula, char *text, size_t size)
{
    locale_t own = uselocale(text_plain_locale());
    size_t length = 0;

    *text = '\0';
    for (const struct formula_step *step = formula->steps;
         step < formula->steps + formula->length && length < size; step++)
        if (step->kind == STEP_NUMBER)
            length += (size_t)snprintf(text + length, size - length, "%.15g|", step->number);
        else if (step->kind == STEP_TERM)
            length += (size_t)snprintf(text + length, size - length, "N%d|", step->term);
        else
            length += (size_t)snprintf(text + length, size - length, "%c|", step->kind);
    uselocale(own);
}
