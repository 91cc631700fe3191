/* A table as JSON. Jansson writes the strings but not the whole, as its integers end at 2^63. */
#include "table.h"
#include "utils/common/heap.h"
#include "utils/common/json_output.h"

#include <string.h>

struct json_writer {
    struct writer writer;
    FILE *stream;
    const struct table *table;
    int depth; /* of indentation; negative within a line */
    size_t written;
};

static void print_object(FILE *stream, const struct cell *cells, size_t count, const char *keys,
                         int depth);

static void begin_line(FILE *stream, int depth)
{
    if (depth >= 0)
        fprintf(stream, "\n%*s", 2 * depth, "");
}

static void begin_item(FILE *stream, size_t *written, int depth)
{
    if ((*written)++)
        fputs(depth >= 0 ? "," : ", ", stream);
    begin_line(stream, depth);
}

static void print_string(FILE *stream, const char *text)
{
    const char *end = text;

    /* Nearly all need no escape, and a trace has millions. */
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\' && *end != '<')
        end++;
    if (!*end) {
        fprintf(stream, "\"%s\"", text);
        return;
    }
    json_t *string = must_have(json_text(text));
    print_json_safely(stream, string, JSON_ENCODE_ANY);
    json_decref(string);
}

static void put_row(struct writer *writer, const struct cell *cells, size_t count);

static void print_table(FILE *stream, const struct table *table, int depth)
{
    static const char *const brackets[][2] = {[OBJECTS] = {"[", "]"},
                                              [NAMED_OBJECTS] = {"{", "}"},
                                              [ONE_OBJECT] = {"", ""},
                                              [VALUES] = {"[", "]"}};
    bool has_lines = depth >= 0 && table->shape <= NAMED_OBJECTS;
    struct json_writer json = {{put_row}, stream, table, has_lines ? depth + 1 : -1, 0};

    fputs(brackets[table->shape][0], stream);
    table->yield_rows(&json.writer, table->source);
    if (has_lines && json.written)
        begin_line(stream, depth);
    fputs(brackets[table->shape][1], stream);
}

static void print_value(FILE *stream, const struct cell *cell, int depth)
{
    if (cell->kind == CELL_TABLE)
        print_table(stream, cell->table, depth);
    else if (cell->kind == CELL_JSON)
        print_json_safely(stream, cell->json, cell->key ? JSON_ENCODE_ANY : JSON_EMBED);
    else if (cell->kind <= CELL_TEXT)
        print_string(stream, cell->text);
    else if (!print_number(stream, cell))
        fputs("null", stream);
}

static void put_row(struct writer *writer, const struct cell *cells, size_t count)
{
    struct json_writer *json = (struct json_writer *)writer;
    bool is_named = json->table->shape == NAMED_OBJECTS;

    if (!count)
        return;
    begin_item(json->stream, &json->written, json->depth);
    if (is_named || json->table->shape == VALUES)
        print_value(json->stream, cells, -1);
    if (is_named)
        fputs(": ", json->stream);
    if (json->table->shape != VALUES)
        print_object(json->stream, cells + is_named, count - is_named, json->table->keys,
                     json->depth);
}

static bool is_among(const char *key, const char *keys)
{
    size_t length = strlen(key);

    for (const char *at = keys; (at = strstr(at, key)); at++)
        if ((at == keys || at[-1] == ',') && (!at[length] || at[length] == ','))
            return true;
    return false;
}

/* The document has a line for each member, and a table's row has them all on one. */
static void print_object(FILE *stream, const struct cell *cells, size_t count, const char *keys,
                         int depth)
{
    size_t written = 0;

    putc('{', stream);
    for (const struct cell *cell = cells; cell < cells + count; cell++) {
        if (is_absent(cell) || (keys && !is_among(cell->key, keys)))
            continue;
        begin_item(stream, &written, depth ? -1 : 1);
        if (cell->key) {
            print_string(stream, cell->key);
            fputs(": ", stream);
        }
        print_value(stream, cell, depth ? depth : 1);
    }
    fputs(depth ? "}" : "\n}", stream);
}

void write_json(FILE *stream, const struct cell *cells, size_t count, bool is_one_line)
{
    print_object(stream, cells, count, NULL, is_one_line ? -1 : 0);
    putc('\n', stream);
}
