/*
 * A run in the Trace Event format, for Perfetto. A slice is always one real call, so slices nest:
 * the entries that the report lists singly and, after those, the longest of each interval.
 */
#include "report.h"

#include "utils/common/heap.h"

#include <math.h>
#include <stdlib.h>

/* Its times are in microseconds. */
#define TIME_CELL(key, ns) AMOUNT(key, (amount)(ns) / 1000)

struct tracer {
    struct writer *writer;
    const struct report_file *file;
    long pid;        /* the file's place among all; real pids repeat across hosts */
    amount start_ns; /* of the process, since the first one's */
    struct cell *arguments;
    size_t argument_count;
};

static void yield_arguments(struct writer *writer, const void *source)
{
    const struct tracer *tracer = source;

    writer->put_row(writer, tracer->arguments, tracer->argument_count);
}

static void add_argument(struct tracer *tracer, struct cell cell)
{
    if (cell.kind != CELL_AMOUNT || isfinite(cell.amount))
        tracer->arguments[tracer->argument_count++] = cell;
}

/* With the arguments that were added since the last. A cell of the times may be absent. */
static void put_event(struct tracer *tracer, const char *phase, const char *name, int recorder,
                      struct cell begin, struct cell duration)
{
    const struct cell row[] = {
        WORD("ph", phase), TEXT("name", name), WHOLE("pid", tracer->pid),
        /* Perfetto takes thread 0 for the idle task, and tells threads apart by this alone. */
        WHOLE("tid", tracer->pid + recorder), begin, duration,
        ONLY_IF(tracer->argument_count,
                TABLE("args", yield_arguments, tracer, .shape = ONE_OBJECT))};

    PUT_ROW(tracer->writer, row);
    tracer->argument_count = 0;
}

/* Takes over the value. */
static void put_name(struct tracer *tracer, const char *what, int recorder, char *value)
{
    add_argument(tracer, TEXT("name", value));
    put_event(tracer, "M", what, recorder, (struct cell){0}, (struct cell){0});
    free(value);
}

static void put_slice(struct tracer *tracer, const struct record *record, struct call call)
{
    for (size_t i = 0; record->calls == 1 && i < tracer->file->event_count; i++)
        if (record->readings[i].quality != NOT_COUNTED)
            add_argument(tracer, AMOUNT(tracer->file->events[i].name, record->readings[i].sum));
    if (record->calls > 1)
        add_argument(tracer, AMOUNT("entry", call.number));
    put_event(tracer, "X", record->name, record->recorder,
              TIME_CELL("ts", tracer->start_ns + call.begin_ns), TIME_CELL("dur", call.ns));
}

/* With no interval, the counters return to zero. */
static void put_counters(struct tracer *tracer, const struct record *record, const char *name,
                         const struct interval *interval)
{
    const struct report_file *file = tracer->file;
    double counts[file->event_count + 1];

    if (interval)
        interval_counts(record, interval, counts);
    add_argument(tracer, TIME_CELL("us", interval ? interval->time_ns / interval->calls : 0));
    for (size_t i = 0; i < file->event_count; i++)
        if (record->readings[i].quality != NOT_COUNTED && !file->events[i].is_bytes)
            add_argument(tracer,
                         AMOUNT(file->events[i].name, interval ? counts[i] / interval->calls : 0));
    put_event(tracer, "C", name, record->recorder,
              TIME_CELL("ts", tracer->start_ns + (interval ? interval->begin_ns : record->end_ns)),
              (struct cell){0});
}

static void put_record(struct tracer *tracer, const struct record *record,
                       const struct region *region, double listed_until_ns)
{
    char *path = region ? region_path(region) : formatted("%s", record->name);
    char *name =
        formatted("%s, thread %d, per call:", path, tracer->file->first_thread + record->thread);

    for (struct interval at = {0}; next_interval(record, &at);) {
        if (at.longest.begin_ns > listed_until_ns)
            put_slice(tracer, record, at.longest);
        if (record->timeline)
            put_counters(tracer, record, name, &at);
    }
    if (record->timeline)
        put_counters(tracer, record, name, NULL);
    free(name);
    free(path);
}

/* Returns how many thread ids it has used. */
static int put_file(struct tracer *tracer, const struct call_tree *tree, long rank)
{
    const struct report_file *file = tracer->file;
    const struct record *entry = file->entries, *record = file->records;
    struct region **regions = find_regions(tree, file);
    double listed_until_ns = -INFINITY;
    int recorder = -1;

    put_name(tracer, "process_name", 0,
             formatted("rank %ld on %s, pid %ld", rank, file->host, file->pid));
    for (size_t i = 0, entries_left = file->entry_count; i < file->record_count; i++, record++) {
        if (record->recorder != recorder) {
            recorder = record->recorder;
            listed_until_ns = -INFINITY;
            put_name(tracer, "thread_name", recorder,
                     formatted("thread %d", file->first_thread + record->thread));
        }
        for (; entries_left && entry->recorder <= recorder; entry++, entries_left--) {
            put_slice(tracer, entry, (struct call){entry->begin_ns, (double)entry->time_ns, 0});
            listed_until_ns = fmax(listed_until_ns, entry->begin_ns);
        }
        put_record(tracer, record, regions[i], listed_until_ns);
    }
    free(regions);
    return recorder > 0 ? recorder + 1 : 1;
}

static void yield_events(struct writer *writer, const void *source)
{
    const struct request *request = source;
    struct tracer tracer = {writer, .pid = 1,
                            .arguments = allocate(MAX_EVENTS + 2, sizeof *tracer.arguments)};

    for (size_t next = 0; next < request->inputs->count;) {
        struct rank rank = rank_read(request->tree, request->inputs, &next, true);
        for (size_t i = 0; i < rank.count; i++) {
            tracer.file = &rank.files[i];
            tracer.start_ns = tracer.file->start_ns - request->tree->run.start_ns;
            if (tracer.file->has_times)
                tracer.pid += put_file(&tracer, request->tree, rank.number);
        }
        rank_free(&rank);
    }
    free(tracer.arguments);
}

void print_trace(const struct request *request)
{
    const struct cell document[] = {TABLE("traceEvents", yield_events, .source = request),
                                    WORD("displayTimeUnit", "ns")};

    write_json(stdout, document, LENGTH_OF(document), false);
}
