/* Records from different CPUs are out of order. Rather than hold samples back to sort them, a first
 * pass builds the history of the processes, and a second looks each sample up at its own time. */
#include "profile.h"

#include "../common/heap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define UNKNOWN "[unknown]"
#define KERNEL "[kernel]"

/* The next tick releases a throttled event. A longer gap is time that the task did not run. */
enum { LONGEST_TICK_NS = 10000000 };
enum { MAX_DEPTH = UINT16_MAX / sizeof(uint64_t) + 1 };

struct throttled_stream {
    struct stream_key {
        size_t event;
        uint64_t id;
    } key;
    bool is_throttled;
    uint64_t since;
};

struct reader {
    struct profile *profile;
    struct record_layout layout;
    const struct place *kernel, *unknown;
    const struct function **stack; /* of the current sample, leaf first */
};

static struct image *image_named(struct profile *profile, const char *path, struct build_id id)
{
    struct image_key key = {table_text(&profile->file.texts, path), id};

    return table_get(&profile->images, &key, sizeof key, sizeof(struct image));
}

static const struct function *function_named(struct profile *profile, const struct image *image,
                                             const char *shared_name)
{
    struct function_key key = {image, shared_name};

    return table_get(&profile->functions, &key, sizeof key, sizeof(struct function));
}

static const struct place *place_in(struct profile *profile, struct image *image, uint64_t offset)
{
    struct place_key key = {image, offset};
    struct place *place = table_get(&profile->places, &key, sizeof key, sizeof *place);

    if (!place->function) {
        const char *path = image->key.path;
        char *name = function_name_at(image, offset);
        if (!name)
            name = *path == '[' ? formatted("%s", path) : formatted("[%s]", basename(path));
        place->function = function_named(profile, image, table_text(&profile->file.texts, name));
        free(name);
    }
    return place;
}

static void add_capped(uint64_t *sum, uint64_t more)
{
    *sum = more > INT64_MAX - *sum ? INT64_MAX : *sum + more;
}

static void add_throttling(struct profile *profile, struct table *streams,
                           const struct change *change)
{
    struct stream_key key = {change->throttle.event, change->throttle.stream};
    struct throttled_stream *stream = table_get(streams, &key, sizeof key, sizeof *stream);
    struct event_profile *event = &profile->events[key.event];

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

static void apply_change(struct profile *profile, struct table *streams,
                         const struct change *change)
{
    if (change->kind == CHANGE_LOST_RECORDS)
        add_capped(&profile->lost_records, change->lost);
    else if (change->kind == CHANGE_LOST_SAMPLES)
        add_capped(&profile->lost_samples, change->lost);
    else if (change->kind == CHANGE_THROTTLE || change->kind == CHANGE_UNTHROTTLE)
        add_throttling(profile, streams, change);
    else if (change->kind == CHANGE_MAP)
        history_add(&profile->history, change,
                    image_named(profile, change->text, change->map.build_id));
    else
        history_add(&profile->history, change, NULL);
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
    struct perf_file *file = &reader->profile->file;
    struct change *changes = NULL, change;
    struct table streams = {0};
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
        apply_change(reader->profile, &streams, &changes[i]);
    table_free(&streams);
    free(changes);
}

static const struct place *locate(struct reader *reader, const struct memory *memory,
                                  uint64_t address, bool is_in_kernel)
{
    if (is_in_kernel)
        return reader->kernel;
    const struct mapping *mapping = mapping_of(&reader->profile->history, memory, address);
    return mapping ? place_in(reader->profile, mapping->image,
                              address - mapping->start + mapping->offset)
                   : reader->unknown;
}

/* Adds the callers to a stack that holds the leaf. Returns its depth. */
static size_t unwind(struct reader *reader, const struct memory *memory,
                     struct recorded_sample *sample)
{
    bool is_in_kernel = sample->is_in_kernel, is_first = true, is_return_address = false;
    size_t depth = 1;

    while (sample->chain.left) {
        uint64_t address = take_u64(&sample->chain);

        if (address >= (uint64_t)PERF_CONTEXT_MAX) {
            is_in_kernel = address != (uint64_t)PERF_CONTEXT_USER &&
                           address != (uint64_t)PERF_CONTEXT_GUEST_USER;
            is_return_address = false;
            continue;
        }
        if (!is_first || address != sample->address) {
            /* After a call that never returns, the next byte may be another function's. */
            const struct place *place =
                locate(reader, memory, address - is_return_address, is_in_kernel);
            bool is_nameless = place == reader->kernel || place == reader->unknown;
            if (!is_nameless || place->function != reader->stack[depth - 1])
                reader->stack[depth++] = place->function;
        }
        is_first = false;
        is_return_address = true;
    }
    return depth;
}

static struct stack_node *descend(struct profile *profile, struct stack_node *caller,
                                  const struct function *function, uint64_t weight)
{
    struct stack_key key = {caller, function};
    size_t known = profile->nodes.count;
    struct stack_node *node = table_get(&profile->nodes, &key, sizeof key, sizeof *node);

    if (profile->nodes.count > known) {
        node->next_sibling = caller->first_callee;
        caller->first_callee = node;
    }
    node->total_weight += weight;
    return node;
}

static void add_to(struct amount *amount, uint64_t period)
{
    amount->samples++;
    amount->weight += period;
}

static void add_period(struct event_profile *event, uint64_t period)
{
    const struct perf_event_attr *attr = &event->recorded->attr;

    if (!event->all.samples || period < event->shortest_period)
        event->shortest_period = period;
    if (period > event->longest_period)
        event->longest_period = period;
    if (!attr->freq && period > attr->sample_period)
        event->lengthened_samples++;
    add_to(&event->all, period);
}

static void add_sample(struct reader *reader, struct recorded_sample *sample)
{
    struct profile *profile = reader->profile;
    struct event_profile *event = &profile->events[sample->event];
    const struct memory *memory = memory_at(&profile->history, sample->pid, sample->time);
    const struct place *leaf = locate(reader, memory, sample->address, sample->is_in_kernel);
    const char *name = thread_name_at(&profile->history, sample->tid, sample->time);

    if (!name)
        name = table_text(&profile->file.texts,
                          !sample->tid && sample->is_in_kernel ? "[idle]" : UNKNOWN);
    struct thread_key key = {sample->pid, sample->tid, name};
    struct thread_amount *thread =
        table_get(&event->thread_amounts, &key, sizeof key, sizeof *thread);
    struct place_amount *here =
        table_get(&event->place_amounts, &leaf, sizeof(const struct place *), sizeof *here);
    struct stack_node *node =
        descend(profile, &event->root, function_named(profile, NULL, name), sample->period);

    reader->stack[0] = leaf->function;
    for (size_t depth = unwind(reader, memory, sample); depth > 0; depth--)
        node = descend(profile, node, reader->stack[depth - 1], sample->period);
    add_to(&node->self, sample->period);
    add_to(&thread->amount, sample->period);
    add_to(&here->amount, sample->period);
    add_period(event, sample->period);
}

static void read_samples(struct reader *reader)
{
    struct perf_file *file = &reader->profile->file;
    struct raw_record record;
    struct recorded_sample sample;

    for (perf_file_rewind(file); perf_file_next(file, &record);) {
        if (record.header.type != PERF_RECORD_SAMPLE ||
            !parse_sample(file, &reader->layout, &record, &sample))
            continue;
        if (sample.period > INT64_MAX - reader->profile->events[sample.event].all.weight)
            perf_file_fail(file,
                           "it is damaged: the record at byte %" PRIu64 " has too long a period",
                           record.position);
        else
            add_sample(reader, &sample);
    }
}

bool profile_read(struct profile *profile, FILE *stream)
{
    struct reader reader = {.profile = profile};
    struct perf_file *file = &profile->file;

    *profile = (struct profile){0};
    if (!perf_file_open(file, stream) || !find_record_layout(file, &reader.layout))
        return false;
    profile->events = allocate(file->event_count, sizeof *profile->events);
    for (size_t i = 0; i < file->event_count; i++)
        profile->events[i].recorded = &file->events[i];
    reader.kernel = place_in(profile, image_named(profile, KERNEL, (struct build_id){0}), 0);
    reader.unknown = place_in(profile, image_named(profile, UNKNOWN, (struct build_id){0}), 0);
    reader.stack = allocate(MAX_DEPTH, sizeof(const struct function *));
    read_changes(&reader);
    read_samples(&reader);
    free(reader.stack);
    return !file->error;
}

void profile_free(struct profile *profile)
{
    for (size_t i = 0; profile->events && i < profile->file.event_count; i++) {
        table_free(&profile->events[i].place_amounts);
        table_free(&profile->events[i].thread_amounts);
    }
    for (size_t i = 0; i < profile->images.count; i++)
        unload_symbols(profile->images.items[i]);
    free(profile->events);
    table_free(&profile->images);
    table_free(&profile->functions);
    table_free(&profile->places);
    table_free(&profile->nodes);
    history_free(&profile->history);
    perf_file_free(&profile->file);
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
