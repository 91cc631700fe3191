/*
 * What calls cost beside many threads or sets, and what many cycles of init and shutdown leave.
 *
 *     stress [THREADS SETS CYCLES]     default: 1000 10000 100000
 *
 * A line for each scene gives the cost of a read, of a repeated start + stop, and of a start + stop
 * of two sets by turns; and the heap's bytes for each thread or set. Costs are multiples of a bare
 * system call that is timed along with them, for two software events. With COST_UNIT=instructions
 * they are user plus kernel instructions, for two hardware events.
 */
#include <dirent.h>
#include <err.h>
#include <linux/perf_event.h>
#include <malloc.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Older versions have only the form with int fields, which later ones deprecate. */
#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

enum { BATCH = 200, SHORT_BATCH = 2, ROUNDS = 51, STACK_SIZE = 256 * 1024 };

/* Counts this thread's instructions; -1 when costs are times. */
static int meter = -1;
static const char *events[] = {"perf::TASK-CLOCK", "perf::PAGE-FAULTS"};
static int measured[2];
static long long values[2];

static void must(int status, const char *what)
{
    if (status < 0)
        errx(EXIT_FAILURE, "%s: %s", what, PAPI_strerror(status));
}

static int new_set(int size)
{
    int set = PAPI_NULL;

    must(PAPI_create_eventset(&set), "create");
    for (int i = 0; i < size; i++)
        must(PAPI_add_named_event(set, events[i]), events[i]);
    return set;
}

static long long now(void)
{
    struct timespec time;
    long long instructions;

    if (meter < 0) {
        clock_gettime(CLOCK_MONOTONIC, &time);
        return time.tv_sec * 1000000000LL + time.tv_nsec;
    }
    if (read(meter, &instructions, sizeof instructions) != sizeof instructions)
        err(EXIT_FAILURE, "cannot read the instruction counter");
    return instructions;
}

static void reads(int count)
{
    for (int i = 0; i < count; i++)
        must(PAPI_read(measured[0], values), "read");
}

static void restarts(int count)
{
    for (int i = 0; i < count; i++) {
        must(PAPI_start(measured[0]), "start");
        must(PAPI_stop(measured[0], values), "stop");
    }
}

static void turns(int count)
{
    for (int i = 0; i < count; i++) {
        must(PAPI_start(measured[i % 2]), "start");
        must(PAPI_stop(measured[i % 2], values), "stop");
    }
}

static void bare_calls(int count)
{
    for (int i = 0; i < count; i++)
        syscall(SYS_getppid);
}

static double cost_per_call(void (*batch)(int), int count)
{
    long long before = now(), meter_cost = now() - before;

    before = now();
    batch(count);
    return (double)(now() - before - meter_cost) / count;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static void print_median_cost(void (*batch)(int), int count)
{
    double costs[ROUNDS];

    for (int round = 0; round < ROUNDS; round++) {
        costs[round] = cost_per_call(batch, count);
        if (meter < 0)
            costs[round] /= cost_per_call(bare_calls, BATCH);
    }
    qsort(costs, ROUNDS, sizeof *costs, by_value);
    printf(" %.*f", meter < 0 ? 2 : 0, costs[ROUNDS / 2]);
}

static long long heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();

    return (long long)heap.uordblks + (long long)heap.hblkhd;
}

/* Its sets are the newest, so any search would take longest for them. */
static void measure_scene(const char *name, int count, long long heap_before)
{
    long long bytes = count ? (heap_bytes() - heap_before) / count : 0;

    measured[0] = new_set(2);
    measured[1] = new_set(2);
    printf("%s %d", name, count);
    must(PAPI_start(measured[0]), "start");
    print_median_cost(reads, BATCH);
    must(PAPI_stop(measured[0], values), "stop");
    print_median_cost(restarts, BATCH);
    /* The kernel stops the PMU, and so the meter, while it enables an event. */
    if (meter < 0)
        print_median_cost(turns, SHORT_BATCH);
    else
        printf(" -");
    printf(" %lld\n", bytes);
}

static long long init(void)
{
    must(PAPI_library_init(PAPI_VER_CURRENT), "init");
    return heap_bytes();
}

static void *count_and_wait(void *step)
{
    must(PAPI_start(new_set(1)), "start");
    pthread_barrier_wait(step);
    pthread_barrier_wait(step);
    return NULL;
}

static void measure_beside_threads(int count)
{
    pthread_t *threads = calloc((size_t)count + 1, sizeof *threads);
    pthread_barrier_t step;
    pthread_attr_t attributes;
    long long heap_before = init();

    pthread_barrier_init(&step, NULL, (unsigned)count + 1);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (int i = 0; i < count; i++)
        if (!threads || pthread_create(&threads[i], &attributes, count_and_wait, &step) != 0)
            errx(EXIT_FAILURE, "cannot start thread %d", i);
    pthread_barrier_wait(&step);
    measure_scene("threads", count, heap_before);
    pthread_barrier_wait(&step);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    PAPI_shutdown();
}

static void measure_beside_sets(const char *name, int count)
{
    long long heap_before = init();

    for (int i = 0; i < count; i++)
        new_set(1);
    measure_scene(name, count, heap_before);
    PAPI_shutdown();
}

static int count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;

    if (!folder)
        err(EXIT_FAILURE, "/proc/self/fd");
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static long long mapped_pages(void)
{
    FILE *statm = fopen("/proc/self/statm", "re");
    char line[128];

    if (!statm || !fgets(line, sizeof line, statm))
        err(EXIT_FAILURE, "/proc/self/statm");
    fclose(statm);
    return strtoll(line, NULL, 10);
}

static void run_cycles(int count)
{
    for (int i = 0; i < count; i++) {
        must(PAPI_library_init(PAPI_VER_CURRENT), "init");
        int set = new_set(2);
        must(PAPI_start(set), "start");
        must(PAPI_read(set, values), "read");
        PAPI_shutdown();
    }
}

static void measure_growth(int count)
{
    /* These fill malloc's caches, whose blocks it counts as used. */
    enum { FIRST_CYCLES = 100 };

    run_cycles(FIRST_CYCLES);
    int descriptors = count_descriptors();
    long long pages = mapped_pages(), bytes = heap_bytes();
    run_cycles(count);
    bytes = heap_bytes() - bytes;
    printf("growth count heap_bytes descriptors mapped_pages\n");
    printf("cycles %d %lld %d %lld\n", count, bytes, count_descriptors() - descriptors,
           mapped_pages() - pages);
}

static void count_instructions(void)
{
    struct perf_event_attr attr = {
        .size = sizeof attr, .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS};

    meter = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    if (meter < 0)
        err(EXIT_FAILURE, "cannot open the instruction counter");
    events[0] = "PAPI_TOT_INS";
    events[1] = "PAPI_TOT_CYC";
}

static int size_from(const char *text)
{
    char *end;
    long size = strtol(text, &end, 10);

    if (*end || size < 1 || size > 100000000)
        errx(2, "'%s' is no size", text);
    return (int)size;
}

int main(int argc, char **argv)
{
    const char *unit = getenv("COST_UNIT");
    int sizes[] = {1000, 10000, 100000};
    struct rlimit limit;

    if ((argc != 1 && argc != 4) || (unit && strcmp(unit, "instructions") != 0))
        errx(2, "usage: [COST_UNIT=instructions] stress [THREADS SETS CYCLES]");
    for (int i = 1; i < argc; i++)
        sizes[i - 1] = size_from(argv[i]);
    if (unit)
        count_instructions();
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);

    /* First, while the heap has no spare room to hide a leak's pages in. */
    measure_growth(sizes[2]);
    printf("scene count read start_stop by_turns heap_bytes_each\n");
    measure_beside_sets("alone", 0);
    measure_beside_threads(sizes[0]);
    measure_beside_sets("sets", sizes[1]);
    return EXIT_SUCCESS;
}
