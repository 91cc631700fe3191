#include "events/metric_files.h"

#include "base/error.h"
#include "base/notice.h"
#include "base/text.h"
#include "events/user_file.h"
#include "platform/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

enum { MAX_METRICS = 1024 };

/* The tidy text of the metric that is being read. */
struct draft {
    struct metric_list *list;
    const char *path;
    char *text, *end;
    int first_line;
};

/* The path and the text share their memory. */
static int finish(struct draft *draft)
{
    struct metric_list *list = draft->list;
    size_t size = (size_t)(draft->end - draft->text), path_size = strlen(draft->path) + 1;

    if (list->count == MAX_METRICS)
        return FAILF(PAPI_EINVAL, "there may be at most %d metrics", MAX_METRICS);
    struct metric_source *grown = realloc(list->each, ((size_t)list->count + 1) * sizeof *grown);
    char *path = grown ? malloc(path_size + size + 1) : NULL;
    list->each = grown ? grown : list->each;
    if (!path)
        return FAIL_NO_MEMORY();
    *(char *)mempcpy(mempcpy(path, draft->path, path_size), draft->text, size) = '\0';
    grown[list->count++] = (struct metric_source){path + path_size, path, draft->first_line};
    draft->end = draft->text;
    return PAPI_OK;
}

/* People write "Events: a, b" too. Returns what follows the keyword. */
static char *cut_keyword(char *line)
{
    char *end = line + strcspn(line, " :="), *rest = end + (*end == ' ');

    rest += *rest == ':' || *rest == '=';
    rest += *rest == ' ';
    *end = '\0';
    text_change_case(line, false);
    return rest;
}

static bool is_keyword(const char *word)
{
    static const char keywords[][9] = {"metric", "title",  "note",  "events",  "cpu",
                                       "let",    "figure", "usual", "estimate"};

    for (int i = 0; i < LENGTH_OF(keywords); i++)
        if (text_equal(word, keywords[i]))
            return true;
    return false;
}

/* A file with no line "metric NAME" names its metric. */
static void begin_unnamed(struct draft *draft)
{
    const char *name = strrchr(draft->path, '/') ? strrchr(draft->path, '/') + 1 : draft->path;

    draft->end = stpcpy(draft->end, "metric ");
    draft->end = mempcpy(draft->end, name, 1 + strcspn(name + 1, ".\n"));
    *draft->end++ = '\n';
    draft->first_line--;
}

/* Empty lines stay, so that the others keep their numbers. */
static int split_into_metrics(struct draft *draft, char *text)
{
    int number = 0, status = PAPI_OK;
    bool has_heading = false;

    for (char *line; status == PAPI_OK && (line = user_file_next_line(&text));) {
        const char *keyword = line = user_file_tidy_line(line);
        bool has_formula = strchr(line, '|');
        char *rest = cut_keyword(line);
        bool is_name = text_equal(keyword, "metric"), is_first = draft->end == draft->text;

        number++;
        if (is_first && !*keyword)
            continue;
        /* "Metric definitions for my solver" is no name. */
        bool is_sentence = is_name && !strchr(rest, '#') && strchr(rest, ' ') != strrchr(rest, ' ');
        if (is_first && (!is_keyword(keyword) || is_sentence) && !has_formula && !has_heading) {
            has_heading = true;
            continue;
        }
        if (is_name && !is_first)
            status = finish(draft);
        if (is_name || is_first)
            draft->first_line = number;
        if (is_first && !is_name)
            begin_unnamed(draft);
        if (is_name)
            rest = text_drop_blanks(user_file_cut_comment(rest));
        draft->end =
            stpcpy(stpcpy(stpcpy(stpcpy(draft->end, keyword), *rest ? " " : ""), rest), "\n");
    }
    return status != PAPI_OK          ? status
           : draft->end > draft->text ? finish(draft)
                                      : FAIL(PAPI_EINVAL, "it holds no metric");
}

static int add_file(struct metric_list *list, const char *path, bool is_loose)
{
    struct draft draft = {list, .path = path};
    char *text;
    int status = user_file_read(path, &text);
    bool is_wanted = status == PAPI_OK && (!is_loose || user_file_has_keyword(text, "metric") ||
                                           user_file_has_keyword(text, "figure"));

    if (is_wanted) {
        draft.text = draft.end = malloc(strlen(text) + strlen(path) + sizeof "metric \n\n");
        status = draft.text ? split_into_metrics(&draft, text) : FAIL_NO_MEMORY();
    }
    free(draft.text);
    free(text);
    /* Whoever reads the tables names a loose file that cannot be read. */
    if (status == PAPI_OK || is_shortage(status) || (is_loose && !is_wanted))
        return is_shortage(status) ? status : PAPI_OK;
    return FAILF(status, "%.300s: %s", path, error_noted());
}

/* A privileged program must not quote its caller's choice of file in messages. */
int metric_list_add_file(struct metric_list *list, const char *path)
{
    return getauxval(AT_SECURE) ? FAIL(PAPI_EPERM, "a privileged program reads no metric files")
                                : add_file(list, path, false);
}

static int add_sites_file(const char *path, bool is_loose, void *list)
{
    int status = add_file(list, path, is_loose);

    if (status == PAPI_OK || is_shortage(status))
        return status;
    notice_write((const char *[]){"tally: ", error_noted(), NULL});
    return PAPI_OK;
}

int metric_list_add_sites(struct metric_list *list)
{
    return data_path_visit("metrics", add_sites_file, list);
}

static int add_quietly(const char *path, bool is_loose, void *list)
{
    add_file(list, path, is_loose);
    return PAPI_OK;
}

int metric_list_add_sites_quietly(struct metric_list *list)
{
    return data_path_visit("metrics", add_quietly, list);
}

void metric_list_free(struct metric_list *list)
{
    for (int i = 0; i < list->count; i++)
        free((char *)list->each[i].path);
    free(list->each);
    *list = (struct metric_list){0};
}
