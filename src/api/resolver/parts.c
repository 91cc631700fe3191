#include "api/resolver/parts.h"

#include "base/error.h"
#include "base/text.h"
#include "events/event.h"
#include "events/user_events.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NOT_FOUND = -1 };

/* All the memory of a selection is a chain of these. */
struct block {
    struct block *next;
    max_align_t bytes[];
};

void *selection_allocate(struct selection *selection, size_t size)
{
    struct block *block = calloc(1, sizeof *block + size);

    selection->lacks_memory |= !block;
    if (!block)
        return NULL;
    block->next = selection->blocks;
    selection->blocks = block;
    return block->bytes;
}

/* Gives "" when memory runs out, so that only tally_resolve need check for that. */
static const char *keep(struct selection *selection, const char *text)
{
    char *copy = *text ? selection_allocate(selection, strlen(text) + 1) : NULL;

    return copy ? memcpy(copy, text, strlen(text) + 1) : "";
}

/* An array of pointers with room for one more. Its capacity is a power of two. */
static void *with_room(struct selection *selection, void *array, int count)
{
    if (count & (count - 1))
        return array;
    void *grown = selection_allocate(selection, (size_t)(count ? 2 * count : 1) * sizeof array);
    return grown && count ? memcpy(grown, array, (size_t)count * sizeof array) : grown;
}

/* Each spelling has a code of its own, so only the name tells that two are the same event. */
static const char *plain_name(const char *name)
{
    static const char synonyms[][2][32] = {{"task-clock", "PERF_COUNT_SW_TASK_CLOCK"},
                                           {"cpu-clock", "PERF_COUNT_SW_CPU_CLOCK"},
                                           {"page-faults", "faults"},
                                           {"minor-faults", "PERF_COUNT_SW_PAGE_FAULTS_MIN"},
                                           {"major-faults", "PERF_COUNT_SW_PAGE_FAULTS_MAJ"},
                                           {"context-switches", "cs"},
                                           {"cpu-migrations", "migrations"},
                                           {"cycles", "cpu-cycles"}};
    const char *rest = text_after(name, "perf::");

    name = rest ? rest : name;
    for (int i = 0; i < LENGTH_OF(synonyms); i++)
        if (text_equal(name, synonyms[i][0]) || text_equal(name, synonyms[i][1]))
            return synonyms[i][0];
    return name;
}

/* The events of other components than the CPU's may differ in nothing but letter case. */
static bool is_same_name(const char *left, const char *right)
{
    return text_equal(left, right) && (!strstr(left, ":::") || strcmp(left, right) == 0);
}

/* The event that a metric or a formula means by this name. */
static int find_operand(const struct selection *selection, const char *name)
{
    name = plain_name(name);
    for (int i = 0; i < selection->public.event_count; i++)
        if (is_same_name(name, selection->events[i]->plain_name))
            return i;
    return NOT_FOUND;
}

static struct selected_event *append_event(struct selection *selection, const char *name,
                                           const char *lookup, int metric)
{
    struct selected_event *event = selection_allocate(selection, sizeof *event);
    void *events = with_room(selection, selection->events, selection->public.event_count);

    if (!event || !events)
        return NULL;
    event->public = (struct tally_event){.size = sizeof event->public,
                                         .code = PAPI_NULL,
                                         .name = keep(selection, name),
                                         .symbol = "",
                                         .unit = "",
                                         .devices = "",
                                         .scale = 1,
                                         .metric = metric};
    event->lookup = lookup == name ? event->public.name : keep(selection, lookup);
    event->public.plain_name = plain_name(event->lookup);
    selection->events = events;
    selection->events[selection->public.event_count++] = &event->public;
    return event;
}

/* A preset is a plain count of a core, so it need not be opened to tell. */
static void describe_event(struct selection *selection, struct tally_event *event)
{
    const struct native *native = native_of(event->code);
    struct definition definition;
    const char *units = NULL;

    if (native) {
        units = native->event.units;
        event->location = native->event.location;
        event->is_gauge = (native_kind(native) & TALLY_VALUE_IS_GAUGE) != 0;
        event->devices = keep(selection, native->event.devices ? native->event.devices : "");
    } else if (user_event_of(event->code) &&
               event_find_countable(event->code, &definition) == PAPI_OK) {
        units = definition_units(&definition);
        event->location = definition_location(&definition);
        event->is_gauge = (definition_kind(&definition) & TALLY_VALUE_IS_GAUGE) != 0;
        event->devices = keep(selection, definition_devices(&definition));
    }
    if (units) {
        units_split(units, &event->scale, &units);
        event->unit = keep(selection, units);
    }
}

static void look_up(struct selection *selection, struct selected_event *event)
{
    int code;

    if (!event)
        return;
    event->status = event_find(event->lookup, &code);
    if (event->status != PAPI_OK) {
        event->public.reason = keep(selection, error_noted());
        return;
    }
    event->public.code = code;
    event->public.symbol = keep(selection, event_name(code));
    describe_event(selection, &event->public);
}

bool selection_has_figure(const struct selection *selection, const char *name)
{
    for (int i = 0; i < selection->public.figure_count; i++)
        if (strcmp(selection->figures[i]->name, name) == 0)
            return true;
    return false;
}

struct tally_figure *selection_add_figure(struct selection *selection,
                                          const struct metric_figure *source,
                                          const struct figure_formula *parsed)
{
    int events[MAX_FIGURE_OPERANDS] = {0}, count = 0, time_term = NOT_FOUND;

    for (int i = 0; i < parsed->operand_count; i++)
        if (text_equal(parsed->operands[i], TIME_OPERAND))
            time_term = i;
        else if ((events[count++] = find_operand(selection, parsed->operands[i])) == NOT_FOUND)
            return NULL;
    struct selected_figure *figure = selection_allocate(selection, sizeof *figure);
    void *figures = with_room(selection, selection->figures, selection->public.figure_count);
    if (!figure || !figures)
        return NULL;
    figure->public = (struct tally_figure){.size = sizeof figure->public,
                                           .name = keep(selection, source->name),
                                           .unit = keep(selection, source->unit),
                                           .formula = keep(selection, source->formula),
                                           .event_count = count,
                                           .events = memcpy(figure->events, events, sizeof events),
                                           .is_estimate = source->is_estimate};
    figure->time_term = time_term;
    figure->formula = parsed->formula;
    selection->figures = figures;
    if (!selection_has_figure(selection, source->name))
        selection->figures[selection->public.figure_count++] = &figure->public;
    return &figure->public;
}

static const char *why_not_countable(const char *name)
{
    int code;

    if (event_find(name, &code) != PAPI_OK)
        return error_noted();
    if (event_find_countable(code, NULL) == PAPI_OK)
        return NULL;
    error_note_formatted("%s: %s", event_name(code), error_noted());
    return error_noted();
}

struct selected_metric {
    struct tally_metric public;
    const char *source; /* its text */
    int events[MAX_METRIC_EVENTS];
    const char *event_names[MAX_METRIC_EVENTS];
    const struct tally_figure *figures[MAX_METRIC_FIGURES];
};

static bool is_another_figures_name(const struct selection *selection,
                                    const struct metric_figure *figure)
{
    for (int i = 0; i < selection->public.figure_count; i++)
        if (text_equal(selection->figures[i]->name, figure->name))
            return text_compare_unspaced(selection->figures[i]->formula, figure->formula, true) !=
                   0;
    return false;
}

static void follow_recipe(struct selection *selection, struct selected_metric *metric, int position,
                          const struct recipe *recipe)
{
    struct figure_formula parsed;

    metric->public.note = keep(selection, recipe->note);
    metric->public.event_count = recipe->event_count;
    metric->public.figure_count = recipe->figure_count;
    for (int i = 0; i < recipe->event_count; i++) {
        const char *name = recipe->events[i];
        if (find_operand(selection, name) == NOT_FOUND)
            look_up(selection, append_event(selection, name, name, position));
        metric->events[i] = find_operand(selection, name);
        metric->event_names[i] = keep(selection, name);
    }
    for (int i = 0; i < recipe->figure_count; i++) {
        struct metric_figure figure = recipe->figures[i];
        char name[PAPI_2MAX_STR_LEN];
        if (is_another_figures_name(selection, &figure)) {
            snprintf(name, sizeof name, "%.160s of %.80s", figure.name, recipe->name);
            figure.name = name;
        }
        int status = figure_parse(figure.formula, &parsed);
        selection->lacks_memory |= status == PAPI_ENOMEM;
        if (status == PAPI_OK)
            metric->figures[i] = selection_add_figure(selection, &figure, &parsed);
    }
}

struct recipe *selection_recipe(struct selection *selection)
{
    selection->recipe = selection->recipe ? selection->recipe : malloc(sizeof *selection->recipe);
    selection->lacks_memory |= !selection->recipe;
    return selection->recipe;
}

void selection_add_missing(struct selection *selection, const char *name, int metric, int status)
{
    struct selected_event *missing = append_event(selection, name, name, metric);

    if (missing) {
        missing->public.reason = keep(selection, error_noted());
        missing->status = status;
    }
}

/* The status is that of making the recipe. A metric that is named twice comes once. */
static void append_metric(struct selection *selection, const char *source, int status)
{
    const int position = selection->public.metric_count;
    const struct recipe *recipe = selection->recipe;

    for (int i = 0; i < position; i++) {
        const struct selected_metric *other = (const struct selected_metric *)selection->metrics[i];
        if (!text_equal(other->public.name, recipe->name))
            continue;
        if (strcmp(other->source, source) != 0)
            selection_add_missing(
                selection, recipe->name, NO_METRIC,
                FAILF(PAPI_EINVAL, "two different metrics are called %.80s", recipe->name));
        return;
    }
    struct selected_metric *metric = selection_allocate(selection, sizeof *metric);
    void *metrics = with_room(selection, selection->metrics, position);
    if (!metric || !metrics)
        return;
    metric->source = source;
    metric->public =
        (struct tally_metric){.size = sizeof metric->public,
                              .name = keep(selection, recipe->name),
                              .description = keep(selection, recipe->description),
                              .note = "",
                              .reason = status == PAPI_OK ? NULL : keep(selection, error_noted()),
                              .events = metric->events,
                              .event_names = metric->event_names,
                              .figures = metric->figures};
    selection->metrics = metrics;
    selection->metrics[selection->public.metric_count++] = &metric->public;
    if (status == PAPI_OK)
        follow_recipe(selection, metric, position, recipe);
    else
        selection_add_missing(selection, recipe->name, position, status);
}

void selection_add_metric(struct selection *selection, struct metric_source source)
{
    if (selection_recipe(selection))
        append_metric(selection, source.text,
                      metric_choose(source, why_not_countable, selection->recipe));
}

/* Figures take each event in its unit, and a user-defined event takes the counts. */
static int write_ratio(const struct definition *definition, struct recipe *recipe)
{
    struct formula formula = {0};
    int status = PAPI_OK;

    for (int i = 0; i < definition->formula->length && status == PAPI_OK; i++) {
        struct formula_step step = definition->formula->steps[i], scale = {.kind = STEP_NUMBER};
        const char *units =
            step.kind == STEP_TERM ? definition->terms[step.term]->event.units : NULL;
        status = formula_append(&formula, step);
        if (status == PAPI_OK && units && units_split(units, &scale.number, &units) &&
            (status = formula_append(&formula, scale)) == PAPI_OK)
            status = formula_append(&formula, (struct formula_step){.kind = '/'});
    }
    if (status == PAPI_OK &&
        !formula_print_infix(&formula, recipe->events, recipe->text, sizeof recipe->text))
        return FAIL(PAPI_EINVAL, "its formula is too long");
    return status;
}

/*
 * As an event, a ratio would be cut to a whole number, and could not be summed over calls, threads
 * or ranks. So its terms are counted, and it becomes a figure.
 */
bool selection_add_ratio(struct selection *selection, const char *name)
{
    const struct user_event *event = user_event_find(name);
    struct definition definition;
    struct recipe *recipe;

    if (!event || event_find_countable(event->code, &definition) != PAPI_OK ||
        !definition.formula || !(recipe = selection_recipe(selection)))
        return false;
    recipe->name = name;
    recipe->description = recipe->note = "";
    recipe->event_count = definition.term_count;
    for (int i = 0; i < definition.term_count; i++)
        recipe->events[i] = definition.terms[i]->event.name;
    recipe->figure_count = 1;
    recipe->figures[0] =
        (struct metric_figure){name, "", recipe->text, .is_estimate = definition.is_estimate};
    append_metric(selection, "", write_ratio(&definition, recipe));
    return true;
}

void selection_add_event(struct selection *selection, const char *name, const char *lookup)
{
    /* A synonym that the user typed gets a row of its own, but not beside a metric's spelling. */
    for (int i = 0; i < selection->public.event_count; i++) {
        const struct tally_event *other = selection->events[i];
        if (is_same_name(name, other->name) || (lookup == name && other->metric != NO_METRIC &&
                                                is_same_name(plain_name(name), other->plain_name)))
            return;
    }
    look_up(selection, append_event(selection, name, lookup, NO_METRIC));
}

void selection_add_stored_event(struct selection *selection, const char *name)
{
    append_event(selection, name, name, NO_METRIC);
}

void tally_selection_free(struct tally_selection *selection)
{
    int saved_errno = errno;

    for (struct block *block = selection ? ((struct selection *)selection)->blocks : NULL, *next;
         block; block = next) {
        next = block->next;
        free(block);
    }
    free(selection);
    errno = saved_errno;
}
