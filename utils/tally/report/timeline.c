/* When a record's calls were made. Most reports need few timelines, so each is read on demand. */
#include "fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void series_take(struct series *series, const struct node *document)
{
    const struct node *texts = node_at(document, "tally_series");

    series->is_loaded = true;
    series->texts = allocate(node_count(texts), sizeof *series->texts);
    FOR_EACH_NODE(text, texts)
        series->texts[series->count++] = node_text(text);
}

const char *series_at(const struct report_file *file, long number)
{
    struct series *series = file->series;

    if (!series->is_loaded) {
        char *why;
        series->document = document_load(file->path, LAST_TWO_MEMBERS, &why);
        const char *time = node_text_at(node_at(series->document, "tally"), "real_time_nsec"), *end;
        /* A job that still runs may have replaced its report. */
        series_take(series, time && (double)scan_amount(time, &end) == file->run_ns
                                ? series->document
                                : NULL);
        free(why);
    }
    return number >= 0 && (size_t)number < series->count ? series->texts[number] : NULL;
}

bool next_interval(const struct record *record, struct interval *interval)
{
    enum { GAP, SPAN, CALLS, TIME, SHORTEST, LONGEST, LONGEST_OFFSET, LONGEST_CALL, FIELD_COUNT };
    const char *at = interval->rest, *end;
    double fields[FIELD_COUNT];

    if (!at && record->timeline)
        at = series_at(record->file, record->timeline - 1);
    if (!at) {
        *interval = (struct interval){record->begin_ns,
                                      record->end_ns,
                                      (double)record->calls,
                                      (double)record->time_ns,
                                      record->shortest_ns,
                                      record->longest,
                                      .rest = ""};
        return record->calls > 0;
    }
    for (int i = 0; i < FIELD_COUNT; i++, at = end + (*end == ' ')) {
        fields[i] = (double)scan_amount(at, &end);
        if (end == at || !(fabs(fields[i]) <= 0x1p63))
            return false;
    }
    double begin_ns = interval->end_ns + fields[GAP];
    double earlier_calls = interval->earlier_calls + interval->calls;
    end = strchrnul(at, ';');
    *interval = (struct interval){
        begin_ns,
        begin_ns + fields[SPAN],
        fields[CALLS],
        fields[TIME],
        fields[SHORTEST],
        {begin_ns + fields[LONGEST_OFFSET], fields[LONGEST], earlier_calls + fields[LONGEST_CALL]},
        earlier_calls,
        at,
        end + (*end == ';')};
    return interval->calls >= 1;
}

void interval_counts(const struct record *record, const struct interval *interval, double *counts)
{
    const char *at = interval->counts, *end;

    for (size_t i = 0; i < record->file->event_count; i++) {
        counts[i] = (double)record->readings[i].sum;
        if (at) {
            counts[i] = (double)(record->file->events[i].scale * scan_amount(at, &end));
            at = end + (*end == ' ');
        }
        if (record->readings[i].quality == NOT_COUNTED || record->file->events[i].is_bytes)
            counts[i] = NAN;
    }
}
