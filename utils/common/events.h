/* Walking through events and finding out what each is worth on this machine. */
#ifndef TALLY_UTILS_EVENTS_H
#define TALLY_UTILS_EVENTS_H

#include <jansson.h>
#include <papi.h>
#include <stdbool.h>

/* How hard to test an event: the library opens it, or it must also join an event set. */
enum event_test { TEST_BY_OPENING, TEST_BY_ADDING };

struct event {
    int code;
    PAPI_event_info_t info;
    bool is_available, is_derived, is_estimate;
    char why_missing[PAPI_HUGE_STR_LEN]; /* "" if it is available */
};

void inspect_event(int code, enum event_test test, struct event *event);

/* Exits if no event has the name. */
void inspect_named_event(const char *name, enum event_test test, struct event *event);

/* What to bear in mind about an available event; "" if nothing. */
const char *event_caveat(const struct event *event);

json_t *event_json(const struct event *event);

/* for (struct event_walk walk = walk_presets(); walk_on(&walk);) visits each walk.code. */
struct event_walk {
    int code, component;
    int modifier, later_modifier;
};

struct event_walk walk_presets(void);
struct event_walk walk_user_events(void);
struct event_walk walk_natives(int component);
struct event_walk walk_masks(const struct event *native);
bool walk_on(struct event_walk *walk);

#endif
