#include "merge.h"

#include "base/text.h"
#include "utils/common/heap.h"
#include "utils/common/json_output.h"
#include "utils/common/layout.h"
#include "utils/common/options.h"
#include "utils/common/program.h"
#include "utils/tally/hash_table.h"
#include "utils/tally/meters.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/output/table.h"
#include "utils/tally/ranks.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { MAX_RESULT_SIZE = 256 << 20 };

struct rank_value {
    long rank;
    const char *host;
    amount value; /* NaN if it was not counted */
    enum quality quality;
    double begin_ns, end_ns; /* since 1970, or 0 */
    const char *devices;     /* NULL unless it counts a whole machine, or some CPUs */
};

struct merged_row {
    const char *name, *unit;
    bool is_summed, has_fractions;
    size_t last_file, count;
    struct rank_value *values;
};

struct merged {
    struct hash_table texts, rows;
    json_t *notes;
    size_t file_count;
    struct census census;
    bool is_text;
};

/* A region report may be too large to try. */
json_t *load_stat_result(const char *path)
{
    struct stat status;
    char head[4096] = "";
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    bool may_be = file && fread(head, 1, sizeof head - 1, file) &&
                  !strstr(head, "\"event_definitions\"") && status.st_size < MAX_RESULT_SIZE;
    json_t *document = NULL;

    if (may_be && fseek(file, text_after(head, "\xef\xbb\xbf") ? 3 : 0, SEEK_SET) == 0)
        document = json_loadf(file, JSON_DECODE_INT_AS_REAL | JSON_DISABLE_EOF_CHECK, NULL);
    if (json_object_get(document, "elapsed") &&
        (json_object_get(document, "time") || fscanf(file, " %c", head) == 1))
        errx(EXIT_USAGE,
             "%s has intervals or several results; use tally stat without -I and --append",
             printable(path));
    if (file)
        fclose(file);
    if (json_object_get(document, "elapsed") && json_is_array(json_object_get(document, "events")))
        return document;
    json_decref(document);
    return NULL;
}

bool is_stat_result(const char *path)
{
    json_t *document = load_stat_result(path);

    json_decref(document);
    return document;
}

static const char *kept_text(struct merged *merged, const json_t *object, const char *key)
{
    return hash_text(&merged->texts, json_text_at(object, key) ? json_text_at(object, key) : "");
}

/* A rank's threads or CPUs are added up. A figure of such a part says nothing of the whole. */
static void add_entry(struct merged *merged, const json_t *entry, struct rank_value own,
                      bool is_summed)
{
    const char *name = kept_text(merged, entry, "name");
    const json_t *value = json_object_get(entry, "value");

    if (!is_summed && (json_object_get(entry, "cpu") || json_object_get(entry, "thread") ||
                       json_object_get(entry, "socket")))
        return;
    struct merged_row *row = hash_get(&merged->rows, &name, sizeof name, sizeof *row);
    row->unit = kept_text(merged, entry, "unit");
    row->is_summed = is_summed && !json_object_get(entry, "instant");
    if (strcmp(kept_text(merged, entry, "scope"), "machine") == 0)
        own.devices = kept_text(merged, entry, "devices");
    own.value = json_is_number(value) ? json_number_value(value) : NAN;
    row->has_fractions |= own.value > floorl(own.value);
    while (own.quality < UNAVAILABLE &&
           strcmp(quality_names[own.quality], kept_text(merged, entry, "quality")) != 0)
        own.quality++;
    if (row->last_file == merged->file_count) {
        row->values[row->count - 1].value += own.value;
        row->values[row->count - 1].quality =
            worse(row->values[row->count - 1].quality, own.quality);
        return;
    }
    row->last_file = merged->file_count;
    row->values = room_for_next(row->values, row->count, sizeof own);
    row->values[row->count++] = own;
}

/* -1 if there is none. */
static int count_at(const json_t *document, const char *key)
{
    const json_t *value = json_object_get(document, key);

    return json_is_number(value) && json_number_value(value) >= 0 &&
                   json_number_value(value) <= INT32_MAX
               ? (int)json_number_value(value)
               : -1;
}

/* Ranks that count the same CPUs see the same events. NULL if the result is a command's. */
static const char *counted_cpus(struct merged *merged, const json_t *document)
{
    const json_t *cpus = json_object_get(document, "cpus");
    char *text;
    size_t size;

    if (!json_array_size(cpus))
        return NULL;
    FILE *stream = must_have(open_memstream(&text, &size));
    for (size_t i = 0; i < json_array_size(cpus); i++)
        fprintf(stream, "%s%s/%g", i ? " " : "", kept_text(merged, document, "cgroup"),
                json_number_value(json_array_get(cpus, i)));
    fclose(stream);
    const char *kept = hash_text(&merged->texts, text);
    free(text);
    return kept;
}

/* The timestamp is that of the end. */
static void find_times(struct merged *merged, const json_t *document, struct rank_value *own)
{
    const json_t *elapsed = json_object_get(json_object_get(document, "elapsed"), "value");
    struct tm date = {0};
    const char *fraction = strptime(kept_text(merged, document, "timestamp"), "%Y-%m-%dT%T", &date);

    if (!fraction)
        return;
    own->end_ns = 1e9 * ((double)timegm(&date) + strtod(fraction, NULL));
    own->begin_ns = own->end_ns - json_number_value(elapsed);
}

static void add_result(struct merged *merged, const char *path)
{
    json_t *document = load_stat_result(path);
    const json_t *events = json_object_get(document, "events"),
                 *figures = json_object_get(document, "figures");
    const json_t *notes = json_object_get(document, "notes");
    const struct launched launched = {count_at(document, "rank"), count_at(document, "ranks")};

    if (!document)
        errx(EXIT_FAILURE, "%s is no result of tally stat --json", printable(path));
    struct rank_value own = {launched.rank >= 0 ? launched.rank : (long)merged->file_count,
                             kept_text(merged, document, "host"),
                             .devices = counted_cpus(merged, document)};
    find_times(merged, document, &own);
    merged->file_count++;
    census_add(&merged->census, launched);
    for (size_t i = 0; i < json_array_size(events); i++)
        add_entry(merged, json_array_get(events, i), own, true);
    for (size_t i = 0; i < json_array_size(figures); i++)
        add_entry(merged, json_array_get(figures, i), own, false);
    add_entry(merged, json_object_get(document, "elapsed"), own, false);
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (json_is_string(json_array_get(notes, i)))
            json_push_once(merged->notes, json_incref(json_array_get(notes, i)));
    json_decref(document);
}

static struct cell value_cell(const struct merged *merged, const struct merged_row *row,
                              const char *key, amount value, enum quality quality)
{
    if (merged->is_text && isnan(value))
        return WORD(key, "-");
    return AMOUNT(key, value,
                  .style = strcmp(row->unit, "ns") == 0 ? DURATION
                           : row->is_summed             ? GROUPED
                                                        : SIGNIFICANT,
                  .digits = !row->is_summed      ? value < 1000 ? 3 : 9
                            : row->has_fractions ? 2
                                                 : 0,
                  .quality = quality);
}

/* In text, a time has its unit with it. */
static struct cell unit_cell(const struct merged *merged, const struct merged_row *row)
{
    return ONLY_IF(!merged->is_text || (*row->unit && strcmp(row->unit, "ns") != 0),
                   WORD("unit", row->unit));
}

/* What several ranks read of one meter counts once. */
static amount total_of(const struct merged_row *row, enum quality *quality)
{
    struct meters meters = {0};
    struct meter_sums sums = {0};
    amount total = 0;

    for (const struct rank_value *each = row->values; each < row->values + row->count; each++)
        if (!isnan(each->value) && each->devices)
            meter_sums_add(&sums, meter_number(&meters, each->host, each->devices),
                           (struct sighting){each->begin_ns, each->end_ns, .value = each->value});
        else if (!isnan(each->value))
            total += each->value;
    if (meters.are_mixed || meter_sums_fall_short(&sums))
        *quality = worse(*quality, ESTIMATED);
    meters_free(&meters);
    free(sums.each);
    return total + sums.total;
}

static void put_summary(struct writer *writer, const struct merged *merged,
                        const struct merged_row *row)
{
    const struct rank_value *least = NULL, *most = NULL;
    enum quality quality = EXACT;
    amount sum = 0;
    size_t count = 0;

    for (const struct rank_value *each = row->values; each < row->values + row->count; each++) {
        if (isnan(each->value))
            continue;
        least = !least || each->value < least->value ? each : least;
        most = !most || each->value > most->value ? each : most;
        quality = worse(quality, each->quality);
        sum += each->value;
        count++;
    }
    quality = !count ? row->values->quality : count < merged->file_count ? PARTIAL : quality;
    const amount total = count && row->is_summed ? total_of(row, &quality) : NAN;
    const enum quality mark = count ? quality : EXACT;
    const struct cell cells[] = {
        WORD("name", row->name),
        unit_cell(merged, row),
        value_cell(merged, row, "total", total, mark),
        value_cell(merged, row, "min", least ? least->value : NAN, EXACT),
        value_cell(merged, row, "mean", count ? sum / (amount)count : NAN, mark),
        value_cell(merged, row, "max", most ? most->value : NAN, EXACT),
        ONLY_IF(most, WHOLE("max_rank", most->rank)),
        WHOLE("ranks", (long long)count),
        WORD("quality", quality_names[quality])};
    PUT_ROW(writer, cells);
}

static void yield_summaries(struct writer *writer, const void *source)
{
    const struct merged *merged = source;

    for (size_t i = 0; i < merged->rows.count; i++)
        put_summary(writer, merged, merged->rows.items[i]);
}

static void yield_ranks(struct writer *writer, const void *source)
{
    const struct merged *merged = source;

    for (size_t i = 0; i < merged->rows.count; i++) {
        const struct merged_row *row = merged->rows.items[i];
        for (const struct rank_value *each = row->values; each < row->values + row->count; each++) {
            const struct cell cells[] = {WORD("name", row->name),
                                         unit_cell(merged, row),
                                         WHOLE("rank", each->rank),
                                         WORD("host", each->host),
                                         value_cell(merged, row, "value", each->value, EXACT),
                                         WORD("quality", quality_names[each->quality])};
            PUT_ROW(writer, cells);
        }
    }
}

static int by_rank(const void *first, const void *second)
{
    const struct rank_value *a = first, *b = second;

    return (a->rank > b->rank) - (a->rank < b->rank);
}

static void print_merged(const struct merged *merged, enum report_format format, bool is_by_rank)
{
    static const struct column columns[] = {{"name", "Name", .is_left = true},
                                            {"unit", "Unit", .gap = 2, .is_left = true},
                                            {"rank", "Rank", .gap = 2},
                                            {"host", "Host", .gap = 2, .is_left = true},
                                            {"value", "Value", .gap = 2},
                                            {"total", "Total", .gap = 2},
                                            {"min", "Min", .gap = 2},
                                            {"mean", "Mean", .gap = 2},
                                            {"max", "Max", .gap = 2},
                                            {"max_rank", "On rank", .gap = 2},
                                            {"quality", "Quality", .gap = 2, .is_left = true}};
    const struct table table = {
        is_by_rank ? yield_ranks : yield_summaries, merged,
        .keys = is_by_rank ? "name,unit,rank,host,value,quality"
                           : "name,unit,total,min,mean,max,max_rank,ranks,quality"};
    const struct cell document[] = {WHOLE("ranks", (long long)merged->file_count),
                                    JSON("notes", merged->notes),
                                    {.key = "rows", .kind = CELL_TABLE, .table = &table}};

    if (format == AS_JSON) {
        write_json(stdout, document, LENGTH_OF(document), false);
        return;
    }
    if (format == AS_CSV) {
        write_csv(stdout, &table, true);
    } else {
        printf("Counts of %zu rank%s\n\n", merged->file_count, PLURAL(merged->file_count));
        write_text(stdout, &table, columns, LENGTH_OF(columns), false);
    }
    write_notes(format == AS_CSV ? stderr : stdout, merged->notes, "Note: ", ".");
}

int report_stat_results(char *const *paths, const char *view, const struct report_output *output)
{
    const enum report_format format = output_format(output);

    if (format > AS_JSON || (view && strcasecmp(view, "rank") != 0))
        usage_error("results of tally stat take only --by rank, --csv, --json and -o");
    if (output->path && is_stat_result(output->path))
        usage_error("the output would overwrite a result of tally stat");
    struct merged merged = {.notes = must_have(json_array()), .is_text = format == AS_TEXT};
    for (; *paths; paths++)
        add_result(&merged, *paths);
    char *doubt = census_doubt(&merged.census);
    if (doubt)
        json_push(merged.notes, json_text(doubt));
    free(doubt);
    for (size_t i = 0; i < merged.rows.count; i++) {
        struct merged_row *row = merged.rows.items[i];
        qsort(row->values, row->count, sizeof *row->values, by_rank);
    }
    output_open(output);
    print_merged(&merged, format, view);
    for (size_t i = 0; i < merged.rows.count; i++)
        free(((struct merged_row *)merged.rows.items[i])->values);
    hash_free(&merged.rows);
    hash_free(&merged.texts);
    json_decref(merged.notes);
    return finish_program();
}
