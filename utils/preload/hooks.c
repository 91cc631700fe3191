/* The library that tally record preloads: it gives each thread and child of a program a timer. */
#include "hooks.h"

#include "base/thread_id.h"
#include "mappings.h"
#include "sender.h"
#include "thread_timer.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static __typeof__(pthread_create) *next_pthread_create;
static __typeof__(dlclose) *next_dlclose;

static struct channel *channel;
static pthread_key_t exit_key;

struct task {
    pid_t pid, tid;
};

static _Thread_local struct task forking_task;

static void send_task(enum tally_record_kind kind, struct task parent)
{
    struct tally_record record = sender_record(kind);

    record.as.parent.pid = parent.pid;
    record.as.parent.tid = parent.tid;
    sender_send(&record, NULL, 0);
}

/* The key's value is NULL for the thread that ends the program. */
static void end_thread(void *value)
{
    thread_timer_stop();
    if (value)
        thread_timer_free_stack();
    send_task(TALLY_RECORD_EXIT, (struct task){getppid(), getppid()});
}

static void before_fork(void)
{
    forking_task = (struct task){getpid(), current_tid()};
}

static void in_forked_child(void)
{
    int program_errno = errno;

    mappings_reset_after_fork();
    send_task(TALLY_RECORD_FORK, forking_task);
    thread_timer_start(channel);
    errno = program_errno;
}

static void begin_program(void)
{
    char name[16] = "";

    FIND_NEXT(pthread_create);
    FIND_NEXT(dlclose);
    struct channel *connected = sender_connect();
    if (!connected || pthread_key_create(&exit_key, end_thread) != 0 || !signals_take_over())
        return;
    channel = connected;
    atomic_fetch_add(&channel->programs, 1);
    pthread_atfork(before_fork, NULL, in_forked_child);

    struct tally_record record = sender_record(TALLY_RECORD_NAME);
    record.as.name.is_exec = 1;
    prctl(PR_GET_NAME, name);
    sender_send(&record, name, sizeof name);
    thread_timer_start(channel);
}

/* Other libraries' constructors may call the wrappers before this library's constructor has run. */
__attribute__((constructor)) static void prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int program_errno = errno;

    pthread_once(&once, begin_program);
    errno = program_errno;
}

__attribute__((destructor)) static void end_program(void)
{
    if (channel)
        end_thread(NULL);
}

struct thread_start {
    void *(*routine)(void *);
    void *argument;
    struct task parent;
};

static void *run_thread(void *allocated)
{
    struct thread_start start = *(struct thread_start *)allocated;

    free(allocated);
    send_task(TALLY_RECORD_FORK, start.parent);
    pthread_setspecific(exit_key, channel);
    thread_timer_start(channel);
    return start.routine(start.argument);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    prepare();
    if (!channel)
        return next_pthread_create(thread, attributes, routine, argument);
    struct thread_start *start = malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct thread_start){routine, argument, {getpid(), current_tid()}};
    int result = next_pthread_create(thread, attributes, run_thread, start);
    if (result != 0)
        free(start);
    return result;
}

EXPORTED int dlclose(void *handle)
{
    prepare();
    int result = next_dlclose(handle);
    mappings_forget();
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
