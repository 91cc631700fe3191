#include "core/threads.h"

#include "base/thread_id.h"
#include "core/library.h"
#include "core/ownership.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct thread_list all_threads = TAILQ_HEAD_INITIALIZER(all_threads);
THREAD_LOCAL struct thread *this_thread;

static _Atomic(thread_id_function *) id_function;
static pthread_key_t exit_key;
static bool has_exit_key;

static void free_record(struct thread *thread)
{
    TAILQ_REMOVE(&all_threads, thread, link);
    free(thread);
}

static void release_caller(void)
{
    struct thread *thread = this_thread;

    ownership_release_thread(thread);
    this_thread = NULL;
    pthread_setspecific(exit_key, NULL);
    free_record(thread);
}

static void on_thread_exit(void *record)
{
    (void)record;
    thread_warn_hidden_set(true);
    library_lock();
    release_caller();
    library_unlock();
}

static int create_record(void)
{
    if (!has_exit_key && pthread_key_create(&exit_key, on_thread_exit) != 0)
        return FAIL(PAPI_ESYS, "the process has used up its pthread keys");
    has_exit_key = true;
    struct thread *thread = calloc(1, sizeof *thread);
    if (!thread || pthread_setspecific(exit_key, thread) != 0) {
        free(thread);
        return FAIL_NO_MEMORY();
    }
    thread->identity = arch_thread();
    thread->tid = current_tid();
    TAILQ_INIT(&thread->created);
    TAILQ_INIT(&thread->opened);
    TAILQ_INIT(&thread->retired);
    TAILQ_INSERT_TAIL(&all_threads, thread, link);
    this_thread = thread;
    return PAPI_OK;
}

int thread_register(void)
{
    int status = this_thread ? PAPI_OK : create_record();

    if (status != PAPI_OK)
        return status;
    ownership_free_retired_sets(this_thread);
    this_thread->is_registered = true;
    this_thread->id = threads_have_ids() ? thread_id_of_caller() : (unsigned long)this_thread->tid;
    return PAPI_OK;
}

int thread_unregister(void)
{
    if (!this_thread || !this_thread->is_registered)
        return FAIL(PAPI_EMISC, "this thread is not registered");
    thread_warn_hidden_set(false);
    release_caller();
    return PAPI_OK;
}

/* Other threads hold pointers to their records, which therefore last until those threads exit. */
void threads_unregister_all(void)
{
    struct thread *thread;

    TAILQ_FOREACH(thread, &all_threads, link) {
        thread->is_registered = false;
        thread->hidden.purpose = 0;
        memset(thread->user_pointers, 0, sizeof thread->user_pointers);
    }
    if (this_thread)
        release_caller();
    id_function = (thread_id_function *)NULL;
}

void threads_forget_others(void)
{
    for (struct thread *thread = TAILQ_FIRST(&all_threads), *next; thread; thread = next) {
        next = TAILQ_NEXT(thread, link);
        if (thread != this_thread)
            free_record(thread);
    }
    if (!this_thread)
        return;
    this_thread->tid = current_tid();
    this_thread->hidden.purpose = 0;
}

void threads_set_id_function(thread_id_function *function)
{
    if (!id_function)
        id_function = function;
}

bool threads_have_ids(void)
{
    return id_function != NULL;
}

unsigned long thread_id_of_caller(void)
{
    thread_id_function *function = id_function;

    return function ? function() : (unsigned long)PAPI_EMISC;
}
