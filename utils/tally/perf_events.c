#include "perf_events.h"

#include "base/compiler.h"
#include "base/text.h"
#include "utils/common/heap.h"
#include "utils/common/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Writes the members from just after the opening brace. Returns the end of the group's modifiers.
 */
static const char *put_members(FILE *stream, const char *at)
{
    const char *end = at + strcspn(at, "{}\n");
    bool is_in_terms = false, has_modifiers = false;

    if (*end != '}')
        usage_error("a group of events has no closing brace");
    const char *modifiers = end + 1 + (end[1] == ':');
    const int length = end[1] == ':' ? (int)strcspn(modifiers, EVENT_SEPARATORS) : 0;
    if (memchr(modifiers, 'S', (size_t)length))
        usage_error(
            "sampling by a group's leader (:S) is not offered; without it, each event is sampled");
    for (; at <= end; at++) {
        is_in_terms ^= *at == '/';
        has_modifiers |= !is_in_terms && *at == '/';
        if (at == end || (*at == ',' && !is_in_terms)) {
            fprintf(stream, "%s%.*s", length && !has_modifiers ? ":" : "", length, modifiers);
            has_modifiers = false;
        }
        if (at < end && !strchr(BLANKS, *at))
            putc(*at, stream);
    }
    return modifiers + length;
}

char *without_groups(const char *list)
{
    char *plain;
    size_t size;
    FILE *stream = must_have(open_memstream(&plain, &size));

    for (const char *at = list; *at;)
        if (*at == '{' && (at == list || strchr(EVENT_SEPARATORS, at[-1])))
            at = put_members(stream, at + 1);
        else
            putc(*at++, stream);
    fclose(stream);
    return plain;
}

static bool take_term(const char *term, const char *key, char **value)
{
    const char *rest = text_after(term, key);

    if (rest) {
        free(*value);
        *value = formatted("%s", rest);
    }
    return rest;
}

struct event_terms take_terms(const char *text)
{
    static const char *const refused[] = {"call-graph", "stack-size", "max-stack",  "no-inherit",
                                          "overwrite",  "percore",    "branch_type"};
    struct event_terms terms = {0};
    const char *open = strchr(text, '/'), *close = open ? strchr(open + 1, '/') : NULL;
    char *inner = close ? formatted("%.*s", (int)(close - open - 1), open + 1) : NULL;
    char *kept = allocate(strlen(text) + 1, 1), *end = kept;

    for (char *rest = inner; rest;) {
        const char *term = strsep(&rest, ",");
        for (int i = 0; i < LENGTH_OF(refused); i++)
            if (text_after(term, refused[i]))
                usage_error("the term '%s' is not offered", refused[i]);
        if (*term && !take_term(term, "period=", &terms.period) &&
            !take_term(term, "freq=", &terms.frequency) && !take_term(term, "name=", &terms.name))
            end = stpcpy(stpcpy(end, end > kept ? "," : ""), term);
    }
    if (!close || open == text || (*kept && !terms.period && !terms.frequency && !terms.name))
        terms.event = formatted("%s", text);
    else if (*kept)
        terms.event = formatted("%.*s/%s%s", (int)(open - text), text, kept, close);
    else
        terms.event = formatted("%.*s%s%s", (int)(open - text), text,
                                close[1] && close[1] != ':' ? ":" : "", close + 1);
    free(kept);
    free(inner);
    return terms;
}

void free_terms(struct event_terms *terms)
{
    free(terms->event);
    free(terms->period);
    free(terms->frequency);
    free(terms->name);
    *terms = (struct event_terms){0};
}
