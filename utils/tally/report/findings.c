/* The few things in a report that cost the run time: who is slow, from when, and stalls. */
#include "report.h"

#include "utils/common/heap.h"
#include "utils/common/json_output.h"
#include "utils/tally/output/printable.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_IMBALANCES = 2, MAX_PATH_WIDTH = 60, MAX_INTERVALS = 256 };

/* How far above the mean a value is uneven, and the share of the run that is worth a word. */
static const double uneven = 0.1, noticeable = 0.01;

/* A sentence, which begins with its region's path. */
struct finding {
    FILE *stream;
    char *text;
    size_t size;
};

static FILE *begin_finding(struct finding *finding, const struct region *region)
{
    char *path = region_path(region), *label = printable_within(path, MAX_PATH_WIDTH, &(int){0});

    finding->stream = must_have(open_memstream(&finding->text, &finding->size));
    fprintf(finding->stream, "%s: ", label);
    free(label);
    free(path);
    return finding->stream;
}

static void end_finding(const struct call_tree *tree, struct finding *finding)
{
    if (fclose(finding->stream) != 0)
        out_of_memory();
    json_push(tree->findings, json_text(finding->text));
    free(finding->text);
}

static void say_time(FILE *stream, const char *before, amount ns, const char *after)
{
    char *time = format_duration(ns);

    fprintf(stream, "%s%s%s", before, time, after);
    free(time);
}

static void say_who(FILE *stream, const struct call_tree *tree, int rank, int thread)
{
    bool names_thread = thread != NO_THREAD && tree->thread_count > tree->rank_count;

    if (tree->rank_count > 1)
        fprintf(stream, "rank %d%s", rank, names_thread ? ", " : "");
    if (names_thread)
        fprintf(stream, "thread %d", thread);
}

static double run_ns(const struct call_tree *tree)
{
    return tree->run.rank_ns / (double)tree->rank_count;
}

/* How much sooner it would be over, if all its threads took the same time. */
static double excess_ns(const struct region *region)
{
    return region->thread_count > 1 && region->kind != TALLY_REGION_BARRIER
               ? region->slowest_thread_ns - region->thread_ns / region->thread_count
               : 0;
}

/* An outer region is not named for what one inside it does. */
static bool is_cause_of_imbalance(const struct call_tree *tree, const struct region *region)
{
    double excess = excess_ns(region);

    /* The rank that is longest in a call of MPI is the one that came first. */
    if (region->kind == TALLY_REGION_MPI)
        return false;
    for (const struct region *child = region->first_child; child; child = child->next_sibling)
        if (excess_ns(child) > excess * 2 / 3)
            return false;
    return excess > noticeable * run_ns(tree) &&
           excess > uneven * (region->slowest_thread_ns - excess);
}

/* From where a thread's calls take longer. */
struct onset {
    struct interval from;
    double usual_ns, slow_ns; /* a call, before and after */
};

/* By the split that best parts the two means. */
static struct onset onset_in(const struct record *record)
{
    struct interval at = {0};
    struct onset onset = {0};
    double before_ns = 0, best = 0;

    for (int i = 0; i < MAX_INTERVALS && next_interval(record, &at); i++, before_ns += at.time_ns) {
        double earlier = at.earlier_calls, later = (double)record->calls - earlier;
        double after_ns = (double)record->time_ns - before_ns;
        double step = after_ns / later - before_ns / earlier;
        /* One long call is a stall, not a change of pace. */
        if (earlier < 2 || later < 3 || record->longest.ns > step * later / 2 ||
            step * step * earlier * later <= best)
            continue;
        best = step * step * earlier * later;
        onset = (struct onset){at, before_ns / earlier, after_ns / later};
    }
    return onset;
}

/* Only the slowest thread's timeline is needed, so its rank is read again. */
static struct onset find_onset(const struct call_tree *tree, struct inputs *inputs,
                               const struct region *region)
{
    size_t next = 0;

    while (inputs->files[next].rank != region->summaries[TIME].max_rank)
        next++;
    struct rank rank = rank_read(tree, inputs, &next, false);
    struct record longest = {0};
    for (size_t k = 0; k < rank.count; k++) {
        const struct report_file *file = &rank.files[k];
        struct region **regions = find_regions(tree, file);
        for (size_t i = 0; i < file->record_count; i++)
            if (regions[i] == region && file->records[i].time_ns > longest.time_ns &&
                file->first_thread + file->records[i].thread == region->slowest_thread)
                longest = file->records[i];
        free(regions);
    }
    struct onset onset = longest.timeline ? onset_in(&longest) : (struct onset){0};
    rank_free(&rank);
    return onset;
}

static void say_onset(FILE *stream, const char *subject, const struct onset *onset)
{
    fprintf(stream, "%s slows down %s entry %.0f", subject, onset->from.calls > 1 ? "near" : "at",
            onset->from.earlier_calls + 1);
    say_time(stream, ", after ", onset->from.begin_ns, ", ");
    say_time(stream, "from ", onset->usual_ns, " a call ");
    say_time(stream, "to ", onset->slow_ns, ".");
}

/* All threads may slow down together. The bar is higher than where one is known to be slow. */
static void report_slowdown(const struct call_tree *tree, struct inputs *inputs,
                            const struct region *region)
{
    struct onset onset = find_onset(tree, inputs, region);
    struct finding finding;

    if (!(onset.slow_ns > (1 + 5 * uneven) * onset.usual_ns))
        return;
    say_onset(begin_finding(&finding, region), "it", &onset);
    end_finding(tree, &finding);
}

/* The event that is furthest above its mean on some rank, or on that one. CPU time tells nothing
 * that the time does not. */
static size_t most_uneven_event(const struct call_tree *tree, const struct region *region, int rank)
{
    enum { LEAST_COUNT = 1000 };
    size_t found = NO_METRIC;
    amount most = 2 * uneven;

    for (size_t i = FIXED_METRIC_COUNT; i < tree->metric_count; i++) {
        struct statistics of = statistics_of(tree, region, i);
        if (tree->metrics[i].kind == KIND_EVENT && !tree->metrics[i].is_time &&
            of.imbalance > most && of.max >= LEAST_COUNT &&
            (rank == NO_RANK || of.max_rank == rank)) {
            most = of.imbalance;
            found = i;
        }
    }
    return found;
}

static void say_event(FILE *stream, const struct call_tree *tree, const struct region *region,
                      size_t event, const char *lead)
{
    fprintf(stream, "%s %d has %.0Lf%% more %s than the mean.", lead,
            region->summaries[event].max_rank, 100 * statistics_of(tree, region, event).imbalance,
            tree->metrics[event].name);
}

static void report_imbalance(const struct call_tree *tree, struct inputs *inputs,
                             const struct region *region)
{
    const int rank = region->summaries[TIME].max_rank;
    size_t event = most_uneven_event(tree, region, rank);
    struct finding finding;
    FILE *stream = begin_finding(&finding, region);

    say_who(stream, tree, rank, region->max_threads > 1 ? region->slowest_thread : NO_THREAD);
    say_time(stream, " is the slowest, with ", region->slowest_thread_ns, " against ");
    say_time(stream, "a mean of ", region->thread_ns / region->thread_count, ".");
    struct onset onset = find_onset(tree, inputs, region);
    if (onset.slow_ns > (1 + 2 * uneven) * onset.usual_ns)
        say_onset(stream, " It", &onset);
    if (event != NO_METRIC)
        say_event(stream, tree, region, event, " Rank");
    end_finding(tree, &finding);
}

/* The rank that is slow in one region comes late to the next exchange, and is quickest there. */
static bool seems_to_wait_for(const struct region *region, const struct region *cause)
{
    return region && region->summaries[TIME].rank_count > 1 &&
           region->summaries[TIME].min_rank == cause->summaries[TIME].max_rank;
}

static void report_waiting(const struct call_tree *tree, const struct region *region)
{
    const struct summary *time = &region->summaries[TIME];
    struct finding finding;
    FILE *stream = begin_finding(&finding, region);

    fprintf(stream, "the others seem to wait here for rank %d, ", time->min_rank);
    say_time(stream, "", (time->sum - time->min) / (time->rank_count - 1), " each ");
    say_time(stream, "against its ", time->min, ".");
    end_finding(tree, &finding);
}

static bool is_waiting(const struct region *region)
{
    return region->kind == TALLY_REGION_MPI || region->kind == TALLY_REGION_BARRIER;
}

static double stall_ns(const struct region *region)
{
    enum { TIMES_USUAL = 10 };
    const struct stall *stall = region->stall;

    return stall && !is_waiting(region) && stall->call.ns > TIMES_USUAL * stall->usual_ns
               ? stall->call.ns - stall->usual_ns
               : 0;
}

static void report_stall(const struct call_tree *tree, const struct region *region)
{
    const struct stall *stall = region->stall;
    struct finding finding;
    FILE *stream = begin_finding(&finding, region);

    fprintf(stream, "entry %.0f%s", stall->call.number, tree->thread_count > 1 ? " of " : "");
    say_who(stream, tree, stall->rank, stall->thread);
    say_time(stream, " stalled for ", stall->call.ns, ", ");
    say_time(stream, "after ", stall->call.begin_ns, "; ");
    say_time(stream, "the others took ", stall->usual_ns, " each.");
    end_finding(tree, &finding);
}

void find_what_matters(struct call_tree *tree, struct inputs *inputs)
{
    const struct region *slow[MAX_IMBALANCES] = {NULL}, *stalled = NULL, *lopsided = NULL;
    const struct region *busiest = NULL;
    const double least_stall_ns = fmax(1e6, noticeable / 5 * run_ns(tree));

    FOR_EACH_REGION(region, tree) {
        const struct region *candidate = is_cause_of_imbalance(tree, region) ? region : NULL;
        for (int i = 0; i < MAX_IMBALANCES && candidate; i++)
            if (!slow[i] || excess_ns(candidate) > excess_ns(slow[i])) {
                const struct region *displaced = slow[i];
                slow[i] = candidate;
                candidate = displaced;
            }
        /* The region round a stall stalls too, for a little longer. */
        if (stall_ns(region) > least_stall_ns &&
            (!stalled ||
             stall_ns(region) > (region->parent == stalled ? 0.8 : 1) * stall_ns(stalled)))
            stalled = region;
        if (region->stall && !is_waiting(region) &&
            (!busiest || region->summaries[SELF_TIME].sum > busiest->summaries[SELF_TIME].sum))
            busiest = region;
        if (!is_waiting(region) && most_uneven_event(tree, region, NO_RANK) != NO_METRIC &&
            (!lopsided || region->summaries[SELF_TIME].sum > lopsided->summaries[SELF_TIME].sum))
            lopsided = region;
    }
    report_efficiency(tree);
    /* With two ranks each region mirrors the other, and work comes before its exchange. */
    int cause = seems_to_wait_for(slow[1], slow[0]) && seems_to_wait_for(slow[0], slow[1]) &&
                slow[1]->row < slow[0]->row;
    if (slow[cause])
        report_imbalance(tree, inputs, slow[cause]);
    if (seems_to_wait_for(slow[!cause], slow[cause]))
        report_waiting(tree, slow[!cause]);
    else if (slow[!cause])
        report_imbalance(tree, inputs, slow[!cause]);
    if (!slow[0] && busiest && share_of_run(busiest) > noticeable)
        report_slowdown(tree, inputs, busiest);
    if (stalled)
        report_stall(tree, stalled);
    if (lopsided && !slow[0] && share_of_run(lopsided) > noticeable) {
        struct finding finding;
        say_event(begin_finding(&finding, lopsided), tree, lopsided,
                  most_uneven_event(tree, lopsided, NO_RANK), "rank");
        end_finding(tree, &finding);
    }
}
