/* tally list: the metrics, presets and other events of this machine. */
#include "../common/events.h"
#include "../common/heap.h"
#include "../common/json_output.h"
#include "../common/layout.h"
#include "../common/options.h"
#include "../common/program.h"
#include "availability.h"
#include "base/error.h"
#include "metrics/metrics.h"
#include "printable.h"
#include "subcommands.h"

#include <err.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DETAIL_LEAD "           "

enum { NAME_WIDTH = 40 };

struct listing {
    const char *pattern;
    json_t *items; /* NULL for text */
    const char *unprinted_heading;
    long count;
};

/* A pattern with wildcards must fit the whole name. Any other may be part of it or of the text. */
static bool matches(const struct listing *listing, const char *name, const char *description)
{
    if (strpbrk(listing->pattern, "*?["))
        return fnmatch(listing->pattern, name, FNM_CASEFOLD) == 0;
    return strcasestr(name, listing->pattern) || strcasestr(description, listing->pattern);
}

static void begin_item(struct listing *listing)
{
    if (!listing->items && listing->unprinted_heading)
        printf("%s%s\n", listing->count ? "\n" : "", listing->unprinted_heading);
    listing->unprinted_heading = NULL;
    listing->count++;
}

/* why_missing is "" for one that is available. */
static json_t *metric_json(const struct recipe *recipe, const char *why_missing)
{
    json_t *events = json_array(), *figures = json_array();

    for (int i = 0; !*why_missing && i < recipe->event_count; i++)
        json_push(events, json_text(recipe->events[i]));
    for (int i = 0; !*why_missing && i < recipe->figure_count; i++)
        json_push(figures,
                  json_pack("{ssssss}", "name", recipe->figures[i].name, "unit",
                            recipe->figures[i].unit, "formula", recipe->figures[i].formula));
    return json_pack("{sssssbsosososo}", "name", recipe->name, "description", recipe->description,
                     "available", !*why_missing, "reason", json_text_or_null(why_missing), "note",
                     json_text_or_null(*why_missing ? "" : recipe->note), "events", events,
                     "figures", figures);
}

static void print_metric(const struct recipe *recipe, const char *why_missing)
{
    printf("  %-8s %s\n", recipe->name, recipe->description);
    if (*why_missing) {
        print_wrapped(DETAIL_LEAD "unavailable: ", why_missing);
        return;
    }
    for (int i = 0; i < recipe->figure_count; i++) {
        char *lead = formatted(DETAIL_LEAD "%s = ", recipe->figures[i].name);
        print_wrapped(lead, recipe->figures[i].formula);
        free(lead);
    }
    if (*recipe->note)
        print_wrapped(DETAIL_LEAD "note: ", recipe->note);
}

static void list_metrics(struct listing *listing)
{
    struct recipe recipe;

    for (const struct data_file *metric = metrics_files; metric->name; metric++) {
        metric_read(metric, SHARED_PART, &recipe);
        if (!matches(listing, recipe.name, recipe.description))
            continue;
        const char *why_missing =
            metric_choose(metric, why_not_countable, &recipe) == PAPI_OK ? "" : error_noted();
        begin_item(listing);
        if (listing->items)
            json_push(listing->items, metric_json(&recipe, why_missing));
        else
            print_metric(&recipe, why_missing);
    }
}

static void print_event(const struct event *event)
{
    char *name = printable(event->info.symbol);

    printf("  %-*s %s", NAME_WIDTH, name, event->is_estimate ? "[ESTIMATE] " : "");
    print_printable(stdout, event->info.long_descr);
    if (*event->info.units)
        printf(" [%s]", event->info.units);
    putchar('\n');
    free(name);
}

static void list_event(struct listing *listing, const struct event *event)
{
    if (!event->is_available || !matches(listing, event->info.symbol, event->info.long_descr))
        return;
    begin_item(listing);
    if (listing->items)
        json_push(listing->items, event_json(event));
    else
        print_event(event);
}

static void list_walk(struct listing *listing, struct event_walk walk)
{
    struct event event;

    while (walk_on(&walk)) {
        inspect_event(walk.code, TEST_BY_OPENING, &event);
        list_event(listing, &event);
        if (IS_NATIVE(walk.code) && walk.later_modifier != PAPI_NTV_ENUM_UMASKS)
            list_walk(listing, walk_masks(&event));
    }
}

static void list_presets(struct listing *listing)
{
    list_walk(listing, walk_presets());
}

static void list_events(struct listing *listing)
{
    list_walk(listing, walk_user_events());
    for (int component = 0; component < PAPI_num_components(); component++)
        list_walk(listing, walk_natives(component));
}

static const struct section {
    const char *name, *heading;
    void (*list)(struct listing *listing);
} sections[] = {{"metrics", "Metrics (time is in nanoseconds):", list_metrics},
                {"presets", "Presets that open here (papi_avail explains the rest):", list_presets},
                {"events", "User-defined and native events that open here:", list_events}};

static const struct section *find_section(const char *name)
{
    for (int i = 0; name && i < LENGTH_OF(sections); i++)
        if (strcasecmp(name, sections[i].name) == 0)
            return &sections[i];
    return NULL;
}

int list_command(int argc, char **argv)
{
    bool as_json = false;
    const struct utility_option options[] = {JSON_OPTION(&as_json), {0}};
    const struct utility utility = {
        "Lists the metrics, and the events that open here. PATTERN is a word, or has wildcards.",
        "[metrics|presets|events] [PATTERN]", .options = options};
    int next = parse_options(&utility, argc, argv);
    const struct section *only = find_section(argv[next]);

    next += only != NULL;
    if (argc - next > 1)
        usage_error("give at most one of metrics, presets and events, and then one pattern");
    struct listing listing = {.pattern = next < argc ? argv[next] : ""};
    json_t *document = as_json ? must_have(json_object()) : NULL;
    start_library();
    for (const struct section *at = sections; at < sections + LENGTH_OF(sections); at++) {
        if (only && only != at)
            continue;
        listing.unprinted_heading = at->heading;
        if (as_json) {
            listing.items = json_array();
            json_put(document, at->name, listing.items);
        }
        at->list(&listing);
    }
    if (as_json)
        print_json(document);
    else if (!listing.count)
        warnx("nothing that opens here matches; 'tally doctor' says what this machine lacks");
    return finish_program();
}
