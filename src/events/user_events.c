#include "events/user_events.h"

#include "base/notice.h"
#include "base/text.h"
#include "events/preset_catalog.h"
#include "events/presets.h"
#include "perf/libpfm.h"
#include "platform/shortage.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "PAPI_USER_EVENTS_FILE"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MAX_FILE_SIZE = MAX_USER_FILE_MIB << 20, MAX_NOTICES = 20, MAX_SHOWN_PATH = 160 };

static struct {
    char *path, *text, *failure;
    void *by_name;
    struct user_event **by_code, *presets[PRESET_COUNT];
    int count, capacity, notice_count;
} file;

struct reader {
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
static int blame_line(int line_number, int status)
{
    size_t length = strlen(file.path), cut = length > MAX_SHOWN_PATH ? length - MAX_SHOWN_PATH : 0;

    return FAILF(status, "%s%s:%d: %s", cut ? "..." : "", file.path + cut, line_number,
                 error_noted());
}

int user_event_blame(const struct user_event *event, int status)
{
    return blame_line(event->line_number, status);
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
static bool may_announce(void)
{
    if (file.notice_count++ == MAX_NOTICES)
        notice_write((const char *[]){"tally: ", file.path, " has further mistakes", NULL});
    return file.notice_count <= MAX_NOTICES;
}

static void reject(struct user_event *event)
{
    user_event_blame(event, PAPI_EINVAL);
    event->has_mistake = true;
    event->mistake = strdup(error_noted());
    if (may_announce())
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
static struct user_event *define(const struct user_line *line, int line_number)
{
    struct user_event *event = user_event_find(line->name);

    if (!event && !(event = enroll(line->name)))
        return NULL;
    free(event->mistake);
    *event = (struct user_event){.line = *line, .code = event->code, .line_number = line_number};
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

static void read_line(struct reader *reader, char *text)
{
    struct user_line line;
    int status = user_line_parse(text, &line);

    if (line.type == LINE_EMPTY || (line.type == LINE_PROSE && !reader->has_begun))
        return;
    reader->has_begun = true;
    if (line.type == LINE_CPU) {
        reader->applies &= reader->follows_cpu_line;
        for (int i = 0; i < line.term_count && !reader->applies; i++)
            reader->applies = is_pmu_here(reader, line.terms[i]);
    }
    if (line.type != LINE_PROSE)
        reader->follows_cpu_line = line.type == LINE_CPU;
    if (line.type == LINE_DEFINITION && !reader->applies)
        return;
    struct user_event *event = line.name ? define(&line, reader->line_number) : NULL;
    if (line.name && !event) {
        shortage_note(ENOMEM);
    } else if (status != PAPI_OK && event) {
        reject(event);
    } else if (status != PAPI_OK && may_announce()) {
        blame_line(reader->line_number, status);
        announce(NULL);
    }
}

static void read_lines(char *text)
{
    struct reader reader = {.applies = true};

    while (*text) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        /* Files that were joined have a mark each. */
        const char *after_mark = text_after(text, BYTE_ORDER_MARK);
        *end = '\0';
        reader.line_number++;
        read_line(&reader, after_mark ? (char *)after_mark : text);
        text = next;
    }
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

static int refuse_file(int error)
{
    shortage_note(error);
    return FAILF(PAPI_ESYS, "%s", strerror(error));
}

/* The size is not asked for, since the file may be a pipe. Pages left untouched cost nothing. */
static int read_text(const char *path)
{
    FILE *stream = fopen(path, "re");

    if (!stream)
        return refuse_file(errno);
    file.text = malloc(MAX_FILE_SIZE + 1);
    size_t size = file.text ? fread(file.text, 1, MAX_FILE_SIZE + 1, stream) : 0;
    int error = ferror(stream) ? errno : 0;
    fclose(stream);
    if (!file.text || !(file.path = strdup(path)))
        return refuse_file(ENOMEM);
    if (error)
        return refuse_file(error);
    if (size > MAX_FILE_SIZE)
        return FAILF(PAPI_EINVAL, "it is larger than %d MiB", MAX_USER_FILE_MIB);
    if (memchr(file.text, '\0', size))
        return FAIL(PAPI_EINVAL, "it is binary or UTF-16; save it as UTF-8 text");
    file.text[size] = '\0';
    return PAPI_OK;
}

/* Apart, so that other programs do not pay for the buffer's page of stack. */
static NOINLINE int load_named_file(void)
{
    char buffer[PATH_MAX];
    const char *path = environment_text(VARIABLE, buffer, sizeof buffer);

    if (!path)
        return PAPI_OK;
    unsigned shortages = shortage_count();
    if (read_text(path) != PAPI_OK) {
        if (shortage_count() != shortages)
            return shortage_overrule(shortages, PAPI_OK);
        error_note_formatted("cannot read " VARIABLE " %.200s: %s", path, error_noted());
        file.failure = strdup(error_noted());
        announce(NULL);
        return PAPI_OK;
    }
    read_lines(file.text);
    for (int i = 0; i < file.count; i++)
        check_nesting(file.by_code[i], 0);
    for (int i = 0; i < PRESET_COUNT; i++)
        if (file.presets[i])
            check_nesting(file.presets[i], 0);
    return shortage_overrule(shortages, PAPI_OK);
}

int user_events_load(void)
{
    /* A privileged program must not quote its caller's choice of file in messages. */
    return secure_getenv(VARIABLE) ? load_named_file() : PAPI_OK;
}

void user_events_forget(void)
{
    tdestroy(file.by_name, free_event);
    free(file.by_code);
    free(file.failure);
    free(file.text);
    free(file.path);
    memset(&file, 0, sizeof file);
}
