#include "fields.h"

#include <math.h>
#include <obstack.h>
#include <stdlib.h>
#include <string.h>

amount scan_amount(const char *text, const char **end)
{
    enum { SAFE_DIGITS = 15 }; /* so few that one division rounds rightly */
    const char *at = text;
    long long digits = 0, divisor = 1;

    for (; *at >= '0' && *at <= '9' && at < text + SAFE_DIGITS; at++)
        digits = 10 * digits + (*at - '0');
    if (at > text && *at == '.')
        for (at++; *at >= '0' && *at <= '9' && at < text + SAFE_DIGITS; at++, divisor *= 10)
            digits = 10 * digits + (*at - '0');
    *end = at;
    if (at > text && (!*at || *at == ' ' || *at == ';'))
        return divisor == 1 ? (amount)digits : (amount)digits / (amount)divisor;
    return strtold(text, (char **)end);
}

amount parse_amount(struct report_file *file, const char *text, const char *what)
{
    const char *end = NULL;
    amount value = text ? scan_amount(text, &end) : 0;

    if (text && end != text && !*end && fabsl(value) <= 0x1p64L)
        return value;
    REFUSE(file, "'%.80s' is not a 64-bit number", what);
    return 0;
}

static amount amount_of(struct report_file *file, const struct node *value, const char *what)
{
    if (!value)
        REFUSE(file, "'%.80s' is missing", what);
    return parse_amount(file, node_text(value), what);
}

amount amount_at(struct report_file *file, const struct node *object, const char *key)
{
    return amount_of(file, node_at(object, key), key);
}

amount count_at(struct report_file *file, const struct node *object, const char *key)
{
    amount count = amount_at(file, object, key);

    if (count < 0 || count != rintl(count))
        REFUSE(file, "'%s' is not a count", key);
    return count;
}

int as_index(struct report_file *file, amount value, const char *what)
{
    if (value >= -1 && value <= 0x7fffffff && value == rintl(value))
        return (int)value;
    REFUSE(file, "'%.80s' is out of range", what);
    return -1;
}

int index_at(struct report_file *file, const struct node *object, const char *key)
{
    return as_index(file, amount_at(file, object, key), key);
}

amount value_of(struct report_file *file, const struct node *value, const char *key,
                const char *what)
{
    return amount_of(file, node_is(value, NODE_OBJECT) ? node_at(value, key) : value, what);
}

enum quality quality_in(struct report_file *file, const struct node *object, enum quality usual)
{
    const char *name = node_text_at(object, "quality");

    if (!name)
        return usual;
    for (enum quality quality = EXACT; quality <= NOT_COUNTED; quality++)
        if (strcmp(name, quality_names[quality]) == 0)
            return quality;
    REFUSE(file, "the quality '%.80s' is unknown", name);
    return NOT_COUNTED;
}

static void *allocate_chunk(long size)
{
    return must_have(malloc((size_t)size));
}

/* obstack.h aligns by adding to a null pointer. */
__attribute__((no_sanitize("undefined"))) static void *reserve(struct report_file *file,
                                                               size_t size)
{
    enum { CHUNK_SIZE = 1024 }; /* one rank may have thousands of small files */

    if (!file->memory) {
        file->memory = allocate(1, sizeof *file->memory);
        obstack_specify_allocation(file->memory, CHUNK_SIZE, _Alignof(amount), allocate_chunk,
                                   free);
    }
    return obstack_alloc(file->memory, (int)size);
}

void *keep(struct report_file *file, const void *bytes, size_t size)
{
    return memcpy(reserve(file, size), bytes, size);
}

const char *keep_text(struct report_file *file, const char *text)
{
    return text ? keep(file, text, strlen(text) + 1) : "";
}

void free_kept(struct report_file *file)
{
    if (file->memory)
        obstack_free(file->memory, NULL);
    free(file->memory);
}

static struct reading reading_of(struct report_file *file, const struct file_event *event,
                                 const struct node *value, const char *value_key)
{
    const struct node *coverage = node_at(value, "coverage");

    if (!value)
        return (struct reading){.quality = NOT_COUNTED};
    const char *text =
        node_is(value, NODE_OBJECT) ? node_text_at(value, value_key) : node_text(value);
    const char *end = NULL;
    amount real = event->is_real && text ? scan_amount(text, &end) : 0;
    bool is_real = end && end != text && !*end;
    /* A sum of doubles may have overflowed. */
    if (is_real && !isfinite(real))
        return (struct reading){.quality = NOT_COUNTED};
    return (struct reading){event->scale *
                                (is_real ? real : value_of(file, value, value_key, event->name)),
                            quality_in(file, value, event->quality),
                            coverage ? (float)amount_of(file, coverage, "coverage") : 1};
}

void read_readings(struct report_file *file, struct record *record, const struct node *events,
                   const char *value_key)
{
    const struct node *last = NULL;

    record->readings = reserve(file, file->event_count * sizeof *record->readings);
    for (size_t i = 0; i < file->event_count; i++)
        record->readings[i] = reading_of(
            file, &file->events[i], node_after(events, file->events[i].name, &last), value_key);
}

void add_record(struct report_file *file, struct record record, long parent)
{
    if (!record.name)
        REFUSE(file, "a region has no name");
    if (file->why_unusable)
        return;
    if (parent != NO_PARENT) {
        record.up = (int)((long)file->record_count - parent);
        record.depth = file->records[parent].depth + 1;
    }
    if (record.depth >= MAX_DEPTH)
        REFUSE(file, "its regions nest deeper than %d", MAX_DEPTH);
    record.name = keep_text(file, record.name);
    file->records = room_for_next(file->records, file->record_count, sizeof *file->records);
    file->records[file->record_count++] = record;
}

int by_number(const void *first, const void *second)
{
    long a = ((const struct numbered *)first)->number;
    long b = ((const struct numbered *)second)->number;

    return (a > b) - (a < b);
}
