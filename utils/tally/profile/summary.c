/* What each report of a recording opens with: the event, its source, and what spoils it. */
#include "report.h"

#include "build_config.h"
#include "utils/common/heap.h"
#include "utils/common/json_output.h"
#include "utils/common/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *prose;
} sources[] = {[SOURCE_COUNTER] = {"counter", "counter overflow"},
               [SOURCE_CLOCK] = {"clock", "the kernel's clock"},
               [SOURCE_TIMER] = {"timer", "a POSIX CPU timer"},
               [SOURCE_KERNEL_EVENT] = {"software", "a software event of the kernel"}};

/* Takes over the text. */
static json_t *json_taking(char *text)
{
    json_t *string = json_text(text);

    free(text);
    return string;
}

#define ADD_NOTE(notes, ...) json_push(notes, json_taking(formatted(__VA_ARGS__)))

static void put_number(json_t *object, const char *key, uint64_t number)
{
    json_put(object, key, json_integer(number > INT64_MAX ? INT64_MAX : (json_int_t)number));
}

static void note_gaps(json_t *notes, const struct profile *profile,
                      const struct event_profile *event)
{
    char *doubt = census_doubt(&profile->census);

    if (doubt)
        ADD_NOTE(notes, "%s.", doubt);
    free(doubt);
    if (profile->is_cut)
        ADD_NOTE(notes,
                 "The recording was cut short; its records were read up to byte %" PRIu64 ".",
                 profile->cut_at);
    if (profile->lost_records)
        ADD_NOTE(notes, "Lost %" PRIu64 " record%s to a full buffer; the figures leave them out.",
                 profile->lost_records, PLURAL(profile->lost_records));
    if (profile->lost_samples)
        ADD_NOTE(notes, "The kernel counted %" PRIu64 " lost sample%s%s.", profile->lost_samples,
                 PLURAL(profile->lost_samples),
                 profile->lost_records ? ", which may be among those records" : "");
    if (event->missed >= 1)
        json_push(notes,
                  json_text("The events took turns on the counters, and this one had none."));
    else if (event->missed > 0)
        ADD_NOTE(notes,
                 "The events took turns on the counters. This one was sampled for %.1f%% of the "
                 "time, and its figures are scaled up.",
                 100 * (1 - event->missed));
    if (profile->may_hide_turns)
        json_push(notes, json_text("So many events may have taken turns on the counters. perf does "
                                   "not record that, so their totals may be too low."));
    if (profile->cut_stacks)
        ADD_NOTE(notes,
                 "%" PRIu64
                 " stack%s lack the outer callers, since too little of the stack was copied.",
                 profile->cut_stacks, PLURAL(profile->cut_stacks));
    if (profile->filtered_samples)
        ADD_NOTE(notes, "The filters left out %" PRIu64 " sample%s.", profile->filtered_samples,
                 PLURAL(profile->filtered_samples));
    if (event->is_over_core_types)
        json_push(
            notes,
            json_text("The kinds of core are summed; --event with one's own name shows it alone."));
    if (event->is_over_terms)
        json_push(notes,
                  json_text("This preset was sampled through its terms, each with its factor."));
    if (event->throttle_count)
        ADD_NOTE(
            notes,
            "The kernel throttled the event %" PRIu64 " time%s, for %.3f ms in all%s; nothing was "
            "sampled meanwhile.",
            event->throttle_count, PLURAL(event->throttle_count), (double)event->throttled_ns / 1e6,
            event->unreleased_count ? " and for a time whose end was not recorded" : "");
}

static void note_periods(json_t *notes, const struct event_profile *event)
{
    const struct perf_event_attr *attr = &event->attr;

    if (attr->freq && !(attr->sample_type & PERF_SAMPLE_PERIOD))
        json_push(notes, json_text("The samples have no periods, so each weighs 1."));
    if (event->lengthened_samples)
        ADD_NOTE(notes,
                 "The period was lengthened%s from %" PRIu64 " to as much as %" PRIu64
                 " in %" PRIu64 " sample%s; each weighs its own period.",
                 source_of(attr) == SOURCE_TIMER ? " by the timer's resolution" : "",
                 (uint64_t)attr->sample_period, event->longest_period, event->lengthened_samples,
                 PLURAL(event->lengthened_samples));
}

static bool has_mangled_names(const struct profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = profile->functions.items[i];
        if (strncmp(function->key.name, "_Z", 2) == 0)
            return true;
    }
    return false;
}

static void note_what_is_not_shown(json_t *notes, const struct profile *profile,
                                   const struct event_profile *event)
{
    if (!BUILT_WITH_LIBDW)
        json_push(notes, json_text("No symbols for any program: " LACKS_LIBDW "."));
    if (!BUILT_WITH_LIBIBERTY && has_mangled_names(profile))
        json_push(notes, json_text("Some names are mangled: " LACKS_LIBIBERTY "."));
    for (size_t i = 0; i < profile->images.count; i++) {
        const struct image *image = profile->images.items[i];
        if (image->problem)
            ADD_NOTE(notes, "No symbols for %s: %s.", image->key.path, image->problem);
        else if (!image->key.build_id.size && profile->written_at &&
                 image->changed_at > profile->written_at)
            ADD_NOTE(notes,
                     "%s has changed since the recording, and has no build id to check; its names "
                     "may be wrong.",
                     image->key.path);
    }
    for (size_t i = 0; i < profile->events.count; i++) {
        const struct event_profile *other = event_at(profile, i);
        if (other == event || !other->all.samples)
            continue;
        ADD_NOTE(notes, "The file also has %" PRIu64 " sample%s of %s%s; --event shows them.",
                 other->all.samples, PLURAL(other->all.samples), other->key.name,
                 other->throttle_count ? ", which was throttled" : "");
    }
}

json_t *profile_summary(const struct profile *profile, const struct event_profile *event,
                        const char *path)
{
    const struct perf_event_attr *attr = &event->attr;
    json_t *summary = must_have(json_object()), *notes = must_have(json_array());
    enum source source = source_of(attr);
    bool is_time = source == SOURCE_CLOCK || source == SOURCE_TIMER;
    const char *name = event->key.name;
    char *whole = is_time ? formatted("%.3f s", (double)event->all.weight / 1e9)
                          : formatted("%" PRIu64 " events", event->all.weight);

    json_put(summary, "file", json_text(path));
    json_put(summary, "event", json_text(name));
    json_put(summary, "source", json_text(sources[source].name));
    json_put(summary, "unit", json_text(is_time ? "ns" : "events"));
    json_put(
        summary, "description",
        json_taking(formatted("%" PRIu64 " sample%s of %s (%s), from %s", event->all.samples,
                              PLURAL(event->all.samples), name, whole, sources[source].prose)));
    put_number(summary, "files", profile->file_count);
    put_number(summary, "samples", event->all.samples);
    put_number(summary, "weight", event->all.weight);
    put_number(summary, attr->freq ? "requested_frequency" : "requested_period",
               attr->sample_period);
    put_number(summary, "shortest_period", event->shortest_period);
    put_number(summary, "longest_period", event->longest_period);
    put_number(summary, "lengthened_samples", event->lengthened_samples);
    put_number(summary, "lost_records", profile->lost_records);
    put_number(summary, "lost_samples", profile->lost_samples);
    put_number(summary, "throttles", event->throttle_count);
    put_number(summary, "unreleased_throttles", event->unreleased_count);
    put_number(summary, "throttled_ns", event->throttled_ns);
    json_put(summary, "coverage", json_real(1 - event->missed));
    json_put(summary, "cut_short", json_boolean(profile->is_cut));
    note_gaps(notes, profile, event);
    note_periods(notes, event);
    note_what_is_not_shown(notes, profile, event);
    json_put(summary, "notes", notes);
    free(whole);
    return summary;
}
