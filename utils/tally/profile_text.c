/* A profile as a table for people. */
#include "../common/json_output.h"
#include "printable.h"
#include "profile_formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMN_WIDTH = 40 };

struct widths {
    int image, line;
};

void print_profile_notes(const struct profile_report *report, FILE *stream, const char *lead)
{
    const json_t *notes = json_object_get(report->summary, "notes");

    for (size_t i = 0; i < json_array_size(notes); i++) {
        fputs(lead, stream);
        print_printable(stream, json_string_value(json_array_get(notes, i)));
        fputc('\n', stream);
    }
}

static void widen_for(int *column, const char *path)
{
    int width = 0;

    if (path)
        free(printable_within(basename(path), MAX_COLUMN_WIDTH, &width));
    if (width > *column)
        *column = width;
}

static void print_column(int column, const char *path)
{
    int width;
    char *safe = printable_within(basename(path), MAX_COLUMN_WIDTH, &width);

    printf("  %s%*s", safe, column - width, "");
    free(safe);
}

static void print_names(const struct row_key *key, struct widths widths, const char *indent)
{
    if (key->line)
        print_column(widths.line, key->line);
    if (key->symbol && !key->thread)
        print_column(widths.image, key->image);
    fputs(indent, stdout);
    print_printable(stdout, key->thread ? key->thread : key->symbol ? key->symbol : key->image);
    putchar('\n');
}

static void print_headings(const struct view *view, struct widths widths)
{
    struct row_key headings = {.image = "Image"};

    printf("\n%7s%s %9s", "Self", view->has_totals ? "   Total" : "", "Samples");
    if (view->kind == BY_THREAD) {
        printf(" %8s %8s", "PID", "TID");
        headings.thread = "Thread";
    }
    if (view->kind != BY_IMAGE)
        headings.symbol = view->kind == BY_CALLS ? "Symbol (<- caller, -> callee)" : "Symbol";
    if (view->kind == BY_LINE)
        headings.line = "Line";
    print_names(&headings, widths, "  ");
}

static void print_row(const struct profile_report *report, const struct view_row *row,
                      struct widths widths)
{
    printf("%6.2f%%", percent_of(report, row->self.weight));
    if (report->view.has_totals)
        printf(" %6.2f%%", percent_of(report, row->total_weight));
    printf(" %9" PRIu64, row->self.samples);
    if (row->key.thread)
        printf(" %8d %8d", (int)row->key.pid, (int)row->key.tid);
    print_names(&row->key, widths, "  ");
}

static void print_call(const struct profile_report *report, uint64_t weight,
                       const struct view_row *other, struct widths widths, const char *arrow)
{
    printf("%7s %6.2f%% %9s", "", percent_of(report, weight), "");
    print_names(&other->key, widths, arrow);
}

void print_profile_as_text(const struct profile_report *report)
{
    const struct view *view = &report->view;
    struct widths widths = {(int)strlen("Image"), (int)strlen("Line")};

    print_printable(stdout, json_text_at(report->summary, "file"));
    fputs(": ", stdout);
    print_printable(stdout, json_text_at(report->summary, "description"));
    putchar('\n');
    print_profile_notes(report, stdout, "Note: ");
    /* A caller or callee may be any row, shown or not. */
    for (size_t i = 0; i < (view->kind == BY_CALLS ? view->rows.count : view->shown_count); i++) {
        const struct view_row *row = view->rows.items[i];
        widen_for(&widths.image, row->key.image);
        widen_for(&widths.line, row->key.line);
    }
    if (view->rows.count)
        print_headings(view, widths);
    for (size_t i = 0; i < view->shown_count; i++) {
        const struct view_row *row = view->rows.items[i];
        if (view->kind == BY_CALLS && i > 0)
            putchar('\n');
        for (const struct view_call *call = row->callers; call; call = call->next_caller)
            print_call(report, call->weight, call->key.caller, widths, "    <- ");
        print_row(report, row, widths);
        for (const struct view_call *call = row->callees; call; call = call->next_callee)
            print_call(report, call->weight, call->key.callee, widths, "    -> ");
    }
    if (view->shown_count < view->rows.count)
        printf("... and %zu more\n", view->rows.count - view->shown_count);
}
