#include "regions/report.h"

#include "base/json_text.h"
#include "base/text.h"
#include "core/library.h"
#include "core/measure.h"
#include "platform/hardware.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FORMAT_VERSION "1"

static const char *const quality_names[] = {[TALLY_EXACT] = "exact",
                                            [TALLY_SCALED] = "scaled",
                                            [TALLY_ESTIMATED] = "estimated",
                                            [TALLY_NOT_COUNTED] = "not counted"};

struct printer {
    FILE *file;
    bool has_failed;
    int record_count; /* of the thread being printed */
};

/* What has been listed of a path so far. Values are as in the log. */
struct listed {
    long long calls;
    int last_record;
    long long values[];
};

/* PAPI writes every value as a string. */
static json_t *number(long long value)
{
    return json_sprintf("%lld", value);
}

/* Not as a double's bits, which PAPI writes, and with a point whatever the locale. */
static json_t *value_json(unsigned kind, long long value)
{
    if (!(kind & VALUE_IS_REAL))
        return number(value);
    locale_t programs = uselocale(text_plain_locale());
    json_t *text = json_sprintf("%.17g", real_from_bits(value));
    uselocale(programs);
    return text;
}

static void put(struct printer *printer, json_t *object, const char *key, json_t *value)
{
    printer->has_failed |= json_object_set_new(object, key, value) != 0;
}

static void print_value(struct printer *printer, json_t *value, size_t flags)
{
    printer->has_failed |= json_dumpf(value, printer->file, flags) != 0;
    json_decref(value);
}

/* Entries that took the short cut were counted all the time. */
static struct result scaled_count(const struct path *path, int event, long long count)
{
    const struct coverage *coverage = &path->coverage[event];
    struct result result =
        measure_scale(count, coverage->running + path->time.sum - path->slow_ns, coverage->lost);
    int64_t uncounted_ns = path->paused_ns + coverage->missing_ns;

    if (planned_kind(event) & (VALUE_IS_LEVEL | VALUE_IS_REAL))
        result.value = count;
    if (uncounted_ns) {
        bool is_all = uncounted_ns >= path->time.sum;
        result.missed =
            is_all ? 1
                   : 1 - (1 - result.missed) * (1 - (float)uncounted_ns / (float)path->time.sum);
        result.quality = is_all ? TALLY_NOT_COUNTED : result.quality;
    }
    if ((plan.events[event].is_estimate || uncounted_ns) && result.quality < TALLY_ESTIMATED)
        result.quality = TALLY_ESTIMATED;
    return result;
}

/* Column 0 is cycles, 1 is time, and the rest are events. */
static long long column_value(const struct path *path, int column, const long long *values)
{
    if (column < 2)
        return column ? values[0] : ns_to_cycles(values[0]);
    return scaled_count(path, column - 2, values[column - 1]).value;
}

static unsigned column_kind(int column)
{
    return column < 2 ? 0 : planned_kind(column - 2);
}

static const char *column_name(int column)
{
    return column == 0 ? "cycles" : column == 1 ? "real_time_nsec" : plan.events[column - 2].name;
}

static json_t *with_reads(struct printer *printer, const struct log *log,
                          const struct logged *entry, int column, json_t *value)
{
    json_t *object = json_pack("{so}", "region_value", value);
    char key[24];

    for (int index = entry->next_read, count = 1; index; index = log_item(log, index)->next_read) {
        snprintf(key, sizeof key, "read_%d", count++);
        put(printer, object, key,
            value_json(column_kind(column),
                       column_value(entry->path, column, log_item(log, index)->values)));
    }
    return object;
}

/* Each value is a difference of running totals, so that rounding never makes the records add up
 * wrongly. */
static void print_record(struct printer *printer, const struct log *log, const struct logged *entry,
                         long long calls, int parent_record, struct listed *listed)
{
    json_t *record = json_pack("{soso}", "name", json_text(entry->path->name), "parent_region_id",
                               number(parent_record));
    long long before[plan.event_count + 1];

    for (int i = 0; i <= plan.event_count; i++) {
        before[i] = listed->values[i];
        listed->values[i] = value_sum(column_kind(i + 1), before[i], entry->values[i]);
    }
    if (calls > 1)
        put(printer, record, "region_count", number(calls));
    for (int column = 0; column < plan.event_count + 2; column++) {
        unsigned kind = column_kind(column);
        json_t *value = value_json(
            kind, kind ? entry->values[column - 1]
                       : wrapping_difference(column_value(entry->path, column, listed->values),
                                             column_value(entry->path, column, before)));
        put(printer, record, column_name(column),
            entry->next_read ? with_reads(printer, log, entry, column, value) : value);
    }
    listed->calls += calls;
    listed->last_record = printer->record_count++;
    fprintf(printer->file, "%s\n        \"%d\": ", listed->last_record ? "," : "",
            listed->last_record);
    print_value(printer, record, 0);
}

static struct listed *listed_for(char *all, const struct path *path)
{
    return (struct listed *)(all + (size_t)path->index *
                                       (sizeof(struct listed) +
                                        (size_t)(plan.event_count + 1) * sizeof(long long)));
}

/* A parent's last record is the one that was open at the time. */
static int parent_record(char *all, const struct path *path)
{
    return path->parent->parent ? listed_for(all, path->parent)->last_record : -1;
}

static void print_records(struct printer *printer, const struct recorder *recorder)
{
    const struct log *log = &recorder->log;
    char *all = calloc((size_t)recorder->paths.count + 1, log_item_size());
    struct logged *rest = calloc(1, log_item_size());

    printer->has_failed |= !all || !rest;
    for (int i = 0; i < log->count && !printer->has_failed; i++) {
        const struct logged *entry = log_item(log, i);
        if (entry->path)
            print_record(printer, log, entry, 1, parent_record(all, entry->path),
                         listed_for(all, entry->path));
    }
    for (int i = 0; i < recorder->paths.count && !printer->has_failed; i++) {
        const struct path *path = recorder->paths.all[i];
        struct listed *listed = listed_for(all, path);
        if (listed->calls >= path->calls)
            continue;
        rest->path = path;
        rest->values[0] = path->time.sum - listed->values[0];
        for (int event = 0; event < plan.event_count; event++)
            rest->values[event + 1] = value_difference(planned_kind(event), path->events[event].sum,
                                                       listed->values[event + 1]);
        print_record(printer, log, rest, path->calls - listed->calls, parent_record(all, path),
                     listed);
    }
    free(rest);
    free(all);
}

static void print_papi_threads(struct printer *printer, const struct recorder *recorder)
{
    int thread = 0;

    for (; recorder; recorder = recorder->next) {
        if (!recorder->is_used)
            continue;
        if (thread == 0 || !plan.merges_threads) {
            fprintf(printer->file, "%s\n    \"%d\": {\n      \"regions\": {",
                    thread ? "\n      }\n    }," : "", thread);
            printer->record_count = 0;
            thread++;
        }
        print_records(printer, recorder);
    }
    fputs("\n      }\n    }", printer->file);
}

static json_t *statistic_json(unsigned kind, long long sum, const struct statistic *statistic)
{
    bool has_extremes = statistic->min <= statistic->max;

    return json_pack("{sososo}", "sum", value_json(kind, sum), "min",
                     value_json(kind, has_extremes ? extreme_form(kind, statistic->min) : 0), "max",
                     value_json(kind, has_extremes ? extreme_form(kind, statistic->max) : 0));
}

/* Readers divide a level's sum by the calls, so those with no value must not pull it down. */
static long long sum_over_all_calls(const struct path *path, int event)
{
    long long sum = path->events[event].sum, missing = path->coverage[event].missing_calls;
    unsigned kind = planned_kind(event);

    if (!(kind & VALUE_IS_LEVEL) || !missing || missing == path->calls)
        return sum;
    double whole = value_as_real(kind, sum) * (double)path->calls / (double)(path->calls - missing);
    return kind & VALUE_IS_REAL ? bits_of_real(whole) : whole_part(whole);
}

static json_t *path_json(struct printer *printer, const struct path *path, int parent)
{
    enum { MILLION = 1000000 };
    json_t *events = json_object();

    for (int i = 0; i < plan.event_count; i++) {
        struct result total = scaled_count(path, i, sum_over_all_calls(path, i));
        json_t *event = statistic_json(planned_kind(i), total.value, &path->events[i]);
        /* In whole numbers, since the program's locale may have a decimal comma. */
        int millionths = (int)((1 - (double)total.missed) * MILLION);
        put(printer, event, "quality", json_string(quality_names[total.quality]));
        put(printer, event, "coverage",
            json_sprintf("%d.%06d", millionths / MILLION, millionths % MILLION));
        put(printer, events, plan.events[i].name, event);
    }
    return json_pack("{sosososososo}", "name", json_text(path->name), "parent", number(parent),
                     "calls", number(path->calls), "unclosed", number(path->unclosed_calls),
                     "real_time_nsec", statistic_json(0, path->time.sum, &path->time), "events",
                     events);
}

/* A forked child has its parent's paths, but lists only those that it entered itself. */
static void print_paths(struct printer *printer, const struct paths *paths)
{
    int *positions = calloc((size_t)paths->count + 1, sizeof *positions);

    printer->has_failed |= !positions;
    for (int i = 0, count = 0; positions && i < paths->count; i++) {
        const struct path *path = paths->all[i];
        if (!path->calls)
            continue;
        fprintf(printer->file, "%s\n        ", count ? "," : "");
        print_value(
            printer,
            path_json(printer, path, path->parent->parent ? positions[path->parent->index] : -1),
            0);
        positions[i] = count++;
    }
    free(positions);
}

static void print_tally_threads(struct printer *printer, const struct recorder *recorder)
{
    for (int count = 0; recorder; recorder = recorder->next) {
        if (!recorder->is_used)
            continue;
        fprintf(printer->file, "%s\n      {\"thread\": \"%d\", \"paths\": [", count ? "," : "",
                plan.merges_threads ? 0 : count);
        print_paths(printer, &recorder->paths);
        fputs("\n      ]}", printer->file);
        count++;
    }
}

static enum tally_quality worst_quality(const struct recorder *recorder, int event)
{
    enum tally_quality worst = TALLY_EXACT;

    for (; recorder; recorder = recorder->next)
        for (int i = 0; i < recorder->paths.count; i++) {
            enum tally_quality quality = scaled_count(recorder->paths.all[i], event, 0).quality;
            worst = quality > worst ? quality : worst;
        }
    return worst;
}

static json_t *definition_json(struct printer *printer, int index, enum tally_quality quality)
{
    const struct planned_event *event = &plan.events[index];
    json_t *definition = json_pack("{ssssss}", "component", event->component, "type",
                                   planned_kind(index) & VALUE_IS_LEVEL ? "instant" : "delta",
                                   "quality", quality_names[quality]);
    const char *unit;
    double scale;

    /* The scale is kept as text, which no locale can change. */
    if (units_split(event->units, &scale, &unit)) {
        put(printer, definition, "scale", json_stringn(event->units, strcspn(event->units, " ")));
        put(printer, definition, "unit", json_text(unit));
    } else if (event->location != PAPI_LOCATION_CORE && *event->units) {
        put(printer, definition, "unit", json_text(event->units));
    }
    if (event->location != PAPI_LOCATION_CORE)
        put(printer, definition, "scope",
            json_string(event->location == LOCATION_PROCESS ? "process" : "machine"));
    if (planned_kind(index) & VALUE_IS_REAL)
        put(printer, definition, "data_type", json_string("double"));
    return definition;
}

static json_t *heading_json(struct printer *printer, const struct recorder *recorders)
{
    json_t *definitions = json_object();

    for (int i = 0; i < plan.event_count; i++)
        put(printer, definitions, plan.events[i].name,
            definition_json(printer, i, worst_quality(recorders, i)));
    library_lock();
    const PAPI_hw_info_t *hardware = hardware_info();
    library_unlock();
    return json_pack("{sososososo}", "papi_version",
                     json_sprintf("%d.%d.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
                                  PAPI_VERSION_MINOR(PAPI_VERSION),
                                  PAPI_VERSION_REVISION(PAPI_VERSION),
                                  PAPI_VERSION_INCREMENT(PAPI_VERSION)),
                     "cpu_info", json_text(hardware ? hardware->model_string : ""),
                     "max_cpu_rate_mhz", number(frequency_max_mhz()), "min_cpu_rate_mhz",
                     number(frequency_min_mhz()), "event_definitions", definitions);
}

static json_t *metric_json(struct printer *printer, const struct planned_metric *metric)
{
    const struct recipe *recipe = &metric->recipe;
    json_t *events = json_object(), *figures = json_object();

    for (int i = 0; i < recipe->event_count; i++)
        put(printer, events, recipe->events[i], json_text(metric->reported_names[i]));
    for (int i = 0; i < recipe->figure_count; i++)
        put(printer, figures, recipe->figures[i].name,
            json_pack("{ssss}", "unit", recipe->figures[i].unit, "formula",
                      recipe->figures[i].formula));
    return json_pack("{sssoso}", "note", recipe->note, "events", events, "figures", figures);
}

static json_t *metrics_json(struct printer *printer)
{
    json_t *metrics = json_object();

    for (const struct planned_metric *metric = plan.metrics; metric; metric = metric->next)
        put(printer, metrics, metric->recipe.name, metric_json(printer, metric));
    return metrics;
}

static json_t *tally_heading_json(struct printer *printer)
{
    char host[HOST_NAME_MAX + 1] = "";

    gethostname(host, sizeof host - 1);
    json_t *heading = json_pack("{sssoso}", "format_version", FORMAT_VERSION, "host",
                                json_text(host), "pid", number(getpid()));
    if (plan.rank >= 0)
        put(printer, heading, "rank", number(plan.rank));
    if (plan.metrics)
        put(printer, heading, "metrics", metrics_json(printer));
    return heading;
}

bool report_print(FILE *file, const struct recorder *recorders)
{
    struct printer printer = {.file = file};

    fputs("{\n  ", file);
    print_value(&printer, heading_json(&printer, recorders), JSON_EMBED);
    fputs(",\n  \"threads\": {", file);
    print_papi_threads(&printer, recorders);
    fputs("\n  },\n  \"tally\": {\n    ", file);
    print_value(&printer, tally_heading_json(&printer), JSON_EMBED);
    fputs(",\n    \"threads\": [", file);
    print_tally_threads(&printer, recorders);
    fputs("\n    ]\n  }\n}\n", file);
    return fflush(file) == 0 && !ferror(file) && !printer.has_failed;
}
