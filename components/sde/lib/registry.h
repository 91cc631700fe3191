/* The events that libraries have published. A name, once used, keeps its record for good. */
#ifndef TALLY_SDE_LIB_REGISTRY_H
#define TALLY_SDE_LIB_REGISTRY_H

#include "base/value.h"
#include "provider.h"

#include <errno.h>
#include <pthread.h>
#include <sde_lib.h>

enum { MAX_SDE_NAME = 1000, MAX_SDE_EVENTS = 1 << 20 };

enum source {
    WITHDRAWN,
    VARIABLE,
    CALLBACK,
    CREATED,
    GROUP,
    RECORDER,
    RECORDED_COUNT,
    QUANTILE,
    COUNTING_SET
};

/* Where an event's value comes from. It changes only while the event is withdrawn. */
struct publication {
    enum source source;
    unsigned kind;
    int type; /* PAPI_SDE_ type, a group's operation, or a quantile's number of quarters */
    bool is_writable;
    void *pointer; /* the variable, the callback's argument, or the recorder */
    papi_sde_fptr_t callback;
    size_t item_size; /* of a recorder */
    papi_sde_cmpr_fptr_t compare;
};

struct membership {
    struct sde_event *group, *member;
    _Atomic(struct membership *) next;
    struct membership *next_of_member;
};

struct description {
    struct description *earlier;
    char text[];
};

struct library {
    struct library *next;
    struct sde_event *first, **end;
    char name[];
};

struct sde_event {
    /* A created counter's value, or a recorder's number of values. */
    atomic_llong count;
    atomic_llong alarm_at, alarm_period;
    _Atomic pid_t alarm_thread;
    atomic_int alarm_signal;
    _Atomic(void *) alarm_owner;

    _Atomic(enum source) source;
    atomic_uint kind, era;
    atomic_int readers;
    struct publication as;
    pid_t publisher;
    long long offset;   /* the total of the name's earlier publications */
    atomic_llong final; /* the same, once this one is withdrawn too */
    atomic_bool has_final;
    long long exported; /* the part of the total that tally stat has */
    _Atomic(const char *) description;
    struct description *descriptions;

    _Atomic(struct membership *) members;
    struct membership *last_member, *memberships;

    pthread_mutex_t contents_lock;
    void *contents; /* a recorder's or counting set's */
    int saved_errno;

    _Atomic(struct sde_event *) next_in_bucket, next;
    struct sde_event *next_in_library;
    struct library *library;
    char name[];
};

/* Guards publishing and withdrawing. Unlocking puts errno back, and returns the result. */
void registry_lock(void);
int registry_unlock(int result);

/* How often the lock was given up. While that stands still, nothing was published or withdrawn. */
unsigned registry_changes(void);

/* Explains an error on stderr if the user asked, and returns the code. The name may be NULL. */
int sde_fail(int code, const char *name, const char *cause);

/* These need no lock. The first is as in provider.h; the second is exact, and for published ones.
 */
struct sde_event *registry_find(const char *full_name);
struct sde_event *registry_published(const struct library *library, const char *name);
struct sde_event *registry_first(void);

/* Finds or makes the record of NAME + SUFFIX. It needs the lock. */
int registry_record(struct library *library, const char *name, const char *suffix,
                    struct sde_event **event);

/* False in a signal handler that interrupted the holder. Unlocking puts errno back. */
static inline bool contents_lock(struct sde_event *event)
{
    if (pthread_mutex_lock(&event->contents_lock) != 0)
        return false;
    event->saved_errno = errno;
    return true;
}

static inline void contents_unlock(struct sde_event *event)
{
    errno = event->saved_errno;
    pthread_mutex_unlock(&event->contents_lock);
}

#endif
