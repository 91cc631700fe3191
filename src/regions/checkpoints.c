#include "regions/checkpoints.h"

#include "base/notice.h"
#include "base/thread_id.h"
#include "core/library.h"
#include "platform/process.h"
#include "platform/signals.h"
#include "platform/tasks.h"
#include "regions/job.h"
#include "regions/output.h"
#include "regions/recorders.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITER, READER };

static struct {
    bool have_begun, are_running;
    pthread_t threads[HIDDEN_THREADS];
    atomic_bool must_end;
    atomic_uint wake_ups; /* the writer sleeps on this */
    sem_t asked, answered;
    void (*function)(void *); /* NULL tells the reader to end */
    void *argument;
    _Atomic int64_t cpu_ns[HIDDEN_THREADS];
} helpers;

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void note_cpu_time(int role)
{
    helpers.cpu_ns[role] = clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

int64_t checkpoints_cpu_ns(void)
{
    return helpers.cpu_ns[WRITER] + helpers.cpu_ns[READER];
}

static void announce(int role)
{
    prctl(PR_SET_NAME, role == WRITER ? "tally-writer" : "tally-reader");
    tasks_hidden_threads[role] = current_tid();
    sem_post(&helpers.answered);
}

void checkpoints_ask_reader(void (*function)(void *), void *argument)
{
    helpers.function = function;
    helpers.argument = argument;
    sem_post(&helpers.asked);
    if (function)
        wait_for(&helpers.answered);
}

/* If it is the last thread of all, the C library runs exit on it, with the program's descriptors.
 */
static void *serve_writer(void *unused)
{
    announce(READER);
    for (wait_for(&helpers.asked); helpers.function; wait_for(&helpers.asked)) {
        helpers.function(helpers.argument);
        note_cpu_time(READER);
        sem_post(&helpers.answered);
    }
    if (helpers.argument)
        pthread_join(*(pthread_t *)helpers.argument, NULL);
    return unused;
}

static bool has_living_recorder(void)
{
    for (const struct recorder *recorder = recorders_first(); recorder; recorder = recorder->next)
        if (!recorder->final_cpu_ns)
            return true;
    return false;
}

/* A first thread that has called pthread_exit is still listed, but has no program any more. */
static bool is_left_alone(void)
{
    enum { LINKS_OF_A_FOLDER = 2 };
    struct stat tasks;
    char byte;

    return stat("/proc/self/task", &tasks) == 0 &&
           tasks.st_nlink <= LINKS_OF_A_FOLDER + 1 + HIDDEN_THREADS &&
           readlink("/proc/self/exe", &byte, 1) < 0 && errno == ENOENT;
}

/* A fifth of the time that a report may be behind is left for writing it. */
static int64_t pause_after(int64_t run_ns, int64_t save_ns)
{
    int64_t allowed_ns = run_ns / 10 > NS_PER_SECOND ? run_ns / 10 : NS_PER_SECOND;
    int64_t pause_ns = allowed_ns / 5 * 4 - 2 * save_ns;

    return pause_ns > save_ns ? pause_ns : save_ns;
}

static void *save_now_and_then(void *unused)
{
    const int64_t watch_ns = NS_PER_SECOND / 10;
    const int64_t start_ns = clock_ns(CLOCK_MONOTONIC) - (clock_ns(CLOCK_REALTIME) - job.loaded_ns);
    int64_t due_ns = clock_ns(CLOCK_MONOTONIC) + pause_after(0, 0);

    tasks_leave_descriptor_table();
    announce(WRITER);
    for (unsigned seen = helpers.wake_ups; !helpers.must_end; seen = helpers.wake_ups) {
        int64_t now_ns = clock_ns(CLOCK_MONOTONIC), wait_ns = due_ns - now_ns;
        if (wait_ns <= 0) {
            output_save_partial();
            note_cpu_time(WRITER);
            due_ns = clock_ns(CLOCK_MONOTONIC);
            due_ns += pause_after(now_ns - start_ns, due_ns - now_ns);
            continue;
        }
        if (!has_living_recorder() && is_left_alone() &&
            !atomic_exchange(&helpers.must_end, true)) {
            checkpoints_ask_reader(NULL, &helpers.threads[WRITER]);
            break;
        }
        wait_ns = wait_ns > watch_ns && !has_living_recorder() ? watch_ns : wait_ns;
        /* This call takes two longs, even where time_t is wider. */
        long span[2] = {(long)(wait_ns / NS_PER_SECOND), (long)(wait_ns % NS_PER_SECOND)};
        syscall(SYS_futex, &helpers.wake_ups, FUTEX_WAIT_PRIVATE, seen, &span);
    }
    return unused;
}

void checkpoints_note_thread_exit(void)
{
    int saved_errno = errno;

    helpers.wake_ups++;
    syscall(SYS_futex, &helpers.wake_ups, FUTEX_WAKE_PRIVATE, 1);
    errno = saved_errno;
}

static bool start_thread(int role, void *(*body)(void *), size_t stack_size)
{
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    bool has_started = pthread_create(&helpers.threads[role], &attributes, body, NULL) == 0;
    pthread_attr_destroy(&attributes);
    if (has_started)
        wait_for(&helpers.answered);
    return has_started;
}

static void end_reader(void)
{
    checkpoints_ask_reader(NULL, NULL);
    pthread_join(helpers.threads[READER], NULL);
}

void checkpoints_begin(void)
{
    static atomic_flag given = ATOMIC_FLAG_INIT;
    sigset_t mask;

    signals_block(&mask);
    /* The C library puts a copy of the program's thread-local variables on the stack too. */
    size_t stack_size = (512 << 10) + process_thread_local_size();
    library_lock();
    if (!helpers.have_begun && plan.has_checkpoints && !recorders_are_closed) {
        helpers.have_begun = true;
        sem_init(&helpers.asked, 0, 0);
        sem_init(&helpers.answered, 0, 0);
        bool has_reader = start_thread(READER, serve_writer, stack_size);
        helpers.are_running = has_reader && start_thread(WRITER, save_now_and_then, stack_size);
        if (has_reader && !helpers.are_running)
            end_reader();
        if (!helpers.are_running)
            notice_once(&given, "no thread can be started, so regions are reported only at exit");
    }
    library_unlock();
    signals_restore(&mask);
}

void checkpoints_end(void)
{
    if (!helpers.are_running || atomic_exchange(&helpers.must_end, true))
        return;
    checkpoints_note_thread_exit();
    pthread_join(helpers.threads[WRITER], NULL);
    end_reader();
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*) */
void __tsan_init(void) __attribute__((weak));

void checkpoints_forget(void)
{
    /* ThreadSanitizer ends a program whose forked child starts threads, if the parent had some. */
    bool must_do_without = helpers.have_begun && __tsan_init;

    memset(&helpers, 0, sizeof helpers);
    helpers.have_begun = must_do_without;
    for (int i = 0; i < HIDDEN_THREADS; i++)
        tasks_hidden_threads[i] = 0;
}
