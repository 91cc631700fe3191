/* The source round the hottest lines. */
#include "report.h"

#include "utils/common/heap.h"
#include "utils/tally/output/printable.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { HOT_LINES = 10, CONTEXT = 2, LINE_WIDTH = 160 };

/* The number of a row's line if it is in that file, and else 0. */
static long number_in(const struct view_row *row, const char *path)
{
    const char *line = row->key.line;
    const size_t length = strlen(path);

    return strncmp(line, path, length) == 0 && line[length] == ':'
               ? strtol(line + length + 1, NULL, 10)
               : 0;
}

static bool is_near_hot_line(const struct view *view, size_t hot_count, const char *path,
                             long number)
{
    for (size_t i = 0; i < hot_count; i++) {
        const long hot = number_in(view->rows.items[i], path);
        if (hot > 0 && labs(hot - number) <= CONTEXT)
            return true;
    }
    return false;
}

static void print_line(const struct profile_report *report, const char *path, long number,
                       char *text)
{
    uint64_t weight = 0;

    for (size_t i = 0; i < report->view.rows.count; i++) {
        const struct view_row *row = report->view.rows.items[i];
        weight += number_in(row, path) == number ? row->self.weight : 0;
    }
    text[strcspn(text, "\r\n")] = '\0';
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    char *safe = printable_within(text, LINE_WIDTH, &(int){0});
    if (weight)
        printf("%6.2f%%", 100.0 * (double)weight / (double)report->event->all.weight);
    printf("%*ld  %s\n", weight ? 7 : 14, number, safe);
    free(safe);
}

static void print_file(const struct profile_report *report, size_t hot_count, const char *path)
{
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    char *text = NULL;
    size_t capacity = 0;

    putchar('\n');
    print_printable(stdout, path);
    puts(stream ? "" : " cannot be read");
    for (long number = 1, last = 0; stream && getline(&text, &capacity, stream) > 0; number++) {
        if (!is_near_hot_line(&report->view, hot_count, path, number))
            continue;
        if (last && number > last + 1)
            printf("%14s\n", "...");
        print_line(report, path, last = number, text);
    }
    free(text);
    if (stream)
        fclose(stream);
}

void print_hot_source(const struct profile_report *report)
{
    const struct view *view = &report->view;
    const size_t hot_count = view->shown_count < HOT_LINES ? view->shown_count : HOT_LINES;
    struct hash_table paths = {0};

    for (size_t i = 0; i < hot_count; i++) {
        const char *line = ((const struct view_row *)view->rows.items[i])->key.line,
                   *colon = strrchr(line, ':');
        char *path = colon ? formatted("%.*s", (int)(colon - line), line) : NULL;
        if (path)
            hash_text(&paths, path);
        free(path);
    }
    for (size_t i = 0; i < paths.count; i++)
        print_file(report, hot_count, paths.items[i]);
    hash_free(&paths);
}
