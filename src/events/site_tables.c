/* Each file is checked, and brought into the form of those that are compiled in. */
#include "events/site_tables.h"

#include "base/error.h"
#include "base/formula.h"
#include "base/notice.h"
#include "base/text.h"
#include "events/definition.h"
#include "events/presets.h"
#include "events/user_file.h"
#include "perf/vendor_events.h"
#include "platform/cpu_identity.h"
#include "platform/files.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_COMPARED_LINES = 2000 }; /* each is compared with all before it */
enum kind { CPUS, VENDOR, KIND_COUNT };

static struct shelf {
    struct data_file *files; /* the name of each begins the memory that holds its texts too */
    int count;
} shelves[KIND_COUNT];

/* The tidy lines of one file. They point into its text. */
struct draft {
    enum kind kind;
    char **head, **body;
    size_t head_count, body_count, size;
    bool has_cpu, fits;
};

static bool is_among(const char *line, const char *keywords)
{
    size_t length = strcspn(line, " ");
    char word[16];

    text_copy(word, length < sizeof word ? length + 1 : sizeof word, line);
    for (; *keywords; keywords += strcspn(keywords, " "), keywords += *keywords == ' ') {
        const char *rest = text_after(keywords, word);
        if (rest && *word && (!*rest || *rest == ' '))
            return true;
    }
    return false;
}

static int check_codes(const char *words)
{
    struct vendor_event event;

    if (vendor_event_read(words, false, &event) != VENDOR_BAD_LINE &&
        vendor_event_read(words, true, &event) != VENDOR_BAD_LINE)
        return PAPI_OK;
    return FAILF(PAPI_EINVAL, "\"%.60s\" is no code, such as 0x1c4 or 0x12a 0x10001", words);
}

static int next_term(const char *name, size_t length, void *count)
{
    (void)name;
    (void)length;
    return *(int *)count < MAX_TERMS
               ? (*(int *)count)++
               : FAILF(PAPI_ECOUNT, "a preset may have at most %d terms", MAX_TERMS);
}

static int check_preset(const char *words)
{
    char copy[TABLE_LINE_SIZE], *rest = copy;
    struct formula formula;
    int count = 0, weights[MAX_TERMS];

    TEXT_COPY(copy, words);
    const char *name = strsep(&rest, " ");
    if (!preset_find(name))
        return FAILF(PAPI_EINVAL, "there is no preset %.60s; papi_avail lists them", name);
    int status = formula_parse_infix(rest ? strsep(&rest, "|") : "", next_term, &count, &formula);
    return status == PAPI_OK && !formula_is_weighted_sum(&formula, count, weights)
               ? FAIL(PAPI_EINVAL, "a preset is a sum of whole multiples of events")
               : status;
}

static int check_include(const char *name)
{
    for (const struct data_file *file = shelves[CPUS].files; file && file->name; file++)
        if (text_equal(file->name, name))
            return PAPI_OK;
    for (const struct data_file *file = cpus_files; file->name; file++)
        if (text_equal(file->name, name))
            return PAPI_OK;
    return FAILF(PAPI_EINVAL, "there is no table %.60s, built in or in an earlier file", name);
}

/* Of two lines for one name, the second would be ignored. */
static int check_is_new(const struct draft *draft, const char *line, const char *rest)
{
    size_t length = (size_t)(strchrnul(rest, ' ') - line);

    for (size_t i = 0; draft->kind == CPUS && i < draft->body_count; i++)
        if (strncasecmp(draft->body[i], line, length) == 0 && draft->body[i][length] == ' ')
            return FAILF(PAPI_EINVAL, "an earlier line has \"%.*s\" too", (int)length, line);
    return PAPI_OK;
}

/* People put commas between models, and a file's suffix after a table's name. */
static void tidy_head_line(char *line)
{
    char *suffix = strrchr(line, '.');

    if (is_among(line, "include") && suffix && text_equal(suffix, ".txt"))
        *suffix = '\0';
    for (char *comma = line; is_among(line, "cpu") && (comma = strchr(comma, ','));)
        if (comma[1] == ' ')
            memmove(comma, comma + 1, strlen(comma));
        else
            *comma = comma[1] ? ' ' : '\0';
}

static int check_line(struct draft *draft, const char *line, const char *rest)
{
    if (strlen(line) >= TABLE_LINE_SIZE)
        return FAILF(PAPI_EINVAL, "a line may have at most %d characters", TABLE_LINE_SIZE - 1);
    if (!*rest)
        return FAILF(PAPI_EINVAL, "something should follow \"%.60s\"", line);
    if (is_among(line, "cpu")) {
        draft->has_cpu = true;
        draft->fits |= cpu_closeness(rest) > 0;
        return cpu_line_check(rest);
    }
    if (draft->kind == VENDOR)
        return is_among(line, "title steppings pmu counters") ? PAPI_OK : check_codes(rest);
    if (is_among(line, "event"))
        return check_codes(strchr(rest, ' ') ? strchr(rest, ' ') + 1 : "");
    if (is_among(line, "preset"))
        return check_preset(rest);
    if (is_among(line, "include"))
        return check_include(rest);
    return is_among(line, "title steppings list join alias")
               ? PAPI_OK
               : FAILF(
                     PAPI_EINVAL,
                     "a line begins with title, cpu, include, list, event, join, alias or preset, "
                     "not \"%.*s\"",
                     (int)(rest - 1 - line), line);
}

/* Stores the number of the line that has a mistake. */
static int read_lines(struct draft *draft, char *text, int *number)
{
    for (char *line; (line = user_file_next_line(&text));) {
        ++*number;
        line = user_file_tidy_line(line);
        /* A title or a preset's note may hold a #. */
        if (!is_among(line, "title") &&
            !(is_among(line, "preset") && line[strcspn(line, "|#")] == '|'))
            line = user_file_cut_comment(line);
        tidy_head_line(line);
        bool is_head = is_among(line, "title cpu steppings include list pmu counters");
        bool is_heading = !draft->size && !is_head && !is_among(line, "event join alias preset") &&
                          !strstr(line, " 0x");
        if (!*line || is_heading)
            continue;
        /* The rest of another CPU's list is not worth the time. */
        if (draft->kind == VENDOR && !is_head && draft->has_cpu && !draft->fits)
            break;
        const char *blank = strchrnul(line, ' ');
        int status = check_line(draft, line, blank + (*blank == ' '));
        if (status == PAPI_OK && !is_head && draft->body_count < MAX_COMPARED_LINES)
            status = check_is_new(draft, line, blank + 1);
        if (status != PAPI_OK)
            return status;
        if (draft->kind == VENDOR && !is_head)
            text_change_case(strchr(line, ' '), false);
        *(is_head ? &draft->head[draft->head_count++] : &draft->body[draft->body_count++]) = line;
        draft->size += strlen(line) + 1;
    }
    return PAPI_OK;
}

static int by_name(const void *left, const void *right)
{
    return text_compare(*(char *const *)left, *(char *const *)right);
}

static char *put_lines(char *end, char *const *lines, size_t count)
{
    *end++ = '\n';
    for (size_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, lines[i]), "\n");
    *end = '\0';
    return end;
}

static int shelve(struct draft *draft, const char *path)
{
    struct shelf *shelf = &shelves[draft->kind];
    const char *name = strrchr(path, '/') + 1;
    struct data_file *grown = realloc(shelf->files, ((size_t)shelf->count + 2) * sizeof *grown);

    if (!grown)
        return FAIL_NO_MEMORY();
    shelf->files = grown;
    grown[shelf->count] = grown[shelf->count + 1] = (struct data_file){0};
    char *memory = malloc(strlen(name) + 2 * draft->size + 8);
    if (!memory)
        return FAIL_NO_MEMORY();
    if (draft->kind == VENDOR)
        qsort(draft->body, draft->body_count, sizeof *draft->body, by_name);
    text_copy(memory, strlen(name) + 1 - strlen(".txt"), name);
    char *head = strchr(memory, '\0') + 1,
         *text = put_lines(head, draft->head, draft->head_count) + 1;
    const char *end =
        put_lines(put_lines(text, draft->head, draft->head_count), draft->body, draft->body_count);
    grown[shelf->count++] = (struct data_file){memory, head, text, (size_t)(end - text)};
    return PAPI_OK;
}

static bool is_of_kind(const char *text, enum kind kind)
{
    bool has_presets =
        user_file_has_keyword(text, "preset") || user_file_has_keyword(text, "event") ||
        user_file_has_keyword(text, "include") || user_file_has_keyword(text, "list");

    if (user_file_has_keyword(text, "metric") || user_file_has_keyword(text, "figure"))
        return false;
    return kind == CPUS ? has_presets : !has_presets && user_file_has_keyword(text, "cpu");
}

static int take_text(enum kind kind, char *text, const char *path, int *number)
{
    size_t most_lines = strlen(text) / 2 + 1;
    struct draft draft = {kind, malloc(2 * most_lines * sizeof(char *)), .has_cpu = false};

    if (!draft.head)
        return FAIL_NO_MEMORY();
    draft.body = draft.head + most_lines;
    int status = read_lines(&draft, text, number);
    if (status == PAPI_OK && (kind == CPUS || draft.fits || !draft.has_cpu))
        status = shelve(&draft, path);
    free(draft.head);
    return status;
}

static int take_file(const char *path, bool is_loose, void *kind)
{
    char *text;
    int number = 0, status = user_file_read(path, &text);

    if (status == PAPI_OK && (!is_loose || is_of_kind(text, *(enum kind *)kind)))
        status = take_text(*(enum kind *)kind, text, path, &number);
    free(text);
    if (status == PAPI_OK || status == PAPI_ENOMEM || (!number && is_shortage(status)))
        return status;
    if (number)
        error_note_formatted("%.300s:%d: %s", path, number, error_noted());
    else
        error_note_formatted("%.300s: %s", path, error_noted());
    /* A loose file that cannot be read comes up for each kind, and is named once. */
    if (number || !is_loose || *(enum kind *)kind == CPUS)
        notice_write((const char *[]){"tally: ", error_noted(), "; the table is left out", NULL});
    return PAPI_OK;
}

int site_tables_load(void)
{
    int status = cpu_identity_find();
    for (enum kind kind = CPUS; kind < KIND_COUNT && status == PAPI_OK; kind++)
        status = data_path_visit(kind == CPUS ? "cpus" : "vendor", take_file, &kind);
    cpu_tables_prefer(shelves[CPUS].files, shelves[VENDOR].files);
    return status;
}

void site_tables_forget(void)
{
    cpu_tables_prefer(NULL, NULL);
    for (struct shelf *shelf = shelves; shelf < shelves + KIND_COUNT; shelf++) {
        for (int i = 0; i < shelf->count; i++)
            free((char *)shelf->files[i].name);
        free(shelf->files);
        *shelf = (struct shelf){0};
    }
}
