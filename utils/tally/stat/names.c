/* Event names as the library takes them, and as perf and OProfile's ocount do. */
#include "stat.h"

#include "base/text.h"
#include "utils/common/heap.h"
#include "utils/common/options.h"
#include "utils/common/program.h"
#include "utils/tally/oprofile.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/perf_events.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_EVENTS                                                                             \
    "task-clock,context-switches,cpu-migrations,page-faults,"                                      \
    "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_BR_INS,PAPI_BR_MSP"

const char *const time_event_names[] = {"duration_time", "user_time", "system_time"};

void stat_take_time_events(struct stat_options *options)
{
    if (!options->events)
        return;
    char *list = without_groups(options->events);
    for (char *at = list; *(at += strspn(at, EVENT_SEPARATORS));) {
        const size_t length = strcspn(at, EVENT_SEPARATORS);
        for (int i = 0; i < TIME_EVENT_COUNT; i++)
            if (length == strlen(time_event_names[i]) &&
                strncasecmp(at, time_event_names[i], length) == 0) {
                options->wants_time[i] = true;
                memset(at, ',', length);
            }
        at += length;
    }
    free(options->events);
    options->events = list;
    if (list[strspn(list, EVENT_SEPARATORS)] || options->metrics)
        return;
    /* A run needs some event, which is then not shown. */
    options->wants_only_times = true;
    options->events = formatted("task-clock");
    free(list);
}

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

/* The library's own meaning of a name comes first. The context holds the latest translation. */
static const char *translate(void *context, const char *name)
{
    char **translated = context;
    int code;

    free(*translated);
    struct event_terms terms = take_terms(name);
    *translated =
        strcmp(terms.event, name) != 0 ? formatted("%s", terms.event) : from_oprofile(name);
    free_terms(&terms);
    bool differs = *translated && strcmp(*translated, name) != 0;
    return differs && PAPI_event_name_to_code(name, &code) != PAPI_OK ? *translated : name;
}

struct tally_selection *stat_resolve(const struct stat_options *options)
{
    char *translated = NULL;
    struct tally_selection *selection;
    struct tally_resolve_options request = {.size = sizeof request,
                                            .flags = TALLY_RESOLVE_USUAL,
                                            .metrics = options->metrics,
                                            .translate = translate,
                                            .context = &translated};
    int status =
        tally_resolve(options->events || options->metrics ? options->events : DEFAULT_EVENTS,
                      &request, &selection);

    free(translated);
    if (status == PAPI_ENOEVNT)
        usage_error("%s", printable(failure_cause(status)));
    require(status, "cannot resolve the events");
    return selection;
}
