#include "json_output.h"

#include "heap.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

json_t *json_text_or_null(const char *text)
{
    return text && *text ? json_text(text) : json_null();
}

const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

void json_put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        out_of_memory();
}

json_t *json_of_members(const struct json_member *members)
{
    json_t *object = must_have(json_object());

    for (; members->key; members++)
        json_put(object, members->key, members->value);
    return object;
}

void json_push(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        out_of_memory();
}

void json_push_once(json_t *array, json_t *value)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), value)) {
            json_decref(value);
            return;
        }
    json_push(array, value);
}

void print_json(json_t *document)
{
    if (json_dumpf(document, stdout, JSON_INDENT(2)) != 0)
        errx(EXIT_FAILURE, "cannot write the output");
    putchar('\n');
    json_decref(document);
}

void print_json_safely(FILE *stream, const json_t *value, size_t flags)
{
    char *text = must_have(json_dumps(value, flags | JSON_ENSURE_ASCII));

    for (const char *next = text; *next; next++)
        if (*next == '<' || *next == '\x7f')
            fprintf(stream, "\\u%04x", (unsigned)*next);
        else
            putc(*next, stream);
    free(text);
}
