#include "file.h"

#include "utils/common/heap.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define OLD_MAGIC "PERFFILE"
#define HAS_AUX_DATA "it holds AUX data, such as a processor trace; record plain samples"

enum { PIPE_HEADER_SIZE = 16, MAX_ATTR_SIZE = 4096, MAX_EVENTS = 65536 };
enum { UNPACKED_ROOM = 2 << 16 };

struct event_id {
    uint64_t id;
    size_t event;
};

struct cursor take_bytes(struct cursor *cursor, uint64_t size)
{
    struct cursor taken = {cursor->next, (size_t)size, false};

    if (size > cursor->left)
        return *cursor = (struct cursor){cursor->next, 0, true};
    cursor->next += taken.left;
    cursor->left -= taken.left;
    return taken;
}

void take_into(struct cursor *cursor, void *value, size_t size)
{
    struct cursor taken = take_bytes(cursor, size);

    if (!taken.is_overrun)
        memcpy(value, taken.next, size);
}

uint64_t take_u64(struct cursor *cursor)
{
    uint64_t value = 0;

    take_into(cursor, &value, sizeof value);
    return value;
}

uint32_t take_u32(struct cursor *cursor)
{
    uint32_t value = 0;

    take_into(cursor, &value, sizeof value);
    return value;
}

const char *text_at(struct cursor *cursor)
{
    if (memchr(cursor->next, 0, cursor->left))
        return (const char *)cursor->next;
    cursor->is_overrun = true;
    return "";
}

bool is_perf_magic(const char magic[MAGIC_SIZE])
{
    uint64_t number;

    memcpy(&number, magic, sizeof number);
    return number == FILE_MAGIC || number == __builtin_bswap64(FILE_MAGIC) ||
           memcmp(magic, OLD_MAGIC, MAGIC_SIZE) == 0;
}

bool perf_file_fail(struct perf_file *file, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!file->error && vasprintf(&file->error, format, arguments) < 0)
        out_of_memory();
    va_end(arguments);
    return false;
}

static bool holds(const struct perf_file *file, struct file_section section)
{
    return section.offset <= file->size && section.size <= file->size - section.offset;
}

static bool read_on(struct perf_file *file, void *bytes, size_t size)
{
    return fread(bytes, 1, size, file->stream) == size ||
           perf_file_fail(file, "%s",
                          ferror(file->stream) ? strerror(errno) : "it shrank while being read");
}

static bool seek_to(struct perf_file *file, uint64_t offset)
{
    return fseeko(file->stream, (off_t)offset, SEEK_SET) == 0 ||
           perf_file_fail(file, "%s", strerror(errno));
}

/* False without an error if the file ends too early. */
static bool read_at(struct perf_file *file, uint64_t offset, void *bytes, size_t size)
{
    return holds(file, (struct file_section){offset, size}) && seek_to(file, offset) &&
           read_on(file, bytes, size);
}

static bool has_feature(const struct file_header *header, unsigned feature)
{
    return header->features[feature / 64] >> feature % 64 & 1;
}

static bool read_header(struct perf_file *file, struct file_header *header)
{
    if (!read_at(file, 0, header,
                 file->size < sizeof *header ? (size_t)file->size : sizeof *header))
        return false;
    if (!is_perf_magic((const char *)&header->magic))
        return perf_file_fail(file, "it is not a perf.data file");
    if (header->magic == __builtin_bswap64(FILE_MAGIC))
        return perf_file_fail(file, "it was recorded on a machine of the other byte order");
    if (header->magic != FILE_MAGIC)
        return perf_file_fail(file, "it has the first version of the format, not PERFILE2");
    if (header->size == PIPE_HEADER_SIZE)
        return true;
    if (file->size < sizeof *header)
        return perf_file_fail(file, "it is cut short within its header");
    if (header->size < sizeof *header || header->data.offset < sizeof *header)
        return perf_file_fail(file, "its header is damaged");
    if (has_feature(header, FEATURE_AUXTRACE))
        return perf_file_fail(file, HAS_AUX_DATA);
    if (has_feature(header, FEATURE_DIRECTORY))
        return perf_file_fail(file, "it is part of a folder of files; record without --threads");
    return true;
}

static bool check_event(struct perf_file *file, const struct perf_event_attr *attr)
{
    if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
        attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
        return perf_file_fail(file, "it has LBR stacks; record with --call-graph dwarf");
    if (attr->sample_type & PERF_SAMPLE_AUX)
        return perf_file_fail(file, HAS_AUX_DATA);
    return true;
}

static void note_id(struct perf_file *file, uint64_t id, size_t event)
{
    struct event_id *known = hash_get(&file->event_ids, &id, sizeof id, sizeof *known);

    known->event = event;
}

static bool read_ids(struct perf_file *file, struct file_section ids, size_t event)
{
    if (!seek_to(file, ids.offset))
        return false;
    for (uint64_t i = 0, id; i < ids.size / sizeof id; i++) {
        if (!read_on(file, &id, sizeof id))
            return false;
        note_id(file, id, event);
    }
    return true;
}

static bool read_events(struct perf_file *file, const struct file_header *header)
{
    static const char *const are_missing = "its list of events is cut short or damaged";
    uint64_t attr_size = header->attr_entry_size - sizeof(struct file_section), id_bytes = 0;

    if (attr_size < PERF_ATTR_SIZE_VER0 || attr_size > MAX_ATTR_SIZE)
        return perf_file_fail(file, "its header is damaged");
    uint64_t count = header->attrs.size / header->attr_entry_size;
    if (!count || count > MAX_EVENTS || !holds(file, header->attrs))
        return perf_file_fail(file, "%s", are_missing);
    file->event_count = (size_t)count;
    file->events = allocate(file->event_count, sizeof *file->events);
    for (size_t i = 0; i < count; i++) {
        struct perf_event_attr *attr = &file->events[i].attr;
        uint64_t start = header->attrs.offset + i * header->attr_entry_size;
        struct file_section ids;

        if (!read_at(file, start, attr,
                     attr_size < sizeof *attr ? (size_t)attr_size : sizeof *attr) ||
            !read_at(file, start + attr_size, &ids, sizeof ids) || !holds(file, ids))
            return perf_file_fail(file, "%s", are_missing);
        id_bytes += ids.size;
        if (id_bytes > file->size) /* lists that overlap could take quadratic time */
            return perf_file_fail(file, "%s", are_missing);
        if (!check_event(file, attr) || !read_ids(file, ids, i))
            return false;
    }
    return true;
}

static void read_feature(struct perf_file *file, unsigned feature, struct file_section section)
{
    size_t size = (size_t)section.size;
    uint8_t *bytes = must_have(section.size < PTRDIFF_MAX ? malloc(size + 1) : NULL);

    if (read_at(file, section.offset, bytes, size))
        parse_feature(file, feature, (struct cursor){bytes, size, false});
    free(bytes);
}

static void read_features(struct perf_file *file, const struct file_header *header)
{
    uint64_t next = file->data_end;

    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
        struct file_section section;

        if (!has_feature(header, feature))
            continue;
        if (!read_at(file, next, &section, sizeof section) || !holds(file, section))
            file->is_cut = true;
        else if (is_wanted_feature(feature))
            read_feature(file, feature, section);
        next += sizeof section;
    }
}

static void add_piped_event(struct perf_file *file, struct cursor body)
{
    struct cursor head = body;
    struct recorded_event event = {0};

    take_u32(&head); /* the type */
    struct cursor attr = take_bytes(&body, take_u32(&head));
    if (attr.left < PERF_ATTR_SIZE_VER0 || file->event_count == MAX_EVENTS) {
        perf_file_fail(file, "its list of events is damaged");
        return;
    }
    take_into(&attr, &event.attr, attr.left < sizeof event.attr ? attr.left : sizeof event.attr);
    while (body.left >= sizeof(uint64_t))
        note_id(file, take_u64(&body), file->event_count);
    file->events = room_for_next(file->events, file->event_count, sizeof event);
    file->events[file->event_count++] = event;
    check_event(file, &event.attr);
}

/* What a file has in its header and its features, a pipe has among its records. */
static bool open_pipe(struct perf_file *file)
{
    struct raw_record record;

    file->data_start = PIPE_HEADER_SIZE;
    file->data_end = file->size;
    file->has_no_end = true;
    for (perf_file_rewind(file); perf_file_next(file, &record);)
        if (record.header.type == RECORD_ATTR) {
            add_piped_event(file, record.body);
        } else if (record.header.type == RECORD_BUILD_ID) {
            parse_build_id(file, record.header.misc, record.body);
        } else if (record.header.type == RECORD_FEATURE) {
            uint64_t feature = take_u64(&record.body);
            parse_feature(file, feature, record.body);
        }
    file->is_cut = file->position < file->size;
    return (file->event_count || perf_file_fail(file, "it is a pipe's, and names no event")) &&
           !file->error;
}

bool perf_file_open(struct perf_file *file, FILE *stream, struct hash_table *texts)
{
    struct file_header header = {0};
    off_t size = fseeko(stream, 0, SEEK_END) == 0 ? ftello(stream) : -1;

    *file = (struct perf_file){
        .stream = stream, .size = (uint64_t)size, .texts = texts, .rank = -1, .rank_count = -1};
    if (size < 0)
        return perf_file_fail(file, "%s", strerror(errno));
    if (!read_header(file, &header))
        return false;
    file->record_body = must_have(malloc(UINT16_MAX));
    if (header.size == PIPE_HEADER_SIZE)
        return open_pipe(file);
    if (!read_events(file, &header))
        return false;
    /* A recorder fills in the size when it ends. */
    file->is_cut = file->has_no_end = !header.data.size || !holds(file, header.data);
    file->data_start = header.data.offset < file->size ? header.data.offset : file->size;
    file->data_end = file->has_no_end ? file->size : header.data.offset + header.data.size;
    if (!file->has_no_end)
        read_features(file, &header);
    return !file->error;
}

void perf_file_free(struct perf_file *file)
{
    inflate_end(file);
    free(file->unpacked_room);
    hash_free(&file->event_ids);
    hash_free(&file->build_ids);
    free(file->events);
    free(file->record_body);
    free(file->error);
}

void perf_file_rewind(struct perf_file *file)
{
    inflate_end(file);
    file->packed = file->unpacked = (struct cursor){0};
    file->unpacked_size = 0;
    file->position = file->data_start;
    seek_to(file, file->position);
}

static bool read_record(struct perf_file *file, struct raw_record *record)
{
    struct perf_event_header header = {0};
    uint64_t left = file->data_end - file->position;

    if (file->error || !left || (left >= sizeof header && !read_on(file, &header, sizeof header)))
        return false;
    /* After a crash, a file system may leave zeros in place of the last blocks. */
    if (file->has_no_end && (header.size > left || (!header.size && !header.type)))
        return false;
    if (header.size < sizeof header || header.size > left)
        return perf_file_fail(file,
                              "it is damaged: the record at byte %" PRIu64 " has a size of %u",
                              file->position, header.size);
    *record = (struct raw_record){header,
                                  file->position + file->unpacked_size,
                                  {file->record_body, header.size - sizeof header, false}};
    file->position += header.size;
    if (!read_on(file, file->record_body, record->body.left))
        return false;
    if (header.type != RECORD_TRACING_DATA)
        return true;
    /* The formats of tracepoints follow this record. */
    left = take_u32(&record->body);
    if (left > file->data_end - file->position)
        return false;
    file->position += left;
    return seek_to(file, file->position);
}

static bool unpack_record(struct perf_file *file, struct raw_record *record)
{
    for (struct cursor *ready = &file->unpacked; file->unpacked_room;) {
        struct perf_event_header header = {.size = UINT16_MAX};

        if (ready->left >= sizeof header)
            memcpy(&header, ready->next, sizeof header);
        if (header.size < sizeof header)
            return perf_file_fail(file, "it is damaged: a compressed record has a size of %u",
                                  header.size);
        if (header.size <= ready->left) {
            take_bytes(ready, sizeof header);
            file->unpacked_size += header.size;
            *record = (struct raw_record){header, file->position + file->unpacked_size - 1,
                                          take_bytes(ready, header.size - sizeof header)};
            return true;
        }
        ready->next = ready->left ? memmove(file->unpacked_room, ready->next, ready->left)
                                  : file->unpacked_room;
        size_t more =
            inflate_some(file, file->unpacked_room + ready->left, UNPACKED_ROOM - ready->left);
        if (!more)
            break;
        ready->left += more;
    }
    return false;
}

bool perf_file_next(struct perf_file *file, struct raw_record *record)
{
    record->header.type = 0;
    while (!file->error && !unpack_record(file, record)) {
        if (!read_record(file, record))
            return false;
        if (record->header.type != RECORD_COMPRESSED && record->header.type != RECORD_COMPRESSED2)
            break;
        file->packed = record->header.type == RECORD_COMPRESSED
                           ? record->body
                           : take_bytes(&record->body, take_u64(&record->body));
        if (!file->unpacked_room)
            file->unpacked_room = must_have(malloc(UNPACKED_ROOM));
    }
    if (!file->error &&
        (record->header.type == RECORD_AUXTRACE_INFO || record->header.type == RECORD_AUXTRACE))
        perf_file_fail(file, HAS_AUX_DATA);
    return !file->error;
}

bool perf_file_event_of(const struct perf_file *file, uint64_t id, size_t *event)
{
    const struct event_id *known = hash_find(&file->event_ids, &id, sizeof id);

    if (known)
        *event = known->event;
    return known != NULL;
}
