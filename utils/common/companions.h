/* Finding out which events can be counted together with some given ones. */
#ifndef TALLY_UTILS_COMPANIONS_H
#define TALLY_UTILS_COMPANIONS_H

#include "events.h"

struct given_events {
    int *codes;
    int count;
};

/* The names end with NULL. Exits unless they can be counted together. The caller frees codes. */
struct given_events resolve_given_events(char *const *names);

/* Goes on to the next of an event's unit masks that can join them. A preset has none. */
bool next_joining_mask(const struct given_events *given, struct event_walk *masks,
                       struct event *mask);

/* Some native events count only with a unit mask. */
bool can_join_in_some_form(const struct given_events *given, const struct event *event);

/* The event, with "masks" for those of a native event's unit masks that can join. */
json_t *companion_json(const struct given_events *given, const struct event *event);

#endif
