/* The figures of a report file: its own formulas and the usual ones, by the library's resolver. */
#include "base/text.h"
#include "file.h"
#include "utils/common/heap.h"

#include <stdlib.h>
#include <string.h>

/* The names under which formulas may know the file's events. */
struct event_names {
    const char **each;
    size_t count;
};

/* A count that is shown as instant is the total so far, of which no figure means anything. */
static void name_event(struct report_file *file, struct event_names *names, const char *name,
                       size_t event)
{
    if (file->events[event].is_instant && !file->events[event].is_gauge)
        return;
    file->selected_events =
        room_for_next(file->selected_events, names->count, sizeof *file->selected_events);
    names->each = room_for_next(names->each, names->count, sizeof *names->each);
    file->selected_events[names->count] = event;
    names->each[names->count++] = name;
}

/* A formula spells events as its metric does, and the report as the user first did. */
static const char **list_event_names(struct report_file *file)
{
    struct event_names names = {0};

    FOR_EACH_NODE(metric, file->metrics)
        FOR_EACH_NODE(reported, node_at(metric, "events"))
            for (size_t i = 0; node_text(reported) && i < file->event_count; i++)
                if (text_equal(file->events[i].name, node_text(reported)))
                    name_event(file, &names, reported->key, i);
    for (size_t i = 0; i < file->event_count; i++)
        name_event(file, &names, file->events[i].name, i);
    names.each = room_for_next(names.each, names.count, sizeof *names.each);
    names.each[names.count] = NULL;
    return names.each;
}

struct cached_selection {
    const char *request;
    struct tally_selection *selection;
};

static struct cached_selection *find_cached(struct selection_cache *cache, const char **names,
                                            const struct node *metrics)
{
    size_t size = metrics ? metrics->size : 0, used = size;

    for (const char **name = names; *name; name++)
        size += strlen(*name) + 1;
    char *request = allocate(size, 1);
    if (metrics)
        memcpy(request, metrics, used);
    for (; *names; names++)
        used = (size_t)(stpcpy(request + used, *names) + 1 - request);
    const char *key = hash_get(&cache->requests, request, size, size);
    free(request);
    return hash_get(&cache->selections, &key, sizeof key, sizeof(struct cached_selection));
}

void selection_cache_free(struct selection_cache *cache)
{
    for (size_t i = 0; i < cache->selections.count; i++)
        tally_selection_free(((struct cached_selection *)cache->selections.items[i])->selection);
    hash_free(&cache->selections);
    hash_free(&cache->requests);
}

bool report_file_resolve(struct report_file *file, struct selection_cache *cache)
{
    struct tally_figure figures[MAX_FIGURES];
    const struct tally_figure *listed[MAX_FIGURES + 1];
    size_t count = 0;

    FOR_EACH_NODE(metric, file->metrics)
        FOR_EACH_NODE(figure, node_at(metric, "figures")) {
            if (count == MAX_FIGURES) {
                file->why_unusable = formatted("it has more than %d figures", MAX_FIGURES);
                return false;
            }
            figures[count] = (struct tally_figure){
                sizeof *figures, .name = figure->key, .unit = node_text_at(figure, "unit"),
                .formula = node_text_at(figure, "formula"),
                .is_estimate = node_at(figure, "quality") != NULL};
            listed[count] = &figures[count];
            count++;
        }
    listed[count] = NULL;
    const char **names = list_event_names(file);
    struct tally_resolve_options options = {sizeof options, TALLY_RESOLVE_USUAL, .figures = listed,
                                            .stored_events = names};
    struct cached_selection *cached = find_cached(cache, names, file->metrics);
    if (!cached->selection && tally_resolve(NULL, &options, &cached->selection) != PAPI_OK)
        file->why_unusable = formatted("%s", tally_last_error());
    free(names);
    file->selection = cached->selection;
    return file->selection;
}
