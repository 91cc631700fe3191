/* Any event as a formula over native ones. The caller holds the library's lock. */
#ifndef TALLY_EVENTS_EVENT_H
#define TALLY_EVENTS_EVENT_H

#include "events/definition.h"

int event_find(const char *name, int *code);

/* Refuses a code that names no event. */
int event_check_code(int code);

/* These two need a code that passed the check. */
const char *event_name(int code);
int event_component(int code);

/* Returns PAPI_ENOEVNT to be offered the next definition, if there is one. */
typedef int definition_user(const struct definition *definition, void *context);

/* Offers an event's definitions, best first. A failure keeps the cause of the best one. */
int event_offer_definitions(int code, definition_user *use, void *context);

/* Finds the definition that opens on this machine. The result pointer may be NULL. */
int event_find_countable(int code, struct definition *definition);

#endif
