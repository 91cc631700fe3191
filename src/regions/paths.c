#include "regions/paths.h"

#include "platform/process.h"
#include "platform/signals.h"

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
    struct path **bucket = bucket_of(paths, path->under, path->name);

    path->next_in_bucket = *bucket;
    *bucket = path;
}

static bool grow(struct paths *paths)
{
    size_t capacity = paths->capacity ? 2 * (size_t)paths->capacity : 16;
    struct path **buckets = capacity <= INT_MAX ? calloc(capacity, sizeof(struct path *)) : NULL;

    if (!buckets)
        return false;
    free(paths->buckets);
    paths->buckets = buckets;
    paths->capacity = (int)capacity;
    for (struct path *path = paths->root.next; path; path = path->next)
        put_in_bucket(paths, path);
    return true;
}

void path_clear_statistics(struct path *path)
{
    path->calls = path->unclosed_calls = path->slow_ns = path->paused_ns = 0;
    path->is_torn = false;
    path->sums = (struct tally_region_sums){0};
    path->timeline.deadline_ns = INT64_MIN;
    path->timeline.width_ns = path->timeline.count = 0;
    path->time = (struct statistic){.min = LLONG_MAX, .max = LLONG_MIN};
    for (int i = 0; i < plan.event_count; i++) {
        path->events[i] = path->time;
        path->coverage[i] = (struct coverage){0};
        path->carried_counts[i] = 0;
    }
    for (int i = 0; i < plan.event_count * plan.core_type_count; i++)
        path->carried_shares[i] = path->shares[i] = (struct share){0};
}

size_t path_size(void)
{
    size_t events = (size_t)plan.event_count, shares = events * (size_t)plan.core_type_count;

    return sizeof(struct path) + 2 * shares * sizeof(struct share) + sizeof(long long) +
           events * (2 * sizeof(long long) + sizeof(struct statistic) + sizeof(struct coverage));
}

void path_point_to_arrays(struct path *path)
{
    size_t events = (size_t)plan.event_count, shares = events * (size_t)plan.core_type_count;

    path->carried_counts = (long long *)(path + 1);
    path->events = (struct statistic *)(path->carried_counts + events);
    path->coverage = (struct coverage *)(path->events + events);
    path->carried_shares = (struct share *)(path->coverage + events);
    path->shares = path->carried_shares + shares;
    path->listed_values = (long long *)(path->shares + shares);
}

static struct path *create_path(struct paths *paths, struct path *parent, const struct path *under,
                                const char *name)
{
    size_t name_size = strlen(name) + 1;
    struct path *path =
        paths->count < paths->capacity || grow(paths) ? calloc(1, path_size() + name_size) : NULL;

    if (!path)
        return NULL;
    path->parent = parent;
    path->under = under;
    path->depth = parent->depth + 1;
    path_point_to_arrays(path);
    path->name = memcpy((char *)path + path_size(), name, name_size);
    path->literal = process_holds_constant(name) ? name : NULL;
    path_clear_statistics(path);
    put_in_bucket(paths, path);
    paths->count++;
    (paths->last ? paths->last : &paths->root)->next = path;
    paths->last = path;
    return path;
}

static struct path *find(const struct paths *paths, const struct path *under, const char *name)
{
    struct path *path = paths->count ? *bucket_of(paths, under, name) : NULL;

    while (path && (path->under != under || !path_is_named(path, name)))
        path = path->next_in_bucket;
    return path;
}

/* A handler that jumped out of malloc would leave the heap locked. */
static struct path *find_or_create(struct paths *paths, struct path *parent,
                                   const struct path *under, const char *name)
{
    struct path *path = find(paths, under, name);
    sigset_t mask;

    if (path)
        return path;
    signals_block(&mask);
    path = create_path(paths, parent, under, name);
    signals_restore(&mask);
    return path;
}

struct path *paths_child(struct paths *paths, struct path *parent, const char *name)
{
    return find_or_create(paths, parent, parent, name);
}

/* A worker's paths at the very top hang under its own root, since the main thread may come later.
 */
static const struct path *as_key(const struct paths *paths, const struct path *main_path)
{
    return main_path && main_path->parent ? main_path : &paths->root;
}

struct path *paths_hang(struct paths *paths, const struct path *main_open, const char *name,
                        enum tally_region_kind kind)
{
    const struct path *under = main_open;

    for (const struct path *open = main_open; open && open->parent; open = open->parent)
        if (strcmp(open->name, name) == 0 ||
            (kind >= TALLY_REGION_PARALLEL && open->kind >= TALLY_REGION_PARALLEL) ||
            find(paths, as_key(paths, open->parent), open->name))
            under = open->parent;
    struct path *path = find_or_create(paths, &paths->root, as_key(paths, under), name);
    if (!path)
        return NULL;
    path->is_hung = true;
    path->main_seen[1] = path->calls ? path->main_seen[0] : main_open;
    path->main_seen[0] = main_open;
    return path;
}
