/* The events that the model knows, and the work that makes them count. */
#ifndef TALLY_CTESTS_CORE_MODEL_SOURCES_H
#define TALLY_CTESTS_CORE_MODEL_SOURCES_H

#include <stdbool.h>

enum source { PAGES, INSTRUCTIONS, STEPS, BYTES, LEVEL, SOURCE_COUNT };
enum { MAX_KNOWN_EVENTS = 8 };

struct known_event {
    const char *name;
    const char *component; /* NULL for the backend */
    enum source source;
};

/* Those that this machine and build count exactly. sources_prepare finds them. */
extern struct known_event known_events[MAX_KNOWN_EVENTS];
extern int known_event_count;

/* One that the kernel refuses here, or 0. */
extern int uncountable_preset;

/*
 * How far each source has come, by two clocks: one that never gains on the truth and one that never
 * lags. They differ only for page faults, which the calls themselves may take.
 */
struct moment {
    long long least[SOURCE_COUNT], most[SOURCE_COUNT];
};

void sources_prepare(void);
void sources_work(int amount);

/* Switches off all of the thread's events, as another library may, but not the truth's. */
void sources_switch_events_off(void);

struct moment sources_now(void);

#endif
