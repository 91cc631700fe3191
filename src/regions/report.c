#include "regions/report.h"

#include "base/racy.h"
#include "base/report_format.h"
#include "base/text.h"
#include "events/figure.h"
#include "platform/hardware.h"
#include "regions/checkpoints.h"
#include "regions/folder.h"
#include "regions/job.h"
#include "regions/papi_records.h"
#include "regions/recorders.h"
#include "regions/views.h"

#include <stdio.h>
#include <unistd.h>

enum { FORMAT_VERSION = 2 };

static const char *const quality_names[] = {[TALLY_EXACT] = "exact",
                                            [TALLY_SCALED] = "scaled",
                                            [TALLY_ESTIMATED] = "estimated",
                                            [TALLY_NOT_COUNTED] = "not counted"};

/* How far CLOCK_REALTIME is ahead of the recorders' clock. */
static int64_t clock_lead_ns;

void report_prepare(void)
{
    clock_lead_ns = clock_ns(CLOCK_REALTIME) - clock_quick_ns();
    /* Its first call may allocate. */
    text_plain_locale();
}

static struct {
    int64_t ns, process_cpu_ns;
} moment;

void report_stop_clocks(void)
{
    moment.ns = clock_quick_ns();
    moment.process_cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - checkpoints_cpu_ns();
    for (struct recorder *recorder = recorders_first(); recorder; recorder = recorder->next) {
        /* The thread may end between the two looks. */
        int64_t living_ns = recorder->final_cpu_ns ? 0 : clock_ns(recorder->cpu_clock);
        recorder->reported_cpu_ns = recorder->final_cpu_ns ? recorder->final_cpu_ns : living_ns;
    }
}

/* A report's times count from the process's start. */
static int64_t since_start(int64_t ns)
{
    return ns + clock_lead_ns - job.loaded_ns;
}

static void print_statistic(struct printer *printer, unsigned kind, long long sum,
                            const struct statistic *statistic)
{
    bool has_extremes = statistic->min <= statistic->max;

    print_kind(printer, ": {\"sum\": ", kind, sum);
    print_kind(printer, ", \"min\": ", kind, has_extremes ? extreme_form(kind, statistic->min) : 0);
    print_kind(printer, ", \"max\": ", kind, has_extremes ? extreme_form(kind, statistic->max) : 0);
}

/* Readers divide a gauge's sum by the calls, so those with no value must not pull it down. */
static long long sum_over_all_calls(const struct path *path, int event)
{
    long long sum = path->events[event].sum, missing = path->coverage[event].missing_calls;
    unsigned kind = planned_kind(event);

    if (!(kind & TALLY_VALUE_IS_GAUGE) || !missing || missing == path->calls)
        return sum;
    double whole = real_quotient(real_product(value_as_real(kind, sum), real_of_whole(path->calls)),
                                 real_of_whole(path->calls - missing));
    return kind & TALLY_VALUE_IS_REAL ? bits_of_real(whole) : whole_part(whole);
}

static void print_events(struct printer *printer, const struct path *view)
{
    enum { MILLION = 1000000 };
    char coverage[32];

    print(printer, ", \"events\": {");
    for (int i = 0; i < plan.event_count; i++) {
        struct result total = view_scale(view, i, sum_over_all_calls(view, i));
        /* In whole numbers, since the program's locale may have a decimal comma. */
        int millionths = total.quality == TALLY_NOT_COUNTED
                             ? 0
                             : (ALL_THE_TIME - total.missed) / (ALL_THE_TIME / MILLION);
        snprintf(coverage, sizeof coverage, "%d.%06d", millionths / MILLION, millionths % MILLION);
        print_text(printer, i ? ", " : "", plan.events[i].name);
        print_statistic(printer, planned_kind(i), total.value, &view->events[i]);
        print_text(printer, ", \"quality\": ", quality_names[total.quality]);
        print_text(printer, ", \"coverage\": ", coverage);
        print(printer, "}");
    }
    print(printer, "}");
}

/* One string of small numbers: an array of objects would be five times the size. */
static void print_timeline(struct printer *printer, const struct path *view)
{
    const struct interval *before = NULL;

    for (int i = 0; i < view->timeline.count; i++) {
        const struct interval *at = interval_at(&view->timeline, i);
        const long long earlier_calls = before ? before->calls : 0;
        const long long fields[] = {before ? at->begin_ns - before->end_ns
                                           : since_start(at->begin_ns),
                                    at->end_ns - at->begin_ns,
                                    at->calls - earlier_calls,
                                    at->time_ns - (before ? before->time_ns : 0),
                                    at->shortest_ns,
                                    at->longest_ns,
                                    at->longest_begin_ns - at->begin_ns,
                                    at->longest_call - earlier_calls};
        for (int k = 0; k < LENGTH_OF(fields); k++) {
            print(printer, k ? " " : i ? ";" : "");
            print_value(printer, 0, fields[k]);
        }
        for (int k = 0; k < plan.event_count; k++) {
            print(printer, " ");
            print_value(
                printer, planned_kind(k),
                value_difference(planned_kind(k), view_scale(view, k, at->counts[k]).value,
                                 before ? view_scale(view, k, before->counts[k]).value : 0));
        }
        before = at;
    }
}

/* The innermost first. */
static void print_main_threads_names(struct printer *printer, const struct path *under)
{
    print(printer, ", \"under\": [");
    for (const struct path *above = under; above->parent; above = above->parent)
        print_text(printer, above == under ? "" : ", ", above->name);
    print(printer, "]");
}

static void print_path(struct printer *printer, const struct path *view, int parent)
{
    const struct timeline *timeline = &view->timeline;

    print_text(printer, "{\"name\": ", view->name);
    print_number(printer, ", \"parent\": ", parent);
    if (view->is_hung && view->under->parent)
        print_main_threads_names(printer, view->under);
    if (view->kind != TALLY_REGION_PLAIN)
        print_text(printer, ", \"kind\": ", kind_names[view->kind]);
    if (view->sums.bytes)
        print_number(printer, ", \"bytes\": ", view->sums.bytes);
    if (view->sums.wait_ns)
        print_number(printer, ", \"wait_nsec\": ", view->sums.wait_ns);
    print_number(printer, ", \"calls\": ", view->calls);
    print_number(printer, ", \"unclosed\": ", view->unclosed_calls);
    if (timeline->count) {
        print_number(printer,
                     ", \"begin_nsec\": ", since_start(interval_at(timeline, 0)->begin_ns));
        print_number(printer, ", \"end_nsec\": ", since_start(timeline->end_ns));
    }
    print(printer, ", \"real_time_nsec\"");
    print_statistic(printer, 0, view->time.sum, &view->time);
    if (view->calls > 1) {
        print_number(printer, ", \"max_call\": ", timeline->longest_call);
        print_number(printer, ", \"max_begin_nsec\": ", since_start(timeline->longest_begin_ns));
    }
    print(printer, "}");
    if (view->team.size > 1) {
        print_number(printer, ", \"team_nsec\": {\"sum\": ", view->team.total_ns);
        print_number(printer, ", \"listed\": ", view->team.listed_ns);
        print_number(printer, ", \"covered\": ", view->team.covered_ns);
        print(printer, "}");
    }
    print_events(printer, view);
    if (view->series)
        print_number(printer, ", \"timeline\": ", view->series - 1);
    print(printer, "}");
}

/* A forked child has its parent's paths, but lists only those that it entered itself. */
static void print_paths(struct printer *printer, struct recorder *recorder, enum report_kind kind)
{
    int count = 0;

    for (struct path *path = recorder->paths.root.next; path; path = path->next) {
        const struct path *view = view_of(recorder, path, kind == PARTIAL_REPORT);
        int parent = path->parent->parent ? path->parent->position : -1;
        /* A checkpoint may see a path begin after it has passed the parent by. */
        bool is_listed = (view->calls || view->begin_ns) && (parent >= 0 || !path->parent->parent);
        path->position = is_listed ? count++ : -1;
        if (!is_listed)
            continue;
        print(printer, path->position ? ",\n        " : "\n        ");
        print_path(printer, view, parent);
    }
}

/* For a trace, since PAPI's records have no time of day. Each is the step from the one before. */
static void print_entry_begins(struct printer *printer, const struct recorder *recorder)
{
    int64_t before = 0;

    for (int i = 0; i < recorder->log.count; i++) {
        const struct logged *entry = log_item(&recorder->log, i);
        if (!entry->path)
            continue;
        print(printer, i ? " " : "");
        print_value(printer, 0, since_start(entry->begin_ns) - before);
        before = since_start(entry->begin_ns);
    }
}

/* These are ten times the size of the totals and seldom wanted, so a reader can pass them by. */
static void print_series(struct printer *printer, enum report_kind kind)
{
    int count = 0;

    for (struct recorder *recorder = recorders_first(); recorder; recorder = recorder->next) {
        if (recorder->is_used && kind == WHOLE_REPORT) {
            print(printer, count ? "\",\n    \"" : "\n    \"");
            recorder->series = count++;
            print_entry_begins(printer, recorder);
        }
        for (struct path *path = recorder->paths.root.next; path; path = path->next) {
            path->series = 0;
            if (!racy_load(&path->calls))
                continue;
            const struct path *view = view_of(recorder, path, kind == PARTIAL_REPORT);
            if (view->calls < 2)
                continue;
            print(printer, count ? "\",\n    \"" : "\n    \"");
            path->series = ++count;
            print_timeline(printer, view);
        }
    }
    print(printer, count ? "\"" : "");
}

static void print_tally_threads(struct printer *printer, enum report_kind kind)
{
    int count = 0;

    for (struct recorder *recorder = recorders_first(); recorder; recorder = recorder->next) {
        if (!recorder->is_used)
            continue;
        print_number(printer, count ? ",\n      {\"thread\": " : "\n      {\"thread\": ",
                     plan.merges_threads ? 0 : count);
        if (recorder->openmp_thread)
            print_number(printer, ", \"openmp_thread\": ", recorder->openmp_thread);
        print_number(printer, ", \"cpu_time_nsec\": ", recorder->reported_cpu_ns);
        if (racy_load(&recorder->dropped_entries))
            print_number(printer, ", \"dropped_entries\": ", racy_load(&recorder->dropped_entries));
        if (racy_load(&recorder->dropped_reads))
            print_number(printer, ", \"dropped_reads\": ", racy_load(&recorder->dropped_reads));
        if (kind == WHOLE_REPORT) {
            print_number(printer, ", \"first_record\": ", recorder->first_record);
            print_number(printer, ", \"record_begins\": ", recorder->series);
        }
        print(printer, ", \"paths\": [");
        print_paths(printer, recorder, kind);
        print(printer, "\n      ]}");
        count++;
    }
}

static void find_worst_qualities(enum tally_quality *worst, enum report_kind kind)
{
    for (struct recorder *recorder = recorders_first(); recorder; recorder = recorder->next)
        for (const struct path *path = recorder->paths.root.next; path; path = path->next) {
            const struct path *view = kind == PARTIAL_REPORT ? view_of(recorder, path, true) : path;
            for (int i = 0; i < plan.event_count && view->calls; i++) {
                enum tally_quality quality = view_scale(view, i, 0).quality;
                worst[i] = quality > worst[i] ? quality : worst[i];
            }
        }
}

static void print_definition(struct printer *printer, int index, enum tally_quality quality)
{
    const struct planned_event *event = &plan.events[index];
    char number[sizeof event->units];
    const char *unit;
    double scale;

    print_text(printer, index ? ", " : "", event->name);
    print_text(printer, ": {\"component\": ", event->component);
    print_text(printer,
               ", \"type\": ", planned_kind(index) & TALLY_VALUE_IS_GAUGE ? "instant" : "delta");
    print_text(printer, ", \"quality\": ", quality_names[quality]);
    /* The scale is kept as text, which no locale can change. */
    if (units_split(event->units, &scale, &unit)) {
        text_copy(number, strcspn(event->units, " ") + 1, event->units);
        print_text(printer, ", \"scale\": ", number);
        print_text(printer, ", \"unit\": ", unit);
    } else if (event->is_beyond_cpu && *event->units) {
        print_text(printer, ", \"unit\": ", event->units);
    }
    if (event->location != PAPI_LOCATION_CORE)
        print_text(printer, ", \"scope\": ",
                   event->location == TALLY_LOCATION_PROCESS ? "process" : "machine");
    if (*plan.selection->events[event->selected]->devices)
        print_text(printer, ", \"devices\": ", plan.selection->events[event->selected]->devices);
    if (LOAD_RELAXED(event->kind) & TALLY_VALUE_IS_GAUGE)
        print_text(printer, ", \"kind\": ", "gauge");
    if (planned_kind(index) & TALLY_VALUE_IS_REAL)
        print_text(printer, ", \"data_type\": ", "double");
    print(printer, "}");
}

static void print_papi_heading(struct printer *printer, enum report_kind kind)
{
    enum tally_quality worst[MAX_REGION_EVENTS] = {TALLY_EXACT};
    char text[PAPI_MAX_STR_LEN];

    snprintf(text, sizeof text, "%d.%d.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
             PAPI_VERSION_MINOR(PAPI_VERSION), PAPI_VERSION_REVISION(PAPI_VERSION),
             PAPI_VERSION_INCREMENT(PAPI_VERSION));
    print_text(printer, "\"papi_version\": ", text);
    hardware_model_name(text);
    print_text(printer, ", \"cpu_info\": ", text);
    print_number(printer, ", \"max_cpu_rate_mhz\": ", frequency_max_mhz());
    print_number(printer, ", \"min_cpu_rate_mhz\": ", frequency_min_mhz());
    find_worst_qualities(worst, kind);
    print(printer, ", \"event_definitions\": {");
    for (int i = 0; i < plan.event_count; i++)
        print_definition(printer, i, worst[i]);
    print(printer, "}");
}

static void print_metric(struct printer *printer, const struct tally_metric *metric)
{
    print_text(printer, ": {\"note\": ", metric->note);
    print(printer, ", \"events\": {");
    for (int i = 0; i < metric->event_count; i++) {
        print_text(printer, i ? ", " : "", metric->event_names[i]);
        print_text(printer, ": ", planned_name(metric->events[i]));
    }
    print(printer, "}, \"figures\": {");
    for (int i = 0; i < metric->figure_count; i++) {
        const struct tally_figure *figure = metric->figures[i];
        print_text(printer, i ? ", " : "", figure->name);
        print_text(printer, ": {\"unit\": ", figure->unit);
        print_text(printer, ", \"formula\": ", figure->formula);
        if (figure->is_estimate)
            print_text(printer, ", \"quality\": ", quality_names[TALLY_ESTIMATED]);
        print(printer, "}");
    }
    print(printer, "}}");
}

static bool is_counted(const struct tally_metric *metric)
{
    for (int i = 0; i < metric->event_count; i++)
        if (!planned_name(metric->events[i]))
            return false;
    return !metric->reason;
}

static void print_metrics(struct printer *printer)
{
    int count = 0;

    for (int i = 0; plan.selection && i < plan.selection->metric_count; i++) {
        const struct tally_metric *metric = plan.selection->metrics[i];
        if (!is_counted(metric))
            continue;
        print_text(printer, count++ ? ", " : ",\n    \"metrics\": {", metric->name);
        print_metric(printer, metric);
    }
    print(printer, count ? "}" : "");
}

static void print_tally_heading(struct printer *printer, enum report_kind kind)
{
    print_number(printer, "\"format_version\": ", FORMAT_VERSION);
    if (kind == PARTIAL_REPORT)
        print_text(printer, ", \"partial\": ", "yes");
    if (job.is_named)
        print_text(printer, ", \"job\": ", job.key);
    print_text(printer, ", \"host\": ", job.host);
    print_number(printer, ", \"pid\": ", getpid());
    if (job.rank >= 0)
        print_number(printer, ", \"rank\": ", job.rank);
    if (job.size >= 0)
        print_number(printer, ", \"ranks\": ", job.size);
    print_text(printer, ", \"command\": ", job.command);
    print_number(printer, ",\n    \"start_nsec\": ", job.loaded_ns);
    print_number(printer, ", \"real_time_nsec\": ", since_start(moment.ns));
    print_number(printer, ", \"cpu_time_nsec\": ", moment.process_cpu_ns);
    print_metrics(printer);
}

int report_print(int fd, enum report_kind kind)
{
    static BULKY struct printer printer;

    printer.fd = fd;
    printer.used = 0;
    printer.error = 0;
    print(&printer, REPORT_START);
    print(&printer, job.key);
    print(&printer, " ");
    print(&printer, job.tree);
    print(&printer, "\",\n  ");
    print_papi_heading(&printer, kind);
    print(&printer, ",\n  \"threads\": {");
    papi_records_print(&printer, kind);
    print(&printer, "\n  },\n  \"tally_series\": [");
    print_series(&printer, kind);
    print(&printer, "\n  ],\n  \"tally\": {\n    ");
    print_tally_heading(&printer, kind);
    print(&printer, ",\n    \"threads\": [");
    print_tally_threads(&printer, kind);
    print(&printer, "\n    ]\n  }\n}\n");
    return printer_flush(&printer);
}
