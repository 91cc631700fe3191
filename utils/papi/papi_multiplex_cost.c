/* Measures what the counting calls cost on multiplexed sets of growing size. */
#include "utils/common/call_costs.h"
#include "utils/common/events.h"
#include "utils/common/heap.h"
#include "utils/common/options.h"
#include "utils/common/program.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_ITERATIONS = 10000, DEFAULT_MOST_EVENTS = 32, MAX_EVENTS = 1024 };
enum mode { BY_KERNEL, BY_SOFTWARE, MODE_COUNT };

static struct {
    bool skips[MODE_COUNT];
    const char *fewest_text, *most_text, *iterations_text;
} asked;

static const struct utility_option options[] = {
    {'m', "min", "begin with N events (default 1)", .argument = "N", .text = &asked.fewest_text},
    {'x', "max", "end with N events (default 32)", .argument = "N", .text = &asked.most_text},
    {'k', "no-kernel", "skip the kernel's multiplexing", .flag = &asked.skips[BY_KERNEL]},
    {'s', "no-software", "skip Tally's own rotation", .flag = &asked.skips[BY_SOFTWARE]},
    {'t', "iterations", "time each call N times (default 10000)", .argument = "N",
     .text = &asked.iterations_text},
    {0},
};

static const struct utility utility = {
    .purpose = "Times the counting calls on multiplexed sets of growing size, in cycles of\n"
               "PAPI_get_real_cyc. Each call's table is printed, and written to a file papi_*.dat\n"
               "in the current folder.",
    .options = options};

static const char *const file_names[TIMED_CALL_COUNT] = {
    [TIMED_START_STOP] = "papi_startstop.dat", [TIMED_READ] = "papi_read.dat",
    [TIMED_READ_TS] = "papi_read_ts.dat",      [TIMED_ACCUM] = "papi_accum.dat",
    [TIMED_RESET] = "papi_reset.dat",
};

struct row {
    int events;
    struct sample_summary costs[TIMED_CALL_COUNT][MODE_COUNT];
};

static int multiplexed_set(enum mode mode)
{
    PAPI_option_t option = {.multiplex = {.eventset = create_set(),
                                          .flags = mode == BY_KERNEL ? PAPI_MULTIPLEX_DEFAULT
                                                                     : PAPI_MULTIPLEX_FORCE_SW}};

    require(PAPI_assign_eventset_component(option.multiplex.eventset, 0), "cannot use the backend");
    require(PAPI_set_opt(PAPI_MULTIPLEX, &option), "cannot turn multiplexing on");
    return option.multiplex.eventset;
}

/* Both modes must hold the same events, or their columns could not be compared. */
static bool add_to_both(const int sets[MODE_COUNT], int code)
{
    if (!asked.skips[BY_KERNEL] && PAPI_add_event(sets[BY_KERNEL], code) != PAPI_OK)
        return false;
    if (asked.skips[BY_SOFTWARE] || PAPI_add_event(sets[BY_SOFTWARE], code) == PAPI_OK)
        return true;
    if (!asked.skips[BY_KERNEL])
        require(PAPI_remove_event(sets[BY_KERNEL], code), "cannot remove an event");
    return false;
}

/* Returns how many rows it filled: fewer than were asked for if the events run out. */
static int measure_rows(struct row *rows, int fewest, int most, struct samples *samples)
{
    int sets[MODE_COUNT], events = 0, filled = 0;

    for (enum mode mode = 0; mode < MODE_COUNT; mode++)
        sets[mode] = asked.skips[mode] ? PAPI_NULL : multiplexed_set(mode);
    for (struct event_walk walk = walk_natives(0); events < most && walk_on(&walk);) {
        if (!add_to_both(sets, walk.code) || ++events < fewest)
            continue;
        struct row *row = &rows[filled++];
        row->events = events;
        for (enum mode mode = 0; mode < MODE_COUNT; mode++)
            for (enum timed_call call = 0; call < TIMED_CALL_COUNT && !asked.skips[mode]; call++) {
                time_call(call, sets[mode], samples);
                row->costs[call][mode] = summarize_samples(samples);
            }
    }
    if (events < fewest)
        errx(EXIT_FAILURE, "a set holds only %d events here, and -m asks for %d", events, fewest);
    if (events < most)
        printf("A set holds only %d events here, so the tables end there.\n", events);
    return filled;
}

static void print_table(FILE *file, enum timed_call call, const struct row *rows, int count)
{
    fprintf(file, "###Multiplexed %s()\n", timed_call_name(call));
    fputs("#number of events\tmin cycles\tmax cycles\tmean cycles\tstd deviation\t"
          "sw min cycles\tsw max cycles\tsw avg cycles\tsw std dev\n",
          file);
    for (const struct row *row = rows; row < rows + count; row++) {
        fprintf(file, "%20d", row->events);
        for (enum mode mode = 0; mode < MODE_COUNT; mode++) {
            const struct sample_summary *cost = &row->costs[call][mode];
            if (asked.skips[mode])
                fputs("\tnan\tnan\tnan\tnan", file);
            else
                fprintf(file, "\t%10lld\t%10lld\t%10f\t%10f", cost->min, cost->max, cost->mean,
                        cost->deviation);
        }
        fputc('\n', file);
    }
}

static void save_table(enum timed_call call, const struct row *rows, int count)
{
    FILE *file = fopen(file_names[call], "w");

    if (!file)
        err(EXIT_FAILURE, "cannot write %s", file_names[call]);
    print_table(file, call, rows, count);
    bool has_failed = ferror(file);
    if (fclose(file) != 0 || has_failed)
        err(EXIT_FAILURE, "cannot write %s", file_names[call]);
}

static void skip_kernel_if_unable(void)
{
    const PAPI_component_info_t *backend = PAPI_get_component_info(0);

    if (asked.skips[BY_KERNEL] || backend->kernel_multiplex)
        return;
    if (asked.skips[BY_SOFTWARE])
        errx(EXIT_FAILURE, "the %s backend has no kernel multiplexing; leave out -s",
             backend->name);
    printf("The %s backend has no kernel multiplexing, so those columns are nan.\n", backend->name);
    asked.skips[BY_KERNEL] = true;
}

int main(int argc, char **argv)
{
    parse_options(&utility, argc, argv);
    int fewest = number_argument("-m", asked.fewest_text, 1, MAX_EVENTS, 1);
    int most = number_argument("-x", asked.most_text, fewest, MAX_EVENTS,
                               fewest > DEFAULT_MOST_EVENTS ? fewest : DEFAULT_MOST_EVENTS);
    struct samples samples = allocate_samples(
        number_argument("-t", asked.iterations_text, 1, MAX_SAMPLES, DEFAULT_ITERATIONS));
    if (asked.skips[BY_KERNEL] && asked.skips[BY_SOFTWARE])
        usage_error("-k and -s together leave nothing to time");

    /* Only the calls' times matter here, so the library need not warn of events that got no
     * counter. */
    setenv("TALLY_QUIET", "1", 0);
    start_library();
    require(PAPI_multiplex_init(), "cannot prepare for multiplexing");
    skip_kernel_if_unable();
    struct row *rows = allocate((size_t)most, sizeof *rows);
    int count = measure_rows(rows, fewest, most, &samples);
    /* All are printed first, so that a folder that cannot be written loses no measurement. */
    for (enum timed_call call = 0; call < TIMED_CALL_COUNT; call++) {
        print_table(stdout, call, rows, count);
        putchar('\n');
    }
    for (enum timed_call call = 0; call < TIMED_CALL_COUNT; call++)
        save_table(call, rows, count);
    free(rows);
    free(samples.values);
    return finish_program();
}
