#include "records.h"

#include <inttypes.h>
#include <string.h>

enum { WORD = sizeof(uint64_t), FORMAT_LOST = 1 << 4 /* since Linux 6.0 */ };
enum {
    FIELDS_BEFORE_ID = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
    FIELDS_AFTER_ID = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU,
    TRAILER_FIELDS = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | FIELDS_AFTER_ID |
                     PERF_SAMPLE_IDENTIFIER
};

static size_t bytes_of(uint64_t fields)
{
    return WORD * (size_t)__builtin_popcountll(fields);
}

static int words_to_id(uint64_t type, uint64_t fields_between)
{
    if (type & PERF_SAMPLE_IDENTIFIER)
        return 0;
    return type & PERF_SAMPLE_ID ? __builtin_popcountll(type & fields_between) : -1;
}

bool find_record_layout(struct perf_file *file, struct record_layout *layout)
{
    const struct perf_event_attr *first = &file->events[0].attr;

    *layout = (struct record_layout){true, -1, -1};
    if (file->event_count > 1) {
        layout->id_from_start = words_to_id(first->sample_type, FIELDS_BEFORE_ID);
        layout->id_from_end = words_to_id(first->sample_type, FIELDS_AFTER_ID);
    }
    for (size_t i = 0; i < file->event_count; i++) {
        const struct perf_event_attr *attr = &file->events[i].attr;
        int place = words_to_id(attr->sample_type, FIELDS_BEFORE_ID);

        if (!attr->sample_id_all || !(attr->sample_type & PERF_SAMPLE_TIME))
            layout->has_times = false;
        if (file->event_count > 1 && (place < 0 || place != layout->id_from_start))
            return perf_file_fail(file, "its samples do not say which event they belong to");
    }
    return true;
}

static bool fail_record(struct perf_file *file, const struct raw_record *record, const char *fault)
{
    return perf_file_fail(file, "it is damaged: the record at byte %" PRIu64 " %s",
                          record->position, fault);
}

static uint64_t word_at(struct cursor bytes, uint64_t offset)
{
    take_bytes(&bytes, offset);
    return take_u64(&bytes);
}

static void skip_items(struct cursor *bytes, uint64_t count, size_t item_size)
{
    take_bytes(bytes, count > bytes->left ? UINT64_MAX : count * item_size);
}

/* Without a group or ids, the count is the sample's own, which its period gives too. */
static void take_counts(struct cursor *body, uint64_t format, struct recorded_sample *sample)
{
    uint64_t count = format & PERF_FORMAT_GROUP ? take_u64(body) : 1;

    take_bytes(
        body, bytes_of(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)));
    sample->count_size = WORD + bytes_of(format & (PERF_FORMAT_ID | FORMAT_LOST));
    if (format & PERF_FORMAT_GROUP && format & PERF_FORMAT_ID)
        sample->counts = (struct cursor){body->next, (size_t)count * sample->count_size, false};
    skip_items(body, count, sample->count_size);
}

static void take_user_stack(struct cursor *body, const struct perf_event_attr *attr,
                            struct user_stack *stack)
{
    enum { BRANCH_SIZE = 3 * WORD, HAS_HARDWARE_INDEX = 1 << 17, HAS_BRANCH_COUNTERS = 1 << 19 };

    if (attr->sample_type & PERF_SAMPLE_RAW)
        take_bytes(body, take_u32(body));
    if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK) {
        uint64_t count = take_u64(body);
        take_bytes(body, bytes_of(attr->branch_sample_type & HAS_HARDWARE_INDEX));
        skip_items(body, count,
                   BRANCH_SIZE + bytes_of(attr->branch_sample_type & HAS_BRANCH_COUNTERS));
    }
    uint64_t abi = attr->sample_type & PERF_SAMPLE_REGS_USER ? take_u64(body) : 0;
    struct cursor registers = take_bytes(body, abi ? bytes_of(attr->sample_regs_user) : 0);
    struct cursor room = take_bytes(body, take_u64(body));
    if (abi == PERF_SAMPLE_REGS_ABI_64)
        *stack = (struct user_stack){attr->sample_regs_user, registers,
                                     take_bytes(&room, room.left ? take_u64(body) : 0)};
}

bool parse_sample(struct perf_file *file, const struct record_layout *layout,
                  struct raw_record *record, struct recorded_sample *sample)
{
    struct cursor *body = &record->body;
    unsigned mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

    *sample = (struct recorded_sample){.is_in_kernel = mode == PERF_RECORD_MISC_KERNEL ||
                                                       mode == PERF_RECORD_MISC_HYPERVISOR ||
                                                       mode == PERF_RECORD_MISC_GUEST_KERNEL};
    if (layout->id_from_start >= 0 &&
        !perf_file_event_of(file, word_at(*body, WORD * (size_t)layout->id_from_start),
                            &sample->event))
        return fail_record(file, record, "belongs to no event");
    const struct perf_event_attr *attr = &file->events[sample->event].attr;
    uint64_t type = attr->sample_type;

    take_bytes(body, bytes_of(type & PERF_SAMPLE_IDENTIFIER));
    if (type & PERF_SAMPLE_IP)
        sample->address = take_u64(body);
    if (type & PERF_SAMPLE_TID) {
        sample->pid = take_u32(body);
        sample->tid = take_u32(body);
    }
    if (type & PERF_SAMPLE_TIME)
        sample->time = take_u64(body);
    if (!layout->has_times)
        sample->time = record->position;
    take_bytes(body, bytes_of(type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
    if (type & PERF_SAMPLE_CPU) {
        sample->cpu = take_u32(body);
        take_u32(body);
    }
    if (type & PERF_SAMPLE_PERIOD)
        sample->period = take_u64(body);
    else
        sample->period = attr->freq ? 1 : attr->sample_period;
    if (type & PERF_SAMPLE_READ)
        take_counts(body, attr->read_format, sample);
    if (type & PERF_SAMPLE_CALLCHAIN) {
        uint64_t depth = take_u64(body);
        sample->chain = (struct cursor){body->next, (size_t)depth * WORD, false};
        skip_items(body, depth, WORD);
    }
    if (type & PERF_SAMPLE_STACK_USER)
        take_user_stack(body, attr, &sample->stack);
    return !body->is_overrun || fail_record(file, record, "is too short for its fields");
}

/* The time in the fields that sample_id_all appends. */
static uint64_t time_of(const struct perf_file *file, const struct record_layout *layout,
                        struct raw_record *record)
{
    struct cursor *body = &record->body;
    size_t event = 0; /* records that a recorder makes up may have no id */

    if (!layout->has_times)
        return record->position;
    if (layout->id_from_end >= 0)
        perf_file_event_of(
            file, word_at(*body, body->left - WORD * (size_t)(layout->id_from_end + 1)), &event);
    uint64_t fields = file->events[event].attr.sample_type & TRAILER_FIELDS;
    take_bytes(body, body->left - bytes_of(fields));
    return word_at(*body, bytes_of(fields & PERF_SAMPLE_TID));
}

static void parse_map(struct perf_file *file, struct raw_record *record, struct change *change)
{
    struct cursor *body = &record->body;
    struct build_id *id = &change->map.build_id;

    change->pid = take_u32(body);
    change->tid = take_u32(body);
    change->map.start = take_u64(body);
    change->map.length = take_u64(body);
    change->map.offset = take_u64(body);
    *id = (struct build_id){0};
    if (record->header.type == PERF_RECORD_MMAP2) {
        struct cursor identity = take_bytes(body, sizeof(uint32_t) + sizeof id->bytes);
        if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID && !identity.is_overrun &&
            *identity.next <= sizeof id->bytes) {
            id->size = *identity.next;
            memcpy(id->bytes, identity.next + sizeof(uint32_t), id->size);
        }
        take_u64(body); /* protection and flags */
    }
    change->text = hash_text(file->texts, text_at(body));
    if (!id->size)
        *id = perf_file_build_id(file,
                                 strncmp(change->text, KERNEL_MAPPING, strlen(KERNEL_MAPPING)) == 0
                                     ? KERNEL_MAPPING
                                     : change->text);
}

/* perf's own READ records are for one thread on one CPU, and do not tell how long a multiplexed
 * event was counted. */
static void parse_coverage(const struct perf_file *file, struct cursor *body, struct change *change)
{
    if (take_u32(body) != (uint32_t)ALL_TASKS ||
        file->events[0].attr.read_format != COVERAGE_FORMAT)
        return;
    take_bytes(body, sizeof(uint32_t) + WORD); /* the thread and the count */
    change->coverage.enabled = take_u64(body);
    change->coverage.running = take_u64(body);
    if (perf_file_event_of(file, take_u64(body), &change->coverage.event) &&
        change->coverage.running <= change->coverage.enabled)
        change->kind = CHANGE_COVERAGE;
}

bool parse_change(struct perf_file *file, const struct record_layout *layout,
                  struct raw_record *record, struct change *change)
{
    struct cursor *body = &record->body;
    uint32_t type = record->header.type;

    *change = (struct change){.position = record->position};
    switch (type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        change->kind = CHANGE_MAP;
        parse_map(file, record, change);
        change->time = time_of(file, layout, record);
        break;
    case PERF_RECORD_COMM:
        change->kind = record->header.misc & PERF_RECORD_MISC_COMM_EXEC ? CHANGE_EXEC : CHANGE_NAME;
        change->pid = take_u32(body);
        change->tid = take_u32(body);
        change->text = hash_text(file->texts, text_at(body));
        change->time = time_of(file, layout, record);
        break;
    case PERF_RECORD_FORK:
        change->kind = CHANGE_FORK;
        change->pid = take_u32(body);
        change->parent.pid = take_u32(body);
        change->tid = take_u32(body);
        change->parent.tid = take_u32(body);
        take_u64(body); /* a time, but made-up records are ordered by the appended one */
        change->time = time_of(file, layout, record);
        break;
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        change->kind = type == PERF_RECORD_THROTTLE ? CHANGE_THROTTLE : CHANGE_UNTHROTTLE;
        change->time = take_u64(body);
        change->throttle.event = 0;
        perf_file_event_of(file, take_u64(body), &change->throttle.event);
        change->throttle.stream = take_u64(body);
        break;
    case PERF_RECORD_LOST:
        change->kind = CHANGE_LOST_RECORDS;
        take_u64(body); /* the event that next found room, not those that were lost */
        change->lost = take_u64(body);
        break;
    case PERF_RECORD_LOST_SAMPLES:
        change->kind = CHANGE_LOST_SAMPLES;
        change->lost = take_u64(body);
        break;
    case PERF_RECORD_READ:
        parse_coverage(file, body, change);
        break;
    default:
        break;
    }
    return !body->is_overrun || fail_record(file, record, "is too short for its fields");
}
