#include "json_output.h"

#include "heap.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

json_t *json_text_or_null(const char *text)
{
    return *text ? json_text(text) : json_null();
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

void json_push(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        out_of_memory();
}

void print_json(json_t *document)
{
    if (json_dumpf(document, stdout, JSON_INDENT(2)) != 0)
        errx(EXIT_FAILURE, "cannot write the output");
    putchar('\n');
    json_decref(document);
}

void print_json_safely(const json_t *value, size_t flags)
{
    char *text = must_have(json_dumps(value, flags | JSON_ENSURE_ASCII));

    for (const char *next = text; *next; next++)
        if (*next == '<' || *next == '\x7f')
            printf("\\u%04x", (unsigned)*next);
        else
            putchar(*next);
    free(text);
}
