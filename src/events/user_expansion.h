/* A user's definition as arithmetic over native events. The caller holds the library's lock. */
#ifndef TALLY_EVENTS_USER_EXPANSION_H
#define TALLY_EVENTS_USER_EXPANSION_H

#include "events/user_events.h"

struct user_expansion {
    struct definition definition;
    struct formula formula;
    struct fraction fraction;
    bool is_as_written; /* its terms are the line's own, one for one */
};

/* Makes event->expansion, unless that is there already. */
int user_event_expand(struct user_event *event);

#endif
