#include "stat_names.h"

#include "../common/heap.h"
#include "../common/program.h"
#include "oprofile.h"

#include <stdlib.h>
#include <string.h>

static bool is_switch(const char *field)
{
    return !field || strcmp(field, "0") == 0 || strcmp(field, "1") == 0;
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

        if (modifier) {
            char *event = oprofile_event(name, mask, true);
            translated = formatted("%s%s", event, modifier);
            free(event);
        }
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
