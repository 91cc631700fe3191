/* Measures what the counting calls cost. */
#include "utils/common/call_costs.h"
#include "utils/common/events.h"
#include "utils/common/heap.h"
#include "utils/common/options.h"
#include "utils/common/program.h"

#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_ITERATIONS = 1000000, DEFAULT_BINS = 100, MAX_BINS = 100000 };
enum { DEVIATION_BANDS = 10, LONGEST_BAR = 60 };

static struct {
    bool histogram, percentiles, deviations;
    const char *iterations_text, *bins_text;
    int bins;
} asked;

static const struct utility_option options[] = {
    {'t', "iterations", "time each call N times (default 1000000)", .argument = "N",
     .text = &asked.iterations_text},
    {'d', "histogram", "draw a histogram of the costs", .flag = &asked.histogram},
    {'b', "bins", "give it up to N bins (default 100)", .argument = "N", .text = &asked.bins_text},
    {'p', "percentiles", "show the quartiles and the 99th percentile", .flag = &asked.percentiles},
    {'s', "deviations", "count the calls in each standard deviation above the mean",
     .flag = &asked.deviations},
    {0},
};

static const struct utility utility = {
    .purpose = "Times the counting calls on cycles and instructions, or on two software events if\n"
               "the machine has no counters. The unit is a cycle of PAPI_get_real_cyc.",
    .options = options};

static void print_percentiles(struct samples *samples)
{
    static const int percents[] = {25, 50, 75, 99};

    sort_samples(samples);
    for (int i = 0; i < LENGTH_OF(percents); i++)
        printf("%d%% cycles   : %lld\n", percents[i], sample_percentile(samples, percents[i]));
}

static void print_deviations(const struct samples *samples, const struct sample_summary *summary)
{
    int calls[DEVIATION_BANDS] = {0};

    for (int i = 0; i < samples->count && summary->deviation > 0; i++) {
        double distance = ((double)samples->values[i] - summary->mean) / summary->deviation;
        if (distance > 0 && distance < DEVIATION_BANDS)
            calls[(int)distance]++;
    }
    puts("\nCalls by standard deviations above the mean");
    for (int band = 0; band < DEVIATION_BANDS; band++)
        printf("%d-------", band);
    printf("%d\n", DEVIATION_BANDS);
    for (int band = 0; band < DEVIATION_BANDS; band++)
        printf("  %d\t", calls[band]);
    putchar('\n');
}

static void print_histogram(const struct samples *samples, const struct sample_summary *summary)
{
    long long range = summary->max - summary->min, width = range / asked.bins + 1;
    int used_bins = (int)(range / width) + 1, fullest = 1;
    int *calls = allocate((size_t)used_bins, sizeof *calls);

    for (int i = 0; i < samples->count; i++) {
        int in_bin = ++calls[(samples->values[i] - summary->min) / width];
        fullest = in_bin > fullest ? in_bin : fullest;
    }
    puts("\nCost distribution profile\n");
    for (int bin = 0; bin < used_bins; bin++) {
        printf("%8lld:", summary->min + bin * width);
        /* Rounded up, so that a single outlier shows. */
        for (long long stars = ((long long)calls[bin] * LONGEST_BAR + fullest - 1) / fullest;
             stars > 0; stars--)
            putchar('*');
        printf(" %d counts\n", calls[bin]);
    }
    free(calls);
}

static void print_costs(const char *call, const char *counters, struct samples *samples)
{
    struct sample_summary summary = summarize_samples(samples);

    printf("\nTotal cost for %s%s over %d iterations\n", call, counters, samples->count);
    printf("min cycles   : %lld\nmax cycles   : %lld\n", summary.min, summary.max);
    printf("mean cycles  : %f\nstd deviation: %f\n", summary.mean, summary.deviation);
    if (asked.percentiles)
        print_percentiles(samples);
    if (asked.deviations)
        print_deviations(samples, &summary);
    if (asked.histogram)
        print_histogram(samples, &summary);
    fflush(stdout);
}

static void add_two_events(int set)
{
    static const char *const pairs[][2] = {{"PAPI_TOT_CYC", "PAPI_TOT_INS"},
                                           {"perf::TASK-CLOCK", "perf::PAGE-FAULTS"}};
    const char *const *pair = pairs[PAPI_query_event(PAPI_TOT_INS) == PAPI_OK ? 0 : 1];

    for (int i = 0; i < 2; i++)
        require(PAPI_add_named_event(set, pair[i]), "cannot add an event");
    printf("Timing the calls on %s and %s, with the %s backend.\n", pair[0], pair[1],
           PAPI_get_component_info(0)->name);
}

static void time_derived_read(int set, struct samples *samples)
{
    struct event preset;

    require(PAPI_cleanup_eventset(set), "cannot empty an event set");
    for (struct event_walk walk = walk_presets(); walk_on(&walk);) {
        inspect_event(walk.code, TEST_BY_OPENING, &preset);
        if (preset.is_derived && PAPI_add_event(set, preset.code) == PAPI_OK) {
            printf("\nThe derived event is %s.\n", preset.info.symbol);
            time_call(TIMED_READ, set, samples);
            print_costs("PAPI_read", " (1 derived_[add|sub] counter)", samples);
            return;
        }
    }
    puts("\nThis machine counts no derived event, so reading one was not timed.");
}

int main(int argc, char **argv)
{
    parse_options(&utility, argc, argv);
    asked.bins = number_argument("-b", asked.bins_text, 1, MAX_BINS, DEFAULT_BINS);
    struct samples samples = allocate_samples(
        number_argument("-t", asked.iterations_text, 1, MAX_SAMPLES, DEFAULT_ITERATIONS));
    start_library();
    int set = create_set();
    add_two_events(set);
    time_nothing(&samples);
    print_costs("loop latency", "", &samples);
    for (enum timed_call call = 0; call < TIMED_CALL_COUNT; call++) {
        time_call(call, set, &samples);
        print_costs(timed_call_name(call), " (2 counters)", &samples);
    }
    time_derived_read(set, &samples);
    free(samples.values);
    return finish_program();
}
