/* What the manual says of event sets, as plainly as it can be said. It never calls the library. */
#ifndef TALLY_CTESTS_CORE_MODEL_MODEL_H
#define TALLY_CTESTS_CORE_MODEL_MODEL_H

#include "core/model/sources.h"

enum { MAX_MODEL_SETS = 5, NO_COMPONENT = -1 };

struct bounds {
    long long low, high;
};

/* A call takes effect at some time between these. */
struct call_time {
    struct moment before, after;
};

struct model_entry {
    const struct known_event *event;
    struct bounds total; /* while the set runs, what it counts on from */
};

struct model_set {
    bool exists, is_running, multiplexes, is_attached, inherits;
    int handle, component, size;
    struct model_entry entries[MAX_KNOWN_EVENTS];
    struct call_time since;
};

extern struct model {
    bool is_initialized;
    bool backend_inherits;
    struct model_set sets[MAX_MODEL_SETS];
} model;

/* NULL if the handle is stale. The calls below take that for a set too. */
struct model_set *model_find(int handle);

/* Each returns the code that the library must give, and changes the model if that is PAPI_OK. */
int model_destroy(struct model_set *set);
int model_cleanup(struct model_set *set);
int model_bind(struct model_set *set, int component);
int model_add(struct model_set *set, const struct known_event *event, int component);
int model_remove(struct model_set *set, const struct known_event *event);
int model_multiplex(struct model_set *set);
int model_attach(struct model_set *set, bool attaches);
int model_inherit(struct model_set *set, bool inherits);
int model_start(struct model_set *set, const struct call_time *time);
int model_stop(struct model_set *set, const struct call_time *time);
int model_reset(struct model_set *set, const struct call_time *time);
int model_write(struct model_set *set, const struct call_time *time, const long long *values);

int model_may_change(const struct model_set *set);
int model_may_read(const struct model_set *set);
int model_state(const struct model_set *set);
struct bounds model_value(const struct model_set *set, int position, const struct call_time *time);

/* The result of what the backend cannot do. */
int model_unsupported(void);

#endif
