/* perf's ways to write events, where they go beyond the library's names. */
#ifndef TALLY_PERF_EVENTS_H
#define TALLY_PERF_EVENTS_H

/* A new list, in which {a,b}:u has become a:u,b:u. Exits if a brace has no partner. */
char *without_groups(const char *list);

/* The terms that say what to do with an event, and not which it is. The strings are new, or NULL.
 */
struct event_terms {
    char *event; /* without them: cycles/period=9/u is cycles:u */
    char *period, *frequency, *name;
};

struct event_terms take_terms(const char *text);
void free_terms(struct event_terms *terms);

#endif
