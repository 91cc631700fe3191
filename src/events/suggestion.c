#include "events/suggestion.h"

#include "base/text.h"
#include "core/registry/components.h"
#include "events/preset_catalog.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST = PAPI_MAX_STR_LEN, MOST_MISTAKES = 3 };

struct search {
    char typed[LONGEST], best[LONGEST];
    int mistakes; /* in the best so far */
};

static void normalize(char plain[LONGEST], const char *name)
{
    const char *separator = strstr(name, ":::");
    const char *unprefixed = separator ? separator + strlen(":::") : text_after(name, "perf::");

    unprefixed = unprefixed ? unprefixed : text_after(name, "PAPI_");
    text_copy(plain, LONGEST, unprefixed ? unprefixed : name);
    text_change_case(plain, true);
    for (char *dash = plain; (dash = strchr(dash, '-'));)
        *dash = '_';
}

static int least(int left, int right)
{
    return left < right ? left : right;
}

/* Letters added, dropped or changed, or two of them swapped. */
static int mistakes_between(const char *left, const char *right)
{
    int length = (int)strlen(right), rows[3][LONGEST + 1], i = 0;

    for (int k = 0; k <= length; k++)
        rows[0][k] = k;
    for (; left[i]; i++) {
        int *above = rows[i % 3], *row = rows[(i + 1) % 3], *second_above = rows[(i + 2) % 3];
        row[0] = i + 1;
        for (int k = 0; k < length; k++) {
            row[k + 1] = least(least(above[k + 1], row[k]) + 1, above[k] + (left[i] != right[k]));
            if (i && k && left[i] == right[k - 1] && left[i - 1] == right[k])
                row[k + 1] = least(row[k + 1], second_above[k - 1] + 1);
        }
    }
    return rows[i % 3][length];
}

static void consider(const char *name, void *context)
{
    struct search *search = context;
    char plain[LONGEST];

    normalize(plain, name);
    if (abs((int)strlen(plain) - (int)strlen(search->typed)) >= search->mistakes)
        return;
    int mistakes = mistakes_between(search->typed, plain);
    if (mistakes < search->mistakes) {
        search->mistakes = mistakes;
        TEXT_COPY(search->best, name);
    }
}

static bool is_same_spelling(const char *listed, const char *typed)
{
    for (; *listed; listed++, typed++)
        if (text_lower(*listed) != text_lower(*typed) && !(*listed == '.' && *typed == ':'))
            return false;
    return !*typed;
}

/* Two colons follow a PMU's name. NULL unless they follow that of a component which needs three. */
static const char *component_with_too_few_colons(const char *name)
{
    for (int i = 0; i < component_count() && !strstr(name, ":::"); i++) {
        const char *rest = text_after(name, component_at(i)->name);
        if (rest && *rest == ':' && !component_at(i)->backend_rank && !component_at(i)->claims)
            return component_at(i)->name;
    }
    return NULL;
}

int suggest_event(int status, const char *name)
{
    struct search search = {.best = ""};
    char cause[CAUSE_SIZE];

    const char *component = status != PAPI_OK ? component_with_too_few_colons(name) : NULL;
    if (component)
        return FAILF(status, "%s; the events of the component %s begin with %s:::", error_noted(),
                     component, component);
    /* A misspelt mask after a dot passes for a bad qualifier. */
    if (status != PAPI_ENOEVNT &&
        !(status == PAPI_EATTR && strchr(name, '.') && !strpbrk(name, ":/")))
        return status;
    TEXT_COPY(cause, error_noted());
    normalize(search.typed, name);
    search.mistakes = 1 + least(MOST_MISTAKES, (int)strlen(search.typed) / 3);
    for (int i = 0; i < PRESET_COUNT; i++)
        consider(preset_catalog[i].name, &search);
    for (int i = 0; i < component_count(); i++)
        if (component_at(i)->list && component_check_enabled(i) == PAPI_OK)
            component_at(i)->list(NULL, consider, &search);
    /* The same name means an event that is spelt well, and missing here. */
    if (!*search.best || is_same_spelling(search.best, name))
        return FAILF(status, "%s", cause);
    return FAILF(status, "%s; did you mean %s?", cause, search.best);
}
