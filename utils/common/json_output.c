#include "json_output.h"

#include "heap.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

json_t *json_text_or_null(const char *text)
{
    return *text ? json_text(text) : json_null();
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
