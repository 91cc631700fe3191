#include "profile_command.h"

#include "../common/heap.h"
#include "../common/options.h"
#include "../common/program.h"
#include "printable.h"
#include "profile_formats.h"
#include "profile_summary.h"
#include "report_inputs.h"

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct format {
    void (*print)(const struct profile_report *report);
    bool has_rows, has_notes;
} formats[] = {[AS_TEXT] = {print_profile_as_text, true, true},
               [AS_CSV] = {print_profile_as_csv, true, false},
               [AS_JSON] = {print_profile_as_json, true, true},
               [AS_HTML] = {print_profile_as_html, false, true},
               [AS_FOLDED] = {print_profile_as_folded, false, false}};

static bool is_recording(const char *path)
{
    struct stat status;
    char magic[MAGIC_SIZE];
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;

    if (!stream)
        return false;
    bool has_magic = fread(magic, sizeof magic, 1, stream) == 1 && is_perf_magic(magic);
    fclose(stream);
    return has_magic;
}

static bool is_recording_folder(const char *path)
{
    char *head = formatted("%s/data", path);
    bool has_head = is_recording(head);

    free(head);
    return has_head;
}

bool asks_for_profile(const struct profile_request *request, char *const *operands)
{
    if (request->view || request->event || request->top || request->debug_folder ||
        request->output.is_asked[AS_FOLDED])
        return true;
    if (!*operands)
        return access(REPORT_FOLDER, F_OK) != 0 && access(DEFAULT_RECORDING, F_OK) == 0;
    for (; *operands; operands++)
        if (is_recording(*operands) || is_recording_folder(*operands) ||
            strcmp(basename(*operands), DEFAULT_RECORDING) == 0)
            return true;
    return false;
}

static _Noreturn void give_up(const char *action, const char *path, const char *cause)
{
    errx(EXIT_FAILURE, "cannot %s %s: %s", action, printable(path), cause);
}

static enum view_kind choose_view(const char *name)
{
    for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
        if (!name || strcmp(name, view_names[kind]) == 0)
            return kind;
    usage_error("--by takes symbol, image, thread, line or calls, not '%s'", printable(name));
}

/* Without is_exact, "cycles" also names "cycles:u". */
static bool is_called(const struct event_profile *event, const char *wanted, bool is_exact)
{
    char *name = recorded_event_name(event->recorded);
    size_t length = strlen(wanted);
    bool is_same =
        strncmp(name, wanted, length) == 0 && (!name[length] || (!is_exact && name[length] == ':'));

    free(name);
    return is_same;
}

static const struct event_profile *choose_event(const struct profile *profile, const char *wanted)
{
    const struct event_profile *events = profile->events;
    size_t count = profile->file.event_count;

    for (size_t i = 0; i < count; i++)
        if (wanted ? is_called(&events[i], wanted, true) : events[i].all.samples > 0)
            return &events[i];
    if (!wanted)
        return events;
    for (size_t i = 0; i < count; i++)
        if (is_called(&events[i], wanted, false))
            return &events[i];
    errx(EXIT_FAILURE, "the recording has no event '%s'; a report without --event names them",
         printable(wanted));
}

static void read_recording(struct profile *profile, const char *path)
{
    struct stat status;

    if (is_recording_folder(path))
        give_up("read", path, "it is a folder of recordings; record without --threads");
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        give_up("read", path, "a recording must be a regular file");
    FILE *stream = fopen(path, "re");
    if (!stream)
        give_up("read", path, strerror(errno));
    __fsetlocking(stream, FSETLOCKING_BYCALLER); /* a lock would cost more than a record */
    if (!profile_read(profile, stream))
        give_up("read", path, profile->file.error);
    fclose(stream);
}

static void use_debug_folder(const char *folder)
{
    char *absolute = realpath(folder, NULL); /* libdw takes others as relative to each image */

    if (!absolute)
        give_up("use", folder, strerror(errno));
    add_debug_folder(absolute);
    free(absolute);
}

int report_profile(const struct profile_request *request, char *const *operands)
{
    const char *path = *operands ? *operands : DEFAULT_RECORDING;
    const struct format *format = &formats[output_format(&request->output)];
    enum view_kind view = choose_view(request->view);
    int most_rows = number_argument("--top", request->top, 1, INT_MAX, INT_MAX);
    struct profile profile;

    if (*operands && operands[1])
        usage_error("a recording is reported alone; name one file");
    if (!format->has_rows && (request->view || request->top))
        usage_error("--html and --folded show whole stacks, so they take no --by or --top");
    if (request->output.path && is_recording(request->output.path))
        usage_error("the output would overwrite a recording");
    if (request->debug_folder)
        use_debug_folder(request->debug_folder);
    read_recording(&profile, path);

    struct profile_report report = {.event = choose_event(&profile, request->event)};
    if (view == BY_CALLS && !(report.event->recorded->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
        errx(EXIT_FAILURE, "the recording has no call stacks; record with -g");
    if (format->has_rows)
        view_build(&report.view, report.event, view, (size_t)most_rows);
    report.summary = profile_summary(&profile, report.event, path);
    output_open(&request->output);
    if (!format->has_notes)
        print_profile_notes(&report, stderr, "tally report: ");
    format->print(&report);
    json_decref(report.summary);
    view_free(&report.view);
    profile_free(&profile);
    return finish_program();
}
