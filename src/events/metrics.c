#include "events/metrics.h"

#include "base/error.h"
#include "base/text.h"
#include "events/user_file.h"
#include "perf/cpu_table.h"

#include <stdio.h>
#include <string.h>

enum { MAX_LET_DEPTH = 8 };

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

bool metric_is_named(struct metric_source metric, const char *name)
{
    const char *own_name = text_after(metric.text + strspn(metric.text, "\n"), "metric ");
    const char *rest = own_name ? text_after(own_name, name) : NULL;

    return rest && *rest == '\n';
}

struct metric_source metric_built_in(const char *name)
{
    for (const struct data_file *file = metrics_files; file->name; file++)
        if (metric_is_named((struct metric_source){.text = file->head}, name))
            return (struct metric_source){.text = file->text};
    return (struct metric_source){0};
}

/* Adds to the string that the recipe's text ends with. */
static int append(struct recipe *recipe, const char *from, size_t length)
{
    if (length + 2 > sizeof recipe->text - recipe->used)
        return FAILF(PAPI_EINVAL, "with its formulas written out, an alternative is over %d KiB",
                     MAX_METRIC_TEXT >> 10);
    *(char *)mempcpy(recipe->text + recipe->used, from, length) = '\0';
    recipe->used += length;
    return PAPI_OK;
}

static int add_event(struct recipe *recipe, const char *name)
{
    if (recipe->event_count == MAX_METRIC_EVENTS)
        return FAILF(PAPI_EINVAL, "an alternative may have at most %d events", MAX_METRIC_EVENTS);
    recipe->events[recipe->event_count++] = name;
    return PAPI_OK;
}

static int read_events(char *list, struct recipe *recipe)
{
    int status = *list ? PAPI_OK : FAIL(PAPI_EINVAL, "the line names no event");
    bool has_only_blanks = !strpbrk(list, ",;");

    for (char *blank = list; has_only_blanks && (blank = strchr(blank, ' '));)
        *blank = ',';
    for (const char *name; status == PAPI_OK && (name = text_next_event(&list));)
        status = add_event(recipe, name);
    return status;
}

static int read_figure(char *text, bool is_usual, struct recipe *recipe)
{
    char *name = text_trim(strsep(&text, "|")), *unit = strsep(&text, "|");

    if (!*name || !unit)
        return FAIL(PAPI_EINVAL, "a figure is NAME | UNIT | FORMULA");
    if (recipe->figure_count == MAX_METRIC_FIGURES)
        return FAILF(PAPI_EINVAL, "an alternative may have at most %d figures", MAX_METRIC_FIGURES);
    recipe->figures[recipe->figure_count++] = (struct metric_figure){
        name, text ? text_trim(unit) : "", user_file_cut_comment(text ? text : unit), is_usual,
        .line = recipe->line};
    return PAPI_OK;
}

static int any_term(const char *name, size_t length, void *context)
{
    (void)name;
    (void)length;
    (void)context;
    return 0;
}

static int read_let(char *text, bool is_estimate, struct recipe *recipe)
{
    const char *name = text_trim(strsep(&text, "="));
    struct formula formula;

    if (!text || !*name || name[strspn(name, NAME_CHARACTERS)])
        return FAIL(PAPI_EINVAL, "the keyword is followed by NAME = FORMULA");
    if (recipe->let_count == MAX_METRIC_LETS)
        return FAILF(PAPI_EINVAL, "an alternative may name at most %d formulas", MAX_METRIC_LETS);
    recipe->lets[recipe->let_count++] =
        (struct metric_figure){name, "", text_trim(text), .is_estimate = is_estimate};
    return formula_parse_infix(text, any_term, NULL, &formula);
}

static int read_line(char *rest, struct recipe *recipe)
{
    const char *keyword = strsep(&rest, " ");
    char nothing[1] = "";

    rest = rest ? rest : nothing;
    if (text_equal(keyword, "events"))
        return read_events(user_file_cut_comment(rest), recipe);
    if (text_equal(keyword, "figure") || text_equal(keyword, "usual"))
        return read_figure(rest, text_equal(keyword, "usual"), recipe);
    if (text_equal(keyword, "let") || text_equal(keyword, "estimate"))
        return read_let(user_file_cut_comment(rest), text_equal(keyword, "estimate"), recipe);
    const char **text = text_equal(keyword, "metric")  ? &recipe->name
                        : text_equal(keyword, "title") ? &recipe->description
                        : text_equal(keyword, "note")  ? &recipe->note
                        : text_equal(keyword, "cpu")   ? &recipe->cpu
                                                       : NULL;
    if (!text)
        return FAILF(
            PAPI_EINVAL,
            "a line begins with metric, title, note, events, cpu, let, estimate or figure, "
            "not \"%.40s\"",
            keyword);
    if (rest == nothing)
        return FAILF(PAPI_EINVAL, "something should follow \"%s\"", keyword);
    *text = text == &recipe->cpu ? user_file_cut_comment(rest) : rest;
    return text == &recipe->cpu ? cpu_line_check(*text) : PAPI_OK;
}

/* Writes a formula out, with each name of a `let` replaced. */
struct expansion {
    struct recipe *recipe;
    struct metric_figure *figure;
    const char *copied; /* the formula is written up to here */
    int depth;
};

static int expand(struct expansion expansion);

static int expand_name(const char *name, size_t length, void *context)
{
    struct expansion *outer = context;
    struct recipe *recipe = outer->recipe;
    const struct metric_figure *let = NULL;

    for (int i = 0; i < recipe->let_count; i++)
        if (text_after(name, recipe->lets[i].name) == name + length && name[length] != '}')
            let = &recipe->lets[i];
    if (!let)
        return 0;
    if (outer->depth == MAX_LET_DEPTH)
        return FAILF(PAPI_EINVAL, "%.40s is defined by itself, or through more than %d others",
                     let->name, MAX_LET_DEPTH);
    size_t brackets = let->formula[strspn(let->formula, NAME_CHARACTERS ".")] != '\0';
    int status = append(recipe, outer->copied, (size_t)(name - outer->copied));
    outer->copied = name + length;
    outer->figure->is_estimate |= let->is_estimate;
    if (status == PAPI_OK)
        status = append(recipe, "(", brackets);
    if (status == PAPI_OK)
        status = expand((struct expansion){recipe, outer->figure, let->formula, outer->depth + 1});
    return status == PAPI_OK ? append(recipe, ")", brackets) : status;
}

static int expand(struct expansion expansion)
{
    struct formula formula;
    int status = formula_parse_infix(expansion.copied, expand_name, &expansion, &formula);

    return status == PAPI_OK ? append(expansion.recipe, expansion.copied, strlen(expansion.copied))
                             : status;
}

static int write_out(struct recipe *recipe, struct metric_figure *figure,
                     struct figure_formula *parsed)
{
    const char *written = figure->formula;

    if (recipe->let_count) {
        figure->formula = recipe->text + recipe->used;
        int status = expand((struct expansion){recipe, figure, written, 0});
        if (status != PAPI_OK)
            return status;
        recipe->used++;
    }
    return figure_parse(figure->formula, parsed);
}

static bool has_operand(const struct recipe *recipe, const char *name)
{
    for (int i = 0; i < recipe->event_count; i++)
        if (text_equal(recipe->events[i], name))
            return true;
    return text_equal(name, TIME_OPERAND);
}

/* A metric with no line of events has those that its formulas name. */
static int gather_events(struct recipe *recipe, const struct figure_formula *parsed)
{
    int status = PAPI_OK;

    for (int i = 0; i < parsed->operand_count && status == PAPI_OK; i++) {
        const char *name = parsed->operands[i], *kept = recipe->text + recipe->used;
        if (!has_operand(recipe, name) &&
            (status = append(recipe, name, strlen(name) + 1)) == PAPI_OK)
            status = add_event(recipe, kept);
    }
    return status;
}

static const char *missing_operand(const struct recipe *recipe, const struct figure_formula *parsed)
{
    for (int i = 0; i < parsed->operand_count; i++)
        if (!has_operand(recipe, parsed->operands[i]))
            return parsed->operands[i];
    return NULL;
}

/* A shared figure needs its events, and gives way to an earlier one of the same name. */
static int keep_figures_that_apply(struct recipe *recipe, int shared_count)
{
    const bool gathers_events = !recipe->event_count;
    struct figure_formula parsed;
    int kept = 0;

    for (int i = 0; i < recipe->figure_count; i++) {
        struct metric_figure *figure = &recipe->figures[i];
        bool comes_twice = false;
        recipe->line = figure->line;
        int status = write_out(recipe, figure, &parsed);
        if (status == PAPI_OK && gathers_events)
            status = gather_events(recipe, &parsed);
        if (status != PAPI_OK)
            return status;
        const char *missing = missing_operand(recipe, &parsed);
        for (int earlier = 0; earlier < kept; earlier++)
            comes_twice |= text_equal(recipe->figures[earlier].name, figure->name);
        if (!missing && !comes_twice)
            recipe->figures[kept++] = *figure;
        else if (i >= shared_count || gathers_events)
            return missing ? FAILF(PAPI_EINVAL, "%s is not in the line of events above", missing)
                           : FAILF(PAPI_EINVAL, "the figure \"%.60s\" comes twice", figure->name);
    }
    recipe->figure_count = kept;
    return PAPI_OK;
}

static int read_alternative(struct metric_source metric, int alternative, struct recipe *recipe)
{
    int current = SHARED_PART, shared_count = 0, events_line = metric.first_line;

    recipe->line = metric.first_line;
    for (const char *line = metric.text, *end; (end = strchr(line, '\n'));
         line = end + 1, recipe->line++) {
        bool has_events = text_after(line, "events ") || text_after(line, "events\n");
        if ((current += has_events) > alternative)
            break;
        if (end == line || (current != SHARED_PART && current != alternative))
            continue;
        char *copy = recipe->text + recipe->used;
        int status = append(recipe, line, (size_t)(end - line));
        recipe->used += status == PAPI_OK;
        if (status != PAPI_OK || (status = read_line(copy, recipe)) != PAPI_OK)
            return status;
        shared_count = current == SHARED_PART ? recipe->figure_count : shared_count;
        events_line = has_events ? recipe->line : events_line;
    }
    if (alternative == SHARED_PART)
        return PAPI_OK;
    if (alternative > current && alternative > 0)
        return PAPI_ENOEVNT;
    int status = keep_figures_that_apply(recipe, shared_count);
    recipe->line = status == PAPI_OK ? events_line : recipe->line;
    return status == PAPI_OK && !recipe->event_count ? FAIL(PAPI_EINVAL, "the metric has no events")
                                                     : status;
}

/* Puts the place before the noted cause. */
static int blame(struct metric_source metric, int line, int status)
{
    return metric.path
               ? FAILF(status, "%.300s:%d: %s", metric.path, line > 0 ? line : 1, error_noted())
               : status;
}

int metric_read(struct metric_source metric, int alternative, struct recipe *recipe)
{
    struct figure_formula parsed;

    recipe->name = recipe->description = recipe->note = recipe->cpu = "";
    recipe->event_count = recipe->figure_count = recipe->let_count = 0;
    recipe->used = 0;
    int status = read_alternative(metric, alternative, recipe);
    for (int i = 0; alternative == SHARED_PART && i < recipe->figure_count && status == PAPI_OK;
         i++) {
        recipe->line = recipe->figures[i].line;
        if (metric.path || recipe->figures[i].is_usual)
            status = write_out(recipe, &recipe->figures[i], &parsed);
    }
    return status == PAPI_OK || status == PAPI_ENOEVNT ? status
                                                       : blame(metric, recipe->line, PAPI_EINVAL);
}

int metric_check(struct metric_source metric, struct recipe *scratch)
{
    int status = metric_read(metric, SHARED_PART, scratch), count = scratch->figure_count;
    int unused_lines[MAX_METRIC_FIGURES];
    struct figure_formula parsed;

    for (int i = 0; i < count; i++)
        unused_lines[i] = scratch->figures[i].is_usual ? 0 : scratch->figures[i].line;
    for (int number = 0;
         status == PAPI_OK && (status = metric_read(metric, number, scratch)) == PAPI_OK;
         number++) {
        if (number == MAX_ALTERNATIVES)
            return blame(
                metric, scratch->line,
                FAILF(PAPI_EINVAL, "a metric may have at most %d alternatives", MAX_ALTERNATIVES));
        for (int i = 0; i < count; i++)
            for (int k = 0; k < scratch->figure_count; k++)
                unused_lines[i] = scratch->figures[k].line == unused_lines[i] ? 0 : unused_lines[i];
    }
    for (int i = 0; i < count && status == PAPI_ENOEVNT; i++) {
        if (!unused_lines[i])
            continue;
        metric_read(metric, SHARED_PART, scratch);
        figure_parse(scratch->figures[i].formula, &parsed);
        metric_read(metric, 0, scratch);
        const char *missing = missing_operand(scratch, &parsed);
        return blame(metric, unused_lines[i],
                     missing ? FAILF(PAPI_EINVAL,
                                     "%s is in no line of events with the figure's others", missing)
                             : FAIL(PAPI_EINVAL, "an earlier figure has the same name"));
    }
    return status == PAPI_ENOEVNT ? PAPI_OK : status;
}

int metric_choose(struct metric_source metric, event_check *check, struct recipe *recipe)
{
    char cause[CAUSE_SIZE] = "";
    int status = metric.path ? metric_check(metric, recipe) : PAPI_OK;

    for (int i = 0; status == PAPI_OK && (status = metric_read(metric, i, recipe)) == PAPI_OK;
         i++) {
        const char *refusal = NULL;
        if (*recipe->cpu && !cpu_closeness(recipe->cpu))
            continue;
        for (int event = 0; event < recipe->event_count && !refusal; event++)
            refusal = check(recipe->events[event]);
        if (!refusal)
            return PAPI_OK;
        /* Any of the alternatives may be the one that is meant for this machine. */
        size_t length = strlen(cause);
        if (strstr(cause, refusal))
            continue;
        blame(metric, recipe->line, FAILF(PAPI_ENOEVNT, "%s", refusal));
        snprintf(cause + length, sizeof cause - length, "%s%s", length ? "; " : "", error_noted());
    }
    if (status != PAPI_ENOEVNT)
        return status;
    return FAILF(status, "%s", *cause ? cause : "no formulas are known for this CPU");
}
