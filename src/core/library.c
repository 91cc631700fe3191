#include "core/library.h"

#include "base/text.h"
#include "core/handles.h"
#include "core/ownership.h"
#include "core/registry/components.h"
#include "core/threads.h"
#include "events/natives.h"
#include "events/site_tables.h"
#include "events/user_events.h"
#include "platform/process.h"
#include "platform/topology.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int saved_errno, saved_cancel_state;
static atomic_bool is_initialized;

/* The lock nests, since a signal handler may fork, and a thread-id callback may call back. */
static THREAD_LOCAL int lock_depth;

/* Loads under way: by all threads, and by this one. */
static atomic_int loads;
static THREAD_LOCAL int own_loads;

static void drop_parents_state(void)
{
    loads = own_loads;
    handles_prepare();
    ownership_forget_parents_sets();
    threads_forget_others();
}

static void begin_holding(int caller_errno)
{
    saved_errno = caller_errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved_cancel_state);
    /* A fork that ran no handlers, such as _Fork or a bare clone. */
    if (handles_were_wiped())
        drop_parents_state();
}

void library_lock(void)
{
    int caller_errno = errno;

    if (lock_depth++ > 0)
        return;
    pthread_mutex_lock(&mutex);
    begin_holding(caller_errno);
}

bool library_try_lock(void)
{
    if (!lock_depth && pthread_mutex_trylock(&mutex) != 0)
        return false;
    if (lock_depth++ == 0)
        begin_holding(errno);
    return true;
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

/*
 * A child that is forked in the middle of a load inherits the dynamic loader's lock, held. But the
 * load may itself be waiting for a constructor that forks, so the wait has an end.
 */
static void prepare_fork(void)
{
    enum { NAPS = 2000, NAP_NS = 1000000 };

    library_lock();
    for (int nap = 0; nap < NAPS && lock_depth == 1 && loads != own_loads; nap++) {
        library_unlock();
        arch_syscall(SYS_nanosleep, (long)&(syscall_timespec){.tv_nsec = NAP_NS}, 0, 0);
        library_lock();
    }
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
    pthread_atfork(prepare_fork, library_unlock, enter_child);
}

/* Runs `load` without the lock, which keeps it only from beginning while a fork is under way. */
static void run_load(void (*load)(int index, const char *names), int index, const char *names)
{
    int caller_errno = errno, cancel_state;

    if (lock_depth)
        return;
    library_lock();
    loads++;
    own_loads++;
    library_unlock();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    load(index, names);
    own_loads--;
    loads--;
    pthread_setcancelstate(cancel_state, NULL);
    errno = caller_errno;
}

void library_load_component(int index)
{
    run_load(components_load, index, NULL);
}

/* Only a name with a colon can mention a component. */
void library_load_for_events(const char *names)
{
    if (names && strchr(names, ':'))
        run_load(components_load, NO_COMPONENT, names);
}

int library_count_components(void)
{
    /* No component has that index, so this finds the plug-ins and loads none. */
    run_load(components_load, MAX_COMPONENTS, NULL);
    return BUILT_COMPONENT_COUNT + plugins_count();
}

/* A definition is expanded under the lock, in any call that is given its code. */
static NOINLINE void load_for_definitions(void)
{
    char prefixes[USER_PREFIXES_SIZE];

    library_lock();
    TEXT_COPY(prefixes, user_events_prefixes());
    library_unlock();
    library_load_for_events(prefixes);
}

void library_load_for_user_events(void)
{
    if (user_events_are_named())
        load_for_definitions();
}

static void load_topology(int index, const char *names)
{
    (void)index;
    (void)names;
    topology_load();
}

void library_load_topology(void)
{
    run_load(load_topology, NO_COMPONENT, NULL);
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
        status = secure_getenv("TALLY_DATA_PATH") ? site_tables_load() : PAPI_OK;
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
    site_tables_forget();
    components_forget();
    process_release();
}
