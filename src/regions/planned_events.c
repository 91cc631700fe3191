#include "regions/planned_events.h"

#include "api/api.h"
#include "base/notice.h"
#include "base/text.h"
#include "core/members.h"
#include "events/user_events.h"
#include "regions/plan.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LIST_LENGTH = 65536 };

/* A region's value is the difference of two readings, which means nothing for a ratio. */
static int refuse_formula(int code)
{
    struct definition definition;

    if (!user_event_of(code) || event_find_countable(code, &definition) != PAPI_OK ||
        !definition.formula)
        return PAPI_OK;
    return FAILF(PAPI_EINVAL,
                 "%s: it is not a sum of whole multiples of events, so a region's part cannot be "
                 "told from two readings; name its terms instead",
                 event_name(code));
}

static int refuse_pointer(int code)
{
    const struct native *native = native_of(code);

    if (!native || native_refresh(native) != PAPI_OK || !(native->event.kind & VALUE_IS_POINTER))
        return PAPI_OK;
    return FAILF(PAPI_EINVAL, "%s: it reads as a pointer, which a report cannot hold",
                 event_name(code));
}

static void complete_event(struct planned_event *event, const struct definition *definition)
{
    event->code = definition->code;
    event->component = component_at(event_component(definition->code))->name;
    event->is_estimate = definition->is_estimate;
    event->location = definition_location(definition);
    event->kind = definition_kind(definition);
    TEXT_COPY(event->units, definition_units(definition));
}

/* An event that is named twice is counted once. */
static int try_event(int handle, const char *name, bool is_instant)
{
    struct eventset *set;
    int code, status = api_begin_change(handle, &set);

    if (status == PAPI_OK)
        status = event_find(name, &code);
    if (status == PAPI_OK)
        status = refuse_formula(code);
    if (status == PAPI_OK)
        status = refuse_pointer(code);
    if (status == PAPI_OK && members_find(set, code) < 0) {
        struct planned_event *event = &plan.events[plan.event_count];
        if (plan.event_count == MAX_REGION_EVENTS)
            status =
                FAILF(PAPI_ECOUNT, "%s: regions count at most %d events", name, MAX_REGION_EVENTS);
        else if (!(event->name = strdup(event_name(code))))
            status = FAIL_NO_MEMORY();
        else if ((status = members_add(set, code)) != PAPI_OK)
            free(event->name);
        if (status == PAPI_OK) {
            complete_event(event, &set->entries[plan.event_count++].definition);
            event->is_instant = is_instant;
            plan.has_instants |= is_instant;
        }
    }
    if (set)
        eventset_end_change(set);
    library_unlock();
    return status;
}

/* Cuts "=instant" or "=delta" off the name, and says whether it was the first. */
static bool take_kind(char *name)
{
    char *equals = strrchr(name, '=');
    bool is_instant = equals && text_equal(equals + 1, "instant");

    if (is_instant || (equals && text_equal(equals + 1, "delta")))
        *equals = '\0';
    return is_instant;
}

/* Nobody who names a metric chose how many counters it takes, so from then on events take turns. */
static int fit_event(int set, const char *name, bool is_instant, bool may_multiplex)
{
    int status = try_event(set, name, is_instant);

    if (status != PAPI_ECNFLCT || plan.multiplexes || !may_multiplex)
        return status;
    plan.multiplexes = PAPI_set_multiplex(set) == PAPI_OK;
    return try_event(set, name, is_instant);
}

static const char *object_to_event(const char *name)
{
    int code;

    if (event_find(name, &code) != PAPI_OK)
        return error_noted();
    if (event_find_countable(code, NULL) != PAPI_OK)
        error_note_formatted("%s: %s", name, error_noted());
    else if (refuse_formula(code) == PAPI_OK)
        return NULL;
    return error_noted();
}

static const char *planned_name(const char *name)
{
    int code = 0;

    event_find(name, &code);
    for (int i = 0; i < plan.event_count; i++)
        if (plan.events[i].code == code)
            return plan.events[i].name;
    return name;
}

static int add_metric(int set, const struct data_file *file)
{
    struct planned_metric **end = &plan.metrics;

    for (; *end; end = &(*end)->next)
        if ((*end)->file == file)
            return PAPI_OK;
    struct planned_metric *metric = calloc(1, sizeof *metric);
    if (!metric)
        return FAIL_NO_MEMORY();
    int status = metric_choose(file, object_to_event, &metric->recipe);
    for (int i = 0; status == PAPI_OK && i < metric->recipe.event_count; i++) {
        status = fit_event(set, metric->recipe.events[i], false, true);
        if (status == PAPI_OK)
            metric->reported_names[i] = planned_name(metric->recipe.events[i]);
    }
    if (status != PAPI_OK) {
        error_note_formatted("%s: %s", metric->recipe.name, error_noted());
        free(metric);
        return status;
    }
    metric->file = file;
    *end = metric;
    return PAPI_OK;
}

static void add_listed_events(int set, char *list)
{
    for (char *name; (name = text_next_event(&list));) {
        bool is_instant = take_kind(name);
        const struct data_file *metric = user_event_find(name) ? NULL : metric_find(name);
        int status = !metric      ? fit_event(set, name, is_instant, plan.metrics != NULL)
                     : is_instant ? FAILF(PAPI_EINVAL, "%s: only an event can be instant", name)
                                  : add_metric(set, metric);
        bool may_take_turns = status == PAPI_ECNFLCT && !plan.multiplexes;
        if (status != PAPI_OK)
            notice_write((const char *[]){"tally: regions leave out ",
                                          metric ? "a metric: " : "an event: ", error_noted(),
                                          may_take_turns ? " (PAPI_MULTIPLEX=1)" : NULL, NULL});
    }
}

/* Software events would cost a system call in each read, so they serve only where there is no PMU.
 */
static void add_default_events(int set)
{
    if (try_event(set, "PAPI_TOT_INS", false) == PAPI_OK) {
        try_event(set, "PAPI_TOT_CYC", false);
        return;
    }
    try_event(set, "perf::TASK-CLOCK", false);
    try_event(set, "perf::PAGE-FAULTS", false);
    try_event(set, "perf::CONTEXT-SWITCHES", false);
}

int plan_choose_events(int set)
{
    const char *text = getenv("PAPI_EVENTS");
    bool has_list = text && text[strspn(text, EVENT_SEPARATORS)];
    bool is_too_long = has_list && strnlen(text, MAX_LIST_LENGTH) == MAX_LIST_LENGTH;
    char *list = has_list && !is_too_long ? strdup(text) : NULL;

    if (list)
        add_listed_events(set, list);
    free(list);
    if (plan.event_count)
        return PAPI_OK;
    add_default_events(set);
    if (has_list && !is_too_long && !list)
        return FAIL(PAPI_ENOMEM, "memory ran out, so regions count the default events");
    if (is_too_long)
        return FAILF(
            PAPI_EINVAL,
            "PAPI_EVENTS may have at most %d characters, so regions count the default events",
            MAX_LIST_LENGTH - 1);
    if (!plan.event_count)
        return FAILF(PAPI_EINVAL, "regions are only timed, since no event can be counted: %s",
                     error_noted());
    return has_list
               ? FAIL(PAPI_EINVAL,
                      "no event in PAPI_EVENTS can be counted, so regions count the default ones")
               : PAPI_OK;
}
