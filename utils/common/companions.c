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

/* A fresh set each time, since the first event that is added binds a set to its component. */
static bool can_join(const struct given_events *given, int code)
{
    int set = create_set();

    for (int i = 0; i < given->count; i++)
        require(PAPI_add_event(set, given->codes[i]), "cannot count the given events");
    bool has_joined = PAPI_add_event(set, code) == PAPI_OK;
    discard_set(&set);
    return has_joined;
}

bool next_joining_mask(const struct given_events *given, struct event_walk *masks,
                       struct event *mask)
{
    while (!IS_PRESET(masks->code) && walk_on(masks))
        if (can_join(given, masks->code)) {
            inspect_event(masks->code, TEST_BY_OPENING, mask);
            return true;
        }
    return false;
}

bool can_join_in_some_form(const struct given_events *given, const struct event *event)
{
    struct event_walk masks = walk_masks(event);
    struct event mask;

    return can_join(given, event->code) || next_joining_mask(given, &masks, &mask);
}

json_t *companion_json(const struct given_events *given, const struct event *event)
{
    json_t *object = event_json(event);
    struct event mask;

    if (!IS_PRESET(event->code))
        json_put(object, "masks", json_array());
    for (struct event_walk masks = walk_masks(event); next_joining_mask(given, &masks, &mask);)
        json_push(json_object_get(object, "masks"), event_json(&mask));
    return object;
}
