#ifndef TALLY_EVENTS_SUGGESTION_H
#define TALLY_EVENTS_SUGGESTION_H

/* Adds "did you mean" to the cause of a failed look-up, if a name is near enough. Returns status.
 */
int suggest_event(int status, const char *name);

#endif
