/* The results of tally stat as text, CSV or JSON. */
#include "stat.h"

#include "utils/common/heap.h"
#include "utils/common/json_output.h"
#include "utils/common/program.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/ranks.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_S 1e9

#define CSV_KEYS                                                                                   \
    "time,cpu,thread,thread_name,kind,name,value,unit,quality,coverage,runs,deviation,min,max,"    \
    "remark,socket,core,rank,host,timestamp"
#define JSON_KEYS                                                                                  \
    "name,cpu,socket,core,thread,thread_name,value,unit,quality,coverage,deviation,min,max,"       \
    "instant,scope,devices,reason"

enum row_kind { EVENT = 1, FIGURE = 2, ELAPSED = 4, NOTE = 8 };

/* The source of a table: the kinds of row that it has. */
struct rows {
    const struct stat_results *results;
    unsigned kinds;
    bool is_first; /* of the intervals */
};

struct perfs_writer {
    struct writer writer;
    FILE *stream;
};

/* Of the results that are being printed, in ISO 8601. */
static char timestamp[40];

static void take_timestamp(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    size_t length =
        strftime(timestamp, sizeof timestamp, "%FT%T", gmtime_r(&now.tv_sec, &(struct tm){0}));
    snprintf(timestamp + length, sizeof timestamp - length, ".%03dZ",
             (int)(now.tv_nsec / NS_PER_MS));
}

static bool is_by_place(const struct stat_options *options, const struct stat_part *part)
{
    return (options->per_core || options->per_socket) && part && part->id != WHOLE_TARGET;
}

/* As perf writes it: S0, or S0-C3. */
static void name_place(char *text, size_t size, const struct stat_options *options, int cpu)
{
    if (options->per_core)
        snprintf(text, size, "S%d-C%d", socket_of(cpu), core_of(cpu));
    else
        snprintf(text, size, "S%d", socket_of(cpu));
}

static bool has_spread(const struct stat_results *results, const struct stat_value *value,
                       enum row_kind kind)
{
    return results->elapsed_ns.count > 1 && value->has_value && kind != FIGURE;
}

static void put_data_row(struct writer *writer, const struct stat_results *results,
                         const struct stat_part *part, const struct stat_value *value,
                         enum row_kind kind)
{
    const struct stat_options *options = results->options;
    bool is_spread = has_spread(results, value, kind);
    const struct cell row[] = {
        ONLY_IF(options->interval_ms,
                AMOUNT("time", (double)results->interval_end_ns / NS_PER_S, .csv_decimals = 6)),
        WORD("name", value->name),
        ONLY_IF(part && options->per_cpu, WHOLE("cpu", part->id)),
        ONLY_IF(part && options->per_thread, WHOLE("thread", part->id)),
        ONLY_IF(part && options->per_thread, WORD("thread_name", part->name)),
        WORD("kind", kind == EVENT    ? "event"
                     : kind == FIGURE ? "figure"
                                      : "time"),
        value->is_whole_number ? WHOLE("value", value->count)
                               : AMOUNT("value", value->has_value ? value->mean : NAN),
        *value->unit ? WORD("unit", value->unit) : JSON("unit", json_null()),
        WORD("quality", quality_names[value->quality]),
        AMOUNT("coverage", roundl(value->coverage * 1e6L) / 1e6L),
        WHOLE("runs", results->elapsed_ns.count),
        ONLY_IF(is_spread, AMOUNT("deviation", value->deviation)),
        ONLY_IF(is_spread, AMOUNT("min", value->min)),
        ONLY_IF(is_spread, AMOUNT("max", value->max)),
        ONLY_IF(value->is_instant, JSON("instant", json_true())),
        ONLY_IF(value->event && value->event->location > PAPI_LOCATION_CPU,
                WORD("scope", "machine")),
        ONLY_IF(value->event && *value->event->devices, WORD("devices", value->event->devices)),
        ONLY_IF(is_by_place(options, part), WHOLE("socket", socket_of(part->id))),
        ONLY_IF(is_by_place(options, part) && options->per_core, WHOLE("core", core_of(part->id))),
        ONLY_IF(launched_as().rank >= 0, WHOLE("rank", launched_as().rank)),
        WORD("host", own_host()),
        WORD("timestamp", timestamp),
        TEXT("reason", value->reason),
        TEXT("remark", value->is_instant ? "instant" : value->reason)};

    PUT_ROW(writer, row);
}

static struct cell shown_value(const struct stat_value *value, enum row_kind kind)
{
    if (!value->has_value)
        return WORD("value", quality_names[value->quality]);
    if (kind == ELAPSED)
        return AMOUNT("value", value->mean / NS_PER_S, .digits = 6);
    if (strcmp(value->unit, "ns") == 0)
        return AMOUNT("value", value->mean / NS_PER_MS, .style = GROUPED, .digits = 3);
    if (value->is_whole_number)
        return WHOLE("value", value->count, .style = GROUPED);
    if (value->is_real)
        return AMOUNT("value", value->mean, .style = SIGNIFICANT, .digits = 9);
    return AMOUNT("value", value->mean, .style = GROUPED, .digits = kind == FIGURE ? 3 : 2,
                  .is_ratio = kind == FIGURE);
}

static void put_text_row(struct writer *writer, const struct stat_results *results,
                         const struct stat_part *part, const struct stat_value *value,
                         enum row_kind kind)
{
    const struct stat_options *options = results->options;
    char time[32], place[THREAD_NAME_SIZE + 16] = "", share[48] = "", spread[48] = "";

    snprintf(time, sizeof time, "%9.3f s", (double)results->interval_end_ns / NS_PER_S);
    if (is_by_place(options, part))
        name_place(place, sizeof place, options, part->id);
    else if (part && part->id != WHOLE_TARGET)
        snprintf(place, sizeof place, "%s%d %s", options->per_cpu ? "CPU " : "", part->id,
                 part->name);
    if (value->has_value && value->coverage < 1)
        snprintf(share, sizeof share, " from %.1f%% of the time", 100 * value->coverage);
    if (has_spread(results, value, kind) && value->mean > 0)
        snprintf(spread, sizeof spread, "  +- %.2f%%", 100 * value->deviation / value->mean);
    char *remark = formatted("%s%s%s%s", kind == ELAPSED ? "" : quality_names[value->quality],
                             value->is_instant ? " (its last value)" : "", share, spread);
    const char *unit = kind == ELAPSED ? "s" : strcmp(value->unit, "ns") == 0 ? "ms" : value->unit;
    const struct cell row[] = {
        ONLY_IF(options->shows_stamps, WORD("host", own_host())),
        ONLY_IF(options->shows_stamps, WORD("timestamp", timestamp)),
        ONLY_IF(options->interval_ms, WORD("time", time)),
        ONLY_IF(options->per_cpu || options->per_core || options->per_socket, WORD("cpu", place)),
        ONLY_IF(options->per_thread, WORD("thread", place)),
        shown_value(value, kind),
        WORD("unit", value->has_value && kind != FIGURE ? unit : ""),
        WORD("name", value->name),
        WORD("remark", value->has_value ? remark : value->reason)};

    if (kind == ELAPSED)
        writer->put_row(writer, NULL, 0);
    PUT_ROW(writer, row);
    free(remark);
}

static int cpus_in_place(const struct stat_options *options, int place)
{
    int count = 0;

    for (size_t i = 0; i < options->cpus.count; i++)
        count += stat_place_of(options, options->cpus.each[i]) == place;
    return count;
}

/* The fields of perf stat -x, for scripts that take them by number. The writer only has a stream.
 */
static void put_perfs_row(struct writer *writer, const struct stat_results *results,
                          const struct stat_part *part, const struct stat_value *value,
                          enum row_kind kind)
{
    const struct stat_options *options = results->options;
    const char *gap = strcmp(options->separator, "\\t") == 0 ? "\t" : options->separator;
    const bool is_cpu_time = strstr(value->name, "-clock") && strcmp(value->unit, "ns") == 0;
    FILE *stream = ((struct perfs_writer *)writer)->stream;
    char place[32];

    if (options->interval_ms)
        fprintf(stream, "%16.9f%s", (double)results->interval_end_ns / NS_PER_S, gap);
    if (is_by_place(options, part)) {
        name_place(place, sizeof place, options, part->id);
        fprintf(stream, "%s%s%d%s", place, gap, cpus_in_place(options, part->id), gap);
    } else if (options->per_core || options->per_socket) {
        fprintf(stream, "all%s%zu%s", gap, options->cpus.count, gap);
    } else if (part && (options->per_cpu || options->per_thread)) {
        print_printable(stream, options->per_cpu ? "CPU" : part->name);
        fprintf(stream, "%s%d%s", options->per_cpu ? "" : "-", part->id, gap);
    }
    if (kind == FIGURE) {
        fprintf(stream, "%s%s%s%s%s%s%.3f%s", gap, gap, gap, gap, gap,
                options->repeats > 1 ? gap : "", value->mean, gap);
        print_printable(stream, value->name);
        putc('\n', stream);
        return;
    }
    if (!value->has_value)
        fputs(value->quality == UNAVAILABLE ? "<not supported>" : "<not counted>", stream);
    else if (value->is_whole_number && !is_cpu_time)
        fprintf(stream, "%lld", value->count);
    else
        fprintf(stream, "%.*f", is_cpu_time || value->mean != floor(value->mean) ? 2 : 0,
                value->mean / (is_cpu_time ? NS_PER_MS : 1));
    fprintf(stream, "%s%s%s", gap, is_cpu_time ? "msec" : value->unit, gap);
    print_printable(stream, value->name);
    if (options->cgroup)
        fprintf(stream, "%s%s", gap, options->cgroup);
    if (options->repeats > 1)
        fprintf(stream, "%s%.2f%%", gap,
                value->mean > 0 ? 100 * value->deviation / value->mean : 0);
    fprintf(stream, "%s%s%.2f%s%s\n", gap, gap, 100 * value->coverage, gap, gap);
}

static void yield_rows(struct writer *writer, const void *source)
{
    const struct rows *rows = source;
    const struct stat_results *results = rows->results;
    const struct stat_options *options = results->options;
    bool is_text = !options->csv && !options->json && !options->separator;
    __typeof__(&put_text_row) put = is_text              ? put_text_row
                                    : options->separator ? put_perfs_row
                                                         : put_data_row;
    const char *reason_above = NULL;
    struct stat_value value;

    for (size_t p = 0; p < results->part_count && !options->wants_only_times; p++) {
        const struct stat_part *part = &results->parts[p];
        bool shows_reasons = p == 0 && (rows->is_first || !is_text);

        for (size_t i = 0; rows->kinds & EVENT && i < results->event_count; i++) {
            const char *reason = results->events[i].reason;

            if (reason ? !shows_reasons : !part->counts[i].readings)
                continue;
            value = stat_event_value(results, part, i);
            if (is_text && reason && reason_above && strcmp(reason, reason_above) == 0)
                value.reason = "as above";
            reason_above = reason;
            put(writer, results, part, &value, EVENT);
        }
        for (int i = 0; rows->kinds & FIGURE && i < results->selection->figure_count; i++)
            if (stat_figure_value(results, part, results->selection->figures[i], &value))
                put(writer, results, part, &value, FIGURE);
    }
    for (int i = 0; rows->kinds & EVENT && i < TIME_EVENT_COUNT; i++) {
        value = stat_time_value(results, i);
        if (options->wants_time[i])
            put(writer, results, NULL, &value, EVENT);
    }
    value = stat_time_value(results, DURATION_TIME);
    value.name = "elapsed";
    if (rows->kinds & ELAPSED)
        put(writer, results, NULL, &value, ELAPSED);
    for (size_t i = 0; rows->kinds & NOTE && i < json_array_size(results->notes); i++) {
        const struct cell row[] = {
            WORD("kind", "note"),
            TEXT("remark", json_string_value(json_array_get(results->notes, i)))};
        PUT_ROW(writer, row);
    }
}

static void print_ids(FILE *stream, const char *label, const struct id_list *ids)
{
    for (size_t i = 0; i < ids->count; i++)
        fprintf(stream, "%s%d", i ? "," : label, ids->each[i]);
}

static void print_title(FILE *stream, const struct stat_options *options, int runs)
{
    fputs("\nCounts for", stream);
    for (char **word = options->command; stat_counts_command(options) && *word; word++) {
        putc(' ', stream);
        print_printable(stream, *word);
    }
    print_ids(stream, " process ", &options->pids);
    if (options->all_cpus)
        fputs(" all CPUs", stream);
    else
        print_ids(stream, " CPU ", &options->cpus);
    if (options->cgroup) {
        fputs(" in the cgroup ", stream);
        print_printable(stream, options->cgroup);
    }
    if (is_one_of_several())
        fprintf(stream, ", rank %d on %s", launched_as().rank, own_host());
    fprintf(stream, " (%s backend", require_backend()->name);
    if (runs > 1)
        fprintf(stream, "; mean and standard deviation of %d runs", runs);
    fputs(")\n\n", stream);
}

static void print_text(FILE *stream, const struct stat_results *results, bool is_first)
{
    static const struct column columns[] = {
        {"host", .is_left = true},
        {"timestamp", .gap = 1, .is_left = true},
        {"time", .is_fixed = true},
        {"cpu", .gap = 1, .width = 7, .is_left = true},
        {"thread", .gap = 1, .width = 23, .is_left = true, .is_fixed = true},
        {"value", .gap = 1, .width = 18, .is_fixed = true},
        {"unit", .gap = 1, .width = 3, .is_left = true},
        {"name", .gap = 1, .width = 24, .is_left = true},
        {"remark", .gap = 1, .is_left = true, .is_fixed = true}};
    bool has_intervals = results->options->interval_ms;
    struct rows rows = {results, EVENT | FIGURE | (has_intervals ? 0 : ELAPSED), is_first};

    if (is_first)
        print_title(stream, results->options, results->elapsed_ns.count);
    if (is_first && has_intervals)
        write_notes(stream, results->notes, "Note: ", ".");
    write_text(stream, &(struct table){yield_rows, .source = &rows}, columns, LENGTH_OF(columns),
               false);
    if (has_intervals)
        return;
    putc('\n', stream);
    write_notes(stream, results->notes, "Note: ", ".");
}

static void print_csv(FILE *stream, const struct stat_results *results, bool is_first)
{
    struct rows rows = {results, EVENT | FIGURE | ELAPSED | (is_first ? NOTE : 0), is_first};
    struct stat file;
    bool has_header =
        results->options->appends && fstat(fileno(stream), &file) == 0 && file.st_size;

    write_csv(stream, &(struct table){yield_rows, &rows, .keys = CSV_KEYS},
              is_first && !has_header);
}

static void yield_ids(struct writer *writer, const void *source)
{
    const struct id_list *ids = source;

    for (size_t i = 0; i < ids->count; i++)
        writer->put_row(writer, &WHOLE("id", ids->each[i]), 1);
}

static void yield_words(struct writer *writer, const void *source)
{
    for (char *const *word = source; word && *word; word++)
        writer->put_row(writer, &WORD("word", *word), 1);
}

static void print_document(FILE *stream, const struct stat_results *results)
{
    const struct stat_options *options = results->options;
    const struct cell document[] = {
        ONLY_IF(options->interval_ms, AMOUNT("time", (double)results->interval_end_ns / NS_PER_S)),
        TABLE("command", yield_words, options->command, .shape = VALUES),
        TABLE("pids", yield_ids, &options->pids, .shape = VALUES),
        TABLE("cpus", yield_ids, &options->cpus, .shape = VALUES),
        TEXT("cpu_model", options->interval_ms ? NULL : require_hardware()->model_string),
        TEXT("cgroup", options->cgroup),
        ONLY_IF(launched_as().size >= 0, WHOLE("ranks", launched_as().size)),
        ONLY_IF(launched_as().rank >= 0, WHOLE("rank", launched_as().rank)),
        WORD("host", own_host()),
        WORD("timestamp", timestamp),
        WORD("backend", require_backend()->name),
        WHOLE("runs", results->elapsed_ns.count),
        TABLE("elapsed", yield_rows, &(struct rows){results, ELAPSED, true}, JSON_KEYS, ONE_OBJECT),
        TABLE("events", yield_rows, &(struct rows){results, EVENT, true}, JSON_KEYS, OBJECTS),
        TABLE("figures", yield_rows, &(struct rows){results, FIGURE, true}, JSON_KEYS, OBJECTS),
        JSON("notes", results->notes)};

    write_json(stream, document, LENGTH_OF(document), options->interval_ms || options->appends);
}

FILE *stat_open_output(const struct stat_options *options)
{
    static char buffer[1 << 16]; /* so that ranks which append to one file write whole results */

    if (options->output && strcmp(options->output, "-") == 0)
        return stdout;
    char *path = options->output ? own_file_name(options->output, options->appends) : NULL;
    /* Unlike stderr, this stream has a buffer, so the command's own lines do not split ours. */
    FILE *stream = path ? fopen(path, "ae") : fdopen(options->log_fd, "w");
    if (!stream && (path || options->log_fd != STDERR_FILENO))
        err(EXIT_FAILURE, "cannot write %s", path ? printable(path) : "to that descriptor");
    free(path);
    if (stream)
        setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    return stream ? stream : stderr;
}

void stat_empty_output(FILE *stream, const struct stat_options *options)
{
    if (options->output && !options->appends && stream != stdout &&
        ftruncate(fileno(stream), 0) != 0 && errno != EINVAL)
        warn("cannot empty %s", printable(options->output));
}

bool stat_print(FILE *stream, const struct stat_results *results, bool is_first)
{
    signal(SIGPIPE, SIG_IGN); /* no command starts after this */
    take_timestamp();
    if (results->options->separator)
        yield_rows(&(struct perfs_writer){.stream = stream}.writer,
                   &(struct rows){results, EVENT | FIGURE, true});
    else if (results->options->json)
        print_document(stream, results);
    else
        (results->options->csv ? print_csv : print_text)(stream, results, is_first);
    if (fflush(stream) == 0 && !ferror(stream))
        return true;
    warn("cannot write the results");
    return false;
}
