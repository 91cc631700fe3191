/*
 * What each PAPI call costs. It uses only the PAPI interface, so it measures any implementation.
 *
 *     cost [--first] EVENT...
 *
 * Prints "name nanoseconds ratio" lines. Each batch of calls is followed by a batch of bare read(2)
 * calls on a group of the same events, and the ratio is the median over those pairs, so a drifting
 * clock rate or a busy neighbour cancels out. With COST_UNIT=instructions it prints "name count",
 * in user plus kernel instructions. first_reading is a single sample, from before init; empty_pair
 * is what the first event counts between a start and a stop with nothing in between. --first ends
 * after first_reading. To count instructions on a hybrid CPU, pin it to one kind of core.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { BATCH = 200, MAX_EVENTS = 8, GROUP_HEADER_WORDS = 3 };

/* Instruction counts repeat exactly; times need more samples. */
enum { COUNTED_ROUNDS = 21, TIMED_ROUNDS = 301 };

struct subject {
    int set;
    long long values[MAX_EVENTS];
    int bare_group; /* the leader's descriptor */
};

typedef void batch_function(struct subject *subject);

/* Counts this thread's instructions; -1 when costs are times. */
static int meter = -1;

static void must(int status, const char *what)
{
    if (status < 0)
        errx(EXIT_FAILURE, "%s: %s", what, PAPI_strerror(status));
}

static int open_event(struct perf_event_attr attr, int group, const char *what)
{
    attr.size = sizeof attr;
    int descriptor = (int)syscall(SYS_perf_event_open, &attr, 0, -1, group, 0);
    if (descriptor < 0)
        err(EXIT_FAILURE, "cannot open %s", what);
    return descriptor;
}

static struct perf_event_attr bare_event(const char *name)
{
    static const struct {
        const char *name;
        unsigned type, config;
    } known[] = {
        {"PAPI_TOT_INS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
        {"PAPI_TOT_CYC", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"PAPI_BR_INS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
        {"PAPI_BR_MSP", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
        {"perf::TASK-CLOCK", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
        {"perf::CPU-CLOCK", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
        {"perf::PAGE-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
        {"perf::MINOR-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
        {"perf::MAJOR-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
        {"perf::CONTEXT-SWITCHES", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    };

    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcasecmp(name, known[i].name) == 0)
            return (struct perf_event_attr){.type = known[i].type, .config = known[i].config};
    warnx("page faults stand in for %s in the bare group", name);
    return (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_PAGE_FAULTS};
}

static int open_bare_group(char **names)
{
    int leader = -1;

    for (; *names; names++) {
        struct perf_event_attr attr = bare_event(*names);
        attr.exclude_kernel = attr.exclude_hv = 1;
        attr.read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        int descriptor = open_event(attr, leader, *names);
        if (leader < 0)
            leader = descriptor;
    }
    return leader;
}

static bool is_timed(void)
{
    return meter < 0;
}

static int64_t now(void)
{
    struct timespec time;
    int64_t instructions;

    if (is_timed()) {
        clock_gettime(CLOCK_MONOTONIC, &time);
        return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
    }
    if (read(meter, &instructions, sizeof instructions) != sizeof instructions)
        err(EXIT_FAILURE, "cannot read the instruction counter");
    return instructions;
}

/* On Intel's hybrid CPUs, a generic event counts only on the big cores unless it names a PMU. */
static void open_meter(void)
{
    enum { PMU_TYPE_SHIFT = 32 };
    struct perf_event_attr attr = bare_event("PAPI_TOT_INS");
    char type[16] = "";

    meter = open_event(attr, -1, "the instruction counter");
    if (now() > 0)
        return;
    int file = open("/sys/bus/event_source/devices/cpu_atom/type", O_RDONLY);
    if (file < 0 || read(file, type, sizeof type - 1) <= 0)
        errx(EXIT_FAILURE, "the instruction counter stands still");
    close(file);
    close(meter);
    attr.config |= strtoull(type, NULL, 10) << PMU_TYPE_SHIFT;
    meter = open_event(attr, -1, "the small cores' instruction counter");
}

/* The loop is inside, so that no indirect call is charged to the operation. */
#define DEFINE_BATCH(name, statements)                                                             \
    static void name(struct subject *subject)                                                      \
    {                                                                                              \
        (void)subject;                                                                             \
        for (int i = 0; i < BATCH; i++) {                                                          \
            statements;                                                                            \
        }                                                                                          \
    }

DEFINE_BATCH(reads, must(PAPI_read(subject->set, subject->values), "read"))
DEFINE_BATCH(spaced_reads, getppid(); must(PAPI_read(subject->set, subject->values), "read"))
DEFINE_BATCH(spaced_runs, getppid(); must(PAPI_start(subject->set), "start"); getppid();
             must(PAPI_stop(subject->set, subject->values), "stop"))
DEFINE_BATCH(system_calls, getppid())
DEFINE_BATCH(accums, must(PAPI_accum(subject->set, subject->values), "accum"))
DEFINE_BATCH(resets, must(PAPI_reset(subject->set), "reset"))
DEFINE_BATCH(starts_and_stops, must(PAPI_start(subject->set), "start");
             must(PAPI_stop(subject->set, subject->values), "stop"))
DEFINE_BATCH(regions, must(PAPI_hl_region_begin("r"), "begin");
             must(PAPI_hl_region_end("r"), "end"))
static char built_name[] = "r";
DEFINE_BATCH(built_regions, must(PAPI_hl_region_begin(built_name), "begin");
             must(PAPI_hl_region_end(built_name), "end"))
DEFINE_BATCH(clock_reads, PAPI_get_real_nsec())

static void bare_reads(struct subject *subject)
{
    uint64_t words[GROUP_HEADER_WORDS + MAX_EVENTS];

    for (int i = 0; i < BATCH; i++)
        if (read(subject->bare_group, words, sizeof words) <= 0)
            err(EXIT_FAILURE, "cannot read the bare group");
}

static double cost_per_call(batch_function *batch, struct subject *subject)
{
    int64_t before = now();
    int64_t meter_cost = now() - before;

    before = now();
    batch(subject);
    return (double)(now() - before - meter_cost) / BATCH;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static double median(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, by_value);
    return samples[count / 2];
}

static void measure(const char *name, batch_function *batch, struct subject *subject)
{
    double costs[TIMED_ROUNDS], ratios[TIMED_ROUNDS];
    size_t rounds = is_timed() ? TIMED_ROUNDS : COUNTED_ROUNDS;

    for (size_t round = 0; round < rounds; round++) {
        costs[round] = cost_per_call(batch, subject);
        if (is_timed())
            ratios[round] = costs[round] / cost_per_call(bare_reads, subject);
    }
    printf("%s %.0f", name, median(costs, rounds));
    if (is_timed())
        printf(" %.2f", median(ratios, rounds));
    putchar('\n');
}

static void measure_first_reading(struct subject *subject, char **names)
{
    int64_t before = now();

    must(PAPI_library_init(PAPI_VER_CURRENT), "init");
    must(PAPI_create_eventset(&subject->set), "create");
    for (; *names; names++)
        must(PAPI_add_named_event(subject->set, *names), *names);
    must(PAPI_start(subject->set), "start");
    must(PAPI_read(subject->set, subject->values), "read");
    printf("first_reading %lld\n", (long long)(now() - before));
}

static void measure_empty_pair(struct subject *subject)
{
    double counts[COUNTED_ROUNDS];

    for (size_t round = 0; round < COUNTED_ROUNDS; round++) {
        int started = PAPI_start(subject->set);
        int stopped = PAPI_stop(subject->set, subject->values);
        must(started, "start");
        must(stopped, "stop");
        counts[round] = (double)subject->values[0];
    }
    printf("empty_pair %.0f\n", median(counts, COUNTED_ROUNDS));
}

static void measure_regions(struct subject *subject, char **names)
{
    char list[MAX_EVENTS * PAPI_MAX_STR_LEN] = "";

    for (size_t length = 0; *names && length < sizeof list; names++)
        length += (size_t)snprintf(list + length, sizeof list - length, "%s%s", length ? "," : "",
                                   *names);
    setenv("PAPI_EVENTS", list, 1);
    measure("region", regions, subject);
    measure("region_by_variable", built_regions, subject);
    PAPI_hl_stop();
}

int main(int argc, char **argv)
{
    const char *unit = getenv("COST_UNIT");
    struct subject subject = {.set = PAPI_NULL};
    bool only_first = argc > 1 && strcmp(argv[1], "--first") == 0;
    char **names = argv + 1 + only_first;
    int count = argc - 1 - only_first;

    if (count < 1 || count > MAX_EVENTS || names[0][0] == '-')
        errx(2, "usage: [COST_UNIT=instructions] cost [--first] EVENT... (at most %d)", MAX_EVENTS);
    if (unit && strcmp(unit, "instructions") != 0)
        errx(2, "COST_UNIT must be \"instructions\" or unset");
    if (unit)
        open_meter();

    measure_first_reading(&subject, names);
    if (only_first)
        return EXIT_SUCCESS;
    if (is_timed())
        subject.bare_group = open_bare_group(names);
    measure("read", reads, &subject);
    measure("getppid_read", spaced_reads, &subject);
    measure("accum", accums, &subject);
    measure("reset", resets, &subject);
    must(PAPI_stop(subject.set, subject.values), "stop");
    measure("start_stop", starts_and_stops, &subject);
    measure("getppid_start_getppid_stop", spaced_runs, &subject);
    measure("getppid", system_calls, &subject);
    measure_empty_pair(&subject);
    must(PAPI_cleanup_eventset(subject.set), "cleanup");
    measure("real_nsec", clock_reads, &subject);
    measure_regions(&subject, names);
    /* Opened only now, since it would compete with the set for the cycle counter. */
    if (!is_timed())
        subject.bare_group = open_bare_group(names);
    measure("floor_read_syscall", bare_reads, &subject);
    return EXIT_SUCCESS;
}
