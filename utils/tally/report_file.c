#include "report_file.h"

#include "../common/heap.h"
#include "../common/json_output.h"
#include "base/error.h"
#include "base/text.h"
#include "report_json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KNOWN_FORMAT_VERSION = 1 };

const char *const quality_names[] = {[EXACT] = "exact",
                                     [SCALED] = "scaled",
                                     [ESTIMATED] = "estimated",
                                     [PARTIAL] = "partial",
                                     [NOT_COUNTED] = "not counted"};

/* Keeps the first cause. */
#define REFUSE(file, ...)                                                                          \
    ((file)->why_unusable = (file)->why_unusable ? (file)->why_unusable : formatted(__VA_ARGS__))

struct numbered {
    long number;
    json_t *value;
};

static int by_number(const void *first, const void *second)
{
    long a = ((const struct numbered *)first)->number;
    long b = ((const struct numbered *)second)->number;

    return (a > b) - (a < b);
}

static amount parse_amount(struct report_file *file, const char *text, const char *what)
{
    char *end = NULL;
    amount value = text ? strtold(text, &end) : 0;

    if (text && end != text && !*end && fabsl(value) <= 0x1p64L)
        return value;
    REFUSE(file, "'%.80s' is not a 64-bit number", what);
    return 0;
}

static amount amount_of(struct report_file *file, const json_t *value, const char *what)
{
    if (json_is_integer(value))
        return (amount)json_integer_value(value);
    if (json_is_real(value) && fabs(json_real_value(value)) <= 0x1p64)
        return json_real_value(value);
    if (!value)
        REFUSE(file, "'%.80s' is missing", what);
    return parse_amount(file, json_string_value(value), what);
}

static amount count_at(struct report_file *file, const json_t *object, const char *key)
{
    amount count = amount_of(file, json_object_get(object, key), key);

    if (count < 0 || count != floorl(count))
        REFUSE(file, "'%s' is not a count", key);
    return count;
}

static long as_index(struct report_file *file, amount value, const char *what)
{
    if (value >= -1 && value <= 0x7fffffff && value == floorl(value))
        return (long)value;
    REFUSE(file, "'%.80s' is out of range", what);
    return -1;
}

static long index_at(struct report_file *file, const json_t *object, const char *key)
{
    return as_index(file, amount_of(file, json_object_get(object, key), key), key);
}

/* A value stands alone, or under a key of an object that has more details. */
static amount value_of(struct report_file *file, const json_t *value, const char *key,
                       const char *what)
{
    return amount_of(file, json_is_object(value) ? json_object_get(value, key) : value, what);
}

static enum quality quality_in(struct report_file *file, const json_t *object, enum quality usual)
{
    const char *name = json_text_at(object, "quality");

    if (!name)
        return usual;
    for (enum quality quality = EXACT; quality <= NOT_COUNTED; quality++)
        if (strcmp(name, quality_names[quality]) == 0)
            return quality;
    REFUSE(file, "the quality '%.80s' is unknown", name);
    return NOT_COUNTED;
}

static bool is_instant(struct report_file *file, const char *type)
{
    if (!type || strcmp(type, "delta") == 0)
        return false;
    /* PAPI's "region-average" is a level too, which sums would make meaningless. */
    if (strcmp(type, "instant") != 0 && strcmp(type, "region-average") != 0)
        REFUSE(file, "the event type '%.80s' is unknown", type);
    return true;
}

static bool says(const json_t *object, const char *key, const char *text)
{
    return json_text_at(object, key) && strcmp(json_text_at(object, key), text) == 0;
}

static void read_events(struct report_file *file, json_t *definitions)
{
    const char *name;
    json_t *definition;

    if (json_object_size(definitions) > MAX_EVENTS) {
        REFUSE(file, "it has more than %d events", MAX_EVENTS);
        return;
    }
    file->events = allocate(json_object_size(definitions), sizeof *file->events);
    json_object_foreach(definitions, name, definition) {
        const json_t *scale = json_object_get(definition, "scale");
        const char *unit = json_text_at(definition, "unit");
        file->events[file->event_count++] =
            (struct file_event){.name = name,
                                .is_instant = is_instant(file, json_text_at(definition, "type")),
                                .quality = quality_in(file, definition, EXACT),
                                .is_real = says(definition, "data_type", "double"),
                                .scope = says(definition, "scope", "machine")   ? WHOLE_MACHINE
                                         : says(definition, "scope", "process") ? WHOLE_PROCESS
                                                                                : OWN_THREAD,
                                .unit = unit && *unit ? unit : NULL,
                                .scale = scale ? amount_of(file, scale, "scale") : 1};
    }
}

/* A formula spells events as its metric does, and the report as the user first did. */
static void rename_operands(struct figure_formula *formula, const json_t *reported_names)
{
    for (int i = 0; i < formula->operand_count; i++) {
        const char *reported = json_text_at(reported_names, formula->operands[i]);
        if (reported)
            TEXT_COPY(formula->operands[i], reported);
    }
}

static void read_figures(struct report_file *file, const json_t *metric)
{
    struct figure_formula formula = {0};
    const char *name;
    json_t *figure;

    json_object_foreach(json_object_get(metric, "figures"), name, figure) {
        const char *text = json_text_at(figure, "formula");
        if (file->derivations.count == MAX_FIGURES)
            REFUSE(file, "it has more than %d figures", MAX_FIGURES);
        else if (figure_parse(text ? text : "", &formula) != PAPI_OK)
            REFUSE(file, "in the figure '%.80s', %s", name, error_noted());
        if (file->why_unusable)
            return;
        rename_operands(&formula, json_object_get(metric, "events"));
        derivations_add(&file->derivations, name, json_text_at(figure, "unit"), &formula);
    }
}

static void read_metrics(struct report_file *file, const json_t *totals)
{
    const char *name;
    json_t *metric;

    file->metrics = json_object_get(totals, "metrics");
    json_object_foreach(file->metrics, name, metric)
        read_figures(file, metric);
}

static struct reading reading_of(struct report_file *file, const struct file_event *event,
                                 const json_t *value, const char *value_key)
{
    const json_t *coverage = json_object_get(value, "coverage");

    if (!value)
        return (struct reading){.quality = NOT_COUNTED};
    const char *text =
        json_is_object(value) ? json_text_at(value, value_key) : json_string_value(value);
    char *end = NULL;
    amount real = event->is_real && text ? strtold(text, &end) : 0;
    bool is_real = end && end != text && !*end;
    /* A sum of doubles may have overflowed. */
    if (is_real && !isfinite(real))
        return (struct reading){.quality = NOT_COUNTED};
    return (struct reading){event->scale *
                                (is_real ? real : value_of(file, value, value_key, event->name)),
                            quality_in(file, value, event->quality),
                            coverage ? (float)amount_of(file, coverage, "coverage") : 1};
}

/* The record comes with its thread, parent and calls. */
static void add_record(struct report_file *file, struct record record, const json_t *source,
                       const json_t *events, const char *value_key)
{
    record.name = json_text_at(source, "name");
    if (!record.name)
        REFUSE(file, "a region has no name");
    record.time_ns =
        value_of(file, json_object_get(source, "real_time_nsec"), value_key, "real_time_nsec");
    if (file->why_unusable)
        return;
    record.depth = record.parent == NO_PARENT ? 0 : file->records[record.parent].depth + 1;
    if (record.depth >= MAX_DEPTH)
        REFUSE(file, "its regions nest deeper than %d", MAX_DEPTH);
    record.readings = allocate(file->event_count, sizeof *record.readings);
    for (size_t i = 0; i < file->event_count; i++)
        record.readings[i] = reading_of(file, &file->events[i],
                                        json_object_get(events, file->events[i].name), value_key);
    file->records = room_for_next(file->records, file->record_count, sizeof *file->records);
    file->records[file->record_count++] = record;
}

/* position counts from the first of the records that belong together. */
static long parent_record(struct report_file *file, size_t first, long position)
{
    if (position >= 0 && first + (size_t)position < file->record_count)
        return (long)first + position;
    REFUSE(file, "a region's parent is not an earlier region");
    return NO_PARENT;
}

static void read_paths(struct report_file *file, long thread, const json_t *paths)
{
    size_t first = file->record_count;

    if (!json_is_array(paths))
        REFUSE(file, "a thread has no 'paths'");
    for (size_t i = 0; i < json_array_size(paths) && !file->why_unusable; i++) {
        const json_t *path = json_array_get(paths, i);
        long parent = index_at(file, path, "parent");
        struct record record = {
            .thread = thread,
            .recorder = (long)first,
            .parent = parent == NO_PARENT ? NO_PARENT : parent_record(file, first, parent),
            .calls = count_at(file, path, "calls"),
            .unclosed_calls =
                json_object_get(path, "unclosed") ? count_at(file, path, "unclosed") : 0};
        add_record(file, record, path, json_object_get(path, "events"), "sum");
    }
}

static void read_totals(struct report_file *file, const json_t *totals)
{
    const json_t *threads = json_object_get(totals, "threads");
    size_t count = json_array_size(threads);
    long version = index_at(file, totals, "format_version");

    if (version > KNOWN_FORMAT_VERSION)
        REFUSE(file, "it has format version %ld, and this tally reads up to %d; use a newer tally",
               version, KNOWN_FORMAT_VERSION);
    if (!json_is_array(threads))
        REFUSE(file, "its totals have no 'threads'");
    if (json_object_get(totals, "rank"))
        file->rank = index_at(file, totals, "rank");
    if (json_text_at(totals, "host"))
        file->host = json_text_at(totals, "host");
    read_metrics(file, totals);
    struct numbered *sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        json_t *thread = json_array_get(threads, i);
        sorted[i] = (struct numbered){index_at(file, thread, "thread"), thread};
    }
    qsort(sorted, count, sizeof *sorted, by_number);
    for (size_t i = 0; i < count; i++)
        read_paths(file, sorted[i].number, json_object_get(sorted[i].value, "paths"));
    free(sorted);
}

static void read_entries(struct report_file *file, long thread, json_t *entries)
{
    /* A tool that sorts keys puts "10" before "2". */
    struct numbered *sorted = allocate(json_object_size(entries), sizeof *sorted);
    size_t first = file->record_count, count = 0;
    const char *key;
    json_t *entry;

    if (!json_is_object(entries))
        REFUSE(file, "a thread has no 'regions'");
    json_object_foreach(entries, key, entry)
        sorted[count++] =
            (struct numbered){as_index(file, parse_amount(file, key, key), key), entry};
    qsort(sorted, count, sizeof *sorted, by_number);
    for (size_t i = 0; i < count && !file->why_unusable; i++) {
        entry = sorted[i].value;
        struct numbered wanted = {.number = index_at(file, entry, "parent_region_id")};
        struct numbered *parent = bsearch(&wanted, sorted, i, sizeof *sorted, by_number);
        struct record record = {
            .thread = thread, .recorder = thread, .parent = NO_PARENT, .calls = 1};
        if (wanted.number != NO_PARENT)
            record.parent = parent_record(file, first, parent ? parent - sorted : -1);
        if (json_object_get(entry, "region_count"))
            record.calls = count_at(file, entry, "region_count");
        add_record(file, record, entry, entry, "region_value");
    }
    free(sorted);
}

bool report_file_read(struct report_file *file, const char *path)
{
    *file = (struct report_file){.rank = NO_RANK, .host = ""};
    file->document = load_report_json(path, &file->why_unusable);
    json_t *totals = json_object_get(file->document, "tally");
    json_t *threads = json_object_get(file->document, "threads"), *thread;
    const char *key;
    long thread_count = 0;

    read_events(file, json_object_get(file->document, "event_definitions"));
    if (json_is_object(totals)) {
        /* A newer format may describe events differently; its version is the real cause. */
        char *complaint_about_events = file->why_unusable;
        file->why_unusable = NULL;
        read_totals(file, totals);
        if (complaint_about_events)
            REFUSE(file, "%s", complaint_about_events);
        free(complaint_about_events);
    } else if (json_is_object(threads)) {
        json_object_foreach(threads, key, thread)
            read_entries(file, thread_count++, json_object_get(thread, "regions"));
    } else {
        REFUSE(file, "it is not a region report");
    }
    return !file->why_unusable;
}

void report_file_free(struct report_file *file)
{
    for (size_t i = 0; i < file->record_count; i++)
        free(file->records[i].readings);
    free(file->records);
    free(file->events);
    derivations_clear(&file->derivations);
    free(file->why_unusable);
    json_decref(file->document);
}
