/* From a list of names to a selection. */
#include "api/api.h"
#include "api/resolver/selection.h"
#include "base/text.h"
#include "events/event.h"
#include "events/metric_files.h"
#include "events/metrics.h"
#include "events/user_events.h"
#include "platform/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NO_METRIC = -1, NOT_FOUND = -1 };

/* All the memory of a selection is a chain of these. */
struct block {
    struct block *next;
    max_align_t bytes[];
};

struct selection {
    struct tally_selection public;
    struct block *blocks;
    const struct tally_event **events;
    const struct tally_metric **metrics;
    const struct tally_figure **figures;
    bool lacks_memory;
    /* Only while it is made. */
    struct metric_list sites, named;
    struct recipe *recipe;
};

static void *take(struct selection *selection, size_t size)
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
    char *copy = *text ? take(selection, strlen(text) + 1) : NULL;

    return copy ? memcpy(copy, text, strlen(text) + 1) : "";
}

/* An array of pointers with room for one more. Its capacity is a power of two. */
static void *with_room(struct selection *selection, void *array, int count)
{
    if (count & (count - 1))
        return array;
    void *grown = take(selection, (size_t)(count ? 2 * count : 1) * sizeof array);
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
    struct selected_event *event = take(selection, sizeof *event);
    void *events = with_room(selection, selection->events, selection->public.event_count);

    if (!event || !events)
        return NULL;
    event->public = (struct tally_event){.size = sizeof event->public,
                                         .code = PAPI_NULL,
                                         .name = keep(selection, name),
                                         .symbol = "",
                                         .unit = "",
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
    } else if (user_event_of(event->code) &&
               event_find_countable(event->code, &definition) == PAPI_OK) {
        units = definition_units(&definition);
        event->location = definition_location(&definition);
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

static bool has_figure(const struct selection *selection, const char *name)
{
    for (int i = 0; i < selection->public.figure_count; i++)
        if (strcmp(selection->figures[i]->name, name) == 0)
            return true;
    return false;
}

/* NULL if the selection lacks one of its events. */
static struct tally_figure *add_figure(struct selection *selection,
                                       const struct metric_figure *source,
                                       const struct figure_formula *parsed)
{
    int events[MAX_FIGURE_OPERANDS] = {0}, count = 0, time_term = NOT_FOUND;

    for (int i = 0; i < parsed->operand_count; i++)
        if (text_equal(parsed->operands[i], TIME_OPERAND))
            time_term = i;
        else if ((events[count++] = find_operand(selection, parsed->operands[i])) == NOT_FOUND)
            return NULL;
    struct selected_figure *figure = take(selection, sizeof *figure);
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
    if (!has_figure(selection, source->name))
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
            metric->figures[i] = add_figure(selection, &figure, &parsed);
    }
}

/* It is too large for the stack of a thread that the program made small. */
static struct recipe *scratch_recipe(struct selection *selection)
{
    selection->recipe = selection->recipe ? selection->recipe : malloc(sizeof *selection->recipe);
    selection->lacks_memory |= !selection->recipe;
    return selection->recipe;
}

/* Stands for what cannot be counted, with the noted cause. */
static void append_missing(struct selection *selection, const char *name, int metric, int status)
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
            append_missing(
                selection, recipe->name, NO_METRIC,
                FAILF(PAPI_EINVAL, "two different metrics are called %.80s", recipe->name));
        return;
    }
    struct selected_metric *metric = take(selection, sizeof *metric);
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
        append_missing(selection, recipe->name, position, status);
}

static void add_metric(struct selection *selection, struct metric_source source)
{
    if (scratch_recipe(selection))
        append_metric(selection, source.text,
                      metric_choose(source, why_not_countable, selection->recipe));
}

/* A site's own come first. */
static struct metric_source find_metric(const struct selection *selection, const char *name)
{
    for (int i = 0; i < selection->sites.count; i++)
        if (metric_is_named(selection->sites.each[i], name))
            return selection->sites.each[i];
    return metric_built_in(name);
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
 * or ranks. So its terms are counted, and it becomes a figure. False for any other event.
 */
static NOINLINE bool add_as_ratio(struct selection *selection, const char *name)
{
    const struct user_event *event = user_event_find(name);
    struct definition definition;
    struct recipe *recipe;

    if (!event || event_find_countable(event->code, &definition) != PAPI_OK ||
        !definition.formula || !(recipe = scratch_recipe(selection)))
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

static void add_name(struct selection *selection, const char *name, const char *lookup)
{
    struct metric_source metric = find_metric(selection, lookup);

    if (add_as_ratio(selection, lookup))
        return;
    if (metric.text && !user_event_find(lookup)) {
        add_metric(selection, metric);
        return;
    }
    /* A synonym that the user typed gets a row of its own, but not beside a metric's spelling. */
    for (int i = 0; i < selection->public.event_count; i++) {
        const struct tally_event *other = selection->events[i];
        if (is_same_name(name, other->name) || (lookup == name && other->metric != NO_METRIC &&
                                                is_same_name(plain_name(name), other->plain_name)))
            return;
    }
    look_up(selection, append_event(selection, name, lookup, NO_METRIC));
}

/* Among events, a file that cannot be used is like an unknown event. Among metrics, it is an error.
 */
static int add_file(struct selection *selection, const char *path, bool has_only_metrics)
{
    struct metric_list *list = &selection->named;
    int first = list->count, status = metric_list_add_file(list, path);

    for (int i = first; i < list->count && status == PAPI_OK; i++)
        status = scratch_recipe(selection) ? metric_check(list->each[i], selection->recipe)
                                           : FAIL_NO_MEMORY();
    if (status != PAPI_OK && (is_shortage(status) || has_only_metrics))
        return is_shortage(status) ? status : PAPI_ENOEVNT;
    if (status != PAPI_OK) {
        append_missing(selection, path, NO_METRIC, status);
        return PAPI_OK;
    }
    for (int i = first; i < list->count && status == PAPI_OK; i++) {
        library_load_for_events(list->each[i].text);
        if ((status = api_enter()) == PAPI_OK)
            add_metric(selection, list->each[i]);
        library_unlock();
    }
    return status;
}

/* The lock is taken for each name, so that the caller's function and loading run outside it. */
static int add_list(struct selection *selection, const char *list, bool has_only_metrics,
                    const struct tally_resolve_options *options)
{
    char *rest = list ? take(selection, strlen(list) + 1) : NULL;
    int status = PAPI_OK;

    if (!rest)
        return PAPI_OK;
    memcpy(rest, list, strlen(list) + 1);
    for (const char *name; status == PAPI_OK && (name = text_next_event(&rest));) {
        if (text_is_path(name, strlen(name))) {
            status = add_file(selection, name, has_only_metrics);
            continue;
        }
        bool translates = options->translate && !has_only_metrics;
        const char *lookup = translates ? options->translate(options->context, name) : name;
        if (!lookup)
            continue;
        struct metric_source metric = find_metric(selection, lookup);
        library_load_for_events(metric.text ? metric.text : lookup);
        status = api_enter();
        if (status == PAPI_OK && !has_only_metrics)
            add_name(selection, name, lookup);
        else if (status == PAPI_OK && metric.text)
            add_metric(selection, metric);
        else if (status == PAPI_OK && !add_as_ratio(selection, name))
            status = FAILF(PAPI_ENOEVNT,
                           "there is no metric '%.200s'; 'tally list metrics' shows them, and a "
                           "file's path begins with ./",
                           name);
        library_unlock();
    }
    return status;
}

/* Gives the sites' metrics and then the built-in ones, and no text after the last. */
static struct metric_source metric_at(const struct selection *selection, int index)
{
    return index < selection->sites.count
               ? selection->sites.each[index]
               : (struct metric_source){.text = metrics_files[index - selection->sites.count].text};
}

/* Reads the shared part. False if an earlier metric has its name. */
static bool is_in_force(struct selection *selection, struct metric_source metric)
{
    if (!scratch_recipe(selection))
        return false;
    if (metric_read(metric, SHARED_PART, selection->recipe) != PAPI_OK)
        selection->recipe->figure_count = 0;
    const char *first = find_metric(selection, selection->recipe->name).text;
    return !first || first == metric.text;
}

static int add_all_metrics(struct selection *selection)
{
    for (int i = 0; i < selection->sites.count; i++)
        library_load_for_events(selection->sites.each[i].text);
    int status = api_enter();
    for (int i = 0; status == PAPI_OK && metric_at(selection, i).text; i++)
        if (is_in_force(selection, metric_at(selection, i)))
            add_metric(selection, metric_at(selection, i));
    library_unlock();
    return status;
}

static NOINLINE int add_own_figure(struct selection *selection, const struct tally_figure *callers)
{
    struct tally_figure own = {0};
    struct figure_formula parsed;
    int status = take_sized(&own, sizeof own, callers);

    if (status != PAPI_OK)
        return status;
    if (!own.name || !own.formula)
        return FAIL(PAPI_EINVAL, "a figure needs a name and a formula");
    if (figure_parse(own.formula, &parsed) != PAPI_OK)
        return FAILF(PAPI_EINVAL, "in the figure '%.80s', %s", own.name, error_noted());
    add_figure(selection,
               &(struct metric_figure){own.name, own.unit ? own.unit : "", own.formula,
                                       .is_estimate = own.is_estimate},
               &parsed);
    return PAPI_OK;
}

static NOINLINE void add_usual_figures(struct selection *selection)
{
    struct figure_formula parsed;

    for (int number = 0; metric_at(selection, number).text; number++) {
        struct metric_source metric = metric_at(selection, number);
        if (!strstr(metric.text, "\nusual ") || !is_in_force(selection, metric))
            continue;
        for (int i = 0; i < selection->recipe->figure_count; i++) {
            const struct metric_figure *source = &selection->recipe->figures[i];
            bool applies = source->is_usual && !has_figure(selection, source->name) &&
                           figure_parse(source->formula, &parsed) == PAPI_OK;
            struct tally_figure *added = applies ? add_figure(selection, source, &parsed) : NULL;
            if (added)
                added->is_usual = true;
        }
    }
}

static int resolve(struct selection *selection, const char *list,
                   const struct tally_resolve_options *options)
{
    if (options->flags & ~(unsigned)(TALLY_RESOLVE_USUAL | TALLY_RESOLVE_ALL_METRICS))
        return FAIL(PAPI_ENOSUPP, "a flag is newer than this library");
    for (const char *const *name = options->stored_events; name && *name; name++)
        append_event(selection, *name, *name, NO_METRIC);
    int status = metric_list_add_sites(&selection->sites);
    if (status == PAPI_OK)
        status = add_list(selection, list, false, options);
    if (status == PAPI_OK)
        status = add_list(selection, options->metrics, true, options);
    if (status == PAPI_OK && options->flags & TALLY_RESOLVE_ALL_METRICS)
        status = add_all_metrics(selection);
    for (int i = 0; status == PAPI_OK && options->figures && options->figures[i]; i++)
        status = add_own_figure(selection, options->figures[i]);
    if (status == PAPI_OK && options->flags & TALLY_RESOLVE_USUAL)
        add_usual_figures(selection);
    metric_list_free(&selection->sites);
    metric_list_free(&selection->named);
    free(selection->recipe);
    selection->public.size = sizeof selection->public;
    selection->public.events = selection->events;
    selection->public.metrics = selection->metrics;
    selection->public.figures = selection->figures;
    return selection->lacks_memory ? FAIL_NO_MEMORY() : status;
}

int tally_resolve(const char *list, const struct tally_resolve_options *options,
                  struct tally_selection **selection)
{
    struct tally_resolve_options own = {0};
    int saved_errno = errno;

    if (!selection)
        return api_fail(NULL_ARGUMENT("selection"));
    struct selection *made = calloc(1, sizeof *made);
    int status = made ? take_sized(&own, sizeof own, options) : FAIL_NO_MEMORY();
    if (status == PAPI_OK)
        status = resolve(made, list, &own);
    *selection = (struct tally_selection *)made;
    if (status != PAPI_OK) {
        tally_selection_free(*selection);
        *selection = NULL;
    }
    errno = saved_errno;
    return api_result(status);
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
