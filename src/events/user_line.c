#include "events/user_line.h"

#include "base/text.h"

#include <string.h>

static const struct {
    const char *name;
    int fewest_terms, most_terms;
} kinds[USER_KIND_COUNT] = {[USER_NOT_DERIVED] = {"NOT_DERIVED", 1, 1},
                            [USER_ADD] = {"DERIVED_ADD", 1, MAX_TERMS},
                            [USER_SUB] = {"DERIVED_SUB", 1, MAX_TERMS},
                            [USER_PS] = {"DERIVED_PS", 2, 2},
                            [USER_ADD_PS] = {"DERIVED_ADD_PS", 2, MAX_TERMS},
                            [USER_CMPD] = {"DERIVED_CMPD", 1, MAX_TERMS},
                            [USER_POSTFIX] = {"DERIVED_POSTFIX", 1, MAX_TERMS},
                            [USER_INFIX] = {"DERIVED_INFIX", 1, MAX_TERMS}};

static const char *const text_keywords[USER_TEXT_COUNT] = {"SDESC", "LDESC", "NOTE"};

/* Where a field ends that has no quotes: all but a word may hold separators. */
enum field_shape { WORD, FORMULA, TERM, TEXT };

struct fields {
    char *at;
    char separator;
    bool has_bad_quote;
};

const char *user_kind_name(enum user_kind kind)
{
    return kinds[kind].name;
}

/* Spreadsheets write semicolons or tabs, and the first one in the line shows which. */
static char find_separator(const char *text)
{
    text += strcspn(text, ",;\t#");
    char after_blanks = text[strspn(text, BLANKS)];

    if (after_blanks == ',' || after_blanks == ';')
        return after_blanks;
    return *text == '\t' ? '\t' : ',';
}

static char *skip_blanks(const struct fields *fields, char *at)
{
    return at + strspn(at, fields->separator == '\t' ? " " : BLANKS);
}

static bool ends_field(const struct fields *fields, char letter)
{
    return !letter || letter == '#' || letter == fields->separator;
}

static bool begins_text_keyword(const struct fields *fields, char *at)
{
    at = skip_blanks(fields, at);
    at += *at == '"';
    for (int i = 0; i < USER_TEXT_COUNT; i++) {
        char *end = (char *)text_after(at, text_keywords[i]);
        if (end && *skip_blanks(fields, end + (*end == '"')) == fields->separator)
            return true;
    }
    return false;
}

static char *end_of_unquoted(const struct fields *fields, char *at, enum field_shape shape)
{
    int depth = 0;

    for (bool is_in_call = false; *at && *at != '#'; at++) {
        /* The arguments of min() and max() are separated as the fields are. */
        is_in_call |= shape == FORMULA && (text_after(at, "min") || text_after(at, "max"));
        depth += (*at == '(') - (*at == ')');
        if (is_in_call && depth > 0 && *at == fields->separator) {
            *at = ',';
            continue;
        }
        char *closing_slash = shape == TERM && *at == '/' ? strchr(at + 1, '/') : NULL;
        /* A spreadsheet splits pmu/a,b/ into cells, and saves it with its own separator. */
        for (; closing_slash && at < closing_slash; at++)
            if (*at == fields->separator)
                *at = ',';
        if (*at == fields->separator && (shape != TEXT || begins_text_keyword(fields, at + 1)))
            break;
    }
    return at;
}

/* Moves the content to the front, and returns what follows. A doubled quote stands for itself. */
static char *unquote(struct fields *fields, char *field)
{
    char quote = *field, *to = field, *from = field + 1;

    for (; *from && (*from != quote || from[1] == quote); from++) {
        from += *from == quote;
        *to++ = *from;
    }
    char *end = skip_blanks(fields, from + (*from != '\0'));
    fields->has_bad_quote |= !*from || !ends_field(fields, *end);
    *to = '\0';
    return end;
}

/* "" at the end of the line. Only a text can be empty; other empty fields are passed over. */
static char *next_field(struct fields *fields, enum field_shape shape)
{
    char *field;

    do {
        field = skip_blanks(fields, fields->at);
        bool is_quoted = *field == '"' || (*field == '\'' && strchr(field + 1, '\''));
        char *end = is_quoted ? unquote(fields, field) : end_of_unquoted(fields, field, shape);
        fields->at = end + (*end == fields->separator);
        *end = '\0';
        while (!is_quoted && end > field && (end[-1] == fields->separator || end[-1] == ' '))
            *--end = '\0';
        field = text_trim(field);
    } while (!*field && *fields->at && shape != TEXT);
    return field;
}

static enum user_kind find_kind(const char *name)
{
    enum user_kind kind = USER_NOT_DERIVED;

    while (kind < USER_KIND_COUNT && !text_equal(name, kinds[kind].name))
        kind++;
    return kind;
}

static int find_text_keyword(const char *field)
{
    for (int i = 0; i < USER_TEXT_COUNT; i++)
        if (text_equal(field, text_keywords[i]))
            return i;
    return -1;
}

static int read_terms_and_texts(struct fields *fields, struct user_line *line)
{
    bool has_text = false;

    for (char *field; *(field = next_field(fields, TERM));) {
        int text = find_text_keyword(field);
        has_text |= text >= 0;
        if (text >= 0)
            line->texts[text] = next_field(fields, TEXT);
        else if (has_text)
            return FAILF(PAPI_EINVAL, "\"%.40s\" stands where SDESC, LDESC or NOTE should", field);
        else if (line->term_count == MAX_TERMS)
            return FAILF(PAPI_ECOUNT, "a line may have at most %d terms", MAX_TERMS);
        else
            line->terms[line->term_count++] = text_drop_blanks(field);
    }
    return PAPI_OK;
}

static int check_definition(const struct user_line *line)
{
    int fewest = kinds[line->kind].fewest_terms, most = kinds[line->kind].most_terms;
    struct formula formula;

    if (line->term_count < fewest || line->term_count > most)
        return FAILF(PAPI_EINVAL, "%s takes %s%d term%s, not %d", kinds[line->kind].name,
                     fewest < most ? "at least " : "", fewest, fewest > 1 ? "s" : "",
                     line->term_count);
    return user_line_formula(line, 1, &formula);
}

static int read_definition(struct fields *fields, const char *keyword, struct user_line *line)
{
    bool has_keyword = text_equal(keyword, "EVENT") || text_equal(keyword, "PRESET");
    /* Names lose their blanks, as they do wherever an event is asked for. */
    const char *name = text_drop_blanks(next_field(fields, WORD));
    const char *kind = next_field(fields, WORD);

    line->kind = find_kind(kind);
    /* "Event, Name, Kind" is the heading of a table. */
    bool is_prose = line->kind == USER_KIND_COUNT && (!has_keyword || text_equal(name, "name"));
    line->type = is_prose ? LINE_PROSE : LINE_DEFINITION;
    line->name = !is_prose && *name && strlen(name) < PAPI_MAX_STR_LEN ? name : NULL;
    if (!has_keyword)
        return FAILF(PAPI_EINVAL, "a line begins with CPU, EVENT or PRESET, not \"%.40s\"",
                     keyword);
    if (!line->name && !is_prose)
        return FAILF(PAPI_EINVAL, "a name has 1 to %d characters", PAPI_MAX_STR_LEN - 1);
    if (line->kind == USER_KIND_COUNT)
        return FAILF(PAPI_EINVAL,
                     "the kind \"%.40s\" is not NOT_DERIVED, or DERIVED_ and one of ADD, SUB, PS, "
                     "ADD_PS, CMPD, POSTFIX and INFIX",
                     kind);
    if (line->kind == USER_POSTFIX || line->kind == USER_INFIX)
        line->formula = next_field(fields, FORMULA);
    int status = read_terms_and_texts(fields, line);
    return status == PAPI_OK ? check_definition(line) : status;
}

static int read_pmus(struct fields *fields, const char *first, struct user_line *line)
{
    line->type = LINE_CPU;
    if (*first)
        line->terms[line->term_count++] = first;
    int status = read_terms_and_texts(fields, line);
    return status == PAPI_OK && !line->term_count ? FAIL(PAPI_EINVAL, "CPU names no PMU") : status;
}

/* What follows the keyword in "CPU" or "CPU skx"; NULL for any other field. */
static const char *after_cpu_keyword(const char *field)
{
    const char *rest = text_after(field, "CPU");

    if (!rest || (*rest && *rest != ' '))
        return NULL;
    rest += strspn(rest, " ");
    return strchr(rest, ' ') ? NULL : rest;
}

int user_line_parse(char *text, struct user_line *line)
{
    text += strspn(text, ",;" BLANKS);
    struct fields fields = {text, find_separator(text), false};
    const char *keyword = next_field(&fields, WORD), *pmu = after_cpu_keyword(keyword);

    *line = (struct user_line){.type = LINE_EMPTY};
    if (!*keyword)
        return PAPI_OK;
    int status = pmu ? read_pmus(&fields, pmu, line) : read_definition(&fields, keyword, line);
    return fields.has_bad_quote ? FAIL(PAPI_EINVAL, "a quote is not closed at its field's end")
                                : status;
}

static int number_term(const char *name, size_t length, void *context)
{
    const struct user_line *line = context;
    size_t digits = strspn(name + 1, "0123456789");
    int term = 0;

    for (size_t i = 1; i <= digits && term < MAX_TERMS; i++)
        term = 10 * term + name[i] - '0';
    if (text_after(name, "N") && digits && digits + 1 == length && term < line->term_count)
        return term;
    return FAILF(PAPI_EINVAL, "the formula has \"%.*s\", but the terms are N0 to N%d",
                 length < 40 ? (int)length : 40, name, line->term_count - 1);
}

static void append_term(struct formula *formula, int term)
{
    formula_append(formula, (struct formula_step){.kind = STEP_TERM, .term = term});
}

static void append_operator(struct formula *formula, char kind)
{
    formula_append(formula, (struct formula_step){.kind = kind});
}

int user_line_formula(const struct user_line *line, double cycles_per_second,
                      struct formula *formula)
{
    bool is_rate = line->kind == USER_PS || line->kind == USER_ADD_PS;
    int first = is_rate ? 1 : 0;

    if (line->kind == USER_INFIX)
        return formula_parse_infix(line->formula, number_term, (void *)line, formula);
    if (line->kind == USER_POSTFIX)
        return formula_parse_postfix(line->formula, number_term, (void *)line, formula);
    formula->length = 0;
    append_term(formula, first);
    for (int i = first + 1; i < line->term_count && line->kind != USER_CMPD; i++) {
        append_term(formula, i);
        append_operator(formula, line->kind == USER_SUB ? '-' : '+');
    }
    if (is_rate) {
        formula_append(formula,
                       (struct formula_step){.kind = STEP_NUMBER, .number = cycles_per_second});
        append_operator(formula, '*');
        append_term(formula, 0);
        append_operator(formula, '/');
    }
    return PAPI_OK;
}
