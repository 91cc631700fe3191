/* What tally stat counts, and each event's counts for each thread or CPU, or for the whole. */
#include "stat.h"

#include "base/text.h"
#include "utils/common/heap.h"
#include "utils/common/json_output.h"
#include "utils/tally/perf_events.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static enum statistic statistic_of(const struct tally_event *event)
{
    static const struct {
        const char *name;
        enum statistic statistic;
    } known[] = {{"task-clock", CPU_NS},         {"cpu-clock", CPU_NS},
                 {"page-faults", FAULTS},        {"minor-faults", MINOR_FAULTS},
                 {"major-faults", MAJOR_FAULTS}, {"context-switches", SWITCHES}};

    for (int i = 0; i < LENGTH_OF(known); i++)
        if (strcmp(event->plain_name, known[i].name) == 0)
            return known[i].statistic;
    return NO_STATISTIC;
}

struct stat_results stat_start_results(const struct stat_options *options)
{
    struct tally_selection *selection = stat_resolve(options);
    struct stat_results results = {
        .options = options,
        .selection = selection,
        .events = allocate((size_t)selection->event_count, sizeof *results.events),
        .event_count = (size_t)selection->event_count,
        .notes = must_have(json_array()),
        .elapsed_ns.values = allocate_samples(options->repeats).values,
        .cpu_ns = {{.values = allocate_samples(options->repeats).values},
                   {.values = allocate_samples(options->repeats).values}},
    };

    for (int i = 0; i < selection->event_count; i++) {
        const struct tally_event *event = selection->events[i];
        struct event_terms terms = take_terms(event->name);

        results.events[i] =
            (struct stat_event){event, terms.name ? formatted("%s", terms.name) : event->name,
                                event->reason, statistic_of(event), .is_instant = event->is_gauge};
        free_terms(&terms);
        stat_sde_mark(&results.events[i]);
    }
    for (int i = 0; i < selection->metric_count; i++)
        if (*selection->metrics[i]->note)
            stat_add_note(&results, selection->metrics[i]->note);
    return results;
}

static const char *without_prefix(const char *name)
{
    const char *rest = text_after(name, "perf::");

    return rest ? rest : name;
}

void stat_reject_event(struct stat_event *event, const char *reason)
{
    /* The library's reasons begin with the event's name, which the row has already. */
    const char *rest = text_after(without_prefix(reason), without_prefix(event->selected->name));

    event->reason = formatted("%s", rest && text_after(rest, ": ") ? rest + 2 : reason);
}

void stat_add_note(struct stat_results *results, const char *note)
{
    json_push_once(results->notes, json_text(note));
}

size_t stat_add_part(struct stat_results *results, int id)
{
    struct stat_counts *counts = allocate(results->event_count, sizeof *counts);

    for (size_t i = 0; i < results->event_count; i++)
        counts[i].runs = allocate((size_t)results->options->repeats, sizeof *counts[i].runs);
    results->parts = room_for_next(results->parts, results->part_count, sizeof *results->parts);
    results->parts[results->part_count] = (struct stat_part){.id = id, .counts = counts};
    return results->part_count++;
}

void stat_add_count(struct stat_results *results, size_t part, size_t event, long long count,
                    enum tally_quality quality, double coverage)
{
    struct stat_counts *counts = &results->parts[part].counts[event];
    struct stat_run *run = &counts->runs[results->elapsed_ns.count];
    /* A sum that lacks one of its terms is an estimate. */
    enum quality own = quality == TALLY_EXACT    ? EXACT
                       : quality == TALLY_SCALED ? SCALED
                                                 : ESTIMATED;

    run->count += count;
    run->is_counted |= quality != TALLY_NOT_COUNTED;
    results->has_counted |= quality != TALLY_NOT_COUNTED;
    counts->readings++;
    counts->uncounted_readings += quality == TALLY_NOT_COUNTED;
    counts->coverage_sum += coverage;
    counts->worst = worse(counts->worst, own);
}

void stat_add_real(struct stat_results *results, size_t event, double value)
{
    struct stat_counts *counts = &results->parts[0].counts[event];

    counts->is_real = true;
    counts->runs[results->elapsed_ns.count].real = value;
    stat_add_count(results, 0, event, 0, TALLY_EXACT, 1);
}

/* A scaled count is revised as it goes, and a difference's terms are not read at one instant. */
void stat_settle_debts(struct stat_results *results)
{
    for (size_t part = 0; part < results->part_count; part++)
        for (size_t event = 0; event < results->event_count; event++) {
            const struct tally_event *selected = results->events[event].selected;
            struct stat_counts *counts = &results->parts[part].counts[event];
            const long long net = counts->runs->count - counts->debt;

            /* A gauge, or a user's own difference, may truly be negative. */
            if (selected->location != PAPI_LOCATION_CORE || IS_USER_DEFINED(selected->code) ||
                (net >= 0 && !counts->debt))
                continue;
            counts->runs->count = net > 0 ? net : 0;
            counts->debt = net < 0 ? -net : 0;
            counts->worst = worse(counts->worst, SCALED);
        }
}

void stat_clear_counts(struct stat_results *results)
{
    results->elapsed_ns.count = 0;
    for (size_t part = 0; part < results->part_count; part++)
        for (size_t event = 0; event < results->event_count; event++) {
            struct stat_counts *counts = &results->parts[part].counts[event];

            *counts = (struct stat_counts){.runs = counts->runs, .debt = counts->debt};
            counts->runs[0] = (struct stat_run){0};
        }
}

/* Runs in which the event was not counted are left out. */
static void summarize_runs(const struct stat_run *runs, int run_count, double scale,
                           struct stat_value *value)
{
    double squares = 0;
    int counted = 0;

    value->min = INFINITY;
    value->max = -INFINITY;
    for (const struct stat_run *run = runs; run < runs + run_count; run++) {
        if (!run->is_counted)
            continue;
        double own = (double)run->count + run->real;
        counted++;
        value->mean += own;
        value->min = fmin(value->min, own * scale);
        value->max = fmax(value->max, own * scale);
    }
    value->mean = value->mean / counted * scale;
    for (const struct stat_run *run = runs; run < runs + run_count; run++)
        if (run->is_counted)
            squares += pow(((double)run->count + run->real) * scale - value->mean, 2);
    value->deviation = counted > 1 ? sqrt(squares / (counted - 1)) : 0;
}

struct stat_value stat_event_value(const struct stat_results *results, const struct stat_part *part,
                                   size_t event)
{
    const struct tally_event *selected = results->events[event].selected;
    const struct stat_counts *counts = &part->counts[event];
    const char *reason = results->events[event].reason;
    struct stat_value value = {results->events[event].label, selected->unit, reason,
                               .quality = reason ? UNAVAILABLE : NOT_COUNTED, .event = selected};

    if (reason || counts->uncounted_readings == counts->readings)
        return value;
    value.has_value = true;
    value.is_whole_number =
        results->elapsed_ns.count == 1 && selected->scale == 1 && !counts->is_real;
    value.is_real = counts->is_real;
    value.is_instant = results->events[event].is_instant;
    value.count = counts->runs[0].count;
    value.quality = counts->worst;
    value.coverage = counts->coverage_sum / counts->readings;
    summarize_runs(counts->runs, results->elapsed_ns.count, selected->scale, &value);
    return value;
}

struct stat_value stat_time_value(const struct stat_results *results, int time_event)
{
    const struct stat_options *options = results->options;
    const char *name = time_event_names[time_event];
    struct samples runs =
        time_event == DURATION_TIME ? results->elapsed_ns : results->cpu_ns[time_event - USER_TIME];

    if (time_event != DURATION_TIME && (!stat_counts_command(options) || options->interval_ms))
        return (struct stat_value){name, "ns", "it is known only for a command, at its end",
                                   .quality = UNAVAILABLE};
    runs.count = results->elapsed_ns.count;
    const struct sample_summary ns = summarize_samples(&runs);
    return (struct stat_value){name,
                               "ns",
                               .has_value = true,
                               .is_whole_number = runs.count == 1,
                               .coverage = 1,
                               .count = ns.min,
                               .mean = ns.mean,
                               .deviation = ns.deviation,
                               .min = (double)ns.min,
                               .max = (double)ns.max};
}

bool stat_figure_value(const struct stat_results *results, const struct stat_part *part,
                       const struct tally_figure *figure, struct stat_value *value)
{
    double operands[figure->event_count + 1];

    *value = (struct stat_value){figure->name, figure->unit, .coverage = 1,
                                 .quality = figure->is_estimate ? ESTIMATED : EXACT};
    for (int i = 0; i < figure->event_count; i++) {
        size_t event = (size_t)figure->events[i];
        /* A CPU's clock events run while it is idle too, so it would always seem fully busy. */
        bool misleads = results->options->cpus.count && results->events[event].statistic == CPU_NS;

        if (misleads || !part->counts[event].readings)
            return false;
        struct stat_value operand = stat_event_value(results, part, event);
        operands[i] = operand.mean;
        value->coverage = fmin(value->coverage, operand.coverage);
        value->quality = worse(value->quality, operand.quality);
    }
    value->mean =
        tally_figure_evaluate(figure, operands, summarize_samples(&results->elapsed_ns).mean, NULL);
    value->has_value = value->quality < NOT_COUNTED && !isnan(value->mean);
    if (!value->has_value)
        value->quality = NOT_COUNTED;
    return true;
}
