/* tally report, for recordings. */
#include "report.h"

#include "utils/common/heap.h"
#include "utils/common/options.h"
#include "utils/common/program.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/output/table.h"

#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const struct format {
    void (*print)(const struct profile_report *report);
    bool has_rows, has_notes;
} formats[] = {[AS_TEXT] = {print_profile_as_text, true, true},
               [AS_CSV] = {print_profile_as_csv, true, false},
               [AS_JSON] = {print_profile_as_json, true, true},
               [AS_HTML] = {print_profile_as_html, false, true},
               [AS_FOLDED] = {print_profile_as_folded, false, false}};

/* perf's keys for --sort may be a list, of which the finest decides. */
static enum view_kind choose_view(const char *list)
{
    static const struct {
        const char *name;
        enum view_kind kind;
    } perfs[] = {{"sym", BY_SYMBOL}, {"dso", BY_IMAGE},  {"comm", BY_THREAD},
                 {"pid", BY_THREAD}, {"tid", BY_THREAD}, {"srcline", BY_LINE}};
    char *copy = formatted("%s", list ? list : "symbol");
    unsigned kinds = 0;

    for (char *rest = copy; rest;) {
        const char *name = strsep(&rest, ",");
        unsigned found = 0;
        for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
            found |= strcasecmp(name, view_names[kind]) == 0 ? 1U << kind : 0;
        for (int i = 0; i < LENGTH_OF(perfs); i++)
            found |= strcasecmp(name, perfs[i].name) == 0 ? 1U << perfs[i].kind : 0;
        if (!found)
            usage_error("--by takes symbol, inlined, image, thread, rank, line or calls, not '%s'",
                        printable(name));
        kinds |= found;
    }
    free(copy);
    kinds &= kinds & 1U << BY_SYMBOL ? ~(1U << BY_IMAGE) : ~0U;
    kinds &= kinds & 1U << BY_LINE ? ~(1U << BY_IMAGE | 1U << BY_SYMBOL) : ~0U;
    if (kinds & (kinds - 1))
        usage_error("no view has all of '%s'; choose one, and filter with --comms or --tid",
                    printable(list));
    return (enum view_kind)__builtin_ctz(kinds);
}

/* Without is_exact, "cycles" also names "cycles:u". */
static bool is_called(const struct event_profile *event, const char *wanted, bool is_exact)
{
    const char *name = event->key.name;
    size_t length = strlen(wanted);

    return strncmp(name, wanted, length) == 0 &&
           (!name[length] || (!is_exact && name[length] == ':'));
}

static const struct event_profile *choose_event(const struct profile *profile, const char *wanted)
{
    for (size_t i = 0; i < profile->events.count; i++)
        if (wanted ? is_called(event_at(profile, i), wanted, true)
                   : event_at(profile, i)->all.samples > 0)
            return event_at(profile, i);
    if (!wanted)
        return event_at(profile, 0);
    for (size_t i = 0; i < profile->events.count; i++)
        if (is_called(event_at(profile, i), wanted, false))
            return event_at(profile, i);
    errx(EXIT_FAILURE, "the recording has no event '%s'; a report without --event names them",
         printable(wanted));
}

/* A preset stands for its terms, which would crowd out the rest. */
static void choose_beside(const struct profile *profile, struct profile_report *report)
{
    struct view *view = &report->view;

    for (size_t i = 0; i < profile->events.count && view->beside_count < MOST_BESIDE; i++) {
        const struct event_profile *other = event_at(profile, i);
        if (other != report->event && other->all.weight && !other->is_term &&
            other->key.name != report->event->key.name &&
            (other->key.namesakes < 2 || other->is_over_terms))
            view->beside[view->beside_count++] = other;
    }
}

static void use_debug_folder(const char *folder)
{
    char *absolute = realpath(folder, NULL); /* libdw takes others as relative to each image */

    if (!absolute)
        err(EXIT_FAILURE, "cannot use %s", printable(folder));
    add_debug_folder(absolute);
    free(absolute);
}

static void parse_ids(struct id_list *list, const char *option, const char *text)
{
    if (text && (!id_list_parse(list, text, 0, 1 << 22) || !list->count))
        usage_error("%s takes numbers, such as 0,4-7, not '%s'", option, printable(text));
}

static void parse_times(struct profile_options *options, const char *text)
{
    const double most_seconds = 9e9;
    char *comma, *end = NULL;
    const double from = strtod(text, &comma), to = *comma == ',' ? strtod(comma + 1, &end) : -1;

    if (!end || *end || !(from >= 0 && from < most_seconds && to < most_seconds) ||
        (end > comma + 1 && !(to > from)))
        usage_error("--time takes two times in seconds, as in 1.5,4 or 10, or ,2; not '%s'",
                    printable(text));
    options->from_ns = (uint64_t)(from * 1e9);
    options->to_ns = (uint64_t)(to * 1e9);
}

static struct profile_options options_of(const struct profile_request *request, enum view_kind view,
                                         bool has_rows)
{
    struct profile_options options = {.thread_names = request->thread_names,
                                      .keeps_core_types =
                                          request->event && strchr(request->event, '/')};

    options.inlined =
        view == BY_INLINED ? INLINED_ALWAYS
        : request->hides_inlined || (has_rows && view != BY_SYMBOL && view != BY_CALLS)
            ? INLINED_NEVER
            : INLINED_IN_CHAINS;
    parse_ids(&options.ranks, "--rank", request->ranks);
    parse_ids(&options.pids, "--pid", request->pids);
    parse_ids(&options.tids, "--tid", request->tids);
    parse_ids(&options.cpus, "--cpu", request->cpus);
    if (request->time)
        parse_times(&options, request->time);
    return options;
}

const char *recording_option(const struct profile_request *request)
{
    const struct {
        bool is_given;
        const char *name;
    } options[] = {{request->event, "--event"},
                   {request->debug_folder, "--debug-dir"},
                   {request->output.is_asked[AS_FOLDED], "--folded"},
                   {request->time, "--time"},
                   {request->ranks, "--rank"},
                   {request->pids, "--pid"},
                   {request->tids, "--tid"},
                   {request->cpus, "--cpu"},
                   {request->thread_names, "--comms"},
                   {request->shows_source, "--source"},
                   {request->hides_inlined, "--no-inline"}};

    for (int i = 0; i < LENGTH_OF(options); i++)
        if (options[i].is_given)
            return options[i].name;
    return NULL;
}

int report_profile(const struct profile_request *request, char *const *operands)
{
    const struct format *format = &formats[output_format(&request->output)];
    enum view_kind view =
        choose_view(request->view || !request->shows_source ? request->view : "line");
    int most_rows =
        number_argument("--top", request->top, 1, INT_MAX, request->shows_source ? 10 : INT_MAX);
    static struct profile profile;

    if (!format->has_rows && (request->view || request->top))
        usage_error("--html and --folded show whole stacks, so they take no --by or --top");
    if (request->shows_source && (view != BY_LINE || format != &formats[AS_TEXT]))
        usage_error("--source is for the text of --by line");
    if (request->output.path && is_recording(request->output.path))
        usage_error("the output would overwrite a recording");
    if (request->debug_folder)
        use_debug_folder(request->debug_folder);
    profile.options = options_of(request, view, format->has_rows);
    operands = *operands ? operands : default_recordings();
    for (char *const *path = operands; *path; path++)
        read_recording(&profile, *path);
    if (!profile.chosen_count)
        errx(EXIT_FAILURE, "no recording is of rank %s", printable(request->ranks));

    struct profile_report report = {
        .event = choose_event(&profile, request->event),
        .view = {view, .has_ranks = view == BY_RANK || (view == BY_THREAD && operands[1])}};
    if (view == BY_CALLS && !(report.event->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
        errx(EXIT_FAILURE, "the recording has no call stacks; record with -g");
    if (!request->event && view != BY_CALLS)
        choose_beside(&profile, &report);
    if (format->has_rows)
        view_build(&report.view, report.event, (size_t)most_rows);
    char *title = operands[1] ? formatted("%s and %zu more", *operands, profile.file_count - 1)
                              : formatted("%s", *operands);
    report.summary = profile_summary(&profile, report.event, title);
    free(title);
    output_open(&request->output);
    if (!format->has_notes)
        write_notes(stderr, json_object_get(report.summary, "notes"), "tally report: ", "");
    format->print(&report);
    if (request->shows_source)
        print_hot_source(&report);
    json_decref(report.summary);
    view_free(&report.view);
    profile_free(&profile);
    return finish_program();
}
