#include "regions/recorders.h"

#include "base/notice.h"
#include "base/thread_id.h"
#include "core/library.h"
#include "perf/descriptor.h"
#include "platform/signals.h"
#include "regions/checkpoints.h"
#include "regions/job.h"
#include "regions/output.h"
#include "regions/report.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

THREAD_LOCAL struct recorder *own_recorder;
_Atomic(struct recorder *) main_recorder;
atomic_bool recorders_are_closed;

/* In order of first use. The library's lock guards its end. */
static _Atomic(struct recorder *) first, *end = &first;
static pid_t recording_process;
static pthread_key_t exit_key;
static bool has_exit_key;
static atomic_bool has_plan;

int regions_complain(atomic_flag *given, int code, const char *cause)
{
    if (!atomic_flag_test_and_set(given))
        notice_write((const char *[]){"tally: ", cause, NULL});
    return code;
}

struct recorder *recorders_first(void)
{
    return first;
}

/*
 * A handler that interrupted the call runs deeper on the same stack, or on another. So a caller
 * that is no deeper, or that is in no handler at all, has left that call for good.
 */
bool recorders_take_over(struct recorder *recorder, uintptr_t frame)
{
    enum { LEAST_SIGNAL_FRAME = 512 };
    static atomic_flag given = ATOMIC_FLAG_INIT;
    uintptr_t busy_frame = recorder->busy_frame;
    stack_t alternate = {0};

    if (!busy_frame || recorders_are_closed)
        return false;
    sigaltstack(NULL, &alternate);
    if ((frame + LEAST_SIGNAL_FRAME < busy_frame || alternate.ss_flags & SS_ONSTACK) &&
        signal_handler_may_be_running())
        return false;
    recorder->busy_frame = frame;
    if (recorder->changing == recorder->innermost)
        regions_complain(&given, PAPI_OK,
                         "a jump left a region call; that entry is closed, with no values");
    recorder_recover(recorder);
    recorder_release(recorder);
    return true;
}

static void close_open_regions(struct recorder *recorder)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;

    for (struct path *open; recorder->is_used && (open = recorder->innermost)->parent;) {
        /* A forked child is not expected to end what its parent began, nor a tool to see an exit.
         */
        if (open->kind == TALLY_REGION_PLAIN && !(open->is_inherited && !open->calls)) {
            error_note_formatted(
                "the region \"%.200s\" was never ended; it counts until its thread's end",
                open->name);
            regions_complain(&given, PAPI_EINVAL, error_noted());
            open->unclosed_calls++;
        }
        recorder_leave(recorder);
    }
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
    recorders_save_counts(true);
    ((struct recorder *)recorder)->final_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + 1;
    checkpoints_note_thread_exit();
}

/* The other threads' recorders may be half changed, so they are not even freed. */
static void enter_child(void)
{
    recording_process = getpid();
    first = own_recorder;
    end = first ? &first->next : &first;
    *end = NULL;
    main_recorder = own_recorder;
    job.loaded_ns = clock_ns(CLOCK_REALTIME);
    checkpoints_forget();
    output_forget();
    if (!own_recorder)
        return;
    recorder_forget(own_recorder);
    own_recorder->is_main = true;
}

static int begin_recording(void)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;

    recording_process = getpid();
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
    pthread_atfork(NULL, NULL, enter_child);
    job_identify();
    report_prepare();
    perf_fd_spares_program = true;
    int status = plan_make();
    perf_fd_spares_program = false;
    has_plan = true;
    if (status != PAPI_OK)
        regions_complain(&given, status, error_noted());
    output_check_early();
    return status;
}

int recorders_enroll(void)
{
    sigset_t mask;

    signals_block(&mask);
    if (!has_plan)
        plan_load_components();
    library_lock();
    int status = recording_process ? PAPI_OK : begin_recording();
    struct recorder *recorder = calloc(1, sizeof *recorder);
    if (recorder) {
        recorder_init(recorder);
        recorder->is_main = current_tid() == getpid();
        main_recorder = recorder->is_main ? recorder : main_recorder;
        own_recorder = recorder;
    }
    /* One that comes after the report stays off the list. */
    if (recorder && !recorders_are_closed) {
        *end = recorder;
        end = &recorder->next;
    }
    if (recorder && has_exit_key)
        pthread_setspecific(exit_key, recorder);
    library_unlock();
    signals_restore(&mask);
    return recorder ? status : FAIL_NO_MEMORY();
}

/* A thread that stays busy for seconds is stuck in a signal handler, perhaps the one that exits,
 * or has jumped out of a region call. */
static void wait_until_idle(struct recorder *recorder)
{
    enum { PATIENCE_MS = 2000 };

    for (int waited = 0; recorder != own_recorder && recorder->busy_frame && waited < PATIENCE_MS;
         waited++)
        usleep(1000);
    recorder->may_hold_ref &= recorder == own_recorder;
    if (recorder->busy_frame && recorder->changing)
        recorder_recover(recorder);
}

static bool was_always_missing(const struct recorder *recorder, int event)
{
    long long calls = 0, missing = 0;

    for (; recorder; recorder = recorder->next)
        for (const struct path *path = recorder->paths.root.next; path; path = path->next) {
            calls += path->calls;
            /* Time with no counters at all has a message of its own. */
            missing += path->paused_ns ? 0 : path->coverage[event].missing_calls;
        }
    return calls && missing == calls;
}

/* This waits until exit, since a library may publish a software-defined event at any time. */
static void name_missing_events(const struct recorder *recorders)
{
    for (int i = 0; i < plan.event_count; i++)
        if (plan.events[i].is_beyond_cpu && was_always_missing(recorders, i))
            notice_write((const char *[]){
                "tally: ", plan.events[i].name, " had no value in any region: ",
                LOAD_RELAXED(plan.events[i].was_unreadable)
                    ? "it could not be read. The first failure was: "
                    : "no library published it",
                LOAD_RELAXED(plan.events[i].was_unreadable) ? plan_first_failure() : NULL, NULL});
}

void tally_regions_finish(void)
{
    bool has_data = false;

    /* After a fork that ran no handlers, all of the data is the parent's. */
    if (recording_process != getpid())
        return;
    int saved_errno = errno;
    library_lock();
    struct recorder *recorders = atomic_exchange(&recorders_are_closed, true) ? NULL : first;
    library_unlock();
    checkpoints_end();
    for (struct recorder *recorder = recorders; recorder; recorder = recorder->next) {
        wait_until_idle(recorder);
        close_open_regions(recorder);
        has_data |= recorder->is_used;
    }
    name_missing_events(recorders);
    if (has_data)
        output_write();
    errno = saved_errno;
}

void tally_regions_end_threads(void)
{
    int saved_errno = errno;

    if (recording_process == getpid())
        checkpoints_end();
    errno = saved_errno;
}

/* Later than the program's own exit handlers and destructors, which may still end regions. */
__attribute__((destructor(101))) static void write_report(void)
{
    tally_regions_finish();
}
