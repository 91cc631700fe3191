#include "json_text.h"

#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);

    if (string)
        return string;
    char *repaired = calloc(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER)), *end = repaired;
    if (!repaired)
        return NULL;
    while (*text) {
        size_t length = utf8_character_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT_CHARACTER);
        text += length ? length : 1;
    }
    string = json_string(repaired);
    free(repaired);
    return string;
}
