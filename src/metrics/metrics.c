#include "metrics/metrics.h"

#include "base/error.h"
#include "base/text.h"
#include "platform/cpu_identity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct data_file *metric_find(const char *name)
{
    for (const struct data_file *file = metrics_files; file->name; file++) {
        const char *own_name = text_after(file->text + strspn(file->text, "\n"), "metric ");
        const char *rest = own_name ? text_after(own_name, name) : NULL;
        if (rest && *rest == '\n')
            return file;
    }
    return NULL;
}

static int read_events(char *list, struct recipe *recipe)
{
    for (const char *name; (name = text_next_event(&list));) {
        if (recipe->event_count == MAX_METRIC_EVENTS)
            return FAIL(PAPI_EBUG, "an alternative has too many events");
        recipe->events[recipe->event_count++] = name;
    }
    return PAPI_OK;
}

static int read_figure(char *text, bool is_usual, struct recipe *recipe)
{
    char *name = strsep(&text, "|"), *unit = strsep(&text, "|");

    if (!text || recipe->figure_count == MAX_METRIC_FIGURES)
        return FAIL(PAPI_EBUG, "a figure is not NAME | UNIT | FORMULA, or is one too many");
    recipe->figures[recipe->figure_count++] =
        (struct metric_figure){text_trim(name), text_trim(unit), text_trim(text), is_usual};
    return PAPI_OK;
}

static int read_line(const char *keyword, char *rest, struct recipe *recipe)
{
    if (text_equal(keyword, "events"))
        return read_events(rest, recipe);
    if (text_equal(keyword, "figure") || text_equal(keyword, "usual"))
        return read_figure(rest, text_equal(keyword, "usual"), recipe);
    const char **text = text_equal(keyword, "metric")  ? &recipe->name
                        : text_equal(keyword, "title") ? &recipe->description
                        : text_equal(keyword, "note")  ? &recipe->note
                        : text_equal(keyword, "cpu")   ? &recipe->cpu
                                                       : NULL;
    if (!text)
        return FAILF(PAPI_EBUG, "a metric has the unknown keyword %s", keyword);
    *text = text_trim(rest);
    return PAPI_OK;
}

static bool has_operand(const struct recipe *recipe, const char *name)
{
    for (int i = 0; i < recipe->event_count; i++)
        if (text_equal(recipe->events[i], name))
            return true;
    return text_equal(name, TIME_OPERAND);
}

/* A shared figure needs its events, and gives way to an earlier one of the same name. */
static int keep_figures_that_apply(struct recipe *recipe, int shared_count)
{
    struct figure_formula parsed;
    int kept = 0;

    for (int i = 0; i < recipe->figure_count; i++) {
        int status = figure_parse(recipe->figures[i].formula, &parsed);
        bool applies = true;
        if (status != PAPI_OK)
            return status;
        for (int operand = 0; operand < parsed.operand_count; operand++)
            applies &= has_operand(recipe, parsed.operands[operand]);
        for (int earlier = 0; earlier < kept; earlier++)
            applies &= !text_equal(recipe->figures[earlier].name, recipe->figures[i].name);
        if (applies)
            recipe->figures[kept++] = recipe->figures[i];
        else if (i >= shared_count)
            return FAILF(PAPI_EBUG, "%s lacks an event, or comes twice", recipe->figures[i].name);
    }
    recipe->figure_count = kept;
    return PAPI_OK;
}

int metric_read(const struct data_file *metric, int alternative, struct recipe *recipe)
{
    int status = PAPI_OK, current = SHARED_PART, shared_count = 0;

    recipe->name = recipe->description = recipe->note = recipe->cpu = "";
    recipe->event_count = recipe->figure_count = 0;
    if (strlen(metric->text) >= sizeof recipe->text)
        return FAIL(PAPI_EBUG, "a metric's file is too long");
    TEXT_COPY(recipe->text, metric->text);
    for (char *next = recipe->text; next && status == PAPI_OK;) {
        char *rest = strsep(&next, "\n");
        const char *keyword = strsep(&rest, " ");
        current += text_equal(keyword, "events");
        if (rest && (current == SHARED_PART || current == alternative))
            status = read_line(keyword, rest, recipe);
        if (current == SHARED_PART)
            shared_count = recipe->figure_count;
    }
    if (status != PAPI_OK || alternative == SHARED_PART)
        return status;
    return alternative > current ? PAPI_ENOEVNT : keep_figures_that_apply(recipe, shared_count);
}

/* "KIND [FAMILY [MODEL...]]" */
static bool is_this_cpu(const char *text)
{
    static const char *const kinds[] = {[CPU_OTHER] = "other",
                                        [CPU_INTEL] = "intel",
                                        [CPU_AMD] = "amd",
                                        [CPU_ARM] = "arm",
                                        [CPU_POWER] = "power"};
    const struct cpu_identity *cpu = cpu_identity();
    char *end;

    text = text_after(text, kinds[cpu->kind]);
    if (!text || !*text)
        return text;
    if (strtol(text, &end, 0) != cpu->family)
        return false;
    bool matches = !*end;
    while (!matches && *end == ' ' && end != text) {
        text = end;
        matches = strtol(text, &end, 0) == cpu->model;
    }
    return matches;
}

int metric_choose(const struct data_file *metric, event_objection *object, struct recipe *recipe)
{
    char cause[CAUSE_SIZE] = "";
    int status;

    for (int i = 0; (status = metric_read(metric, i, recipe)) == PAPI_OK; i++) {
        const char *objection = NULL;
        if (*recipe->cpu && !is_this_cpu(recipe->cpu))
            continue;
        for (int event = 0; event < recipe->event_count && !objection; event++)
            objection = object(recipe->events[event]);
        if (!objection)
            return PAPI_OK;
        /* Any of the alternatives may be the one that is meant for this machine. */
        size_t length = strlen(cause);
        if (!strstr(cause, objection))
            snprintf(cause + length, sizeof cause - length, "%s%s", length ? "; " : "", objection);
    }
    if (status != PAPI_ENOEVNT)
        return status;
    return FAILF(status, "%s", *cause ? cause : "no formulas are known for this CPU");
}
