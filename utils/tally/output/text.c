/* A table as text for a terminal. The rows are yielded once to measure them, and once to print. */
#include "printable.h"
#include "table.h"
#include "utils/common/heap.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum { USUAL_LINE_WIDTH = 120, MAX_HEADING_WIDTH = 80 };

/* Each line begins with the mark. */
static const char *const legends[UNAVAILABLE + 1] = {
    [SCALED] = "*    scaled up from the part of the time that was counted",
    [ESTIMATED] = "~    estimated from something else",
    [PARTIAL] = "?    partial: some calls, threads or ranks have no value",
    [NOT_COUNTED] = "n/c  not counted, or a ratio whose divisor is 0"};

struct text_writer {
    struct writer writer;
    FILE *stream;
    const struct column *columns;
    int *widths;       /* -1 until a row has the column */
    size_t first, end; /* the columns to show after column 0 */
    int blanks;        /* held back, so that no line ends in any */
};

const char *quality_legend(enum quality quality)
{
    return legends[quality];
}

char *format_duration(amount ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;

    for (; fabsl(ns) >= 999.995L && unit + 1 < LENGTH_OF(units); unit++)
        ns /= 1000;
    return formatted("%.*Lf %s", unit ? 2 : 0, ns, units[unit]);
}

static char *format_prefixed(amount count)
{
    const char *prefix = "MGTPEZY";

    if (fabsl(count) < 1e6L)
        return formatted("%.*Lf", count != floorl(count), count);
    for (count /= 1e6L; fabsl(count) >= 999.995L && prefix[1]; prefix++)
        count /= 1000;
    return formatted("%.2Lf %c", count, *prefix);
}

/* Takes over the number. */
static char *group_digits(char *number)
{
    size_t sign = *number == '-', digits = strspn(number + sign, "0123456789");
    char *grouped = allocate(2, strlen(number) + 1), *end = grouped;

    for (size_t i = 0; number[i]; i++) {
        if (i > sign && i < sign + digits && (sign + digits - i) % 3 == 0)
            *end++ = ',';
        *end++ = number[i];
    }
    free(number);
    return grouped;
}

static char *format_number(const struct cell *cell)
{
    if (cell->kind == CELL_WHOLE)
        return formatted("%lld", cell->whole);
    if (isnan(cell->amount))
        return formatted("%s", cell->quality == NOT_COUNTED ? "n/c" : "-");
    /* A small figure must not pass for 0. */
    if (cell->is_ratio && cell->amount != 0 && fabsl(cell->amount) < 0.1L)
        return formatted("%.3Lg", cell->amount);
    switch (cell->style) {
    case DURATION:
        return format_duration(cell->amount);
    case PREFIXED:
        return format_prefixed(cell->amount);
    case SIGNIFICANT:
        return formatted("%.*Lg", cell->digits, cell->amount);
    default:
        return formatted("%.*Lf%s", cell->digits, cell->amount, cell->style == PERCENT ? "%" : "");
    }
}

static char *format_cell(const struct cell *cell, int max_width, int *width)
{
    if (cell->kind <= CELL_TEXT)
        return printable_within(cell->text, max_width ? max_width : INT_MAX, width);
    char *number = cell->style == GROUPED ? group_digits(format_number(cell)) : format_number(cell);
    *width = (int)strlen(number);
    return number;
}

static void widen(int *width, const struct cell *cell, int max_width)
{
    int needed;

    free(format_cell(cell, max_width, &needed));
    *width = needed > *width ? needed : *width;
}

static void measure_row(struct writer *writer, const struct cell *cells, size_t count)
{
    const struct text_writer *text = (struct text_writer *)writer;

    for (size_t i = 0, next = 0; i < text->end; i++) {
        const struct column *column = &text->columns[i];
        const struct cell *cell = find_cell(cells, count, column->key, strlen(column->key), &next);

        if (cell && text->widths[i] < 0) {
            text->widths[i] = column->width;
            if (column->heading)
                widen(&text->widths[i], &WORD("", column->heading), MAX_HEADING_WIDTH);
        }
        if (cell && !column->is_fixed)
            widen(&text->widths[i], cell, column->max_width);
    }
}

/* A quality's mark takes the place of the first blank after the value. */
static void print_cell(struct text_writer *text, size_t index, const struct cell *cell,
                       int max_width)
{
    int width = 0;
    char *shown = cell ? format_cell(cell, max_width, &width) : NULL;
    int padding = width < text->widths[index] ? text->widths[index] - width : 0;

    text->blanks += text->columns[index].is_left ? 0 : padding;
    if (width) {
        fprintf(text->stream, "%*s%s", text->blanks, "", shown);
        bool is_marked = cell->quality > EXACT && cell->quality < NOT_COUNTED;
        text->blanks = is_marked ? -fprintf(text->stream, "%c", *legends[cell->quality]) : 0;
    }
    text->blanks += text->columns[index].is_left ? padding : 0;
    free(shown);
}

/* Without cells, it prints the headings. */
static void print_line(struct text_writer *text, const struct cell *cells, size_t count)
{
    bool is_first = true;

    text->blanks = 0;
    for (size_t i = 0, next = 0; i < text->end; i = i ? i + 1 : text->first) {
        const struct column *column = &text->columns[i];

        if (text->widths[i] < 0)
            continue;
        text->blanks += is_first ? 0 : column->gap;
        is_first = false;
        if (cells)
            print_cell(text, i, find_cell(cells, count, column->key, strlen(column->key), &next),
                       column->max_width);
        else
            print_cell(text, i, &WORD("", column->heading), MAX_HEADING_WIDTH);
    }
    putc('\n', text->stream);
}

static void print_row(struct writer *writer, const struct cell *cells, size_t count)
{
    print_line((struct text_writer *)writer, count ? cells : &(struct cell){0}, count);
}

static int line_width(FILE *stream)
{
    struct winsize window;
    bool is_terminal = ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 && window.ws_col;

    return is_terminal ? window.ws_col : USUAL_LINE_WIDTH;
}

void write_text(FILE *stream, const struct table *table, const struct column *columns, size_t count,
                bool wraps)
{
    struct text_writer text = {{measure_row}, stream, columns, .first = 1, .end = count};

    text.widths = allocate(count, sizeof *text.widths);
    for (size_t i = 0; i < count; i++)
        text.widths[i] = -1;
    table->yield_rows(&text.writer, table->source);
    text.writer.put_row = print_row;
    for (; text.first < count; text.first = text.end) {
        int room = wraps ? line_width(stream) - text.widths[0] - 1 : INT_MAX / 2;

        for (text.end = text.first; text.end < count; text.end++) {
            room -= columns[text.end].gap + text.widths[text.end];
            if (room < 0 && text.end > text.first)
                break;
        }
        if (text.first > 1)
            putc('\n', stream);
        if (columns->heading && text.widths[0] >= 0)
            print_line(&text, NULL, 0);
        table->yield_rows(&text.writer, table->source);
    }
    free(text.widths);
}

void write_notes(FILE *stream, const json_t *notes, const char *before, const char *after)
{
    for (size_t i = 0; i < json_array_size(notes); i++) {
        fputs(before, stream);
        print_printable(stream, json_string_value(json_array_get(notes, i)));
        fprintf(stream, "%s\n", after);
    }
}
