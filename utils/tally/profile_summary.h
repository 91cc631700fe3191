/* What each report of a recording opens with: the event, its source, and what spoils it. */
#ifndef TALLY_COMMAND_PROFILE_SUMMARY_H
#define TALLY_COMMAND_PROFILE_SUMMARY_H

#include "profile.h"

#include <jansson.h>

/* A new string. It is made from the event's numbers if the file has no name for it. */
char *recorded_event_name(const struct recorded_event *event);

/* The facts as numbers, and again as sentences: "description" and the array "notes". */
json_t *profile_summary(const struct profile *profile, const struct event_profile *event,
                        const char *path);

#endif
