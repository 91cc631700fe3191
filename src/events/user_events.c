#include "events/user_events.h"

#include "base/notice.h"
#include "base/text.h"
#include "events/preset_catalog.h"
#include "events/presets.h"
#include "events/user_file.h"
#include "perf/libpfm.h"
#include "platform/files.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NOTICES = 20, MAX_SHOWN_PATH = 160 };

/* In the order of reading, so that the user's events come last and win. */
enum { PRESET_TABLE, USER_EVENTS, SOURCE_COUNT };
static const char *const variables[SOURCE_COUNT] = {"PAPI_CSV_EVENT_FILE", "PAPI_USER_EVENTS_FILE"};

struct source {
    char *path, *text;
    bool is_read;
};

static struct {
    struct source sources[SOURCE_COUNT];
    char *failure, *prefixes;
    void *by_name;
    struct user_event **by_code, *presets[PRESET_COUNT];
    int count, capacity, notice_count;
} file;

struct reader {
    const char *path;
    int line_number;
    bool has_begun; /* a title may come before that */
    bool applies, follows_cpu_line;
    bool knows_pmus;
    char *pmus[PAPI_PMU_MAX];
};

static int compare_names(const void *left, const void *right)
{
    return text_compare(((const struct user_event *)left)->line.name,
                        ((const struct user_event *)right)->line.name);
}

struct user_event *user_event_find(const char *name)
{
    if (!file.by_name)
        return NULL;
    struct user_event **found =
        tfind(&(struct user_event){.line.name = name}, &file.by_name, compare_names);
    return found ? *found : NULL;
}

struct user_event *user_event_of(int code)
{
    int index = code & PAPI_UE_AND_MASK;

    if (IS_PRESET(code))
        return index < PRESET_COUNT ? file.presets[index] : NULL;
    return IS_USER_DEFINED(code) && index < file.count ? file.by_code[index] : NULL;
}

const char *user_events_failure(void)
{
    return file.failure;
}

/* A long path loses its beginning, so that the cause still fits. */
static int blame_line(const char *path, int line_number, int status)
{
    size_t length = strlen(path), cut = length > MAX_SHOWN_PATH ? length - MAX_SHOWN_PATH : 0;

    return FAILF(status, "%s%s:%d: %s", cut ? "..." : "", path + cut, line_number, error_noted());
}

int user_event_blame(const struct user_event *event, int status)
{
    return blame_line(event->path, event->line_number, status);
}

static void announce(const char *name)
{
    notice_write(
        (const char *[]){"tally: ", error_noted(), name ? " (in " : NULL, name, ")", NULL});
}

void user_event_announce(struct user_event *event)
{
    if (!event->is_announced)
        announce(event->line.name);
    event->is_announced = true;
}

/* A file of another kind altogether must not flood the terminal. */
static bool may_announce(const char *path)
{
    if (file.notice_count++ == MAX_NOTICES)
        notice_write((const char *[]){"tally: ", path, " has further mistakes", NULL});
    return file.notice_count <= MAX_NOTICES;
}

static void reject(struct user_event *event)
{
    user_event_blame(event, PAPI_EINVAL);
    event->has_mistake = true;
    event->mistake = strdup(error_noted());
    if (may_announce(event->path))
        user_event_announce(event);
}

static void free_event(void *pointer)
{
    struct user_event *event = pointer;

    free(event->mistake);
    free(event->expansion);
    free(event);
}

static bool make_room(void)
{
    if (file.count < file.capacity)
        return true;
    int capacity = 2 * file.capacity + 16;
    struct user_event **grown =
        reallocarray(file.by_code, (size_t)capacity, sizeof(struct user_event *));
    if (grown) {
        file.by_code = grown;
        file.capacity = capacity;
    }
    return grown;
}

static struct user_event *enroll(const char *name)
{
    struct user_event *event = make_room() ? calloc(1, sizeof *event) : NULL;

    if (!event)
        return NULL;
    event->line.name = name;
    if (!tsearch(event, &file.by_name, compare_names)) {
        free(event);
        return NULL;
    }
    event->code = preset_find(name);
    if (event->code) {
        file.presets[event->code & PAPI_PRESET_AND_MASK] = event;
    } else {
        event->code = PAPI_UE_MASK | file.count;
        file.by_code[file.count++] = event;
    }
    return event;
}

/* A later definition replaces an earlier one, so a CPU's own can follow a general one. */
static struct user_event *define(const struct user_line *line, const struct reader *reader)
{
    struct user_event *event = user_event_find(line->name);

    if (!event && !(event = enroll(line->name)))
        return NULL;
    free(event->mistake);
    *event = (struct user_event){.line = *line,
                                 .code = event->code,
                                 .path = reader->path,
                                 .line_number = reader->line_number};
    return event;
}

static bool is_pmu_here(struct reader *reader, const char *name)
{
    if (text_equal(name, "perf"))
        return true;
    if (!reader->knows_pmus)
        libpfm_pmu_names(reader->pmus, PAPI_PMU_MAX);
    reader->knows_pmus = true;
    for (int i = 0; i < PAPI_PMU_MAX && reader->pmus[i]; i++)
        if (text_equal(name, reader->pmus[i]))
            return true;
    return false;
}

/* False if memory ran out. */
static bool note_components(const struct user_line *line)
{
    for (int i = 0; i < line->term_count; i++) {
        char prefix[PAPI_MAX_STR_LEN] = " ";
        text_copy(prefix + 1, sizeof prefix - 1, line->terms[i]);
        char *end = strstr(text_drop_blanks(prefix + 1), ":::");
        if (!end)
            continue;
        end[strlen(":::")] = '\0';
        if (!file.prefixes && !(file.prefixes = calloc(1, USER_PREFIXES_SIZE)))
            return false;
        if (!strstr(file.prefixes, prefix))
            text_append(file.prefixes, USER_PREFIXES_SIZE, prefix);
    }
    return true;
}

const char *user_events_prefixes(void)
{
    return file.prefixes ? file.prefixes : "";
}

static int read_line(struct reader *reader, char *text)
{
    struct user_line line;
    int status = user_line_parse(text, &line);

    if (line.type == LINE_EMPTY || (line.type == LINE_PROSE && !reader->has_begun))
        return PAPI_OK;
    reader->has_begun = true;
    if (line.type == LINE_CPU) {
        reader->applies &= reader->follows_cpu_line;
        for (int i = 0; i < line.term_count && !reader->applies; i++)
            reader->applies = is_pmu_here(reader, line.terms[i]);
    }
    if (line.type != LINE_PROSE)
        reader->follows_cpu_line = line.type == LINE_CPU;
    if (line.type == LINE_DEFINITION && !reader->applies)
        return PAPI_OK;
    struct user_event *event = line.name ? define(&line, reader) : NULL;
    if ((line.name && !event) || (event && status == PAPI_OK && !note_components(&line)))
        return FAIL_NO_MEMORY();
    if (status != PAPI_OK && event) {
        reject(event);
    } else if (status != PAPI_OK && may_announce(reader->path)) {
        blame_line(reader->path, reader->line_number, status);
        announce(NULL);
    }
    return PAPI_OK;
}

static int read_lines(const char *path, char *text)
{
    struct reader reader = {.path = path, .applies = true};
    int status = PAPI_OK;

    for (char *line; status == PAPI_OK && (line = user_file_next_line(&text));) {
        reader.line_number++;
        status = read_line(&reader, line);
    }
    return status;
}

/*
 * Finds cycles and the nesting. False if the walk got too deep, which proves nothing about any
 * event on the way but the first.
 */
static bool check_nesting(struct user_event *event, int depth)
{
    int deepest = 0;

    if (event->nesting || event->has_mistake)
        return true;
    bool is_too_deep = depth == MAX_USER_NESTING;
    event->is_being_checked = true;
    for (int i = 0; i < event->line.term_count && !is_too_deep && !event->has_mistake; i++) {
        struct user_event *term = user_event_find(event->line.terms[i]);
        if (!term)
            continue;
        if (term->is_being_checked) {
            error_note_formatted("the definitions form a cycle through %s", term->line.name);
            reject(event);
        } else if (!check_nesting(term, depth + 1)) {
            is_too_deep = true;
        } else if (term->has_mistake) {
            error_note_formatted("its term %s has a mistake, at line %d", term->line.name,
                                 term->line_number);
            reject(event);
        }
        deepest = term->nesting > deepest ? term->nesting : deepest;
    }
    event->is_being_checked = false;
    if (is_too_deep && depth > 0)
        return false;
    event->nesting = deepest + 1;
    if (!event->has_mistake && (is_too_deep || event->nesting > MAX_USER_NESTING)) {
        error_note_formatted("definitions nest more than %d deep, or form a cycle",
                             MAX_USER_NESTING);
        reject(event);
    }
    return true;
}

/* Apart, so that other programs do not pay for the buffer's page of stack. */
static NOINLINE int load_named_file(const char *variable, struct source *source)
{
    char buffer[PATH_MAX];
    const char *path = environment_text(variable, buffer, sizeof buffer);

    if (!path)
        return PAPI_OK;
    source->path = strdup(path);
    int status = source->path ? user_file_read(path, &source->text) : FAIL_NO_MEMORY();
    source->is_read = status == PAPI_OK;
    if (source->is_read)
        return read_lines(source->path, source->text);
    if (is_shortage(status))
        return status;
    error_note_formatted("cannot read %s %.200s: %s", variable, path, error_noted());
    free(file.failure);
    file.failure = strdup(error_noted());
    announce(NULL);
    return PAPI_OK;
}

/* A privileged program must not quote its caller's choice of file in messages. */
bool user_events_are_named(void)
{
    return secure_getenv(variables[USER_EVENTS]) || secure_getenv(variables[PRESET_TABLE]);
}

int user_events_load(void)
{
    int status = PAPI_OK;

    if (!user_events_are_named())
        return PAPI_OK;
    for (int i = 0; i < SOURCE_COUNT && status == PAPI_OK; i++)
        status = load_named_file(variables[i], &file.sources[i]);
    for (int i = 0; i < file.count; i++)
        check_nesting(file.by_code[i], 0);
    for (int i = 0; i < PRESET_COUNT; i++)
        if (file.presets[i])
            check_nesting(file.presets[i], 0);
    return status;
}

bool user_events_replace_presets(void)
{
    return file.sources[PRESET_TABLE].is_read;
}

void user_events_forget(void)
{
    tdestroy(file.by_name, free_event);
    free(file.by_code);
    free(file.failure);
    free(file.prefixes);
    for (int i = 0; i < SOURCE_COUNT; i++) {
        free(file.sources[i].text);
        free(file.sources[i].path);
    }
    memset(&file, 0, sizeof file);
}
