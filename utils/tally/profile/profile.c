/* Records from different CPUs are out of order. Rather than hold samples back to sort them, a first
 * pass builds the history of the processes, and a second looks each sample up at its own time. */
#include "reader.h"

#include "utils/common/heap.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The kernel unthrottles an event at the next timer tick, so a longer gap is time in which the task
 * did not run. */
enum { LONGEST_TICK_NS = 10000000 };

struct throttled_stream {
    struct stream_key {
        size_t event;
        uint64_t id;
    } key;
    bool is_throttled;
    uint64_t since;
};

/* An inherited counter has a count for each thread. */
struct last_count {
    struct count_key {
        uint64_t id, tid;
    } key;
    uint64_t value;
};

static void add_capped(uint64_t *sum, uint64_t more)
{
    *sum = more > INT64_MAX - *sum ? INT64_MAX : *sum + more;
}

static void add_throttling(struct reader *reader, struct hash_table *streams,
                           const struct change *change)
{
    struct stream_key key = {change->throttle.event, change->throttle.stream};
    struct throttled_stream *stream = hash_get(streams, &key, sizeof key, sizeof *stream);
    struct event_profile *event = reader->routes[key.event].event;

    if (change->kind == CHANGE_THROTTLE) {
        event->throttle_count++;
        event->unreleased_count++;
    } else if (stream->is_throttled) {
        uint64_t gap = change->time - stream->since;
        event->throttled_ns += gap < LONGEST_TICK_NS ? gap : LONGEST_TICK_NS;
        event->unreleased_count--;
    }
    stream->is_throttled = change->kind == CHANGE_THROTTLE;
    stream->since = change->time;
}

static void add_coverage(struct route *route, const struct change *change)
{
    route->missed = change->coverage.enabled
                        ? 1 - (double)change->coverage.running / (double)change->coverage.enabled
                        : 0;
}

static void apply_change(struct reader *reader, struct hash_table *streams,
                         const struct change *change)
{
    if (change->kind == CHANGE_LOST_RECORDS)
        add_capped(&reader->profile->lost_records, change->lost);
    else if (change->kind == CHANGE_LOST_SAMPLES)
        add_capped(&reader->profile->lost_samples, change->lost);
    else if (change->kind == CHANGE_THROTTLE || change->kind == CHANGE_UNTHROTTLE)
        add_throttling(reader, streams, change);
    else if (change->kind == CHANGE_COVERAGE)
        add_coverage(&reader->routes[change->coverage.event], change);
    else if (change->kind == CHANGE_MAP)
        add_mapping_of(reader, *change);
    else
        history_add(&reader->history, change, NULL);
}

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = first, *b = second;

    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static void read_changes(struct reader *reader)
{
    struct perf_file *file = &reader->file;
    struct change *changes = NULL, change;
    struct hash_table streams = {0};
    struct raw_record record;
    size_t count = 0;

    for (perf_file_rewind(file); perf_file_next(file, &record);)
        if (record.header.type != PERF_RECORD_SAMPLE &&
            parse_change(file, &reader->layout, &record, &change) && change.kind != CHANGE_NONE) {
            changes = room_for_next(changes, count, sizeof *changes);
            changes[count++] = change;
        }
    if (count)
        qsort(changes, count, sizeof *changes, compare_changes);
    for (size_t i = 0; i < count; i++)
        apply_change(reader, &streams, &changes[i]);
    for (struct route *route = reader->routes; route < reader->routes + file->event_count;
         route++) {
        route->event->missed = fmax(route->event->missed, route->missed);
        if (route->preset)
            route->preset->missed = fmax(route->preset->missed, route->missed);
    }
    hash_free(&streams);
    free(changes);
}

static struct stack_node *descend(struct profile *profile, struct stack_node *caller,
                                  const struct function *function, uint64_t weight)
{
    struct stack_key key = {caller, function};
    size_t known = profile->nodes.count;
    struct stack_node *node = hash_get(&profile->nodes, &key, sizeof key, sizeof *node);

    if (profile->nodes.count > known) {
        node->next_sibling = caller->first_callee;
        caller->first_callee = node;
    }
    node->total_weight += weight;
    return node;
}

static void add_to(struct amount *amount, uint64_t weight)
{
    amount->samples++;
    amount->weight += weight;
}

static void add_period(struct event_profile *event, uint64_t period, bool was_asked)
{
    const struct perf_event_attr *attr = &event->attr;

    if (!event->all.samples || period < event->shortest_period)
        event->shortest_period = period;
    if (period > event->longest_period)
        event->longest_period = period;
    if (was_asked && !attr->freq && period > attr->sample_period)
        event->lengthened_samples++;
}

/* The stack has been found already. */
static void add_sample(struct reader *reader, struct event_profile *event,
                       const struct thread_key *key, uint64_t weight)
{
    struct profile *profile = reader->profile;
    struct thread_amount *thread =
        hash_get(&event->thread_amounts, key, sizeof *key, sizeof *thread);
    struct place_amount *here =
        hash_get(&event->place_amounts, reader->stack, sizeof(const struct place *), sizeof *here);
    struct stack_node *node =
        descend(profile, &event->root, function_named(profile, NULL, key->name, false), weight);

    for (size_t depth = reader->depth; depth-- > 0;) {
        const struct place *place = reader->stack[depth];
        node = descend(profile, node, place->function, weight);
        for (size_t i = place->inlined_count; i-- > 0;)
            node = descend(profile, node, place->inlined[i], weight);
    }
    add_to(&node->self, weight);
    add_to(&thread->amount, weight);
    add_to(&here->amount, weight);
    add_to(&event->all, weight);
}

/* False if the sums would overflow. A period was asked for, unless it is a count that was read. */
static bool add_events(struct reader *reader, size_t index, const struct thread_key *key,
                       uint64_t period, bool was_asked)
{
    const struct route *route = &reader->routes[index];
    const double scaled = (double)period / (1 - route->missed) + 0.5;
    uint64_t weight = route->missed <= 0 || route->missed >= 1 ? period
                      : scaled < 0x1p63                        ? (uint64_t)scaled
                                                               : UINT64_MAX;

    if (weight > INT64_MAX - route->event->all.weight)
        return false;
    add_period(route->event, period, was_asked);
    add_sample(reader, route->event, key, weight);
    if (!route->preset)
        return true;
    if (__builtin_mul_overflow(weight, reader->file.events[index].factor, &weight) ||
        weight > INT64_MAX - route->preset->all.weight)
        return false;
    add_period(route->preset, period, false);
    add_sample(reader, route->preset, key, weight);
    return true;
}

/* With a key of NULL, the sample is not wanted, but the next one's counts still begin at its. */
static bool add_counts(struct reader *reader, struct recorded_sample *sample,
                       const struct thread_key *key)
{
    while (sample->counts.left) {
        struct cursor item = take_bytes(&sample->counts, sample->count_size);
        const uint64_t value = take_u64(&item), id = take_u64(&item);
        size_t index;

        if (!perf_file_event_of(&reader->file, id, &index))
            continue;
        struct count_key counter = {id, reader->file.events[index].attr.inherit ? sample->tid : 0};
        struct last_count *last =
            hash_get(&reader->last_counts, &counter, sizeof counter, sizeof *last);
        if (key && value > last->value &&
            !add_events(reader, index, key, value - last->value, false))
            return false;
        last->value = value;
    }
    return true;
}

static bool is_among(const struct id_list *list, uint32_t id)
{
    return !list->count || id_list_has(list, (int)id);
}

static bool is_named_in(const char *list, const char *name)
{
    for (size_t length; *list; list += length + (list[length] != '\0'))
        if ((length = strcspn(list, ",\n")) == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    return false;
}

static bool is_wanted(const struct reader *reader, const struct recorded_sample *sample,
                      const char *name)
{
    const struct profile_options *options = &reader->profile->options;

    return sample->time >= reader->from_ns && sample->time <= reader->to_ns &&
           is_among(&options->pids, sample->pid) && is_among(&options->tids, sample->tid) &&
           is_among(&options->cpus, sample->cpu) &&
           (!options->thread_names || is_named_in(options->thread_names, name));
}

static bool take_sample(struct reader *reader, struct recorded_sample *sample)
{
    const char *name = thread_name_at(&reader->history, sample->tid, sample->time);

    if (!name)
        name = hash_text(&reader->profile->texts,
                         !sample->tid && sample->is_in_kernel ? "[idle]" : UNKNOWN_IMAGE);
    if (!is_wanted(reader, sample, name)) {
        reader->profile->filtered_samples++;
        return add_counts(reader, sample, NULL);
    }
    const struct thread_key key = {sample->pid, sample->tid, name, reader->rank};
    find_stack(reader, sample);
    return sample->counts.left ? add_counts(reader, sample, &key)
                               : add_events(reader, sample->event, &key, sample->period, true);
}

static bool next_sample(struct reader *reader, struct raw_record *record,
                        struct recorded_sample *sample)
{
    while (perf_file_next(&reader->file, record))
        if (record->header.type == PERF_RECORD_SAMPLE)
            return parse_sample(&reader->file, &reader->layout, record, sample);
    return false;
}

/* perf's times count from the boot, so a time that is past the first sample's is taken as such. */
static void prepare_filters(struct reader *reader)
{
    const struct profile_options *options = &reader->profile->options;
    struct raw_record record;
    struct recorded_sample sample;
    uint64_t first_ns = INT64_MAX;

    reader->to_ns = UINT64_MAX;
    if (options->cpus.count && !(reader->file.events->attr.sample_type & PERF_SAMPLE_CPU))
        perf_file_fail(&reader->file,
                       "its samples do not name their CPU; record with -a or --sample-cpu");
    if (!options->from_ns && !options->to_ns)
        return;
    if (!reader->layout.has_times)
        perf_file_fail(&reader->file, "its samples have no times");
    for (perf_file_rewind(&reader->file); next_sample(reader, &record, &sample);)
        first_ns = sample.time < first_ns ? sample.time : first_ns;
    const uint64_t zero_ns =
        options->from_ns < first_ns && options->to_ns < first_ns ? first_ns : 0;
    reader->from_ns = zero_ns + options->from_ns;
    reader->to_ns = options->to_ns ? zero_ns + options->to_ns : UINT64_MAX;
}

static void read_records(struct reader *reader)
{
    struct profile *profile = reader->profile;
    struct raw_record record;
    struct recorded_sample sample;

    profile->chosen_count++;
    frames_begin(reader);
    read_changes(reader);
    prepare_filters(reader);
    for (perf_file_rewind(&reader->file); next_sample(reader, &record, &sample);)
        if (!take_sample(reader, &sample))
            perf_file_fail(&reader->file,
                           "it is damaged: the record at byte %" PRIu64 " has too long a period",
                           record.position);
    frames_end(reader);
    profile->cut_at = reader->file.is_cut ? reader->file.position : profile->cut_at;
    profile->is_cut |= reader->file.is_cut;
}

bool profile_read(struct profile *profile, FILE *stream)
{
    struct reader reader = {.profile = profile};

    if (perf_file_open(&reader.file, stream, &profile->texts) &&
        find_record_layout(&reader.file, &reader.layout)) {
        reader.rank = reader.file.rank >= 0 ? reader.file.rank : (int)profile->file_count;
        profile->file_count++;
        census_add(&profile->census, (struct launched){reader.file.rank, reader.file.rank_count});
        route_events(&reader);
        if (is_among(&profile->options.ranks, (uint32_t)reader.rank))
            read_records(&reader);
    }
    free(profile->error);
    profile->error = reader.file.error ? formatted("%s", reader.file.error) : NULL;
    free(reader.routes);
    hash_free(&reader.last_counts);
    history_free(&reader.history);
    perf_file_free(&reader.file);
    return !profile->error;
}

void profile_free(struct profile *profile)
{
    for (size_t i = 0; i < profile->events.count; i++) {
        hash_free(&event_at(profile, i)->place_amounts);
        hash_free(&event_at(profile, i)->thread_amounts);
    }
    for (size_t i = 0; i < profile->images.count; i++) {
        struct image *image = profile->images.items[i];
        unload_symbols(image);
        unload_listing(image);
        free(image->other_path);
    }
    for (size_t i = 0; i < profile->places.count; i++)
        free(((struct place *)profile->places.items[i])->inlined);
    hash_free(&profile->events);
    hash_free(&profile->images);
    hash_free(&profile->functions);
    hash_free(&profile->places);
    hash_free(&profile->nodes);
    hash_free(&profile->texts);
    free(profile->error);
}

void walk_stacks(const struct event_profile *event, stack_visitor *enter, stack_visitor *leave,
                 void *context)
{
    const struct stack_node *node = event->root.first_callee;
    size_t depth = 0;

    while (node) {
        enter(node, depth, context);
        if (node->first_callee) {
            node = node->first_callee;
            depth++;
            continue;
        }
        for (;; node = node->key.caller, depth--) {
            if (leave)
                leave(node, depth, context);
            if (node->next_sibling || !depth)
                break;
        }
        node = node->next_sibling;
    }
}
