#include "stat_names.h"

#include "../common/heap.h"
#include "../common/program.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* OProfile's names for the architectural events of Intel and Arm. */
static const struct {
    const char *old, *generic;
} old_names[] = {
    {"CPU_CLK_UNHALTED", "cycles"},
    {"CPU_CYCLES", "cycles"},
    {"UNHALTED_REFERENCE_CYCLES", "ref-cycles"},
    {"INST_RETIRED", "instructions"},
    {"LLC_MISSES", "cache-misses"},
    {"LLC_REFS", "cache-references"},
    {"BR_INST_RETIRED", "branches"},
    {"BR_MISS_PRED_RETIRED", "branch-misses"},
};

static const char *present_name(const char *name)
{
    for (int i = 0; i < LENGTH_OF(old_names); i++)
        if (text_equal(name, old_names[i].old))
            return old_names[i].generic;
    return name;
}

static bool is_switch(const char *field)
{
    return !field || strcmp(field, "0") == 0 || strcmp(field, "1") == 0;
}

static char *with_mask(const char *name, const char *mask, const char *levels)
{
    char *end;
    unsigned long number = strtoul(mask, &end, text_after(mask, "0x") ? 16 : 10);

    if (*end)
        return formatted("%s:%s%s", name, mask, levels);
    return number ? formatted("%s:0x%lx%s", name, number, levels)
                  : formatted("%s%s", present_name(name), levels);
}

/* name[:unitmask[:kernel[:user]]] in the library's spelling, or NULL if it has another form. */
static char *from_oprofile(const char *text)
{
    static const char *const levels[2][2] = {{NULL, ":u"}, {":k", ""}};
    char *copy = formatted("%s", text), *rest = copy, *translated = NULL;
    const char *name = strsep(&rest, ":"), *mask = strsep(&rest, ":");
    const char *kernel = strsep(&rest, ":"), *user = strsep(&rest, ":");

    if (!rest && is_switch(kernel) && is_switch(user) && (!mask || *mask)) {
        const char *modifier = levels[!kernel || *kernel == '1'][!user || *user == '1'];

        if (modifier)
            translated = with_mask(name, mask ? mask : "0", modifier);
    }
    free(copy);
    return translated;
}

char *stat_resolve_name(const char *name, int *code)
{
    int status = PAPI_event_name_to_code(name, code);

    if (status == PAPI_OK)
        return NULL;
    char *translated = from_oprofile(name);
    if (translated && strcmp(translated, name) != 0)
        status = PAPI_event_name_to_code(translated, code);
    free(translated);
    if (status == PAPI_OK)
        return NULL;
    *code = PAPI_NULL;
    return formatted("%s", failure_cause(status));
}
