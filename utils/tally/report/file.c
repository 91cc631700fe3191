/* Tally's own reports. docs/regions.md has the format. */
#include "fields.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KNOWN_FORMAT_VERSION = 2, MAX_THREAD = 1 << 20 };

static bool is_instant(struct report_file *file, const char *type)
{
    if (!type || strcmp(type, "delta") == 0)
        return false;
    /* PAPI's "region-average" is a gauge too: a sum of its readings means nothing. */
    if (strcmp(type, "instant") != 0 && strcmp(type, "region-average") != 0)
        REFUSE(file, "the event type '%.80s' is unknown", type);
    return true;
}

static bool says(const struct node *object, const char *key, const char *text)
{
    return node_text_at(object, key) && strcmp(node_text_at(object, key), text) == 0;
}

static void read_events(struct report_file *file, const struct node *definitions)
{
    if (node_count(definitions) > MAX_EVENTS)
        REFUSE(file, "it has more than %d events", MAX_EVENTS);
    if (file->why_unusable || !node_is(definitions, NODE_OBJECT))
        return;
    file->events = allocate(node_count(definitions) + 1, sizeof *file->events);
    FOR_EACH_NODE(definition, definitions) {
        const char *unit = node_text_at(definition, "unit"),
                   *devices = node_text_at(definition, "devices");
        file->events[file->event_count++] = (struct file_event){
            .name = keep_text(file, definition->key),
            .is_instant = is_instant(file, node_text_at(definition, "type")),
            .quality = quality_in(file, definition, EXACT),
            .is_real = says(definition, "data_type", "double"),
            .scope = says(definition, "scope", "machine")   ? WHOLE_MACHINE
                     : says(definition, "scope", "process") ? WHOLE_PROCESS
                                                            : OWN_THREAD,
            .is_gauge = says(definition, "kind", "gauge"),
            .devices = devices ? keep_text(file, devices) : NULL,
            .unit = unit && *unit ? keep_text(file, unit) : NULL,
            .scale = node_at(definition, "scale") ? amount_at(file, definition, "scale") : 1};
    }
}

static double optional(struct report_file *file, const struct node *object, const char *key)
{
    const struct node *value = node_at(object, key);

    return value ? (double)parse_amount(file, node_text(value), key) : 0;
}

static void read_times(struct report_file *file, struct record *record, const struct node *path,
                       const struct node *time)
{
    const struct node *team = node_at(path, "team_nsec");

    record->begin_ns = optional(file, path, "begin_nsec");
    record->end_ns = optional(file, path, "end_nsec");
    record->shortest_ns = optional(file, time, "min");
    record->longest = (struct call){record->begin_ns, (double)record->time_ns, 1};
    if (record->calls > 1)
        record->longest =
            (struct call){optional(file, time, "max_begin_nsec"), optional(file, time, "max"),
                          optional(file, time, "max_call")};
    if (team)
        record->team =
            keep(file,
                 &(struct team_time){optional(file, team, "sum"), optional(file, team, "listed"),
                                     optional(file, team, "covered")},
                 sizeof *record->team);
    if (node_at(path, "timeline"))
        record->timeline = as_index(file, count_at(file, path, "timeline") + 1, "timeline");
}

static enum tally_region_kind kind_of(const struct node *path)
{
    const char *name = node_text_at(path, "kind");

    for (int kind = 0; name && kind < LENGTH_OF(kind_names); kind++)
        if (strcmp(name, kind_names[kind]) == 0)
            return (enum tally_region_kind)kind;
    return TALLY_REGION_PLAIN;
}

/* Only tally run's reports have kinds, and the first region of each is the process. */
static void add_bytes_as_event(struct report_file *file, const struct node *threads)
{
    if (!file->events ||
        kind_of(node_next(node_at(node_next(threads, NULL), "paths"), NULL)) == TALLY_REGION_PLAIN)
        return;
    FOR_EACH_NODE(thread, threads)
        FOR_EACH_NODE(path, node_at(thread, "paths"))
            if (kind_of(path) == TALLY_REGION_MPI) {
                file->events[file->event_count++] =
                    (struct file_event){"MPI bytes", .is_bytes = true, .scale = 1};
                return;
            }
}

/* As other values do, the bytes of the last record count for the regions round it too. */
static void read_sums(struct report_file *file, const struct node *path)
{
    struct record *record = &file->records[file->record_count - 1];
    const size_t last = file->event_count - 1;

    if (node_at(path, "wait_nsec")) {
        record->time_ns += count_at(file, path, "wait_nsec");
        record->timeline = 0;
        record->longest.ns = 0;
    }
    if (!file->event_count || !file->events[last].is_bytes)
        return;
    amount bytes = node_at(path, "bytes") ? count_at(file, path, "bytes") : 0;
    record->readings[last] = (struct reading){bytes, EXACT, 1};
    while (bytes > 0 && record->up && (record -= record->up)->readings)
        record->readings[last].sum += bytes;
}

/* The main thread's regions above a worker's become records with no calls. Returns the last. */
static long hang_under(struct report_file *file, struct record worker, const struct node *names)
{
    size_t count = node_count(names), left = count;
    const char **outermost_first = allocate(count, sizeof(char *));
    long parent = NO_PARENT;

    FOR_EACH_NODE(name, names)
        outermost_first[--left] = node_text(name);
    for (size_t i = 0; i < count && !file->why_unusable; i++) {
        add_record(file,
                   (struct record){.name = outermost_first[i],
                                   .thread = worker.thread,
                                   .recorder = worker.recorder},
                   parent);
        parent = (long)file->record_count - 1;
    }
    free(outermost_first);
    return parent;
}

/* Returns the time that the thread spent in regions. */
static double read_paths(struct report_file *file, int thread, int recorder,
                         const struct node *paths)
{
    long *records = allocate(node_count(paths), sizeof *records), count = 0;
    double inside_ns = 0;

    if (!node_is(paths, NODE_ARRAY))
        REFUSE(file, "a thread has no 'paths'");
    FOR_EACH_NODE(path, paths) {
        const struct node *time = node_at(path, "real_time_nsec");
        long parent = index_at(file, path, "parent");
        struct record record = {.name = node_text_at(path, "name"),
                                .thread = thread,
                                .recorder = recorder,
                                .kind = kind_of(path),
                                .calls = count_at(file, path, "calls"),
                                .unclosed_calls = optional(file, path, "unclosed"),
                                .time_ns = value_of(file, time, "sum", "real_time_nsec")};

        if (parent >= count)
            REFUSE(file, "a region's parent is not an earlier region");
        if (file->why_unusable)
            break;
        inside_ns += parent == NO_PARENT ? (double)record.time_ns : 0;
        if (parent != NO_PARENT)
            parent = records[parent];
        else if (file->has_times)
            parent = hang_under(file, record, node_at(path, "under"));
        if (file->has_times)
            read_times(file, &record, path, time);
        read_readings(file, &record, node_at(path, "events"), "sum");
        records[count++] = (long)file->record_count;
        add_record(file, record, parent);
        if (!file->why_unusable)
            read_sums(file, path);
    }
    free(records);
    return inside_ns;
}

/* PAPI's part has the single calls, and Tally's has when each began. */
static void read_single_calls(struct report_file *file, int thread, int recorder,
                              const struct node *item, const struct node *entries)
{
    const char *steps = node_at(item, "record_begins")
                            ? series_at(file, index_at(file, item, "record_begins"))
                            : NULL,
               *end;
    const struct node *last = NULL;
    double begin_ns = 0;
    char key[24];

    if (!steps || !entries)
        return;
    for (long long number = index_at(file, item, "first_record"); *steps; number++, steps = end) {
        steps += *steps == ' ';
        begin_ns += (double)scan_amount(steps, &end);
        snprintf(key, sizeof key, "%lld", number);
        const struct node *entry = node_after(entries, key, &last);
        if (end == steps || !node_text_at(entry, "name"))
            return;
        struct record call = {.name = keep_text(file, node_text_at(entry, "name")),
                              .thread = thread,
                              .recorder = recorder,
                              .calls = 1,
                              .begin_ns = begin_ns,
                              .time_ns = value_of(file, node_at(entry, "real_time_nsec"),
                                                  "region_value", "real_time_nsec")};
        read_readings(file, &call, entry, "region_value");
        file->entries = room_for_next(file->entries, file->entry_count, sizeof *file->entries);
        file->entries[file->entry_count++] = call;
    }
}

/* Threads keep the numbers that OpenMP gave them, unless two have the same. Then, or if the report
 * merges them, they keep the order in which they first entered a region. */
static struct numbered *number_threads(struct report_file *file, const struct node *threads)
{
    size_t count = node_count(threads), next = 0;
    struct numbered *sorted = allocate(count, sizeof *sorted);
    bool is_team = true;

    FOR_EACH_NODE(thread, threads) {
        is_team &= index_at(file, thread, "thread") == (long)next;
        sorted[next++] = (struct numbered){
            as_index(file, optional(file, thread, "openmp_thread"), "openmp_thread"), thread};
    }
    qsort(sorted, count, sizeof *sorted, by_number);
    for (size_t i = 1; i < count; i++)
        is_team &= sorted[i].number != sorted[i - 1].number;
    next = 0;
    FOR_EACH_NODE(thread, is_team ? NULL : threads)
        sorted[next++] = (struct numbered){index_at(file, thread, "thread"), thread};
    qsort(sorted, count, sizeof *sorted, by_number);
    if (count && (sorted[0].number < 0 || sorted[count - 1].number > MAX_THREAD))
        REFUSE(file, "'thread' is out of range");
    return sorted;
}

static void read_process(struct report_file *file, const struct node *document,
                         const struct node *totals)
{
    char *family = (char *)keep_text(file, node_text_at(document, "tally_job"));

    if (strchr(family, ' ')) {
        file->job = strsep(&family, " ");
        file->family = family;
    }
    if (node_at(totals, "rank"))
        file->rank = index_at(file, totals, "rank");
    file->host = keep_text(file, node_text_at(totals, "host"));
    file->command = keep_text(file, node_text_at(totals, "command"));
    file->pid = as_index(file, optional(file, totals, "pid"), "pid");
    file->launched_ranks = as_index(file, optional(file, totals, "ranks"), "ranks");
    file->has_named_job = node_at(totals, "job");
    file->is_partial = node_at(totals, "partial");
    file->has_times = node_at(totals, "start_nsec");
    file->start_ns = file->has_times ? amount_at(file, totals, "start_nsec") : 0;
    file->run_ns = optional(file, totals, "real_time_nsec");
    file->cpu_ns = optional(file, totals, "cpu_time_nsec");
}

static void read_totals(struct report_file *file, const struct node *document, bool wants_entries)
{
    const struct node *totals = node_at(document, "tally"), *threads = node_at(totals, "threads");
    const struct node *metrics = node_at(totals, "metrics"), *last = NULL;
    int version = index_at(file, totals, "format_version");

    if (version > KNOWN_FORMAT_VERSION)
        REFUSE(file, "it has format version %d, and this tally reads up to %d; use a newer tally",
               version, KNOWN_FORMAT_VERSION);
    if (!node_is(threads, NODE_ARRAY))
        REFUSE(file, "its totals have no 'threads'");
    read_events(file, node_at(document, "event_definitions"));
    add_bytes_as_event(file, threads);
    read_process(file, document, totals);
    file->metrics = metrics ? keep(file, metrics, metrics->size) : NULL;
    double longest_ns = -1, mains_ns = 0;
    struct numbered *sorted = number_threads(file, threads);
    for (int i = 0, count = (int)node_count(threads); i < count && !file->why_unusable; i++) {
        const struct node *item = sorted[i].value;
        file->recorded_cpu_ns += optional(file, item, "cpu_time_nsec");
        file->dropped_entries += optional(file, item, "dropped_entries");
        file->dropped_reads += optional(file, item, "dropped_reads");
        double inside_ns = read_paths(file, (int)sorted[i].number, i, node_at(item, "paths"));
        double outside_ns = fmax(0, optional(file, item, "cpu_time_nsec") - inside_ns);
        /* The thread that was longest in regions stands for the main one, which also sets up. */
        file->stray_cpu_ns += inside_ns > longest_ns ? mains_ns : outside_ns;
        mains_ns = inside_ns > longest_ns ? outside_ns : mains_ns;
        longest_ns = fmax(longest_ns, inside_ns);
        if (!wants_entries || file->why_unusable)
            continue;
        const struct node *listed =
            node_after(node_at(document, "threads"), node_text_at(item, "thread"), &last);
        read_single_calls(file, (int)sorted[i].number, i, item, node_at(listed, "regions"));
    }
    free(sorted);
}

bool report_file_read(struct report_file *file, const char *path, bool wants_entries)
{
    *file =
        (struct report_file){.rank = NO_RANK, .host = "", .command = "", .job = "", .family = ""};
    struct node *document =
        document_load(path, wants_entries ? WHOLE_DOCUMENT : LAST_MEMBER, &file->why_unusable);
    const struct node *threads = node_at(document, "threads");

    file->path = path;
    file->series = allocate(1, sizeof *file->series);
    file->records =
        allocate(1, sizeof *file->records); /* even with none, it is walked by pointer */
    if (wants_entries)
        series_take(file->series, file->series->document = document);
    file->cpu_model = keep_text(file, node_text_at(document, "cpu_info"));
    if (node_is(node_at(document, "tally"), NODE_OBJECT)) {
        read_totals(file, document, wants_entries);
    } else if (node_is(threads, NODE_OBJECT)) {
        read_events(file, node_at(document, "event_definitions"));
        read_papi_7(file, threads);
    } else if (node_is(threads, NODE_ARRAY) && node_at(document, "cpu in mhz")) {
        read_papi_6(file, document);
    } else {
        REFUSE(file, "it is not a region report");
    }
    if (!wants_entries)
        free(document);
    return !file->why_unusable;
}

char *report_file_family(const char *path)
{
    char head[512] = "", family[sizeof head];
    int fd = open(path, O_RDONLY | O_NONBLOCK);
    bool has_it = fd >= 0 && read(fd, head, sizeof head - 1) > 0 &&
                  sscanf(head, " { \"tally_job\" : \"%511[^\"]", family) == 1;

    if (fd >= 0)
        close(fd);
    return has_it ? formatted("%s", family) : NULL;
}

void report_file_free(struct report_file *file)
{
    free_kept(file);
    free(file->series->document);
    free(file->series->texts);
    free(file->series);
    free(file->records);
    free(file->entries);
    free(file->events);
    free(file->selected_events);
    free(file->why_unusable);
}
