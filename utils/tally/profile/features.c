/* The sections of perf.data that describe a recording. In a pipe, they come as records. */
#include "file.h"

enum { MISC_HAS_BUILD_ID_SIZE = 0x8000 };

struct image_id {
    const char *path;
    struct build_id id;
};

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
        file->events[event].name = *text ? hash_text(file->texts, text) : NULL;
    }
    return !bytes->is_overrun;
}

bool parse_build_id(struct perf_file *file, uint16_t misc, struct cursor entry)
{
    struct build_id id = {0};

    take_u32(&entry); /* pid */
    take_into(&entry, id.bytes, sizeof id.bytes);
    struct cursor size = take_bytes(&entry, sizeof(uint32_t));
    const char *path = hash_text(file->texts, text_at(&entry));
    if (entry.is_overrun)
        return false;
    id.size = misc & MISC_HAS_BUILD_ID_SIZE ? *size.next : sizeof id.bytes;
    if (id.size > sizeof id.bytes)
        return false;
    struct image_id *image = hash_get(&file->build_ids, &path, sizeof path, sizeof *image);
    image->id = id;
    return true;
}

static bool parse_build_ids(struct perf_file *file, struct cursor *bytes)
{
    while (bytes->left) {
        struct perf_event_header header = {0};

        take_into(bytes, &header, sizeof header);
        if (!parse_build_id(file, header.misc,
                            take_bytes(bytes, (uint64_t)header.size - sizeof header)))
            return false;
    }
    return true;
}

static bool parse_tallys(struct perf_file *file, struct cursor *bytes)
{
    file->rank = (int)take_u32(bytes);
    file->rank_count = (int)take_u32(bytes);
    for (size_t i = 0; i < file->event_count; i++) {
        struct cursor name = take_bytes(bytes, take_u32(bytes));
        const char *text = text_at(&name);

        file->events[i].preset = *text ? hash_text(file->texts, text) : NULL;
        file->events[i].factor = take_u32(bytes);
    }
    return !bytes->is_overrun;
}

bool is_wanted_feature(uint64_t feature)
{
    return feature == FEATURE_EVENT_DESC || feature == FEATURE_BUILD_ID || feature == FEATURE_TALLY;
}

void parse_feature(struct perf_file *file, uint64_t feature, struct cursor bytes)
{
    if (feature == FEATURE_EVENT_DESC && bytes.left && !parse_event_names(file, &bytes))
        perf_file_fail(file, "its event names are damaged");
    if (feature == FEATURE_BUILD_ID && !parse_build_ids(file, &bytes))
        perf_file_fail(file, "its build ids are damaged");
    if (feature == FEATURE_TALLY && !parse_tallys(file, &bytes))
        perf_file_fail(file, "its rank and presets are damaged");
}

struct build_id perf_file_build_id(struct perf_file *file, const char *path)
{
    const char *key = hash_text(file->texts, path);
    const struct image_id *image = hash_find(&file->build_ids, &key, sizeof key);

    return image ? image->id : (struct build_id){0};
}
