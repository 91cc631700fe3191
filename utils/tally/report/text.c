/* Tables for the terminal, each with the call tree down its left side. */
#include "base/text.h"
#include "report.h"
#include "utils/common/heap.h"
#include "utils/common/layout.h"
#include "utils/tally/output/printable.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 44, MAX_INDENTED_DEPTH = 10, GAP = 2 };

#define UNCLOSED_MARK " !"
#define REGION_COLUMN ((struct column){"", "Region", .is_left = true})

/* The source of each table. */
struct shown {
    const struct call_tree *tree;
    const bool *rows;
    size_t metric;
};

struct cell value_cell(const char *key, const struct metric *metric, amount value,
                       enum quality quality)
{
    struct cell cell = AMOUNT(key, value, .quality = quality, .style = PREFIXED,
                              .is_ratio = metric->kind == KIND_DERIVED);

    if (metric->is_time)
        cell.style = DURATION;
    else if (metric->is_real)
        cell.style = SIGNIFICANT;
    else if (metric->kind == KIND_DERIVED || (metric->is_scaled && fabsl(value) < 1e6L))
        cell.style = FIXED;
    cell.digits = cell.style == SIGNIFICANT ? 6 : 2;
    return cell;
}

/* A new string. Past some depth a number stands for the indentation. */
char *region_label(const struct region *region)
{
    const char *mark = region->unclosed_calls > 0 ? UNCLOSED_MARK : "";
    char *lead = region->depth > MAX_INDENTED_DEPTH
                     ? formatted("%*s[%d] ", 2 * MAX_INDENTED_DEPTH, "", region->depth + 1)
                     : formatted("%*s", 2 * region->depth, "");
    int room = LABEL_WIDTH - (int)(strlen(lead) + strlen(mark));
    char *name = printable_within(region->name, room, &(int){0});
    char *label = formatted("%s%s%s", lead, name, mark);

    free(name);
    free(lead);
    return label;
}

const char *metric_heading(const struct call_tree *tree, size_t metric)
{
    static const char *const headings[FIXED_METRIC_COUNT] = {"Calls", "Time", "Thread time",
                                                             "Self"};
    const char *name = tree->metrics[metric].name;

    /* Without the prefix, the default events fit one table. */
    return metric < FIXED_METRIC_COUNT  ? headings[metric]
           : text_after(name, "perf::") ? text_after(name, "perf::")
                                        : name;
}

/* A new string, or NULL where there is only one. */
static char *name_slowest(const struct call_tree *tree, const struct region *region)
{
    const struct summary *time = &region->summaries[TIME];
    bool names_thread = region->max_threads > 1 && region->slowest_thread != NO_THREAD;

    if (time->rank_count && tree->rank_count > 1)
        return names_thread
                   ? formatted("rank %d, thread %d", time->max_rank, region->slowest_thread)
                   : formatted("rank %d", time->max_rank);
    return names_thread ? formatted("thread %d", region->slowest_thread) : NULL;
}

/* Each metric's name is its key, and the others have keys that no name can be taken for. */
static void yield_overview(struct writer *writer, const void *source)
{
    enum { OTHER_CELLS = 4 };
    const struct shown *shown = source;
    const struct call_tree *tree = shown->tree;
    struct cell *row = allocate(tree->shown_count + OTHER_CELLS, sizeof *row);

    FOR_EACH_REGION(region, tree) {
        if (!shown->rows[region->row])
            continue;
        char *label = region_label(region), *slowest = name_slowest(tree, region);

        row[0] = TEXT("", label);
        row[1] = AMOUNT("\1share", 100 * share_of_run(region), .style = PERCENT, .digits = 1);
        row[2] = ONLY_IF(tree->rank_count > 1,
                         AMOUNT("\1imbalance", 100 * statistics_of(tree, region, TIME).imbalance,
                                .style = PERCENT, .digits = 1));
        row[3] = WORD("\1slowest", slowest);
        for (size_t i = 0; i < tree->shown_count; i++) {
            size_t metric = tree->metric_order[i];
            struct statistics of = statistics_of(tree, region, metric);
            row[OTHER_CELLS + i] =
                value_cell(tree->metrics[metric].name, &tree->metrics[metric],
                           metric == TIME || metric == SELF_TIME ? of.mean : of.total,
                           region->summaries[metric].quality);
        }
        writer->put_row(writer, row, tree->shown_count + OTHER_CELLS);
        free(slowest);
        free(label);
    }
    free(row);
}

static void print_overview(const struct shown *shown, bool shows_all)
{
    const struct call_tree *tree = shown->tree;
    const struct column first[] = {REGION_COLUMN,
                                   {"calls", "Calls", .gap = GAP},
                                   {"time", "Time", .gap = GAP},
                                   {"self_time", "Self", .gap = GAP},
                                   {"\1share", "Share", .gap = GAP},
                                   {"\1imbalance", "Imbalance", .gap = GAP},
                                   {"\1slowest", "Slowest", .gap = GAP, .is_left = true}};
    struct column *columns = allocate(LENGTH_OF(first) + tree->shown_count, sizeof *columns);
    size_t count = LENGTH_OF(first);

    memcpy(columns, first, sizeof first);
    for (size_t i = 0; i < tree->shown_count; i++) {
        size_t metric = tree->metric_order[i];
        if (metric >= FIXED_METRIC_COUNT ||
            (metric == THREAD_TIME && shows_all && tree->thread_count > tree->rank_count))
            columns[count++] = (struct column){tree->metrics[metric].name,
                                               metric_heading(tree, metric), .gap = GAP};
    }
    write_text(stdout, &(struct table){yield_overview, .source = shown}, columns, count, true);
    free(columns);
}

static void yield_spread(struct writer *writer, const void *source)
{
    const struct shown *spread = source;
    const struct call_tree *tree = spread->tree;
    const struct metric *metric = &tree->metrics[spread->metric];

    FOR_EACH_REGION(region, tree) {
        const struct summary *summary = &region->summaries[spread->metric];
        struct statistics of = statistics_of(tree, region, spread->metric);
        enum quality quality = summary->quality;
        char *label = region_label(region);
        char *ranks = formatted("%d/%ld", summary->rank_count, tree->rank_count);
        const struct cell row[] = {
            TEXT("", label),
            WORD("ranks", ranks),
            value_cell("min", metric, of.min, quality),
            value_cell("mean", metric, of.mean, quality),
            value_cell("max", metric, of.max, quality),
            AMOUNT("imbalance", 100 * of.imbalance, .quality = quality, .style = PERCENT,
                   .digits = 1),
            AMOUNT("max_rank", of.max_rank, .quality = quality == NOT_COUNTED ? quality : EXACT)};

        PUT_ROW(writer, row);
        free(ranks);
        free(label);
    }
}

static void print_spread(const struct call_tree *tree, size_t metric)
{
    const struct column columns[] = {REGION_COLUMN,
                                     {"ranks", "Ranks", .gap = GAP},
                                     {"min", "Min", .gap = GAP},
                                     {"mean", "Mean", .gap = GAP},
                                     {"max", "Max", .gap = GAP},
                                     {"imbalance", "Imbalance", .gap = GAP},
                                     {"max_rank", "Max rank", .gap = GAP}};

    putchar('\n');
    print_printable(stdout, metric_heading(tree, metric));
    puts(" across ranks");
    write_text(stdout, &(struct table){yield_spread, .source = &(struct shown){tree, NULL, metric}},
               columns, LENGTH_OF(columns), true);
}

static void yield_roofline(struct writer *writer, const void *source)
{
    const struct shown *shown = source;
    const struct call_tree *tree = shown->tree;
    struct roofline_point point;

    FOR_EACH_REGION(region, tree) {
        if (!shown->rows[region->row] || !place_under_roofs(tree, region, &point))
            continue;
        char *label = region_label(region);
        char *bound =
            formatted(point.is_compute_bound ? "compute: the %s peak" : "%s bandwidth", point.roof);
        const struct cell row[] = {
            TEXT("", label),
            AMOUNT("cores", point.cores),
            AMOUNT("intensity", point.intensity, .quality = point.quality, .digits = 2,
                   .is_ratio = true),
            AMOUNT("gflops", point.gflops, .digits = 2, .is_ratio = true),
            AMOUNT("roof", point.attainable, .digits = 2, .is_ratio = true),
            AMOUNT("share", 100 * point.gflops / point.attainable, .style = PERCENT),
            TEXT("bound", bound)};
        PUT_ROW(writer, row);
        free(bound);
        free(label);
    }
}

static void print_roofline(const struct shown *shown)
{
    const struct column columns[] = {REGION_COLUMN,
                                     {"cores", "Cores", .gap = GAP},
                                     {"intensity", "FLOP/byte", .gap = GAP},
                                     {"gflops", "GFLOP/s", .gap = GAP},
                                     {"roof", "Roof", .gap = GAP},
                                     {"share", "Reached", .gap = GAP},
                                     {"bound", "Bound by", .gap = GAP, .is_left = true}};

    puts("\nRoofline, for one host");
    write_text(stdout, &(struct table){yield_roofline, .source = shown}, columns,
               LENGTH_OF(columns), true);
}

/* A line for each sentence, so that no number is parted from its unit. */
static void print_finding(const char *finding)
{
    char *safe = printable(finding);

    for (char *at = safe; (at = strstr(at, ". ")); at++)
        at[1] = at[2] >= 'A' && at[2] <= 'Z' ? '\n' : ' ';
    for (char *rest = safe; rest;) {
        fputs(rest == safe ? "- " : "  ", stdout);
        puts(strsep(&rest, "\n"));
    }
    free(safe);
}

void print_legend(const struct request *request, const bool *is_shown)
{
    const struct call_tree *tree = request->tree;
    bool is_used[NOT_COUNTED + 1] = {false}, has_unclosed = false;

    FOR_EACH_REGION(region, tree) {
        has_unclosed |= is_shown[region->row] && region->unclosed_calls > 0;
        for (size_t i = 0; is_shown[region->row] && i < tree->shown_count; i++)
            is_used[region->summaries[tree->metric_order[i]].quality] = true;
    }
    if (tree->regions.count > (size_t)request->top)
        printf("These are the %d longest of %zu regions; --top N or --all shows more.\n",
               request->top, tree->regions.count);
    for (size_t i = 0; i < json_array_size(tree->findings); i++) {
        fputs(i ? "" : "\n", stdout);
        print_finding(json_string_value(json_array_get(tree->findings, i)));
    }
    putchar('\n');
    if (request->unit == EACH_HOST)
        puts("Times are those of the host's slowest rank. Counts are totals.");
    else if (request->unit == UNIT_COUNT && tree->rank_count > 1)
        puts("Times are a rank's, averaged; imbalance is max / mean - 1. Counts are totals.");
    puts(request->unit == UNIT_COUNT
             ? "Self is the time outside inner regions, and share is of the whole run."
             : "Self is the time outside inner regions.");
    for (enum quality quality = SCALED; quality <= NOT_COUNTED; quality++)
        if (is_used[quality])
            puts(quality_legend(quality));
    if (has_unclosed)
        puts("!    unclosed: a call never ended, and counts until its thread did");
    write_notes(stdout, tree->notes, "", "");
}

void print_heading(const struct call_tree *tree)
{
    enum { MAX_COMMAND_WIDTH = 50 };
    const struct run *run = &tree->run;
    long skipped = (long)json_array_size(tree->skipped);

    if (run->has_times) {
        char *command = printable_within(run->command, MAX_COMMAND_WIDTH, &(int){0});
        char *time = format_duration(run->end_ns - run->start_ns);
        printf("%s: %s%s on ", command, run->partial_files ? "partial, the first " : "", time);
        print_printable(stdout, run->host);
        if (tree->hosts.count > 1)
            printf(" and %zu more", tree->hosts.count - 1);
        fputs(*run->job ? ", job " : "", stdout);
        print_printable(stdout, run->job);
        putchar('\n');
        free(time);
        free(command);
    }
    printf("%ld rank%s, %ld thread%s", tree->rank_count, PLURAL(tree->rank_count),
           tree->thread_count, PLURAL(tree->thread_count));
    if (skipped)
        printf("; %ld file%s skipped", skipped, PLURAL(skipped));
    puts("\n");
}

void print_tree_as_text(const struct request *request)
{
    const struct call_tree *tree = request->tree;
    bool *is_shown = choose_longest(tree, (size_t)request->top);
    const struct shown shown = {tree, .rows = is_shown};

    print_heading(tree);
    print_overview(&shown, request->shows_all);
    if (tree->roofs)
        print_roofline(&shown);
    for (size_t i = 0; request->shows_all && i < tree->shown_count && tree->rank_count > 1; i++)
        if (i == TIME || i >= FIXED_METRIC_COUNT)
            print_spread(tree, tree->metric_order[i]);
    print_legend(request, is_shown);
    free(is_shown);
}
