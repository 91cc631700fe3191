#include "meters.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <tally_component.h>
#include <time.h>
#include <unistd.h>

/* No package draws this much. A watt is a microjoule in a microsecond. */
enum { MOST_WATTS = 2000, LOOKS_IN_A_TURN = 4 };
enum { NS_PER_US = 1000, NS_PER_SECOND = 1000000000 };

struct meter {
    struct meter *next;
    uint64_t highest, modulus;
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
/* A futex. Before glibc 2.30, a semaphore times out only by the wall clock, which can be set back.
 */
static atomic_uint wake_ups;
static atomic_bool must_end;
static sem_t has_begun;

int64_t meter_clock(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

bool meter_read(struct meter *meter, uint64_t *microjoules)
{
    char text[32];

    /* The total is taken first, so that the file is never older than it. */
    for (uint64_t total = meter->total;;) {
        const char *end = text;
        if (tally_host->read_file(meter->path, text, sizeof text) != PAPI_OK)
            return false;
        uint64_t shown = tally_host->text_to_count(&end), last = total % meter->modulus;
        if (end == text || end[strspn(end, " \t\r\n")] || shown > meter->highest)
            return false;
        *microjoules = total + (shown >= last ? shown - last : meter->modulus - last + shown);
        if (atomic_compare_exchange_strong(&meter->total, &total, *microjoules))
            break;
    }
    int64_t now = meter_clock(), seen = meter->seen_ns;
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
    tally_host->leave_descriptors();
    sem_post(&has_begun);
    /* The futex is read first, so that a wake-up during a look ends the wait at once. */
    for (unsigned seen = wake_ups; !must_end; seen = wake_ups) {
        int64_t wait_ns = look_at_meters();
        /* This call takes two longs, even where time_t is wider. */
        long span[2] = {(long)(wait_ns / NS_PER_SECOND), (long)(wait_ns % NS_PER_SECOND)};
        syscall(SYS_futex, &wake_ups, FUTEX_WAIT_PRIVATE, seen, &span);
    }
    return NULL;
}

static void wake_watcher(void)
{
    wake_ups++;
    syscall(SYS_futex, &wake_ups, FUTEX_WAKE_PRIVATE, 1);
}

/* The thread takes none of the program's signals. */
static int start_watcher(void)
{
    sigset_t all, mask;

    must_end = false;
    sem_init(&has_begun, 0, 0);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    int error = pthread_create(&watcher, NULL, watch, NULL);
    /* Until then it may hold copies of the program's descriptors. */
    while (!error && sem_wait(&has_begun) != 0)
        continue;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return error ? TALLY_FAILF(PAPI_ESYS, "no thread can be started to watch the energy meters: %s",
                               strerror(error))
                 : PAPI_OK;
}

/* The kernel scales a register of 32 bits, so the wrap comes one step of it after the highest. */
static uint64_t modulus_of(uint64_t highest)
{
    uint64_t step = (highest + UINT32_MAX / 2) / UINT32_MAX;

    return highest + (step ? step : 1);
}

static struct meter *find_or_make(const char *path, uint64_t highest)
{
    /* A meter that claims to turn faster than this is not believed. */
    const int64_t shortest_turn_ns = NS_PER_SECOND;
    struct meter *meter = meters;

    while (meter && (strcmp(meter->path, path) != 0 || meter->highest != highest))
        meter = meter->next;
    if (meter || !(meter = calloc(1, sizeof *meter + strlen(path) + 1)))
        return meter;
    memcpy(meter->path, path, strlen(path));
    meter->highest = highest;
    meter->modulus = modulus_of(highest);
    meter->turn_ns = (int64_t)(highest / MOST_WATTS * NS_PER_US);
    meter->turn_ns = meter->turn_ns > shortest_turn_ns ? meter->turn_ns : shortest_turn_ns;
    meter->next = meters;
    meters = meter;
    return meter;
}

int meter_acquire(const char *path, uint64_t highest, struct meter **meter)
{
    if (!(*meter = find_or_make(path, highest)))
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    int status = users ? PAPI_OK : start_watcher();
    if (status != PAPI_OK)
        return status;
    users++;
    if ((*meter)->users++ == 0)
        wake_watcher();
    return PAPI_OK;
}

void meter_release(struct meter *meter, bool in_forked_child)
{
    meter->users--;
    if (--users > 0 || in_forked_child)
        return;
    must_end = true;
    wake_watcher();
    pthread_join(watcher, NULL);
}
