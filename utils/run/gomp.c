/* libgomp has no interface for tools, so its entry points get a function of ours to run. */
#include "run.h"

#include <dlfcn.h>
#include <string.h>

struct team {
    void *reductions; /* GOMP_parallel_reductions finds them in the first word of its data */
    struct site *site;
    void (*body)(void *);
    void *data;
};

/* The region in whose team this thread is, and the one that began last in any thread. */
static THREAD_LOCAL struct site *own_site;
static _Atomic(const void *) last_address;

/* A process may hold several copies of libgomp, so the site says whose function is meant. Outside a
 * team the caller does, unless it has left by a tail call. */
static any_function *inner_function(enum inner_call call, const void *caller)
{
    static const char *const names[INNER_CALL_COUNT] = {"GOMP_barrier",      "GOMP_loop_end",
                                                        "GOMP_sections_end", "GOMP_task",
                                                        "GOMP_taskloop",     "GOMP_taskloop_ull"};
    static _Atomic(any_function *) public[INNER_CALL_COUNT];
    _Atomic(any_function *) *known = own_site ? &own_site->inner_calls[call] : &public[call];

    any_function *function = *known;
    if (!function && (own_site || next_symbol(names[call], NULL))) {
        function = next_function(names[call], own_site ? own_site->address : NULL);
        *known = function;
    }
    if (function)
        return function;
    return next_function(names[call], next_symbol(names[call], caller) ? caller : last_address);
}

/* The closing barrier is within libgomp, so the threads meet at one of ours just before it. They
 * cannot if cancellation is on, since some may then have left. */
static void run_member(void *argument)
{
    const struct team *team = argument;
    struct site *outer = own_site, *site = own_site = team->site;

    tally_region_begin(site->work_name, TALLY_REGION_PARALLEL);
    team->body(team->data);
    PAPI_hl_region_end(site->work_name);
    if (((int (*)(void))site->cancellation)()) {
        note_caveat("cancellation [omp]");
    } else {
        tally_region_begin(site->wait_name, TALLY_REGION_BARRIER);
        inner_function(BARRIER, NULL)();
        PAPI_hl_region_end(site->wait_name);
    }
    own_site = outer;
}

#define WRAP_BARRIER(name, call)                                                                   \
    EXPORTED void name(void);                                                                      \
    EXPORTED void name(void)                                                                       \
    {                                                                                              \
        any_function *function = inner_function(call, __builtin_return_address(0));                \
        if (own_site)                                                                              \
            tally_region_begin(INNER_BARRIER, TALLY_REGION_BARRIER);                               \
        function();                                                                                \
        if (own_site)                                                                              \
            PAPI_hl_region_end(INNER_BARRIER);                                                     \
    }

WRAP_BARRIER(GOMP_barrier, BARRIER)
WRAP_BARRIER(GOMP_loop_end, LOOP_END)
WRAP_BARRIER(GOMP_sections_end, SECTIONS_END)

/* Their parameters have grown from one GCC to the next, so they are passed on as words. */
#define WRAP_TASK(name, call)                                                                      \
    EXPORTED void name(PARAMETERS);                                                                \
    EXPORTED void name(PARAMETERS)                                                                 \
    {                                                                                              \
        if (own_site)                                                                              \
            note_caveat(TASKS_CAVEAT);                                                             \
        ((void (*)(PARAMETERS))inner_function(call, as_pointer(a0)))(ARGUMENTS);                   \
    }

WRAP_TASK(GOMP_task, TASK)
WRAP_TASK(GOMP_taskloop, TASKLOOP)
WRAP_TASK(GOMP_taskloop_ull, LONG_TASKLOOP)

/* LLVM's runtime has these entry points too, and tells of its regions itself. */
static bool is_llvms(const void *entry, const void *caller)
{
    const void *own_entry = next_symbol("__kmpc_fork_call", caller);
    Dl_info one, other;

    return own_entry && dladdr(entry, &one) && dladdr(own_entry, &other) &&
           one.dli_fbase == other.dli_fbase;
}

/* Returns libgomp's function, and changes the team's body and data to ours. */
static any_function *take_over(const char *name, void (**body)(void *), void **data,
                               struct team *team)
{
    void *address;

    memcpy(&address, body, sizeof address);
    struct site *site = is_measured ? site_at(address) : NULL;
    last_address = address;
    if (!site)
        return next_function(name, address);
    if (!site->entry) {
        site->has_ompt = is_llvms(next_symbol(name, address), address);
        site->cancellation = next_function("omp_get_cancellation", address);
        site->entry = next_function(name, address);
    }
    if (site->has_ompt) {
        ompt_next_site = site;
    } else {
        *team = (struct team){team->reductions, site, *body, *data};
        *body = run_member;
        *data = team;
    }
    return site->entry;
}

#define UNPACK(...) __VA_ARGS__
#define WRAP(name, parameters, arguments)                                                          \
    EXPORTED void name(void (*body)(void *), void *data, UNPACK parameters);                       \
    EXPORTED void name(void (*body)(void *), void *data, UNPACK parameters)                        \
    {                                                                                              \
        struct team team = {0};                                                                    \
        any_function *entry = take_over(#name, &body, &data, &team);                               \
        ((__typeof__(&(name)))entry)(body, data, UNPACK arguments);                                \
    }
#define WRAP_LOOP(name)                                                                            \
    WRAP(name, (unsigned threads, long start, long end, long step, long chunk, unsigned flags),    \
         (threads, start, end, step, chunk, flags))
#define WRAP_RUNTIME_LOOP(name)                                                                    \
    WRAP(name, (unsigned threads, long start, long end, long step, unsigned flags),                \
         (threads, start, end, step, flags))

WRAP(GOMP_parallel, (unsigned threads, unsigned flags), (threads, flags))
WRAP(GOMP_parallel_sections, (unsigned threads, unsigned count, unsigned flags),
     (threads, count, flags))
WRAP_LOOP(GOMP_parallel_loop_static)
WRAP_LOOP(GOMP_parallel_loop_dynamic)
WRAP_LOOP(GOMP_parallel_loop_guided)
WRAP_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
WRAP_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
WRAP_RUNTIME_LOOP(GOMP_parallel_loop_runtime)
WRAP_RUNTIME_LOOP(GOMP_parallel_loop_nonmonotonic_runtime)
WRAP_RUNTIME_LOOP(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

EXPORTED unsigned GOMP_parallel_reductions(void (*body)(void *), void *data, unsigned threads,
                                           unsigned flags);

EXPORTED unsigned GOMP_parallel_reductions(void (*body)(void *), void *data, unsigned threads,
                                           unsigned flags)
{
    struct team team = {.reductions = *(void **)data};
    any_function *entry = take_over("GOMP_parallel_reductions", &body, &data, &team);

    return ((__typeof__(&GOMP_parallel_reductions))entry)(body, data, threads, flags);
}
