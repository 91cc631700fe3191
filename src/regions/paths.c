#include "regions/paths.h"

#include "platform/process.h"
#include "regions/plan.h"

#include <stdlib.h>
#include <string.h>

/* FNV-1a. */
static struct path **bucket_of(const struct paths *paths, const struct path *parent,
                               const char *name)
{
    uint64_t hash = 0xcbf29ce484222325 ^ (uintptr_t)parent;

    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3;
    return &paths->buckets[(hash ^ hash >> 32) & (unsigned)(paths->capacity - 1)];
}

static void put_in_bucket(struct paths *paths, struct path *path)
{
    struct path **bucket = bucket_of(paths, path->parent, path->name);

    path->next_in_bucket = *bucket;
    *bucket = path;
}

static bool grow(struct paths *paths)
{
    size_t capacity = paths->capacity ? 2 * (size_t)paths->capacity : 16;
    struct path **all = capacity <= INT_MAX ? calloc(2 * capacity, sizeof(struct path *)) : NULL;

    if (!all)
        return false;
    struct path **old = paths->all;
    paths->all = all;
    paths->buckets = all + capacity;
    paths->capacity = (int)capacity;
    for (int i = 0; i < paths->count; i++)
        put_in_bucket(paths, all[i] = old[i]);
    free(old);
    return true;
}

void path_clear_statistics(struct path *path)
{
    path->calls = path->unclosed_calls = path->slow_ns = path->paused_ns = 0;
    path->time = (struct statistic){.min = LLONG_MAX, .max = LLONG_MIN};
    for (int i = 0; i < plan.event_count; i++) {
        path->events[i] = path->time;
        path->coverage[i] = (struct coverage){0};
        path->begin_counts[i] = 0;
    }
}

static struct path *create_path(struct path *parent, const char *name)
{
    size_t events = (size_t)plan.event_count, name_size = strlen(name) + 1;
    struct path *path =
        malloc(sizeof *path + name_size +
               events * (sizeof(long long) + sizeof(struct statistic) + sizeof(struct coverage)));

    if (!path)
        return NULL;
    *path = (struct path){.parent = parent, .depth = parent->depth + 1};
    path->begin_counts = (long long *)(path + 1);
    path->events = (struct statistic *)(path->begin_counts + events);
    path->coverage = (struct coverage *)(path->events + events);
    path->name = memcpy(path->coverage + events, name, name_size);
    path->literal = process_holds_constant(name) ? name : NULL;
    path_clear_statistics(path);
    return path;
}

struct path *paths_child(struct paths *paths, struct path *parent, const char *name)
{
    struct path *path = paths->count ? *bucket_of(paths, parent, name) : NULL;

    while (path && (path->parent != parent || !path_is_named(path, name)))
        path = path->next_in_bucket;
    if (path)
        return path;
    if ((paths->count == paths->capacity && !grow(paths)) || !(path = create_path(parent, name)))
        return NULL;
    path->index = paths->count;
    paths->all[paths->count++] = path;
    put_in_bucket(paths, path);
    return path;
}
