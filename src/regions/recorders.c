#include "regions/recorders.h"

#include "base/notice.h"
#include "core/library.h"
#include "regions/output.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

THREAD_LOCAL struct recorder *own_recorder;
atomic_bool recorders_are_closed;

/* In order of first use. The library's lock guards the list. */
static struct recorder *first, **end = &first;
static pid_t recording_process;
static pthread_key_t exit_key;
static bool has_exit_key;

int regions_complain(atomic_flag *given, int code, const char *cause)
{
    if (!atomic_flag_test_and_set(given))
        notice_write((const char *[]){"tally: ", cause, NULL});
    return code;
}

static void close_open_regions(struct recorder *recorder)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;

    if (!recorder->innermost->parent || !recorder->is_used)
        return;
    error_note_formatted("the region \"%.200s\" was never ended; it counts until its thread's end",
                         recorder->innermost->name);
    regions_complain(&given, PAPI_EINVAL, error_noted());
    recorder_close_within(recorder, &recorder->paths.root);
}

void recorders_save_counts(bool thread_exits)
{
    if (!recorder_acquire(own_recorder))
        return;
    if (thread_exits)
        close_open_regions(own_recorder);
    recorder_pause(own_recorder);
    recorder_release(own_recorder);
}

/* The thread may have no hidden set, or this may come before its end. */
static void on_thread_exit(void *recorder)
{
    (void)recorder;
    recorders_save_counts(true);
}

/* The other threads' recorders may be half changed, so they are not even freed. */
static void enter_child(void)
{
    recording_process = getpid();
    first = own_recorder;
    end = first ? &first->next : &first;
    *end = NULL;
    if (first)
        recorder_forget(first);
}

static int begin_recording(void)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;

    recording_process = getpid();
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
    pthread_atfork(NULL, NULL, enter_child);
    int status = plan_make();
    if (status != PAPI_OK)
        regions_complain(&given, status, error_noted());
    output_check_early();
    return status;
}

int recorders_enroll(void)
{
    library_lock();
    int status = recording_process ? PAPI_OK : begin_recording();
    struct recorder *recorder = calloc(1, sizeof *recorder);
    if (recorder) {
        recorder_init(recorder);
        own_recorder = *end = recorder;
        end = &recorder->next;
    }
    if (recorder && has_exit_key)
        pthread_setspecific(exit_key, recorder);
    library_unlock();
    return recorder ? status : FAIL_NO_MEMORY();
}

/* A thread that stays busy for seconds is stuck in a signal handler, perhaps the one that exits. */
static void wait_until_idle(const struct recorder *recorder)
{
    enum { PATIENCE_MS = 2000 };

    for (int waited = 0; recorder != own_recorder && recorder->is_busy && waited < PATIENCE_MS;
         waited++)
        usleep(1000);
}

static bool was_always_missing(const struct recorder *recorder, int event)
{
    long long calls = 0, missing = 0;

    for (; recorder; recorder = recorder->next)
        for (int i = 0; i < recorder->paths.count; i++) {
            const struct path *path = recorder->paths.all[i];
            calls += path->calls;
            /* Time with no counters at all has a message of its own. */
            missing += path->paused_ns ? 0 : path->coverage[event].missing_calls;
        }
    return calls && missing == calls;
}

/* Only the end can tell, since an event may be published at any time. */
static void name_missing_events(const struct recorder *recorders)
{
    for (int i = 0; i < plan.event_count; i++)
        if (was_always_missing(recorders, i))
            notice_write((const char *[]){
                "tally: ", plan.events[i].name,
                " had no value in any region: nothing published it, or its source failed", NULL});
}

/* Later than the program's own exit handlers and destructors, which may still end regions. */
__attribute__((destructor(101))) static void write_report(void)
{
    bool has_data = false;

    /* After a fork that ran no handlers, all of the data is the parent's. */
    if (recording_process != getpid())
        return;
    int saved_errno = errno;
    library_lock();
    recorders_are_closed = true;
    struct recorder *recorders = first;
    /* A thread that enrolls from now on stays off this list. */
    end = &first;
    library_unlock();
    for (struct recorder *recorder = recorders; recorder; recorder = recorder->next) {
        wait_until_idle(recorder);
        close_open_regions(recorder);
        has_data |= recorder->is_used;
    }
    name_missing_events(recorders);
    if (has_data)
        output_write(recorders);
    errno = saved_errno;
}
