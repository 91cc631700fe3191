#include "json_output.h"

#include "program.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
enum { LONGEST_CHARACTER = 4 };

/* Returns 0 if text starts with no valid character. Jansson judges, as it must accept the result.
 */
static size_t character_length(const char *text)
{
    for (size_t length = 1; length <= strnlen(text, LONGEST_CHARACTER); length++) {
        json_t *character = json_stringn(text, length);
        if (character) {
            json_decref(character);
            return length;
        }
    }
    return 0;
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);

    if (string)
        return string;
    char *repaired = allocate(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER)), *end = repaired;
    while (*text) {
        size_t length = character_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT_CHARACTER);
        text += length ? length : 1;
    }
    string = json_string(repaired);
    free(repaired);
    return string;
}

json_t *json_text_or_null(const char *text)
{
    return *text ? json_text(text) : json_null();
}

void json_put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        errx(EXIT_FAILURE, "out of memory");
}

void json_push(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        errx(EXIT_FAILURE, "out of memory");
}

void print_json(json_t *document)
{
    if (json_dumpf(document, stdout, JSON_INDENT(2)) != 0)
        errx(EXIT_FAILURE, "cannot write the output");
    putchar('\n');
    json_decref(document);
}
