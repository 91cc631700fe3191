/* From a list of names to a selection. */
#include "api/api.h"
#include "api/resolver/parts.h"
#include "base/text.h"
#include "events/user_events.h"
#include "platform/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A site's own come first. */
static struct metric_source find_metric(const struct selection *selection, const char *name)
{
    for (int i = 0; i < selection->sites.count; i++)
        if (metric_is_named(selection->sites.each[i], name))
            return selection->sites.each[i];
    return metric_built_in(name);
}

static void add_name(struct selection *selection, const char *name, const char *lookup)
{
    struct metric_source metric = find_metric(selection, lookup);

    if (selection_add_ratio(selection, lookup))
        return;
    if (metric.text && !user_event_find(lookup))
        selection_add_metric(selection, metric);
    else
        selection_add_event(selection, name, lookup);
}

/* Among events, a file that cannot be used is like an unknown event. Among metrics, it is an error.
 */
static int add_file(struct selection *selection, const char *path, bool has_only_metrics)
{
    struct metric_list *list = &selection->named;
    int first = list->count, status = metric_list_add_file(list, path);

    for (int i = first; i < list->count && status == PAPI_OK; i++)
        status = selection_recipe(selection) ? metric_check(list->each[i], selection->recipe)
                                             : FAIL_NO_MEMORY();
    if (status != PAPI_OK && (is_shortage(status) || has_only_metrics))
        return is_shortage(status) ? status : PAPI_ENOEVNT;
    if (status != PAPI_OK) {
        selection_add_missing(selection, path, NO_METRIC, status);
        return PAPI_OK;
    }
    for (int i = first; i < list->count && status == PAPI_OK; i++) {
        library_load_for_events(list->each[i].text);
        if ((status = api_enter()) == PAPI_OK)
            selection_add_metric(selection, list->each[i]);
        library_unlock();
    }
    return status;
}

/* The lock is taken for each name, so that the caller's function and loading run outside it. */
static int add_list(struct selection *selection, const char *list, bool has_only_metrics,
                    const struct tally_resolve_options *options)
{
    char *rest = list ? selection_allocate(selection, strlen(list) + 1) : NULL;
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
            selection_add_metric(selection, metric);
        else if (status == PAPI_OK && !selection_add_ratio(selection, name))
            status = FAILF(PAPI_ENOEVNT,
                           "there is no metric '%.200s'; 'tally list metrics' shows them, and a "
                           "file's path begins with ./",
                           name);
        library_unlock();
    }
    return status;
}

/* A pipe is left alone, since it can be read only once. */
void selection_load_components(const char *list)
{
    struct selection selection = {0};
    char *copy = strdup(list);
    struct stat file;

    metric_list_add_sites_quietly(&selection.sites);
    for (char *rest = copy, *name; rest && (name = text_next_event(&rest));) {
        const char *metric = find_metric(&selection, name).text;
        if (!text_is_path(name, strlen(name)))
            library_load_for_events(metric ? metric : name);
        else if (stat(name, &file) == 0 && S_ISREG(file.st_mode))
            metric_list_add_file(&selection.named, name);
    }
    for (int i = 0; i < selection.named.count; i++)
        library_load_for_events(selection.named.each[i].text);
    metric_list_free(&selection.sites);
    metric_list_free(&selection.named);
    free(copy);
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
    if (!selection_recipe(selection))
        return false;
    if (metric_read(metric, SHARED_PART, selection->recipe) != PAPI_OK)
        selection->recipe->figure_count = 0;
    const char *first = find_metric(selection, selection->recipe->name).text;
    return !first || first == metric.text;
}

static int add_all_metrics(struct selection *selection)
{
    for (int i = 0; metric_at(selection, i).text; i++)
        library_load_for_events(metric_at(selection, i).text);
    int status = api_enter();
    for (int i = 0; status == PAPI_OK && metric_at(selection, i).text; i++)
        if (is_in_force(selection, metric_at(selection, i)))
            selection_add_metric(selection, metric_at(selection, i));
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
    selection_add_figure(selection,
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
            bool applies = source->is_usual && !selection_has_figure(selection, source->name) &&
                           figure_parse(source->formula, &parsed) == PAPI_OK;
            struct tally_figure *added =
                applies ? selection_add_figure(selection, source, &parsed) : NULL;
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
        selection_add_stored_event(selection, *name);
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
