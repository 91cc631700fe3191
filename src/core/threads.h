/* A record for each thread that used the library. The caller holds the library's lock. */
#ifndef TALLY_CORE_THREADS_H
#define TALLY_CORE_THREADS_H

#include "core/registry/components.h"

#include <sys/queue.h>

struct eventset;
TAILQ_HEAD(set_list, eventset);

/* The set behind the calls that name none, such as PAPI_ipc. It ends with its thread. */
struct hidden_set {
    int purpose; /* 0 if there is none */
    int handle;
    int code;
    /* Run by the thread itself, while the set still counts. */
    void (*before_end)(bool thread_exits);
    long long first_real_ns, first_cpu_ns, last_real_ns, last_cpu_ns, total;
};

struct thread {
    void *identity; /* arch_thread() */
    pid_t tid;
    bool is_registered;
    unsigned long id;
    void *user_pointers[PAPI_NUM_TLS];
    /* The set that it last started, for each component. Only a hint: the set may have moved on. */
    _Atomic(struct eventset *) started[MAX_COMPONENTS];
    /* Past the last of those in use. An interrupt's search is in the counts, so it ends here. */
    atomic_int started_end;
    /* The backend's set before that one, which may still be parked; see parking_make_way. */
    _Atomic(struct eventset *) earlier;
    struct hidden_set hidden;
    struct set_list created, opened, retired; /* see ownership.h */
    TAILQ_ENTRY(thread) link;
};

TAILQ_HEAD(thread_list, thread);
extern HIDDEN struct thread_list all_threads;

/* NULL until the thread registers. Reading it needs no lock. */
extern HIDDEN THREAD_LOCAL struct thread *this_thread;

/* Call this before anything that ends the caller's hidden set. It needs no lock. */
static inline void thread_warn_hidden_set(bool thread_exits)
{
    if (this_thread && this_thread->hidden.purpose && this_thread->hidden.before_end)
        this_thread->hidden.before_end(thread_exits);
}

int thread_register(void);
int thread_unregister(void);
void threads_unregister_all(void);
void threads_forget_others(void);

typedef unsigned long thread_id_function(void);

void threads_set_id_function(thread_id_function *function);
/* These two need no lock. */
bool threads_have_ids(void);
unsigned long thread_id_of_caller(void);

#endif
