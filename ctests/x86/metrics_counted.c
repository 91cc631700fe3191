/* Every metric's figures on the emulated x86 CPUs, through tally stat and through a region. */
#include "regions/reports.h"
#include "x86/programs_guest.h"
#include "x86/programs_loop.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* An instruction takes a nanosecond. Events that take turns need a run of many turns. */
enum { ROUNDS = 1500, ROUNDS_FOR_TURNS = 18000 };

/* Starting a program, its faults and its sleeps take less than this. */
#define STRAY_NS 6e6

struct run {
    const char *metric;
    long rounds;
    double nanoseconds;
    json_t *figures; /* by name, each with a value and a quality */
};

struct truth {
    const char *metric, *figure;
    int models; /* those that must have it; any other may */
    double lowest, highest;
};

#define EXACTLY(value) (value), (value)

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static bool has_quality(json_t *figure, const char *quality)
{
    return strcmp(text_at(figure, "quality"), quality) == 0;
}

static void check_figure(const struct run *run, const struct truth *truth, json_t *figure)
{
    bool is_estimate = strstr("Clock GHz, Arithmetic intensity, Memory GB/s", truth->figure);
    /* These two need three or more turns, so each event has only a few of the run's ticks. */
    bool has_few_turns = strcmp(run->metric, "FLOPS") == 0 || strcmp(run->metric, "TOPDOWN2") == 0;
    double value = number_of(figure, "value");
    double share = has_quality(figure, "exact") ? 0.01 : has_few_turns ? 0.15 : 0.05;

    if (is_estimate ? !has_quality(figure, "estimated")
                    : !has_quality(figure, "scaled") && !has_quality(figure, "exact"))
        test_fail(CHECK_SITE(truth->figure), "is %s", text_at(figure, "quality"));
    if (value < truth->lowest * (1 - share) || value > truth->highest * (1 + share))
        test_fail(CHECK_SITE(truth->figure), "is %g (%s) on CPU %d in %ld rounds, not %g to %g",
                  value, text_at(figure, "quality"), sched_getcpu(), run->rounds, truth->lowest,
                  truth->highest);
}

/* Intel's events count a fused multiply-add as two instructions. */
static double vector_share(int shapes)
{
    int twice = need_x86_model() & INTEL ? 1 << FUSED : 0;

    return 100.0 *
           (float_instructions(EVERY, shapes & VECTORS) +
            float_instructions(twice, shapes & VECTORS)) /
           (float_instructions(EVERY, shapes) + float_instructions(twice, shapes));
}

static void check_figures(const struct run *run)
{
    const int model = need_x86_model();
    const double per_1000 = 1000.0 / INSTRUCTIONS, per_second = 1e9 / run->nanoseconds;
    const double rounds_per_ns = (double)run->rounds / run->nanoseconds;
    /* The predictor starts cold, and is wrong up to twice about each branch of a round. */
    const double most_mispredicted = MISPREDICTED + 2.0 * CONDITIONAL / (double)run->rounds;
    const struct truth truths[] = {
        {"IPC", "IPC", ANY_MODEL, EXACTLY(0.5)},
        {"IPC", "CPI", ANY_MODEL, EXACTLY(2)},
        {"BRANCH", "Branch miss %", ANY_MODEL, 100.0 * MISPREDICTED / BRANCHES,
         100 * most_mispredicted / BRANCHES},
        {"BRANCH", "Branch MPKI", ANY_MODEL, MISPREDICTED * per_1000, most_mispredicted * per_1000},
        {"BRANCH", "Branch %", ANY_MODEL, EXACTLY(100.0 * BRANCHES / INSTRUCTIONS)},
        {"CACHE", "L1D MPKI", BIG_CORES | ZEN, EXACTLY(L1_MISSES * per_1000)},
        {"CACHE", "L2 MPKI", XEON | ZEN, EXACTLY(L2_MISSES * per_1000)},
        {"CACHE", "L3 MPKI", XEON, EXACTLY(L3_MISSES * per_1000)},
        {"CACHE", "Cache miss %", ALDER_LAKE | BIG_ONLY, EXACTLY(100.0 * L3_MISSES / L2_MISSES)},
        {"TLB", "DTLB MPKI", ANY_MODEL, EXACTLY(WALKS * per_1000)},
        {"TLB", "ITLB MPKI", ANY_MODEL, EXACTLY(0)}, /* the emulator tallies no fetches */
        {"FLOPS", "GFLOP/s", BIG_CORES | ZEN, EXACTLY(float_operations(EVERY) * rounds_per_ns)},
        {"FLOPS", "DP GFLOP/s", BIG_CORES | ZEN5,
         EXACTLY(float_operations(DOUBLES) * rounds_per_ns)},
        {"FLOPS", "SP GFLOP/s", BIG_CORES | ZEN5,
         EXACTLY(float_operations(SINGLES) * rounds_per_ns)},
        {"FLOPS", "Vectorisation %", BIG_CORES | ZEN4 | ZEN5, EXACTLY(vector_share(EVERY))},
        {"FLOPS", "Clock GHz", BIG_CORES | ZEN, 2 * INSTRUCTIONS * rounds_per_ns, 2},
        {"FLOPS_DP", "DP GFLOP/s", BIG_CORES | ZEN5,
         EXACTLY(float_operations(DOUBLES) * rounds_per_ns)},
        {"FLOPS_DP", "DP vectorisation %", BIG_CORES, EXACTLY(vector_share(DOUBLES))},
        {"FLOPS_DP", "Clock GHz", BIG_CORES | ZEN5, 2 * INSTRUCTIONS * rounds_per_ns, 2},
        {"FLOPS_SP", "SP GFLOP/s", BIG_CORES | ZEN5,
         EXACTLY(float_operations(SINGLES) * rounds_per_ns)},
        {"FLOPS_SP", "SP vectorisation %", BIG_CORES, EXACTLY(vector_share(SINGLES))},
        {"FLOPS_SP", "Clock GHz", BIG_CORES | ZEN5, 2 * INSTRUCTIONS * rounds_per_ns, 2},
        {"L2", "L2 load GB/s", BIG_CORES | ZEN, EXACTLY(64 * L1_MISSES * rounds_per_ns)},
        {"L3", "L3 load GB/s", BIG_CORES | ZEN, EXACTLY(64 * L2_MISSES * rounds_per_ns)},
        {"L3", "L3 evict GB/s", BIG_CORES, EXACTLY(0)}, /* the emulator tallies no write-backs */
        {"L3", "L3 GB/s", BIG_CORES, EXACTLY(64 * L2_MISSES * rounds_per_ns)},
        {"ROOFLINE", "GFLOP/s", BIG_CORES | ZEN, EXACTLY(float_operations(EVERY) * rounds_per_ns)},
        {"ROOFLINE", "Memory GB/s", BIG_CORES | ZEN, EXACTLY(64 * L3_MISSES * rounds_per_ns)},
        {"ROOFLINE", "Arithmetic intensity", BIG_CORES | ZEN,
         EXACTLY(float_operations(EVERY) / (64.0 * L3_MISSES))},
        /* The emulator's constant power, read a little outside the elapsed time. */
        {"ENERGY", "Package W", ANY_MODEL, 98, 102},
        /* Its fixed shares. */
        {"TOPDOWN", "Retiring %", INTEL | ZEN4 | ZEN5, EXACTLY(25)},
        {"TOPDOWN", "Bad speculation %", INTEL | ZEN4 | ZEN5, EXACTLY(12.5)},
        {"TOPDOWN", "Frontend bound %", INTEL | ZEN4 | ZEN5, EXACTLY(25)},
        {"TOPDOWN", "Backend bound %", INTEL | ZEN4 | ZEN5, EXACTLY(37.5)},
        {"TOPDOWN", "SMT contention %", ZEN4 | ZEN5, EXACTLY(0)},
        {"TOPDOWN2", "Retiring %", ANY_MODEL, EXACTLY(25)},
        {"TOPDOWN2", "Light operations %", ANY_MODEL, EXACTLY(18.75)},
        {"TOPDOWN2", "Heavy operations %", ANY_MODEL, EXACTLY(6.25)},
        {"TOPDOWN2", "Bad speculation %", ANY_MODEL, EXACTLY(12.5)},
        {"TOPDOWN2", "Branch mispredicts %", ANY_MODEL, EXACTLY(model & ZEN ? 12.5 : 9.375)},
        {"TOPDOWN2", "Machine clears %", ANY_MODEL, EXACTLY(model & ZEN ? 0 : 3.125)},
        {"TOPDOWN2", "Frontend bound %", ANY_MODEL, EXACTLY(25)},
        {"TOPDOWN2", "Fetch latency %", ANY_MODEL, EXACTLY(6.25)},
        {"TOPDOWN2", "Fetch bandwidth %", ANY_MODEL, EXACTLY(18.75)},
        {"TOPDOWN2", "Backend bound %", ANY_MODEL, EXACTLY(37.5)},
        {"TOPDOWN2", "Memory bound %", ANY_MODEL, EXACTLY(25)},
        {"TOPDOWN2", "Core bound %", ANY_MODEL, EXACTLY(12.5)},
        {"OS", "CPUs busy", ANY_MODEL, INSTRUCTIONS * rounds_per_ns, 1},
        {"OS", "Faults/s", ANY_MODEL, PAGES_TOUCHED * per_second,
         (PAGES_TOUCHED + 20) * per_second},
        {"OS", "Switches/s", ANY_MODEL, SLEEPS * per_second, (SLEEPS + 8) * per_second},
        /* The kernel counts a move from before the start at the next switch. */
        {"OS", "Migrations/s", ANY_MODEL, 0, sysconf(_SC_NPROCESSORS_ONLN) > 1 ? per_second : 0},
    };
    int checked = 0;

    for (const struct truth *truth = truths; truth < truths + LENGTH(truths); truth++) {
        json_t *figure = json_object_get(run->figures, truth->figure);
        /* It is a usual figure, and the clock rate brings its event. */
        bool comes_along = strcmp(truth->figure, "CPUs busy") == 0 && strstr(run->metric, "FLOPS");
        if (strcmp(truth->metric, run->metric) != 0 && !comes_along)
            continue;
        if (!figure && (truth->models & model))
            test_fail(CHECK_SITE(truth->figure), "is missing");
        if (figure)
            check_figure(run, truth, figure);
        checked += figure != NULL;
    }
    CHECK_EQ(json_object_size(run->figures), checked);
    /* The rates' true values rest on the reported time. */
    CHECK_RANGE((long long)run->nanoseconds, (long long)run->rounds * INSTRUCTIONS,
                (long long)(1.1 * (double)run->rounds * INSTRUCTIONS + STRAY_NS));
}

static void through_stat(struct run *run)
{
    /* The kernel's own work is not known, but context switches happen there. */
    const char *mode = strcmp(run->metric, "OS") == 0 ? "--json" : "-u";
    json_t *document = run_tally(EVENTS("stat", mode, "--json", "-o", "-", "-m", run->metric, "--",
                                        write_known_program(run->rounds)));
    json_t *figure;
    size_t index;

    run->nanoseconds = number_of(member(document, "elapsed"), "value");
    json_array_foreach(member(document, "figures"), index, figure)
        json_object_set(run->figures, text_at(figure, "name"), figure);
    json_decref(document);
}

static long region_rounds;

static void region(void)
{
    BEGIN("loop");
    run_known_program(region_rounds);
    END("loop");
}

static void through_region(struct run *run)
{
    char path[64];
    int file = memfd_create("report", 0);
    json_t *column;
    size_t index;

    region_rounds = run->rounds;
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    CHECK_OK(json_dump_file(report_of(run->metric, region), path, 0));
    json_t *document = run_tally(EVENTS("report", "--json", path));
    json_t *values = member(entry_named(document, "regions", "loop"), "metrics");
    run->nanoseconds = number_of(member(values, "time"), "total");
    json_array_foreach(member(document, "metrics"), index, column) {
        const char *name = text_at(column, "name");
        json_t *figure = json_object_get(values, name);
        if (strcmp(text_at(column, "kind"), "derived") != 0)
            continue;
        if (figure)
            json_object_set(figure, "value", json_object_get(figure, "total"));
        json_object_set_new(run->figures, name,
                            figure ? json_incref(figure)
                                   : json_pack("{ss}", "quality", "not counted"));
    }
    json_decref(document);
    close(file);
}

struct trial {
    const char *metric;
    void (*route)(struct run *run);
};

static void run_trial(void *argument)
{
    const struct trial *trial = argument;
    struct run run = {trial->metric, ROUNDS, .figures = json_object()};
    /* With so many groups, a short region may give a figure no turn, and a report then omits it. */
    bool takes_turns = strcmp(trial->metric, "TOPDOWN2") == 0 && need_x86_model() & ZEN;
    const char *name;
    json_t *figure;

    trial->route(&run);
    json_object_foreach(run.figures, name, figure)
        takes_turns |= !has_quality(figure, "exact") && !has_quality(figure, "estimated");
    if (takes_turns) {
        run.rounds = ROUNDS_FOR_TURNS;
        trial->route(&run);
    }
    check_figures(&run);
    json_decref(run.figures);
}

static void check_metric(const char *metric, int models, void (*route)(struct run *run))
{
    if (!(need_x86_model() & models))
        SKIP("this CPU lacks the metric's events");
    if (geteuid() != 0 && (strcmp(metric, "ENERGY") == 0 || strcmp(metric, "OS") == 0))
        SKIP("the metric's events need root");
    /* Linux 6.12's driver does not know Granite Rapids. */
    if (strcmp(metric, "ENERGY") == 0 && access("/sys/bus/event_source/devices/power", F_OK) != 0)
        SKIP("the kernel offers no RAPL for this CPU");
    on_each_core(run_trial, &(struct trial){metric, route});
}

/* Each metric, and the models that have it. The guest has no memory controllers for MEMORY. */
#define METRICS(X)                                                                                 \
    X(IPC, ANY_MODEL)                                                                              \
    X(BRANCH, ANY_MODEL)                                                                           \
    X(CACHE, ANY_MODEL)                                                                            \
    X(TLB, ANY_MODEL)                                                                              \
    X(FLOPS, BIG_CORES | ZEN)                                                                      \
    X(FLOPS_DP, BIG_CORES | ZEN5)                                                                  \
    X(FLOPS_SP, BIG_CORES | ZEN5)                                                                  \
    X(L2, BIG_CORES | ZEN)                                                                         \
    X(L3, BIG_CORES | ZEN)                                                                         \
    X(ROOFLINE, BIG_CORES | ZEN)                                                                   \
    X(TOPDOWN2, RAPIDS | BIG_ONLY | ZEN4 | ZEN5)                                                   \
    X(ENERGY, ANY_MODEL)                                                                           \
    X(TOPDOWN, INTEL | ZEN4 | ZEN5)                                                                \
    X(OS, ANY_MODEL)

#define DEFINE_TESTS(metric, models)                                                               \
    TEST(metric##_is_true_in_tally_stat)                                                           \
    {                                                                                              \
        check_metric(#metric, models, through_stat);                                               \
    }                                                                                              \
    TEST(metric##_is_true_in_a_region)                                                             \
    {                                                                                              \
        check_metric(#metric, models, through_region);                                             \
    }

METRICS(DEFINE_TESTS)

#define LIST_METRIC(metric, models) {#metric, models},

TEST(no_available_metric_goes_unchecked)
{
    static const struct {
        const char *name;
        int models;
    } checked[] = {METRICS(LIST_METRIC)};
    int model = need_x86_model();
    json_t *document = run_tally(EVENTS("list", "metrics", "--json")), *metric;
    size_t index;

    CHECK_AT_LEAST(json_array_size(member(document, "metrics")), LENGTH(checked));
    json_array_foreach(member(document, "metrics"), index, metric) {
        const char *name = text_at(metric, "name");
        /* The emulator has no stalls, from which the older cores work out level 2. The small cores
         * lack the events. */
        bool is_checked = (model & (SKYLAKE | ICE_LAKE) && strcmp(name, "TOPDOWN2") == 0) ||
                          (model & ALDER_LAKE && strstr("TOPDOWN2 L2 L3", name));
        for (int i = 0; i < LENGTH(checked); i++)
            is_checked |= strcmp(checked[i].name, name) == 0 && (checked[i].models & model);
        if (json_is_true(member(metric, "available")) && !is_checked)
            test_fail(CHECK_SITE(name), "is available, and no test checks it");
    }
    json_decref(document);
}
