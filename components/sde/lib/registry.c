#include "registry.h"

#include "base/notice.h"
#include "base/text.h"

enum { BUCKETS = 1 << 16 };

int _sde_be_verbose, _sde_debug;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int saved_errno;
static atomic_uint changes;

/* Lists only grow, and a record is complete before it joins one, so readers need no lock. */
static _Atomic(struct sde_event *) buckets[BUCKETS], first, *end = &first;
static _Atomic(struct library *) libraries;
static int event_count;

void registry_lock(void)
{
    int caller_errno = errno;

    pthread_mutex_lock(&mutex);
    saved_errno = caller_errno;
}

int registry_unlock(int result)
{
    int caller_errno = saved_errno;

    changes++;
    pthread_mutex_unlock(&mutex);
    errno = caller_errno;
    return result;
}

unsigned registry_changes(void)
{
    return changes;
}

int sde_fail(int code, const char *name, const char *cause)
{
    if (_sde_be_verbose || _sde_debug)
        notice_write((const char *[]){"libsde: ", name ? name : "", name ? ": " : "", cause, NULL});
    return code;
}

/* FNV-1a, blind to blanks and letter case. */
static _Atomic(struct sde_event *) *bucket_of(const char *name)
{
    uint32_t hash = 0x811c9dc5;

    for (; *name; name++)
        if (!strchr(BLANKS, *name))
            hash = (hash ^ ((unsigned char)*name | 0x20)) * 0x01000193;
    return &buckets[(hash ^ hash >> 16) % BUCKETS];
}

static struct sde_event *find_exactly(const char *full_name)
{
    struct sde_event *event = *bucket_of(full_name);

    while (event && text_compare_unspaced(event->name, full_name, false) != 0)
        event = event->next_in_bucket;
    return event;
}

struct sde_event *registry_find(const char *full_name)
{
    struct sde_event *found = find_exactly(full_name);
    int matches = 0;

    if (found)
        return found;
    for (struct sde_event *event = *bucket_of(full_name); event; event = event->next_in_bucket)
        if (text_compare_unspaced(event->name, full_name, true) == 0) {
            found = event;
            matches++;
        }
    return matches == 1 ? found : NULL;
}

static bool spell(char full_name[MAX_SDE_NAME + 1], const struct library *library, const char *name,
                  const char *suffix)
{
    return library && name && name[strspn(name, BLANKS)] &&
           snprintf(full_name, MAX_SDE_NAME + 1, SDE_PREFIX "%s::%.*s%s", library->name,
                    MAX_SDE_NAME, name, suffix) <= MAX_SDE_NAME;
}

struct sde_event *registry_published(const struct library *library, const char *name)
{
    char full_name[MAX_SDE_NAME + 1];
    struct sde_event *event = spell(full_name, library, name, "") ? find_exactly(full_name) : NULL;

    return event && event->source != WITHDRAWN ? event : NULL;
}

struct sde_event *registry_first(void)
{
    return first;
}

static void init_contents_lock(struct sde_event *event)
{
    event->contents_lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
}

int registry_record(struct library *library, const char *name, const char *suffix,
                    struct sde_event **event)
{
    char full_name[MAX_SDE_NAME + 1];

    if (!spell(full_name, library, name, suffix))
        return sde_fail(SDE_EINVAL, NULL,
                        "an event needs a handle, and a name of at most 1000 characters in all");
    if ((*event = find_exactly(full_name)))
        return SDE_OK;
    if (event_count == MAX_SDE_EVENTS)
        return sde_fail(SDE_ENOMEM, full_name, "a process may use at most 1,048,576 names");
    struct sde_event *fresh = *event = calloc(1, sizeof *fresh + strlen(full_name) + 1);
    if (!fresh)
        return sde_fail(SDE_ENOMEM, full_name, "out of memory");
    memcpy(fresh->name, full_name, strlen(full_name) + 1);
    init_contents_lock(fresh);
    fresh->alarm_at = LLONG_MAX;
    fresh->kind = TALLY_VALUE_MAY_FALL;
    fresh->library = library;
    fresh->next_in_bucket = *bucket_of(full_name);
    *bucket_of(full_name) = fresh;
    *end = *library->end = fresh;
    end = &fresh->next;
    library->end = &fresh->next_in_library;
    event_count++;
    return SDE_OK;
}

static struct library *find_library(const char *name)
{
    struct library *found = libraries;

    while (found && text_compare_unspaced(found->name, name, false) != 0)
        found = found->next;
    return found;
}

papi_handle_t papi_sde_init(const char *library)
{
    if (!library || !library[strspn(library, BLANKS)] ||
        strnlen(library, MAX_SDE_NAME) == MAX_SDE_NAME) {
        sde_fail(SDE_EINVAL, NULL, "a library needs a name of less than 1000 characters");
        return NULL;
    }
    /* A callback may ask, while a withdrawal holds the lock and waits for it. */
    struct library *found = find_library(library);
    if (found)
        return found;
    registry_lock();
    found = find_library(library);
    if (!found && (found = calloc(1, sizeof *found + strlen(library) + 1))) {
        memcpy(found->name, library, strlen(library) + 1);
        found->end = &found->first;
        found->next = libraries;
        libraries = found;
    }
    registry_unlock(SDE_OK);
    return found;
}

static void before_fork(void)
{
    registry_lock();
    for (struct sde_event *event = first; event; event = event->next)
        if (event->source == RECORDER || event->source == COUNTING_SET)
            contents_lock(event);
}

static void in_parent(void)
{
    for (struct sde_event *event = first; event; event = event->next)
        if (event->source == RECORDER || event->source == COUNTING_SET)
            contents_unlock(event);
    registry_unlock(SDE_OK);
}

/* The threads that were reading did not come along, and this one has another id. */
static void in_child(void)
{
    for (struct sde_event *event = first; event; event = event->next) {
        init_contents_lock(event);
        event->readers = 0;
    }
    registry_unlock(SDE_OK);
}

__attribute__((constructor)) static void prepare(void)
{
    _sde_be_verbose |= environment_flag("PAPI_VERBOSE", false);
    pthread_atfork(before_fork, in_parent, in_child);
}
