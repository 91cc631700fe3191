/* A merged report for programs: CSV, JSON, and the page that embeds the JSON. */
#include "report.h"
#include "utils/common/heap.h"
#include "utils/tally/output/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STATISTIC_KEYS "quality,total,min,mean,max,imbalance,min_rank,max_rank,ranks,coverage"

enum { FORMAT_VERSION = 1 };

EMBED(report_html, "report/report.html");
EMBED(report_css, "report/report.css");
EMBED(report_js, "report/report.js");
EMBED(charts_js, "report/charts.js");

/* The source of the tables below the top: a region, and then one of its metrics. */
struct place {
    const struct call_tree *tree;
    const struct region *region;
    const char *path;
    const struct summary *summary;
};

static long parent_row(const struct region *region)
{
    return region->depth ? region->parent->row : NO_PARENT;
}

static void yield_by_rank(struct writer *writer, const void *source)
{
    const struct place *place = source;

    for (size_t i = 0; i < place->tree->group_count; i++)
        if (place->tree->groups[i].rank_count)
            writer->put_row(writer, &AMOUNT("max", group_max_of(place->tree, place->summary, i)),
                            1);
}

static void yield_metrics_of_region(struct writer *writer, const void *source)
{
    struct place place = *(const struct place *)source;
    const struct region *region = place.region;

    for (size_t i = 0; i < place.tree->shown_count; i++) {
        size_t metric = place.tree->metric_order[i];
        struct statistics of = statistics_of(place.tree, region, metric);

        place.summary = &region->summaries[metric];
        const struct cell row[] = {TEXT("metric", place.tree->metrics[metric].name),
                                   WHOLE("id", region->row),
                                   WHOLE("parent", parent_row(region)),
                                   WHOLE("depth", region->depth),
                                   TEXT("path", place.path),
                                   TEXT("name", region->name),
                                   WHOLE("threads", region->max_threads),
                                   AMOUNT("unclosed", region->unclosed_calls),
                                   WORD("quality", quality_names[place.summary->quality]),
                                   AMOUNT("total", of.total),
                                   AMOUNT("min", of.min),
                                   AMOUNT("mean", of.mean),
                                   AMOUNT("max", of.max),
                                   AMOUNT("imbalance", of.imbalance),
                                   AMOUNT("min_rank", of.min_rank),
                                   AMOUNT("max_rank", of.max_rank),
                                   WHOLE("ranks", place.summary->rank_count),
                                   AMOUNT("coverage", of.coverage),
                                   TABLE("by_rank", yield_by_rank, &place, .shape = VALUES)};
        PUT_ROW(writer, row);
    }
}

/* A row for each region and metric, which suits pivot tables and data frames. */
static void yield_all_metrics(struct writer *writer, const void *source)
{
    const struct call_tree *tree = source;

    FOR_EACH_REGION(region, tree) {
        char *path = region_path(region);

        yield_metrics_of_region(writer, &(struct place){tree, region, .path = path});
        free(path);
    }
}

void print_tree_as_csv(const struct request *request)
{
    write_csv(stdout,
              &(struct table){
                  yield_all_metrics, request->tree,
                  .keys = "id,parent,depth,path,name,threads,unclosed,metric," STATISTIC_KEYS},
              true);
}

static void yield_point(struct writer *writer, const void *source)
{
    const struct roofline_point *point = source;
    const struct cell row[] = {AMOUNT("cores", point->cores),
                               AMOUNT("intensity", point->intensity),
                               AMOUNT("gflops", point->gflops),
                               AMOUNT("attainable", point->attainable),
                               WORD("bound", point->is_compute_bound ? "compute" : "memory"),
                               TEXT("roof", point->roof)};

    PUT_ROW(writer, row);
}

static void yield_slowest(struct writer *writer, const void *source)
{
    const struct region *region = source;
    const struct cell row[] = {
        WHOLE("rank", region->summaries[TIME].max_rank),
        ONLY_IF(region->slowest_thread != NO_THREAD, WHOLE("thread", region->slowest_thread)),
        AMOUNT("time", region->slowest_thread_ns)};

    PUT_ROW(writer, row);
}

static void yield_longest_call(struct writer *writer, const void *source)
{
    const struct stall *stall = source;
    const struct cell row[] = {WHOLE("rank", stall->rank), WHOLE("thread", stall->thread),
                               AMOUNT("entry", stall->call.number),
                               AMOUNT("begin", stall->call.begin_ns),
                               AMOUNT("time", stall->call.ns)};

    PUT_ROW(writer, row);
}

/* Thread after thread, each with its groups of ranks. */
static void yield_by_thread(struct writer *writer, const void *source)
{
    const struct place *place = source;
    const size_t groups = place->tree->group_count;

    for (size_t i = 0; i < (size_t)place->region->thread_rows * groups; i++)
        if (place->tree->groups[i % groups].rank_count)
            writer->put_row(writer, &AMOUNT("max", roundf(place->region->by_thread[i])), 1);
}

static void yield_regions(struct writer *writer, const void *source)
{
    const struct call_tree *tree = source;

    FOR_EACH_REGION(region, tree) {
        char *path = region_path(region);
        struct place place = {tree, region, .path = path};
        struct roofline_point point;
        const struct cell row[] = {
            TEXT("name", region->name),
            TEXT("path", path),
            ONLY_IF(region->kind, WORD("kind", kind_names[region->kind])),
            WHOLE("parent", parent_row(region)),
            WHOLE("depth", region->depth),
            WHOLE("ranks", region->summaries[CALLS].rank_count),
            WHOLE("threads", region->max_threads),
            AMOUNT("calls", region->summaries[CALLS].sum),
            AMOUNT("unclosed", region->unclosed_calls),
            AMOUNT("share", share_of_run(region)),
            ONLY_IF(region->summaries[CALLS].rank_count,
                    TABLE("slowest", yield_slowest, region, .shape = ONE_OBJECT)),
            ONLY_IF(region->stall,
                    TABLE("longest_call", yield_longest_call, region->stall, .shape = ONE_OBJECT)),
            ONLY_IF(region->by_thread,
                    TABLE("by_thread", yield_by_thread, &place, .shape = VALUES)),
            ONLY_IF(place_under_roofs(tree, region, &point),
                    TABLE("roofline", yield_point, &point, .shape = ONE_OBJECT)),
            TABLE("metrics", yield_metrics_of_region, &place, STATISTIC_KEYS ",by_rank",
                  NAMED_OBJECTS)};
        PUT_ROW(writer, row);
        free(path);
    }
}

static void yield_groups(struct writer *writer, const void *source)
{
    const struct call_tree *tree = source;

    for (size_t i = 0; i < tree->group_count; i++) {
        const struct cell row[] = {WHOLE("first", tree->groups[i].first_rank),
                                   WHOLE("last", tree->groups[i].last_rank)};
        if (tree->groups[i].rank_count)
            PUT_ROW(writer, row);
    }
}

static void yield_metrics(struct writer *writer, const void *source)
{
    static const char *const kinds[] = {[KIND_COUNT] = "count",
                                        [KIND_TIME] = "time",
                                        [KIND_EVENT] = "event",
                                        [KIND_INSTANT] = "instant",
                                        [KIND_DERIVED] = "derived"};
    const struct call_tree *tree = source;

    for (size_t i = 0; i < tree->shown_count; i++) {
        const struct metric *metric = &tree->metrics[tree->metric_order[i]];
        const struct cell row[] = {TEXT("name", metric->name), TEXT("unit", metric->unit),
                                   ONLY_IF(metric->is_real, WORD("data_type", "double")),
                                   ONLY_IF(metric->is_time, JSON("is_time", json_true())),
                                   WORD("kind", kinds[metric->kind])};
        PUT_ROW(writer, row);
    }
}

static void yield_run(struct writer *writer, const void *source)
{
    const struct call_tree *tree = source;
    const struct run *run = &tree->run;
    const struct cell row[] = {
        ONLY_IF(*run->command, TEXT("command", run->command)),
        ONLY_IF(*run->host, TEXT("host", run->host)),
        ONLY_IF(*run->host, WHOLE("hosts", (long long)tree->hosts.count)),
        ONLY_IF(*run->job, TEXT("job", run->job)),
        ONLY_IF(run->has_times, AMOUNT("start", run->start_ns)),
        ONLY_IF(run->has_times, AMOUNT("time", run->end_ns - run->start_ns))};

    PUT_ROW(writer, row);
}

static void yield_efficiency(struct writer *writer, const void *source)
{
    const struct efficiency *sums = source;
    struct efficiencies of;

    efficiencies_of(sums, &of);
    const struct cell row[] = {
        AMOUNT("mpi_share", of.mpi_share),         AMOUNT("parallel", of.parallel),
        AMOUNT("load_balance", of.load_balance),   AMOUNT("communication", of.communication),
        WHOLE("awaited_rank", sums->awaited_rank), WHOLE("awaited_thread", sums->awaited_thread)};
    PUT_ROW(writer, row);
}

void print_tree_as_json(const struct request *request)
{
    const struct call_tree *tree = request->tree;
    const struct cell document[] = {
        WHOLE("format_version", FORMAT_VERSION),
        WHOLE("files", tree->file_count),
        WHOLE("ranks", tree->rank_count),
        WHOLE("threads", tree->thread_count),
        WHOLE("runs", (long long)tree->run.identities.count),
        JSON("partial", json_boolean(tree->run.partial_files)),
        TABLE("run", yield_run, tree, .shape = ONE_OBJECT),
        ONLY_IF(efficiencies_of(&tree->efficiency, &(struct efficiencies){0}),
                TABLE("efficiency", yield_efficiency, &tree->efficiency, .shape = ONE_OBJECT)),
        JSON("skipped", tree->skipped),
        JSON("notes", tree->notes),
        JSON("findings", tree->findings),
        ONLY_IF(tree->roofs, JSON("roofs", tree->roofs)),
        TABLE("rank_groups", yield_groups, .source = tree),
        TABLE("metrics", yield_metrics, .source = tree),
        TABLE("regions", yield_regions, .source = tree),
        ONLY_IF(request->format == AS_HTML && tree->run.has_times,
                TABLE("time_axis", yield_time_axis, .source = request))};

    write_json(stdout, document, LENGTH_OF(document), false);
}

void print_tree_as_html(const struct request *request)
{
    printf(PAGE_START, report_html, report_css);
    print_tree_as_json(request);
    char *script = formatted("%s%s", report_js, charts_js);
    printf(PAGE_END, script);
    free(script);
}
