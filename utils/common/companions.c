#include "companions.h"

#include "heap.h"
#include "json_output.h"
#include "program.h"

struct given_events resolve_given_events(char *const *names)
{
    struct given_events given = {0};
    int set = create_set();

    while (names[given.count])
        given.count++;
    given.codes = allocate((size_t)given.count, sizeof *given.codes);
    for (int i = 0; i < given.count; i++) {
        require(PAPI_event_name_to_code(names[i], &given.codes[i]), "cannot find an event");
        require(PAPI_add_event(set, given.codes[i]), "cannot count the given events");
    }
    discard_set(&set);
    return given;
}

/* A fresh set each time, since a trial binds an empty one to a component. */
bool can_join(const struct given_events *given, int code)
{
    int set = create_set();

    for (int i = 0; i < given->count; i++)
        require(PAPI_add_event(set, given->codes[i]), "cannot count the given events");
    bool has_joined = PAPI_add_event(set, code) == PAPI_OK;
    discard_set(&set);
    return has_joined;
}

bool can_join_in_some_form(const struct given_events *given, const struct event *event)
{
    if (can_join(given, event->code))
        return true;
    if (IS_PRESET(event->code))
        return false;
    for (struct event_walk walk = walk_masks(event); walk_on(&walk);)
        if (can_join(given, walk.code))
            return true;
    return false;
}

json_t *companion_json(const struct given_events *given, const struct event *event)
{
    json_t *object = event_json(event);
    struct event mask;

    if (IS_PRESET(event->code))
        return object;
    json_t *masks = json_array();
    for (struct event_walk walk = walk_masks(event); walk_on(&walk);)
        if (can_join(given, walk.code)) {
            inspect_event(walk.code, TEST_BY_OPENING, &mask);
            json_push(masks, event_json(&mask));
        }
    json_put(object, "masks", masks);
    return object;
}
