/* tally list: the metrics, presets and other events of this machine. */
#include "utils/common/events.h"
#include "utils/common/heap.h"
#include "utils/common/json_output.h"
#include "utils/common/layout.h"
#include "utils/common/options.h"
#include "utils/common/program.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/subcommands.h"

#include <err.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tally.h>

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

static json_t *metric_json(const struct tally_metric *metric)
{
    json_t *events = json_array(), *figures = json_array();

    for (int i = 0; i < metric->event_count; i++)
        json_push(events, json_text(metric->event_names[i]));
    for (int i = 0; i < metric->figure_count; i++)
        json_push(figures, JSON_MEMBERS({"name", json_text(metric->figures[i]->name)},
                                        {"unit", json_text(metric->figures[i]->unit)},
                                        {"formula", json_text(metric->figures[i]->formula)}));
    return JSON_MEMBERS(
        {"name", json_text(metric->name)}, {"description", json_text(metric->description)},
        {"available", json_boolean(!metric->reason)}, {"reason", json_text_or_null(metric->reason)},
        {"note", json_text_or_null(metric->note)}, {"events", events}, {"figures", figures});
}

static void print_metric(const struct tally_metric *metric)
{
    printf("  %-8s %s\n", metric->name, metric->description);
    if (metric->reason)
        print_wrapped(DETAIL_LEAD "unavailable: ", metric->reason);
    for (int i = 0; i < metric->figure_count; i++) {
        char *lead = formatted(DETAIL_LEAD "%s = ", metric->figures[i]->name);
        print_wrapped(lead, metric->figures[i]->formula);
        free(lead);
    }
    if (*metric->note)
        print_wrapped(DETAIL_LEAD "note: ", metric->note);
}

static void list_metrics(struct listing *listing)
{
    struct tally_resolve_options options = {.size = sizeof options,
                                            .flags = TALLY_RESOLVE_ALL_METRICS};
    struct tally_selection *all;

    require(tally_resolve(NULL, &options, &all), "cannot list the metrics");
    for (int i = 0; i < all->metric_count; i++) {
        const struct tally_metric *metric = all->metrics[i];
        if (!matches(listing, metric->name, metric->description))
            continue;
        begin_item(listing);
        if (listing->items)
            json_push(listing->items, metric_json(metric));
        else
            print_metric(metric);
    }
    tally_selection_free(all);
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
