#include "profile_file.h"

#include "../common/heap.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define OLD_MAGIC "PERFFILE"
#define IS_COMPRESSED "it is compressed; record without -z"
#define HAS_AUX_DATA "it holds AUX data, such as a processor trace; record plain samples"

enum { PIPE_HEADER_SIZE = 16, MAX_ATTR_SIZE = 4096, MAX_EVENTS = 65536 };
enum { MISC_HAS_BUILD_ID_SIZE = 0x8000 };

struct event_id {
    uint64_t id;
    size_t event;
};

struct image_id {
    const char *path;
    struct build_id id;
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

static void take_into(struct cursor *cursor, void *value, size_t size)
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
        return perf_file_fail(file, "it was written in pipe mode; record with -o FILE");
    if (file->size < sizeof *header)
        return perf_file_fail(file, "it is cut short within its header");
    if (header->size < sizeof *header || header->data.offset < sizeof *header)
        return perf_file_fail(file, "its header is damaged");
    if (has_feature(header, FEATURE_COMPRESSED))
        return perf_file_fail(file, IS_COMPRESSED);
    if (has_feature(header, FEATURE_AUXTRACE))
        return perf_file_fail(file, HAS_AUX_DATA);
    if (has_feature(header, FEATURE_DIRECTORY))
        return perf_file_fail(file, "it is part of a folder of files; record without --threads");
    return true;
}

static bool check_event(struct perf_file *file, const struct perf_event_attr *attr)
{
    if (attr->sample_type & PERF_SAMPLE_STACK_USER)
        return perf_file_fail(file, "it has DWARF stacks; record with --call-graph fp");
    if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
        attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
        return perf_file_fail(file, "it has LBR stacks; record with --call-graph fp");
    if (attr->sample_type & PERF_SAMPLE_AUX)
        return perf_file_fail(file, HAS_AUX_DATA);
    return true;
}

static bool read_ids(struct perf_file *file, struct file_section ids, size_t event)
{
    if (!seek_to(file, ids.offset))
        return false;
    for (uint64_t i = 0, id; i < ids.size / sizeof id; i++) {
        if (!read_on(file, &id, sizeof id))
            return false;
        struct event_id *known = table_get(&file->event_ids, &id, sizeof id, sizeof *known);
        known->event = event;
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

static bool parse_event_names(struct perf_file *file, struct cursor *bytes)
{
    uint32_t count = take_u32(bytes), attr_size = take_u32(bytes);

    for (size_t i = 0; i < count && i < file->event_count; i++) {
        take_bytes(bytes, attr_size);
        uint64_t id_count = take_u32(bytes);
        struct cursor name = take_bytes(bytes, take_u32(bytes));
        struct cursor ids = take_bytes(bytes, id_count * sizeof(uint64_t));
        const char *text = text_at(&name);
        size_t event = i;

        if (bytes->is_overrun || name.is_overrun)
            return false;
        if (id_count)
            perf_file_event_of(file, take_u64(&ids), &event);
        file->events[event].name = *text ? table_text(&file->texts, text) : NULL;
    }
    return !bytes->is_overrun;
}

static bool parse_build_ids(struct perf_file *file, struct cursor *bytes)
{
    while (bytes->left) {
        struct perf_event_header header = {0};
        struct build_id id = {0};

        take_into(bytes, &header, sizeof header);
        struct cursor entry = take_bytes(bytes, (uint64_t)header.size - sizeof header);
        take_u32(&entry); /* pid */
        take_into(&entry, id.bytes, sizeof id.bytes);
        struct cursor size = take_bytes(&entry, sizeof(uint32_t));
        const char *path = table_text(&file->texts, text_at(&entry));
        if (entry.is_overrun)
            return false;
        id.size = header.misc & MISC_HAS_BUILD_ID_SIZE ? *size.next : sizeof id.bytes;
        if (id.size > sizeof id.bytes)
            return false;
        struct image_id *image = table_get(&file->build_ids, &path, sizeof path, sizeof *image);
        image->id = id;
    }
    return true;
}

static void parse_feature(struct perf_file *file, struct file_section section, const char *contents,
                          bool (*parse)(struct perf_file *, struct cursor *))
{
    size_t size = (size_t)section.size;
    uint8_t *bytes = must_have(section.size < PTRDIFF_MAX ? malloc(size + 1) : NULL);

    if (read_at(file, section.offset, bytes, size) &&
        !parse(file, &(struct cursor){bytes, size, false}))
        perf_file_fail(file, "its %s are damaged", contents);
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
        else if (feature == FEATURE_EVENT_DESC && section.size)
            parse_feature(file, section, "event names", parse_event_names);
        else if (feature == FEATURE_BUILD_ID)
            parse_feature(file, section, "build ids", parse_build_ids);
        next += sizeof section;
    }
}

bool perf_file_open(struct perf_file *file, FILE *stream)
{
    struct file_header header = {0};
    off_t size = fseeko(stream, 0, SEEK_END) == 0 ? ftello(stream) : -1;

    *file = (struct perf_file){.stream = stream, .size = (uint64_t)size};
    if (size < 0)
        return perf_file_fail(file, "%s", strerror(errno));
    if (!read_header(file, &header) || !read_events(file, &header))
        return false;
    file->record_body = must_have(malloc(UINT16_MAX));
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
    table_free(&file->texts);
    table_free(&file->event_ids);
    table_free(&file->build_ids);
    free(file->events);
    free(file->record_body);
    free(file->error);
}

void perf_file_rewind(struct perf_file *file)
{
    file->position = file->data_start;
    seek_to(file, file->position);
}

bool perf_file_next(struct perf_file *file, struct raw_record *record)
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
    if (header.type == RECORD_COMPRESSED || header.type == RECORD_COMPRESSED2)
        return perf_file_fail(file, IS_COMPRESSED);
    if (header.type == RECORD_AUXTRACE_INFO || header.type == RECORD_AUXTRACE)
        return perf_file_fail(file, HAS_AUX_DATA);
    *record = (struct raw_record){
        header, file->position, {file->record_body, header.size - sizeof header, false}};
    file->position += header.size;
    return read_on(file, file->record_body, record->body.left);
}

bool perf_file_event_of(const struct perf_file *file, uint64_t id, size_t *event)
{
    const struct event_id *known = table_find(&file->event_ids, &id, sizeof id);

    if (known)
        *event = known->event;
    return known != NULL;
}

struct build_id perf_file_build_id(struct perf_file *file, const char *path)
{
    const char *key = table_text(&file->texts, path);
    const struct image_id *image = table_find(&file->build_ids, &key, sizeof key);

    return image ? image->id : (struct build_id){0};
}
