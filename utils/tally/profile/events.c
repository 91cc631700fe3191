/* Which events of the files are one: the same in each rank, and on each kind of core. */
#include "reader.h"

#include "base/compiler.h"
#include "utils/common/heap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* With this many, a usual core has no counter for each. */
enum { TOO_MANY_COUNTERS = 7 };

struct name_use {
    const char *name;
    size_t count;
    const char *first; /* the whole name of an event that has this one as its plain name */
    bool has_several_pmus;
};

/* A new string. It is made from the event's numbers if the file has no name for it. */
static char *recorded_event_name(const struct recorded_event *event)
{
    static const char *const hardware[] = {"cycles",       "instructions", "cache-references",
                                           "cache-misses", "branches",     "branch-misses"};
    static const char *const software[] = {"cpu-clock",        "task-clock",     "page-faults",
                                           "context-switches", "cpu-migrations", "minor-faults",
                                           "major-faults"};
    uint64_t config = event->attr.config;

    if (event->name)
        return formatted("%s", event->name);
    if (event->attr.type == PERF_TYPE_HARDWARE && config < LENGTH_OF(hardware))
        return formatted("%s", hardware[config]);
    if (event->attr.type == PERF_TYPE_SOFTWARE && config < LENGTH_OF(software))
        return formatted("%s", software[config]);
    return formatted("type=%u,config=0x%" PRIx64, event->attr.type, config);
}

/* On a hybrid CPU, perf turns cycles:u into cpu_core/cycles:u/ and cpu_atom/cycles:u/. */
static const char *without_core_type(struct hash_table *texts, const char *name)
{
    const char *open = strchr(name, '/'), *close = open ? strchr(open + 1, '/') : NULL;

    if (!close ||
        (strncmp(name, "cpu_", strlen("cpu_")) != 0 &&
         strncmp(name, "armv", strlen("armv")) != 0) ||
        memchr(open, '=', (size_t)(close - open)))
        return name;
    char *plain = formatted("%.*s%s%s", (int)(close - open - 1), open + 1,
                            close[1] && close[1] != ':' ? ":" : "", close + 1);
    name = hash_text(texts, plain);
    free(plain);
    return name;
}

static struct name_use *use_of(struct hash_table *uses, const char *name)
{
    return hash_get(uses, &name, sizeof name, sizeof(struct name_use));
}

static struct event_profile *event_named(struct profile *profile, struct event_key key,
                                         const struct perf_event_attr *attr)
{
    const size_t known = profile->events.count;
    struct event_profile *event = hash_get(&profile->events, &key, sizeof key, sizeof *event);

    if (profile->events.count > known)
        event->attr = *attr;
    event->attr.sample_type |= attr->sample_type & PERF_SAMPLE_CALLCHAIN;
    return event;
}

void route_events(struct reader *reader)
{
    struct profile *profile = reader->profile;
    const struct perf_file *file = &reader->file;
    struct hash_table uses = {0};
    size_t counters = 0;

    reader->routes = allocate(file->event_count, sizeof *reader->routes);
    for (struct recorded_event *event = file->events; event < file->events + file->event_count;
         event++) {
        char *name = recorded_event_name(event);
        event->name = hash_text(&profile->texts, name);
        free(name);
        struct name_use *plain = use_of(&uses, without_core_type(&profile->texts, event->name));
        if (plain->name != event->name) {
            plain->first = plain->first ? plain->first : event->name;
            plain->has_several_pmus |= plain->first != event->name;
        }
        counters += source_of(&event->attr) == SOURCE_COUNTER &&
                    (!plain->first || plain->first == event->name);
    }
    /* Only Tally's recordings tell how long each event had a counter. */
    profile->may_hide_turns |=
        counters >= TOO_MANY_COUNTERS && file->events->attr.read_format != COVERAGE_FORMAT;
    for (size_t i = 0; i < file->event_count; i++) {
        const struct recorded_event *event = &file->events[i];
        const struct name_use *plain =
            use_of(&uses, without_core_type(&profile->texts, event->name));
        const bool is_summed = plain->has_several_pmus && plain->name != event->name &&
                               !profile->options.keeps_core_types;
        struct route *route = &reader->routes[i];

        if (event->preset) {
            route->preset =
                event_named(profile, (struct event_key){event->preset, SIZE_MAX}, &event->attr);
            route->preset->is_over_terms = true;
        }
        /* A sum is kept apart from an event that bears its name already. */
        size_t namesakes = use_of(&uses, event->name)->count++;
        route->event = event_named(
            profile,
            (struct event_key){is_summed ? plain->name : event->name, 2 * namesakes + is_summed},
            &event->attr);
        route->event->is_over_core_types = is_summed;
        route->event->is_term = event->preset;
    }
    hash_free(&uses);
}
