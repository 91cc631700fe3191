#include "base/json_text.h"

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
    char *repaired = calloc(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER)), *end = repaired;
    if (!repaired)
        return NULL;
    while (*text) {
        size_t length = character_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT_CHARACTER);
        text += length ? length : 1;
    }
    string = json_string(repaired);
    free(repaired);
    return string;
}
