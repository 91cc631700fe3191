/* Parallel regions of a runtime with OpenMP's interface for tools, such as LLVM's and Intel's. */
#include "run.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* GCC has no omp-tools.h. These are the specification's numbers and layouts. */
enum { PARALLEL_BEGIN = 3, PARALLEL_END = 4, TASK_CREATE = 5, IMPLICIT_TASK = 7, SYNC_REGION = 23 };
enum { SCOPE_BEGIN = 1, INITIAL_TASK = 1, EXPLICIT_TASK = 4, LEAGUE = 0x40000000 };
enum { IMPLICIT_BARRIER = 2, LAST_PLAIN_BARRIER = 4, LOOP_BARRIER = 8, CLOSING_BARRIER = 9 };

union tool_data {
    uint64_t value;
    void *pointer;
};

typedef any_function *lookup_function(const char *name);

struct tool {
    int (*initialize)(lookup_function *lookup, int device, union tool_data *data);
    void (*finalize)(union tool_data *data);
    union tool_data data;
};

struct member {
    struct team *team;
    struct tally_region_sums *wait;
    int64_t arrival_ns; /* at the closing barrier; 0 before */
    bool is_at_inner_barrier;
};

struct team {
    const struct site *site;
    const void *caller;
    unsigned size;
    struct member members[];
};

THREAD_LOCAL struct site *ompt_next_site;

static int64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void on_parallel_begin(union tool_data *task, const void *frame, union tool_data *parallel,
                              unsigned size, int flags, const void *caller)
{
    /* The return address may be the first of the next function. */
    const struct site *site = ompt_next_site ? ompt_next_site
                              : caller       ? site_at((const char *)caller - 1)
                                             : NULL;
    struct team *team =
        site && !(flags & LEAGUE) ? calloc(1, sizeof *team + size * sizeof *team->members) : NULL;

    (void)task;
    (void)frame;
    ompt_next_site = NULL;
    if (team)
        *team = (struct team){site, caller, size};
    parallel->pointer = team;
}

static void on_implicit_task(int endpoint, union tool_data *parallel, union tool_data *task,
                             unsigned size, unsigned index, int flags)
{
    (void)size;
    if (flags & INITIAL_TASK)
        return;
    if (endpoint == SCOPE_BEGIN) {
        struct team *team = parallel ? parallel->pointer : NULL;
        task->pointer = team && index < team->size ? &team->members[index] : NULL;
        if (!task->pointer)
            return;
        team->members[index].team = team;
        tally_region_begin(team->site->work_name, TALLY_REGION_PARALLEL);
    } else if (task->pointer) {
        /* A team of one has no barrier. */
        PAPI_hl_region_end(((struct member *)task->pointer)->team->site->work_name);
        task->pointer = NULL;
    }
}

/*
 * A worker hears that the closing barrier has ended only when it is next wanted. So it leaves its
 * region at once, and the thread that forked adds the wait. Older runtimes tell this barrier from a
 * loop's only by its address.
 */
static void on_sync_region(int kind, int endpoint, union tool_data *parallel, union tool_data *task,
                           const void *caller)
{
    (void)parallel;
    if ((kind > LAST_PLAIN_BARRIER && kind != LOOP_BARRIER && kind != CLOSING_BARRIER) || !task ||
        !task->pointer)
        return;
    struct member *member = task->pointer;
    const struct team *team = member->team;
    if (endpoint != SCOPE_BEGIN) {
        if (member->is_at_inner_barrier)
            PAPI_hl_region_end(INNER_BARRIER);
        member->is_at_inner_barrier = false;
        return;
    }
    if (kind != CLOSING_BARRIER &&
        (kind != IMPLICIT_BARRIER || (caller && caller != team->caller))) {
        tally_region_begin(INNER_BARRIER, TALLY_REGION_BARRIER);
        member->is_at_inner_barrier = true;
        return;
    }
    task->pointer = NULL;
    PAPI_hl_region_end(team->site->work_name);
    member->wait = tally_region_begin(team->site->wait_name, TALLY_REGION_BARRIER);
    if (member != team->members)
        PAPI_hl_region_end(team->site->wait_name);
    member->arrival_ns = now_ns();
}

static void on_task_create(union tool_data *parent, const void *frame, union tool_data *task,
                           int flags)
{
    (void)parent;
    (void)frame;
    (void)task;
    if (flags & EXPLICIT_TASK)
        note_caveat(TASKS_CAVEAT);
}

static void on_parallel_end(union tool_data *parallel, union tool_data *task, int flags,
                            const void *caller)
{
    struct team *team = parallel->pointer;
    const int64_t end_ns = now_ns();

    (void)task;
    (void)flags;
    (void)caller;
    if (!team)
        return;
    if (team->size && team->members->arrival_ns)
        PAPI_hl_region_end(team->site->wait_name);
    for (unsigned i = 1; i < team->size; i++)
        if (team->members[i].wait)
            team->members[i].wait->wait_ns += end_ns - team->members[i].arrival_ns;
    free(team);
}

static int initialize(lookup_function *lookup, int device, union tool_data *data)
{
    int (*set_callback)(int, any_function *) =
        (int (*)(int, any_function *))lookup("ompt_set_callback");

    (void)device;
    (void)data;
    if (!set_callback)
        return false;
    set_callback(PARALLEL_BEGIN, (any_function *)on_parallel_begin);
    set_callback(PARALLEL_END, (any_function *)on_parallel_end);
    set_callback(TASK_CREATE, (any_function *)on_task_create);
    set_callback(IMPLICIT_TASK, (any_function *)on_implicit_task);
    set_callback(SYNC_REGION, (any_function *)on_sync_region);
    return true;
}

static void finalize(union tool_data *data)
{
    (void)data;
}

EXPORTED struct tool *ompt_start_tool(unsigned version, const char *runtime);

EXPORTED struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool tool = {initialize, finalize, {0}};

    (void)version;
    (void)runtime;
    return &tool;
}
