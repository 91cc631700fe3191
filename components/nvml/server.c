#include "server.h"

#include "library.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <tally_component.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 10 };

/* Any answer that was fetched after a question will do for it, so askers need no lock. */
static struct slot {
    atomic_uint asked, answered;
    atomic_int code;
    _Atomic uint64_t value;
} slots[MOST_GPUS + 1][QUERY_COUNT];

static int users;
static pthread_t server;
static atomic_uint wake_ups;
static atomic_bool is_stuck;   /* in the driver, so that no further asker need wait */
static atomic_uint generation; /* a thread ends when this moves on */

static void wake(atomic_uint *futex)
{
    syscall(SYS_futex, futex, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void answer(int gpu, int query)
{
    struct slot *slot = &slots[gpu - ALL_GPUS][query];
    const unsigned asked = slot->asked;
    uint64_t value;

    if (asked == slot->answered)
        return;
    const int code = nvml_ask(gpu, query, &value);
    if (code == NVML_OK)
        slot->value = value;
    slot->code = code;
    is_stuck = false;
    slot->answered = asked;
    wake(&slot->answered);
}

static void *serve(void *own_generation)
{
    for (unsigned seen = wake_ups; generation == (uintptr_t)own_generation; seen = wake_ups) {
        for (int gpu = ALL_GPUS; gpu < nvml_gpu_count(); gpu++)
            for (int query = 0; query < QUERY_COUNT; query++)
                answer(gpu, query);
        syscall(SYS_futex, &wake_ups, FUTEX_WAIT_PRIVATE, seen, NULL);
    }
    return NULL;
}

int nvml_server_ask(int gpu, int query, uint64_t *value)
{
    struct slot *slot = &slots[gpu - ALL_GPUS][query];
    const unsigned ticket = ++slot->asked;
    const int saved_errno = errno;
    /* This call takes two longs, even where time_t is wider. */
    const long span[2] = {PATIENCE_SECONDS, 0};
    bool is_late = is_stuck;

    wake_ups++;
    wake(&wake_ups);
    for (unsigned seen; !is_late && (int)((seen = slot->answered) - ticket) < 0;)
        is_late = syscall(SYS_futex, &slot->answered, FUTEX_WAIT_PRIVATE, seen, &span) != 0 &&
                  errno == ETIMEDOUT;
    if (is_late && (int)(slot->answered - ticket) < 0)
        is_stuck = true;
    errno = saved_errno;
    const int code = slot->code;
    *value = slot->value;
    if (is_late || code == NVML_GPU_IS_LOST)
        return TALLY_FAIL(PAPI_ECLOST, "a GPU is lost, or does not answer");
    return code == NVML_OK ? PAPI_OK
                           : TALLY_FAIL(PAPI_ESYS, "NVML no longer gives one of a GPU's values");
}

int nvml_server_acquire(void)
{
    sigset_t all, mask;
    int error = 0;

    if (!users) {
        is_stuck = false;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &mask);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        error = pthread_create(&server, NULL, serve, (void *)(uintptr_t)generation);
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
    }
    users += !error;
    return error
               ? TALLY_FAILF(PAPI_ESYS, "no thread can be started to ask NVML: %s", strerror(error))
               : PAPI_OK;
}

void nvml_server_release(bool in_forked_child)
{
    if (--users > 0 || in_forked_child)
        return;
    generation++;
    wake_ups++;
    wake(&wake_ups);
    /* It may be stuck in a driver. */
    if (pthread_timedjoin_np(server, NULL, &(struct timespec){.tv_sec = time(NULL) + 2}) != 0)
        pthread_detach(server);
}
