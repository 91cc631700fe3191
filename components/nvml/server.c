#include "server.h"

#include "../common/waiting.h"
#include "library.h"

#include <stdatomic.h>
#include <string.h>
#include <tally_component.h>
#include <time.h>

enum { PATIENCE_SECONDS = 10 };

/* Any answer that was fetched after a question will do for it, so askers need no lock. */
static struct slot {
    atomic_uint asked, answered;
    atomic_int code;
    _Atomic uint64_t value;
} slots[MOST_GPUS][QUERY_COUNT];

static int users;
static pthread_t server;
static atomic_uint wake_ups;
static atomic_uint generation; /* a thread ends when this moves on */
static atomic_bool is_stuck;   /* in the driver, so that no further asker need wait */

static void answer(int gpu, int query)
{
    struct slot *slot = &slots[gpu][query];
    const unsigned asked = slot->asked;
    uint64_t value;

    if (asked == slot->answered)
        return;
    const int code = nvml_ask(gpu, query, &value);
    if (code == NVML_OK)
        slot->value = value;
    slot->code = code;
    slot->answered = asked;
    is_stuck = false;
    futex_wake(&slot->answered);
}

static void *serve(void *own_generation)
{
    for (unsigned seen = wake_ups; generation == (uintptr_t)own_generation; seen = wake_ups) {
        for (int gpu = 0; gpu < nvml_gpu_count(); gpu++)
            for (int query = 0; query < QUERY_COUNT; query++)
                answer(gpu, query);
        futex_wait_until(&wake_ups, seen, NO_DEADLINE);
    }
    return NULL;
}

static bool is_before(unsigned answered, unsigned ticket)
{
    return (int)(answered - ticket) < 0;
}

int nvml_server_ask(int gpu, int query, uint64_t *value)
{
    struct slot *slot = &slots[gpu][query];
    const int64_t deadline = monotonic_ns() + PATIENCE_SECONDS * ONE_SECOND_NS;

    if (is_stuck)
        return NVML_TIMEOUT;
    const unsigned ticket = ++slot->asked;
    wake_ups++;
    futex_wake(&wake_ups);
    for (unsigned seen; is_before(seen = slot->answered, ticket);)
        if (!futex_wait_until(&slot->answered, seen, deadline)) {
            /* The answer may come this very moment, and nothing would clear the mark then. */
            is_stuck = true;
            if (is_before(slot->answered, ticket))
                return NVML_TIMEOUT;
            is_stuck = false;
        }
    const int code = slot->code;
    *value = slot->value;
    return code;
}

int nvml_server_acquire(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    int error = users ? 0 : start_own_thread(&server, serve, (void *)(uintptr_t)generation);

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
    futex_wake(&wake_ups);
    /* It may be stuck in a driver. */
    if (is_stuck ||
        pthread_timedjoin_np(server, NULL, &(struct timespec){.tv_sec = time(NULL) + 2}) != 0)
        pthread_detach(server);
}
