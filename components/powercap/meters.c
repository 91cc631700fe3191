#include "meters.h"

#include "../common/waiting.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <tally_component.h>

/* No package draws this much. A watt is a microjoule in a microsecond. */
enum { MOST_WATTS = 2000, LOOKS_IN_A_TURN = 4 };
enum { NS_PER_US = 1000 };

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
static atomic_uint wake_ups;
static atomic_bool must_end;
static sem_t has_begun;

/* Whether the meter can have wrapped to fall so, with a second to spare. Or else it began anew. */
static bool can_have_wrapped(const struct meter *meter, uint64_t last, uint64_t shown,
                             int64_t elapsed_ns)
{
    return (meter->modulus - last + shown) / MOST_WATTS <=
           (uint64_t)(elapsed_ns + ONE_SECOND_NS) / NS_PER_US;
}

bool meter_read(struct meter *meter, uint64_t *microjoules)
{
    const int64_t earlier_ns = meter->seen_ns;
    char text[32];

    /* The total is taken first, so that the file is never older than it. */
    for (uint64_t total = meter->total;;) {
        const char *end = text;
        if (tally_host->read_file(meter->path, text, sizeof text) != PAPI_OK)
            return false;
        uint64_t shown = tally_host->text_to_count(&end), last = total % meter->modulus;
        if (end == text || end[strspn(end, " \t\r\n")] || shown > meter->highest)
            return false;
        if (shown < last && !can_have_wrapped(meter, last, shown, monotonic_ns() - earlier_ns))
            meter->gap_ns = meter->seen_ns;
        *microjoules = total + (shown >= last ? shown - last : meter->modulus - last + shown);
        if (atomic_compare_exchange_strong(&meter->total, &total, *microjoules))
            break;
    }
    int64_t now = monotonic_ns(), seen = meter->seen_ns;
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
    int64_t wait_ns = 60 * ONE_SECOND_NS;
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
    for (unsigned seen = wake_ups; !must_end; seen = wake_ups)
        futex_wait_until(&wake_ups, seen, look_at_meters() + monotonic_ns());
    return NULL;
}

static void wake_watcher(void)
{
    wake_ups++;
    futex_wake(&wake_ups);
}

static int start_watcher(void)
{
    must_end = false;
    sem_init(&has_begun, 0, 0);
    int error = start_own_thread(&watcher, watch, NULL);
    /* Until then it may hold copies of the program's descriptors. */
    while (!error && sem_wait(&has_begun) != 0)
        continue;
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
    const int64_t shortest_turn_ns = ONE_SECOND_NS;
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
