#include "regions/teams.h"

#include "regions/recorders.h"

#include <sys/mman.h>

/* The next entry of a thread's log. */
struct cursor {
    const struct log *log;
    int index;
    int64_t begin_ns;
};

static const struct path *leader_above(const struct path *path)
{
    const struct path *above = path->is_hung ? path->under : path->parent;

    return above->parent ? above->team.leader : NULL;
}

/* The table has more places than there are paths. */
static void join_team(struct path *path, struct path **table, size_t places)
{
    size_t place = (uintptr_t)leader_above(path) / sizeof *path;

    for (const char *at = path->name; *at; at++)
        place = place * 1000003 + (unsigned char)*at;
    for (place %= places; table[place] && (leader_above(table[place]) != leader_above(path) ||
                                           strcmp(table[place]->name, path->name) != 0);)
        place = (place + 1) % places;
    table[place] = table[place] ? table[place] : path;
    path->team.leader = table[place];
    table[place]->team.size += path->calls > 0;
    table[place]->team.total_ns += path->time.sum;
}

/* The main thread goes first, since workers' paths hang under its own. */
static void form_teams(struct path **table, size_t places)
{
    for (int is_main = 1; is_main >= 0; is_main--)
        for (struct recorder *recorder = recorders_first(); recorder; recorder = recorder->next)
            for (struct path *path = recorder->paths.root.next;
                 recorder->is_main == is_main && path; path = path->next)
                join_team(path, table, places);
}

/* Moves to the next entry, or to the end of time. A log has readings among its entries. */
static void step(struct cursor *cursor)
{
    while (++cursor->index < cursor->log->count && !log_item(cursor->log, cursor->index)->path)
        continue;
    cursor->begin_ns = cursor->index < cursor->log->count
                           ? log_item(cursor->log, cursor->index)->begin_ns
                           : INT64_MAX;
}

static void sift_down(struct cursor *heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].begin_ns < heap[child].begin_ns;
        if (heap[at].begin_ns <= heap[child].begin_ns)
            return;
        struct cursor later = heap[at];
        heap[at] = heap[child];
        heap[child] = later;
    }
}

/* Takes the entries of all threads in the order in which they began. */
static void merge_logs(struct cursor *heap)
{
    size_t count = 0;

    for (struct recorder *recorder = recorders_first(); recorder; recorder = recorder->next) {
        heap[count] = (struct cursor){&recorder->log, -1, 0};
        step(&heap[count++]);
    }
    for (size_t at = count / 2; at--;)
        sift_down(heap, count, at);
    for (; count && heap->begin_ns != INT64_MAX; step(heap), sift_down(heap, count, 0)) {
        const struct logged *entry = log_item(heap->log, heap->index);
        struct team *team = &entry->path->team.leader->team;
        int64_t end_ns = entry->begin_ns + entry->values[0];
        int64_t from_ns =
            entry->begin_ns > team->covered_until_ns ? entry->begin_ns : team->covered_until_ns;

        team->listed_ns += entry->values[0];
        if (end_ns > from_ns) {
            team->covered_ns += end_ns - from_ns;
            team->covered_until_ns = end_ns;
        }
    }
}

/* exit may have been called by a handler that interrupted malloc, so this maps its memory. */
void teams_measure(void)
{
    size_t threads = 0, places = 1;

    for (struct recorder *recorder = recorders_first(); recorder; recorder = recorder->next) {
        threads++;
        places += 2 * (size_t)recorder->paths.count;
    }
    size_t size = threads * sizeof(struct cursor) + places * sizeof(struct path *);
    struct cursor *heap =
        threads < 2 ? MAP_FAILED
                    : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (heap == MAP_FAILED)
        return;
    form_teams((void *)(heap + threads), places);
    merge_logs(heap);
    munmap(heap, size);
}
