#include "core/library.h"

#include "core/handles.h"
#include "core/ownership.h"
#include "core/threads.h"
#include "events/natives.h"
#include "events/user_events.h"
#include "platform/process.h"
#include "platform/topology.h"
#include "setup/components.h"

#include <errno.h>
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int saved_errno, saved_cancel_state;
static atomic_bool is_initialized;

/* The lock nests, since a signal handler may fork, and a thread-id callback may call back. */
static THREAD_LOCAL int lock_depth;

static void drop_parents_state(void)
{
    handles_prepare();
    ownership_forget_parents_sets();
    threads_forget_others();
}

void library_lock(void)
{
    int caller_errno = errno;

    if (lock_depth++ > 0)
        return;
    pthread_mutex_lock(&mutex);
    saved_errno = caller_errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved_cancel_state);
    /* A fork that ran no handlers, such as _Fork or a bare clone. */
    if (handles_were_wiped())
        drop_parents_state();
}

void library_unlock(void)
{
    if (lock_depth > 1) {
        lock_depth--;
        return;
    }
    int caller_errno = saved_errno, cancel_state = saved_cancel_state;
    pthread_mutex_unlock(&mutex);
    lock_depth = 0;
    pthread_setcancelstate(cancel_state, NULL);
    errno = caller_errno;
}

static void enter_child(void)
{
    /* Inside another call the lists may be half changed. The next call then finds the wiped table.
     */
    if (lock_depth == 1)
        drop_parents_state();
    library_unlock();
}

/* At load time, because calls before the first init take the lock too. */
__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(library_lock, library_unlock, enter_child);
}

int library_level(void)
{
    if (!is_initialized)
        return PAPI_NOT_INITED;
    return PAPI_LOW_LEVEL_INITED | (threads_have_ids() ? PAPI_THREAD_LEVEL_INITED : 0);
}

int library_check_initialized(void)
{
    return is_initialized ? PAPI_OK : FAIL(PAPI_ENOINIT, "call PAPI_library_init first");
}

int library_init(void)
{
    int status = is_initialized ? PAPI_OK : components_prepare();

    handles_prepare();
    if (status == PAPI_OK)
        status = thread_register();
    if (status == PAPI_OK && !is_initialized)
        status = user_events_load();
    if (status == PAPI_OK)
        is_initialized = true;
    else if (!is_initialized)
        library_shutdown();
    return status;
}

void library_shutdown(void)
{
    thread_warn_hidden_set(false);
    is_initialized = false;
    ownership_free_all_sets();
    threads_unregister_all();
    user_events_forget();
    natives_forget();
    components_forget();
    topology_release();
    process_release();
}
