#include "document.h"

#include "utils/common/heap.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <yajl/yajl_parse.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
enum { MAX_FILE_GIB = 1, CHUNK_SIZE = 4 << 20 };

static size_t aligned(size_t size)
{
    return (size + _Alignof(struct node) - 1) & -_Alignof(struct node);
}

const struct node *node_next(const struct node *holder, const struct node *after)
{
    if (!node_is(holder, NODE_OBJECT) && !node_is(holder, NODE_ARRAY))
        return NULL;
    const char *next =
        after ? (const char *)after + after->size : holder->key + aligned(holder->key_size);
    return next < (const char *)holder + holder->size ? (const void *)next : NULL;
}

size_t node_count(const struct node *holder)
{
    size_t count = 0;

    FOR_EACH_NODE(member, holder)
        count++;
    return count;
}

const struct node *node_after(const struct node *object, const char *key, const struct node **last)
{
    const struct node *member = *last;

    if (!node_is(object, NODE_OBJECT))
        return NULL;
    do {
        member = node_next(object, member);
        if (member && *member->key == *key && strcmp(member->key, key) == 0)
            return *last = member;
    } while (member != *last);
    return NULL;
}

const struct node *node_at(const struct node *object, const char *key)
{
    return node_after(object, key, &(const struct node *){NULL});
}

struct builder {
    char *block;
    size_t used, room;
    size_t holder; /* the innermost open one, whose size holds the place of the one around it */
    size_t keyed;  /* the node that has a key and waits for its value, or 0 */
    size_t depth;
    bool stops_at_entries, is_resuming;
    const char *fault;
};

static struct node *node_in(const struct builder *builder, size_t place)
{
    return (void *)(builder->block + place);
}

/* The zeros after the text end it, and let equal values be compared as bytes. */
static bool append(struct builder *builder, const void *text, size_t size, size_t head_size)
{
    size_t end = builder->used + head_size + size;

    if (end + sizeof(uint32_t) > builder->room) {
        if (end > (size_t)MAX_FILE_GIB << 30)
            return !(builder->fault = "it has too many values");
        builder->room = end + end / 2 + 4096;
        builder->block = must_have(realloc(builder->block, builder->room));
    }
    memcpy(builder->block + end - size, text, size);
    memset(builder->block + end, 0, sizeof(uint32_t));
    builder->used = end + 1;
    return !memchr(text, 0, size) || !(builder->fault = "a text in it has a NUL character");
}

static bool begin_node(struct builder *builder, const void *key, size_t size)
{
    builder->keyed = builder->used;
    if (!append(builder, key, size, sizeof(struct node)))
        return false;
    *node_in(builder, builder->keyed) = (struct node){.key_size = (size + 1) & 0x3fffffff};
    return true;
}

static int add_key(void *context, const unsigned char *key, size_t size)
{
    struct builder *builder = context;

    if (builder->stops_at_entries && builder->depth == 1 && size == strlen("threads") &&
        memcmp(key, "threads", size) == 0)
        return false;
    return begin_node(builder, key, size);
}

static int add_value(struct builder *builder, enum node_kind kind, const void *text, size_t size)
{
    if ((!builder->keyed && !begin_node(builder, "", 0)) ||
        (text && !append(builder, text, size, 0)))
        return false;
    struct node *node = node_in(builder, builder->keyed);
    builder->used = aligned(builder->used);
    node->kind = kind & 3;
    node->size = (uint32_t)(builder->used - builder->keyed);
    if (kind == NODE_OBJECT || kind == NODE_ARRAY) {
        node->size = (uint32_t)builder->holder;
        builder->holder = builder->keyed;
        builder->depth++;
    }
    builder->keyed = 0;
    return true;
}

static int end_holder(void *context)
{
    struct builder *builder = context;
    struct node *node = node_in(builder, builder->holder);
    size_t outer = node->size;

    node->size = (uint32_t)(builder->used - builder->holder);
    builder->holder = outer;
    builder->depth--;
    return true;
}

static int add_null(void *builder)
{
    return add_value(builder, NODE_OTHER, NULL, 0);
}

static int add_boolean(void *builder, int value)
{
    (void)value;
    return add_null(builder);
}

static int add_number(void *builder, const char *text, size_t size)
{
    return add_value(builder, NODE_TEXT, text, size);
}

static int add_string(void *builder, const unsigned char *text, size_t size)
{
    return add_value(builder, NODE_TEXT, text, size);
}

static int begin_object(void *context)
{
    struct builder *builder = context;

    return builder->is_resuming || add_value(builder, NODE_OBJECT, NULL, 0);
}

static int begin_array(void *builder)
{
    return add_value(builder, NODE_ARRAY, NULL, 0);
}

/* yajl does not check its allocations. */
static void *reallocate(void *unused, void *memory, size_t size)
{
    (void)unused;
    return must_have(realloc(memory, size));
}

static void *allocate_for_parser(void *unused, size_t size)
{
    return reallocate(unused, NULL, size);
}

static void release(void *unused, void *memory)
{
    (void)unused;
    free(memory);
}

static yajl_handle start_parser(struct builder *builder)
{
    static const yajl_callbacks callbacks = {add_null,   add_boolean, NULL,         NULL,
                                             add_number, add_string,  begin_object, add_key,
                                             end_holder, begin_array, end_holder};
    yajl_alloc_funcs memory = {allocate_for_parser, reallocate, release, NULL};

    return yajl_alloc(&callbacks, &memory, builder);
}

struct mapping {
    char *start;
    const char *text, *end;
};

/* A large file's pages count as the program's memory for as long as they are mapped. */
static void drop_pages(const struct mapping *file)
{
    if (file->end - file->start > CHUNK_SIZE)
        madvise(file->start, (size_t)(file->end - file->start), MADV_DONTNEED);
}

/* Leaves *at where the parser stopped. */
static yajl_status feed(yajl_handle parser, const struct mapping *file, const char **at)
{
    yajl_status status = yajl_status_ok;

    while (status == yajl_status_ok && *at < file->end) {
        size_t size = file->end - *at < CHUNK_SIZE ? (size_t)(file->end - *at) : CHUNK_SIZE;
        status = yajl_parse(parser, (const unsigned char *)*at, size);
        *at += status == yajl_status_ok ? size : yajl_get_bytes_consumed(parser);
        drop_pages(file);
    }
    return status;
}

static bool is_escaped(const char *at, const char *start)
{
    const char *first = at;

    while (first > start && first[-1] == '\\')
        first--;
    return (at - first) % 2;
}

/* The place after the comma before the document's last members. No parser can skip a value without
 * reading it, so this matches brackets backwards from the end. */
static const char *last_members(const char *start, const char *end, int count)
{
    long depth = 0;

    for (const char *at = end; --at > start;) {
        if (*at == '"') {
            do
                at = memrchr(start, '"', (size_t)(at - start));
            while (at && is_escaped(at, start));
            if (!at)
                break;
        } else if (*at == ',' && depth == 1 && --count == 0) {
            return at + 1;
        } else if (*at >= '[') {
            depth += (*at == '}' || *at == ']') - (*at == '{' || *at == '[');
        }
    }
    return NULL;
}

/* The single entries, under "threads", are nearly all of a report and add nothing to its totals,
 * which the library writes last. NULL for a file with another order, or with a mistake. */
static struct node *parse_totals(const struct mapping *file, enum extent extent)
{
    struct builder builder = {.stops_at_entries = true};
    yajl_handle parser = start_parser(&builder);
    const char *at = file->text;
    bool is_sound = feed(parser, file, &at) == yajl_status_client_canceled && !builder.fault &&
                    (at = last_members(at, file->end, (int)extent));

    yajl_free(parser);
    parser = start_parser(&builder);
    builder.is_resuming = true;
    yajl_parse(parser, (const unsigned char *)"{", 1);
    builder.is_resuming = false;
    is_sound = is_sound && feed(parser, file, &at) == yajl_status_ok &&
               yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    if (is_sound && node_at(node_in(&builder, 0), "event_definitions") &&
        (extent == LAST_MEMBER || node_at(node_in(&builder, 0), "tally_series")) &&
        node_is(node_at(node_in(&builder, 0), "tally"), NODE_OBJECT))
        return node_in(&builder, 0);
    free(builder.block);
    return NULL;
}

static long line_at(const struct mapping *file, const char *end)
{
    long line = 1;

    for (const char *at = file->text; at < end && at < file->end; at++)
        line += *at == '\n';
    return line;
}

static struct node *parse_all(const struct mapping *file, char **why)
{
    struct builder builder = {0};
    yajl_handle parser = start_parser(&builder);
    const char *at = file->text;

    if (feed(parser, file, &at) != yajl_status_ok) {
        char *cause = (char *)yajl_get_error(parser, 0, NULL, 0);
        *why = builder.fault ? formatted("%s", builder.fault)
                             : formatted("it is not JSON: line %ld: %.*s", line_at(file, at),
                                         (int)strcspn(cause, "\n"), cause);
        yajl_free_error(parser, (unsigned char *)cause);
    } else if (yajl_complete_parse(parser) != yajl_status_ok) {
        *why = formatted("it is cut short at line %ld", line_at(file, at));
    }
    yajl_free(parser);
    if (!*why)
        return node_in(&builder, 0);
    free(builder.block);
    return NULL;
}

static struct node *load_open_file(int fd, enum extent extent, char **why)
{
    const size_t mark_size = strlen(BYTE_ORDER_MARK);
    struct stat status;

    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        *why = formatted("it is not a regular file");
        return NULL;
    }
    if (status.st_size == 0 || status.st_size > (off_t)MAX_FILE_GIB << 30) {
        *why = status.st_size ? formatted("it is larger than %d GiB", MAX_FILE_GIB)
                              : formatted("it is empty");
        return NULL;
    }
    size_t size = (size_t)status.st_size;
    char *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (start == MAP_FAILED) {
        *why = formatted("%s", strerror(errno));
        return NULL;
    }
    struct mapping file = {start, start, start + size};
    if (size >= mark_size && memcmp(start, BYTE_ORDER_MARK, mark_size) == 0)
        file.text += mark_size;
    struct node *document = extent == WHOLE_DOCUMENT ? NULL : parse_totals(&file, extent);
    document = document ? document : parse_all(&file, why);
    munmap(start, size);
    return document;
}

struct node *document_load(const char *path, enum extent extent, char **why)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK); /* a named pipe must not hang the run */

    *why = NULL;
    if (fd < 0) {
        *why = formatted("%s", strerror(errno));
        return NULL;
    }
    struct node *document = load_open_file(fd, extent, why);
    close(fd);
    return document;
}
