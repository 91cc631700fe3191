/* Native events get their codes here, in order of first use. The caller holds the library's lock.
 */
#ifndef TALLY_EVENTS_NATIVES_H
#define TALLY_EVENTS_NATIVES_H

#include "core/registry/component.h"

enum { MAX_EVENT_NAME = PAPI_HUGE_STR_LEN - 1 };

struct native {
    struct tally_native_event event;
    int code;
    int component;
    const struct tally_component *owner; /* the same, for calls that hold no lock */
    /* Its place in the listing, which holds only events that open. */
    bool is_listed, masks_are_listed;
    struct native *parent, *next, *first_mask;
};

/* Its component may change it during a read on another thread. */
ALWAYS_INLINE unsigned native_kind(const struct native *native)
{
    return __atomic_load_n(&native->event.kind, __ATOMIC_RELAXED);
}

static inline bool native_has_core_type(const struct native *native, int core_type)
{
    return event_core_types(&native->event) >> core_type & 1;
}

/* How many of the first kinds of core cover those bits. It is 1 except on a hybrid CPU. */
static inline int core_type_count(unsigned core_types)
{
    return 32 - __builtin_clz(core_types | 1);
}

/* Finds a trimmed name of the form [component:::]event. */
int native_find(const char *name, struct native **native);

/* NULL if the code is not that of a native event. */
struct native *native_of(int code);

/* Opens the event for the calling thread, and closes it again. */
int native_try(const struct native *native);

/* For an event that may have changed since it was found. PAPI_ENOEVNT if it is absent just now. */
int native_refresh(const struct native *native);

/* The backend's events are listed once. Those of other components come and go. */
struct native *native_first_listed(int component);
void native_list_once(int component);
struct native *native_first_mask(struct native *parent);

void natives_forget(void);

#endif
