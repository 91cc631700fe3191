/* The library that tally run preloads. It wraps a program's calls in regions. */
#ifndef TALLY_RUN_RUN_H
#define TALLY_RUN_RUN_H

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <tally.h>

#define EXPORTED __attribute__((visibility("default")))

/* Enough to pass on the integers and pointers of a call, whatever they are. */
typedef uintptr_t word;
#define PARAMETERS                                                                                 \
    word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9,      \
        word a10, word a11, word a12, word a13
#define ARGUMENTS a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13

ALWAYS_INLINE const void *as_pointer(word argument)
{
    return (const void *)argument; /* NOLINT(performance-no-int-to-ptr) */
}

/* process.c */

/* False in a launcher, whose calls are only passed on. */
extern HIDDEN bool is_measured;

/* What the code at that address would have called by this name without us, or NULL. */
void *next_symbol(const char *name, const void *caller);

/* The same for a function that the program is calling. It ends the program as the loader would. */
typedef void any_function(void);
any_function *next_function(const char *name, const void *caller);

/* Marks, once, that the program uses something which hides its waits. */
void note_caveat(const char *name);

#define INNER_BARRIER "barrier [omp]"
#define TASKS_CAVEAT "tasks [omp]"

/* sites.c */

/* What a team's threads call in libgomp. */
enum inner_call {
    BARRIER,
    LOOP_END,
    SECTIONS_END,
    TASK,
    TASKLOOP,
    LONG_TASKLOOP,
    INNER_CALL_COUNT
};

/* A parallel region of the source. It lasts as long as the process. */
struct site {
    const void *address;
    char *work_name, *wait_name;
    const struct site *next;
    /* For libgomp's entry points: each is looked up once. */
    _Atomic(any_function *) entry, cancellation, inner_calls[INNER_CALL_COUNT];
    atomic_bool has_ompt;
};

/* The address is in the outlined function, or in the one that forks. NULL if memory ran out. */
struct site *site_at(const void *address);

/* ompt.c */

/* The region that this thread is about to fork, where the runtime would name our wrapper. */
extern HIDDEN THREAD_LOCAL struct site *ompt_next_site;

#endif
