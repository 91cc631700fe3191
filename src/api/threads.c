#include "api/api.h"

#include <pthread.h>

int PAPI_thread_init(unsigned long (*id_function)(void))
{
    int status = api_enter();

    if (status == PAPI_OK && !id_function)
        status = NULL_ARGUMENT("id_function");
    if (status == PAPI_OK) {
        threads_set_id_function(id_function);
        status = thread_register();
    }
    return api_leave(status);
}

unsigned long PAPI_thread_id(void)
{
    return thread_id_of_caller();
}

int PAPI_register_thread(void)
{
    int status = api_enter();

    return api_leave(status == PAPI_OK ? thread_register() : status);
}

int PAPI_unregister_thread(void)
{
    library_lock();
    return api_leave(thread_unregister());
}

/* With neither array, it only counts. */
static int gather(unsigned long *ids, void **pointers, int slot, int *count)
{
    const struct thread *thread;
    int found = 0;

    if (!count || ((ids || pointers) && *count < 0))
        return FAIL(PAPI_EINVAL, "the count must hold the capacity of the array");
    TAILQ_FOREACH(thread, &all_threads, link) {
        if (!thread->is_registered)
            continue;
        if ((ids || pointers) && found == *count)
            break;
        if (ids)
            ids[found] = thread->id;
        if (pointers)
            pointers[found] = thread->user_pointers[slot];
        found++;
    }
    *count = found;
    return PAPI_OK;
}

int PAPI_list_threads(unsigned long *ids, int *count)
{
    int status = api_enter();

    return api_leave(status == PAPI_OK ? gather(ids, NULL, 0, count) : status);
}

static int check_slot(int slot)
{
    int status = library_check_initialized();

    if (status == PAPI_OK && (slot < 0 || slot >= PAPI_NUM_TLS))
        return FAIL(PAPI_EINVAL,
                    "the tag must be PAPI_USR1_TLS, PAPI_USR2_TLS or PAPI_TLS_HIGH_LEVEL");
    return status;
}

int PAPI_set_thr_specific(int tag, void *pointer)
{
    library_lock();
    int status = check_slot(tag);
    if (status == PAPI_OK)
        status = thread_register();
    if (status == PAPI_OK)
        this_thread->user_pointers[tag] = pointer;
    return api_leave(status);
}

int PAPI_get_thr_specific(int tag, void **pointer)
{
    int slot = tag & ~PAPI_TLS_ALL_THREADS, status = check_slot(slot);

    if (status != PAPI_OK || !pointer)
        return api_fail(status != PAPI_OK ? status : NULL_ARGUMENT("pointer"));
    /* Without the lock, because overflow handlers fetch their data this way. */
    if (slot == tag) {
        *pointer = this_thread ? this_thread->user_pointers[slot] : NULL;
        return PAPI_OK;
    }
    PAPI_all_thr_spec_t *all = (PAPI_all_thr_spec_t *)pointer;
    library_lock();
    return api_leave(gather(all->id, all->data, slot, &all->num));
}

static pthread_mutex_t user_locks[PAPI_NUM_LOCK] = {PTHREAD_MUTEX_INITIALIZER,
                                                    PTHREAD_MUTEX_INITIALIZER};

static THREAD_LOCAL volatile bool holds[PAPI_NUM_LOCK];

/* The thread that held one did not come along. */
static void reset_user_locks(void)
{
    for (int i = 0; i < PAPI_NUM_LOCK; i++) {
        pthread_mutex_init(&user_locks[i], NULL);
        holds[i] = false;
    }
}

__attribute__((constructor)) static void reset_user_locks_on_fork(void)
{
    pthread_atfork(NULL, NULL, reset_user_locks);
}

static int check_lock(int lock)
{
    return lock >= 0 && lock < PAPI_NUM_LOCK
               ? PAPI_OK
               : api_fail(FAIL(PAPI_EINVAL, "the lock must be PAPI_USR1_LOCK or PAPI_USR2_LOCK"));
}

/* PAPI's locks do nothing before PAPI_thread_init, so a program may take one twice until then. */
int PAPI_lock(int lock)
{
    int status = check_lock(lock);

    if (status == PAPI_OK && (!holds[lock] || threads_have_ids())) {
        holds[lock] = true;
        pthread_mutex_lock(&user_locks[lock]);
    }
    return status;
}

int PAPI_unlock(int lock)
{
    int status = check_lock(lock);

    if (status == PAPI_OK && (holds[lock] || threads_have_ids())) {
        pthread_mutex_unlock(&user_locks[lock]);
        holds[lock] = false;
    }
    return status;
}
