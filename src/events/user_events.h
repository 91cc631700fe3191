/*
 * The definitions in the files PAPI_CSV_EVENT_FILE and PAPI_USER_EVENTS_FILE. The caller holds the
 * library's lock.
 */
#ifndef TALLY_EVENTS_USER_EVENTS_H
#define TALLY_EVENTS_USER_EVENTS_H

#include "events/user_line.h"

enum { MAX_USER_NESTING = 32, USER_PREFIXES_SIZE = 2048 };

struct user_event {
    struct user_line line;
    int code; /* under PAPI_UE_MASK, unless it redefines a preset */
    const char *path;
    int line_number;
    bool has_mistake;
    char *mistake; /* in words; NULL if memory ran out */
    bool is_announced, is_being_checked;
    int nesting;                      /* 1 if no term is defined in the file; 0 until checked */
    struct user_expansion *expansion; /* one block, made on first use */
};

/* Whether the environment names a file. It needs no lock. */
bool user_events_are_named(void);

/* Mistakes go to stderr, and never fail the init. Only a shortage does. */
int user_events_load(void);
void user_events_forget(void);

/* The components that the definitions name, as " NAME:::" for each. */
const char *user_events_prefixes(void);

/* Whether a preset that the files do not define is unavailable. */
bool user_events_replace_presets(void);

/* These give NULL if the file has no such definition. The code may be a preset's. */
struct user_event *user_event_find(const char *name);
struct user_event *user_event_of(int code);

/* Puts the file and the line before the noted cause, and yields the status. */
int user_event_blame(const struct user_event *event, int status);

/* Writes the noted cause to stderr, once for each event. */
void user_event_announce(struct user_event *event);

/* Why the file as a whole could not be read, or NULL. */
const char *user_events_failure(void);

#endif
