#include "meters.h"

#include "base/error.h"
#include "base/text.h"
#include "platform/clock.h"
#include "platform/files.h"
#include "platform/signals.h"

#include <papi.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

/* No package draws this much. A watt is a microjoule in a microsecond. */
enum { MOST_WATTS = 2000, LOOKS_IN_A_TURN = 4 };

struct meter {
    struct meter *next;
    uint64_t modulus;
    int64_t turn_ns;        /* the least time for a whole turn */
    _Atomic uint64_t total; /* its remainder is what the file last showed */
    _Atomic int64_t seen_ns;
    _Atomic int64_t gap_ns; /* when it was last seen before its latest gap */
    atomic_int users;
    char path[];
};

/* One for each zone that was ever used. They stay, so that the thread needs no lock. */
static _Atomic(struct meter *) meters;
static int users;
static pthread_t watcher;
static sem_t wake_up;
static atomic_bool must_end;

bool meter_read(struct meter *meter, uint64_t *microjoules)
{
    char text[32];

    /* The total is taken first, so that the file is never older than it. */
    for (uint64_t total = meter->total;;) {
        const char *end = text;
        if (!file_read(meter->path, text, sizeof text))
            return false;
        uint64_t shown = text_to_count(&end), last = total % meter->modulus;
        if (end == text || end[strspn(end, BLANKS)] || shown >= meter->modulus)
            return false;
        *microjoules = total + (shown >= last ? shown - last : meter->modulus - last + shown);
        if (atomic_compare_exchange_strong(&meter->total, &total, *microjoules))
            break;
    }
    int64_t now = clock_ns(CLOCK_MONOTONIC), seen = meter->seen_ns;
    if (now - seen > meter->turn_ns)
        meter->gap_ns = seen;
    meter->seen_ns = now;
    return true;
}

bool meter_had_gap(const struct meter *meter, int64_t since_ns)
{
    return meter->gap_ns >= since_ns;
}

/* Returns how long the next look may wait. */
static int64_t look_at_meters(void)
{
    int64_t wait_ns = 60LL * NS_PER_SECOND;
    uint64_t microjoules;

    for (struct meter *meter = meters; meter; meter = meter->next) {
        if (!meter->users)
            continue;
        meter_read(meter, &microjoules);
        if (meter->turn_ns / LOOKS_IN_A_TURN < wait_ns)
            wait_ns = meter->turn_ns / LOOKS_IN_A_TURN;
    }
    return wait_ns;
}

static void *watch(void *unused)
{
    (void)unused;
    while (!must_end) {
        int64_t next = clock_ns(CLOCK_MONOTONIC) + look_at_meters();
        struct timespec deadline = {(time_t)(next / NS_PER_SECOND), (long)(next % NS_PER_SECOND)};
        sem_clockwait(&wake_up, CLOCK_MONOTONIC, &deadline);
    }
    return NULL;
}

/* The thread takes none of the program's signals. */
static int start_watcher(void)
{
    sigset_t mask;

    must_end = false;
    sem_init(&wake_up, 0, 0);
    signals_block(&mask);
    int error = pthread_create(&watcher, NULL, watch, NULL);
    signals_restore(&mask);
    return error ? FAILF(PAPI_ESYS, "no thread can be started to watch the energy meters: %s",
                         strerror(error))
                 : PAPI_OK;
}

static struct meter *find_or_make(const char *path, uint64_t highest)
{
    /* A meter that claims to turn faster than this is not believed. */
    const int64_t shortest_turn_ns = NS_PER_SECOND;
    struct meter *meter = meters;

    while (meter && (strcmp(meter->path, path) != 0 || meter->modulus != highest + 1))
        meter = meter->next;
    if (meter || !(meter = calloc(1, sizeof *meter + strlen(path) + 1)))
        return meter;
    memcpy(meter->path, path, strlen(path));
    meter->modulus = highest + 1;
    meter->turn_ns = (int64_t)(highest / MOST_WATTS * NS_PER_US);
    meter->turn_ns = meter->turn_ns > shortest_turn_ns ? meter->turn_ns : shortest_turn_ns;
    meter->next = meters;
    meters = meter;
    return meter;
}

int meter_acquire(const char *path, uint64_t highest, struct meter **meter)
{
    if (!(*meter = find_or_make(path, highest)))
        return FAIL_NO_MEMORY();
    int status = users ? PAPI_OK : start_watcher();
    if (status != PAPI_OK)
        return status;
    users++;
    if ((*meter)->users++ == 0)
        sem_post(&wake_up);
    return PAPI_OK;
}

void meter_release(struct meter *meter, bool in_forked_child)
{
    meter->users--;
    if (--users > 0 || in_forked_child)
        return;
    must_end = true;
    sem_post(&wake_up);
    pthread_join(watcher, NULL);
}
