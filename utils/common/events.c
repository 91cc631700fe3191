#include "events.h"

#include "json_output.h"
#include "program.h"

#include <stdio.h>
#include <string.h>

#define ESTIMATE_NOTE "Estimated"

static void mark_missing(struct event *event, const char *reason)
{
    event->is_available = false;
    snprintf(event->why_missing, sizeof event->why_missing, "%s", reason);
}

static void test_by_adding(struct event *event)
{
    int set = create_set(), status = PAPI_add_event(set, event->code);

    if (status != PAPI_OK)
        mark_missing(event, failure_cause(status));
    discard_set(&set);
}

static void test_by_opening(struct event *event)
{
    if (IS_PRESET(event->code)) {
        if (event->info.count == 0)
            mark_missing(event, event->info.note);
        return;
    }
    int status = PAPI_query_event(event->code);
    if (status != PAPI_OK)
        mark_missing(event, failure_cause(status));
}

void inspect_event(int code, enum event_test test, struct event *event)
{
    const PAPI_event_info_t *info = &event->info;

    *event = (struct event){.code = code, .is_available = true};
    require(PAPI_get_event_info(code, &event->info), "cannot describe an event");
    test_by_opening(event);
    if (event->is_available && test == TEST_BY_ADDING)
        test_by_adding(event);
    event->is_derived = event->is_available && strcmp(info->derived, "NOT_DERIVED") != 0;
    event->is_estimate = strncmp(event_caveat(event), ESTIMATE_NOTE, strlen(ESTIMATE_NOTE)) == 0;
}

void inspect_named_event(const char *name, enum event_test test, struct event *event)
{
    int code;

    require(PAPI_event_name_to_code(name, &code), name);
    inspect_event(code, test, event);
}

const char *event_caveat(const struct event *event)
{
    return event->is_available ? event->info.note : "";
}

static void put_definition(json_t *object, const struct event *preset)
{
    json_t *terms = json_array();

    for (unsigned i = 0; i < preset->info.count; i++)
        json_push(terms, json_text(preset->info.name[i]));
    json_put(object, "short_description", json_text(preset->info.short_descr));
    json_put(object, "derived", json_boolean(preset->is_derived));
    json_put(object, "derivation", json_text(preset->info.derived));
    json_put(object, "postfix", json_text_or_null(preset->info.postfix));
    json_put(object, "terms", terms);
}

json_t *event_json(const struct event *event)
{
    json_t *object = JSON_MEMBERS({"name", json_text(event->info.symbol)},
                                  {"code", json_integer(event->info.event_code)},
                                  {"description", json_text(event->info.long_descr)},
                                  {"units", json_text_or_null(event->info.units)},
                                  {"available", json_boolean(event->is_available)},
                                  {"reason", json_text_or_null(event->why_missing)},
                                  {"estimate", json_boolean(event->is_estimate)},
                                  {"note", json_text_or_null(event_caveat(event))});

    if (IS_PRESET(event->code))
        put_definition(object, event);
    return object;
}

struct event_walk walk_presets(void)
{
    return (struct event_walk){PAPI_PRESET_MASK, 0, PAPI_ENUM_FIRST, PAPI_ENUM_EVENTS};
}

struct event_walk walk_user_events(void)
{
    return (struct event_walk){PAPI_UE_MASK, 0, PAPI_ENUM_FIRST, PAPI_ENUM_EVENTS};
}

struct event_walk walk_natives(int component)
{
    return (struct event_walk){PAPI_NATIVE_MASK, component, PAPI_ENUM_FIRST, PAPI_ENUM_EVENTS};
}

struct event_walk walk_masks(const struct event *native)
{
    return (struct event_walk){native->code, native->info.component_index, PAPI_NTV_ENUM_UMASKS,
                               PAPI_NTV_ENUM_UMASKS};
}

bool walk_on(struct event_walk *walk)
{
    int modifier = walk->modifier;

    walk->modifier = walk->later_modifier;
    /* Presets are listed even if the backend is disabled, each with that as its reason. */
    if (IS_PRESET(walk->code))
        return PAPI_enum_event(&walk->code, modifier) == PAPI_OK;
    return PAPI_enum_cmp_event(&walk->code, modifier, walk->component) == PAPI_OK;
}
