/* Formulas from text, and back. */
#include "base/compiler.h"
#include "base/error.h"
#include "base/formula.h"
#include "base/soft_real.h"
#include "base/text.h"

#include <papi.h>
#include <stdio.h>
#include <string.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

/* From the loosest to the tightest. */
enum level { CHOICE, COMPARISON, SUM, PRODUCT, FUNCTION };

/* A text comes before any that begins it. */
static const struct operation {
    char text[4], kind;
    enum level level;
} operators[] = {{"?", STEP_CHOICE, CHOICE},
                 {"<=", STEP_AT_MOST, COMPARISON},
                 {">=", STEP_AT_LEAST, COMPARISON},
                 {"<", '<', COMPARISON},
                 {">", '>', COMPARISON},
                 {"==", '=', COMPARISON},
                 {"!=", '!', COMPARISON},
                 {"+", '+', SUM},
                 {"-", '-', SUM},
                 {"*", '*', PRODUCT},
                 {"/", '/', PRODUCT},
                 {"min", STEP_MIN, FUNCTION},
                 {"max", STEP_MAX, FUNCTION}};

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

static char peek(struct parser *parser)
{
    while (text_is_blank(*parser->at))
        parser->at++;
    return *parser->at;
}

static int expected(const struct parser *parser, const char *what)
{
    if (!*parser->at)
        return FAILF(PAPI_EINVAL, "the formula ends where %s should follow", what);
    return FAILF(PAPI_EINVAL, "the formula has \"%.20s\" where %s should be", parser->at, what);
}

/* Not strspn, whose code a program would have to fault in. */
static size_t name_length(const char *name)
{
    const char *end = name;

    while ((text_lower(*end) >= 'a' && text_lower(*end) <= 'z') || (*end >= '0' && *end <= ':') ||
           *end == '_' || *end == '.')
        end++;
    return (size_t)(end - name);
}

/* A preset's weights are whole, and a program's first strtod costs it two page faults. */
static double parse_number(const char *text, const char **end)
{
    enum { EXACT_DIGITS = 15 };

    *end = text;
    long long whole = (long long)text_to_count(end);
    return *end - text > EXACT_DIGITS || is_among(**end, LETTERS ".") ? text_to_double(text, end)
                                                                      : real_of_whole(whole);
}

static int parse_operand(struct parser *parser)
{
    struct formula_step step = {.kind = STEP_NUMBER};
    bool is_braced = peek(parser) == '{';
    const char *name = parser->at + is_braced;

    if (is_among(*parser->at, DIGITS ".")) {
        step.number = parse_number(name, &parser->at);
        return parser->at == name || !real_is_finite(step.number)
                   ? expected(parser, "a number")
                   : formula_append(parser->formula, step);
    }
    size_t length = is_braced ? (size_t)(strchrnul(name, '}') - name) : name_length(name);
    if (is_braced ? !name[length] : !is_among(*name, LETTERS))
        return expected(parser, "a term or a number");
    parser->at = name + length + is_braced;
    step = (struct formula_step){.kind = STEP_TERM,
                                 .term = parser->namer(name, length, parser->context)};
    return step.term < 0 ? step.term : formula_append(parser->formula, step);
}

/* What follows the text if that comes next, or NULL. A word must not be the beginning of a name. */
static const char *after(struct parser *parser, const char *text)
{
    peek(parser);
    const char *rest = text_after(parser->at, text);
    return rest && is_among(*text, LETTERS) && is_among(*rest, LETTERS DIGITS "_.:") ? NULL : rest;
}

static bool take(struct parser *parser, const char *text)
{
    const char *rest = after(parser, text);

    parser->at = rest ? rest : parser->at;
    return rest;
}

static const struct operation *next_operator(struct parser *parser)
{
    const int first = text_lower(peek(parser));

    for (int i = 0; first && i < LENGTH_OF(operators); i++)
        if (*operators[i].text == first && after(parser, operators[i].text))
            return &operators[i];
    return NULL;
}

static int append_operator(struct parser *parser, char kind)
{
    return formula_append(parser->formula, (struct formula_step){.kind = kind});
}

static int parse_choice(struct parser *parser, int depth);
static int parse_factor(struct parser *parser, int depth);

static int parse_negation(struct parser *parser, int depth)
{
    int status = formula_append(parser->formula, (struct formula_step){.kind = STEP_NUMBER});

    take(parser, "-");
    status = status == PAPI_OK ? parse_factor(parser, depth + 1) : status;
    return status == PAPI_OK ? append_operator(parser, '-') : status;
}

static int parse_factor(struct parser *parser, int depth)
{
    const struct operation *function = next_operator(parser);

    if (function && function->kind == '-' && depth < MAX_FORMULA_NESTING)
        return parse_negation(parser, depth);
    if (function && function->level == FUNCTION)
        take(parser, function->text);
    else if (peek(parser) == '(')
        function = NULL;
    else
        return parse_operand(parser);
    if (!take(parser, "("))
        return expected(parser, "an opening bracket");
    int status = parse_choice(parser, depth + 1);
    if (status == PAPI_OK && function && peek(parser) != ',')
        return expected(parser, "a comma");
    while (status == PAPI_OK && function && take(parser, ","))
        if ((status = parse_choice(parser, depth + 1)) == PAPI_OK)
            status = append_operator(parser, function->kind);
    return status == PAPI_OK && !take(parser, ")") ? expected(parser, "a closing bracket") : status;
}

static int parse_level(struct parser *parser, enum level level, int depth)
{
    for (const struct operation *pending = NULL;; take(parser, pending->text)) {
        int status =
            level == PRODUCT ? parse_factor(parser, depth) : parse_level(parser, level + 1, depth);
        if (status == PAPI_OK && pending)
            status = append_operator(parser, pending->kind);
        pending = next_operator(parser);
        if (status != PAPI_OK || !pending || pending->level != level)
            return status;
    }
}

/* Moves the steps from `middle` on before those from `start` on. */
static void exchange_steps(struct formula *formula, int start, int middle)
{
    for (; middle < formula->length; start++, middle++) {
        struct formula_step moved = formula->steps[middle];
        memmove(&formula->steps[start + 1], &formula->steps[start],
                (size_t)(middle - start) * sizeof moved);
        formula->steps[start] = moved;
    }
}

/* The vendors' formulas have "A if C else B". */
static int parse_choice(struct parser *parser, int depth)
{
    const int start = parser->formula->length;

    if (depth > MAX_FORMULA_NESTING)
        return FAILF(PAPI_ECOUNT, "brackets may nest at most %d deep", MAX_FORMULA_NESTING);
    int status = parse_level(parser, COMPARISON, depth), middle = parser->formula->length;
    bool is_worded = status == PAPI_OK && take(parser, "if");
    if (status != PAPI_OK || (!is_worded && !take(parser, "?")))
        return status;
    if ((status = parse_choice(parser, depth + 1)) != PAPI_OK)
        return status;
    if (!take(parser, is_worded ? "else" : ":"))
        return expected(parser, is_worded ? "else" : "a colon, after a blank,");
    if (is_worded)
        exchange_steps(parser->formula, start, middle);
    status = parse_choice(parser, depth + 1);
    return status == PAPI_OK ? append_operator(parser, STEP_CHOICE) : status;
}

int formula_parse_infix(const char *text, formula_namer *namer, void *context,
                        struct formula *formula)
{
    struct parser parser = {text, namer, context, formula};

    formula->length = 0;
    int status = parse_choice(&parser, 0);
    return status == PAPI_OK && peek(&parser) ? expected(&parser, "an operator") : status;
}

int formula_parse_postfix(const char *text, formula_namer *namer, void *context,
                          struct formula *formula)
{
    struct parser parser = {text, namer, context, formula};
    int status = PAPI_OK, height = 0;

    formula->length = 0;
    while (status == PAPI_OK && *(parser.at += strspn(parser.at, "|" BLANKS))) {
        const struct operation *operation = next_operator(&parser);
        int arity = operation ? formula_arity(operation->kind) : 0;
        if (height < arity)
            return expected(&parser, "a second operand");
        height += 1 - arity;
        status = operation && take(&parser, operation->text)
                     ? append_operator(&parser, operation->kind)
                     : parse_operand(&parser);
    }
    return status == PAPI_OK && height != 1 ? expected(&parser, height ? "an operator" : "a term")
                                            : status;
}

static const struct operation *operator_of(char kind)
{
    const struct operation *operation = operators;

    while (operation->kind != kind)
        operation++;
    return operation;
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
            length += (size_t)snprintf(text + length, size - length, "%s|",
                                       operator_of(step->kind)->text);
    uselocale(own);
}

struct printer {
    const struct formula *formula;
    const char *const *names;
    char *text;
    size_t size;
    bool fits;
};

static void put(struct printer *printer, const char *text)
{
    printer->fits &= text_append(printer->text, printer->size, text);
}

/* Prints the part that ends before that step, in brackets if it binds less than the level. */
static void print_part(struct printer *printer, int end, enum level least)
{
    const struct formula_step *step = &printer->formula->steps[--end];
    char number[32];

    if (!formula_arity(step->kind)) {
        snprintf(number, sizeof number, "%.15g", step->number);
        put(printer, step->kind == STEP_TERM ? "{" : number);
        put(printer, step->kind == STEP_TERM ? printer->names[step->term] : "");
        put(printer, step->kind == STEP_TERM ? "}" : "");
        return;
    }
    const struct operation *operation = operator_of(step->kind);
    enum level level = operation->level;
    int last = formula_operand_start(printer->formula, end);
    bool has_brackets = level < least || level == FUNCTION;

    put(printer, level == FUNCTION ? operation->text : "");
    put(printer, has_brackets ? "(" : "");
    if (level == CHOICE) {
        print_part(printer, formula_operand_start(printer->formula, last), COMPARISON);
        put(printer, " ? ");
    }
    print_part(printer, last, level == FUNCTION ? CHOICE : level);
    snprintf(number, sizeof number, " %s ", level == CHOICE ? ":" : operation->text);
    put(printer, level == FUNCTION ? ", " : number);
    print_part(printer, end, level == FUNCTION || level == CHOICE ? CHOICE : level + 1);
    put(printer, has_brackets ? ")" : "");
}

bool formula_print_infix(const struct formula *formula, const char *const *names, char *text,
                         size_t size)
{
    struct printer printer = {formula, names, text, size, true};
    locale_t own = uselocale(text_plain_locale());

    *text = '\0';
    print_part(&printer, formula->length, CHOICE);
    uselocale(own);
    return printer.fits;
}
