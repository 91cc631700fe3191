/* Tables for the terminal, each with the call tree down its left side. */
#include "../common/heap.h"
#include "../common/layout.h"
#include "base/compiler.h"
#include "figures.h"
#include "printable.h"
#include "report_formats.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_LINE_WIDTH = 120,
    LABEL_WIDTH = 44,
    HEADING_WIDTH = 40,
    MAX_INDENTED_DEPTH = 10,
    CELL_SIZE = 48
};

#define UNCLOSED_MARK " !"

static const struct {
    char mark;
    const char *meaning;
} marks[] = {[EXACT] = {' ', NULL},
             [SCALED] = {'*', "*    scaled up from the part of the time that was counted"},
             [ESTIMATED] = {'~', "~    estimated from something else"},
             [PARTIAL] = {'?', "?    partial: some ranks or threads have no value"},
             [NOT_COUNTED] = {' ', "n/c  not counted"}};

struct column {
    const char *heading;
    size_t metric;
    enum figure figure;
    int width;
};

static void format_time(char *text, amount ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;

    for (; fabsl(ns) >= 999.995L && unit + 1 < LENGTH_OF(units); unit++)
        ns /= 1000;
    snprintf(text, CELL_SIZE, "%.*Lf %s", unit ? 2 : 0, ns, units[unit]);
}

static void format_count(char *text, amount count)
{
    static const char prefixes[] = "MGTPEZY";
    size_t prefix = 0;

    if (fabsl(count) < 1e6L) {
        snprintf(text, CELL_SIZE, "%.*Lf", count != floorl(count), count);
        return;
    }
    for (count /= 1e6L; fabsl(count) >= 999.995L && prefixes[prefix + 1]; prefix++)
        count /= 1000;
    snprintf(text, CELL_SIZE, "%.2Lf %c", count, prefixes[prefix]);
}

/* Returns the mark that follows the text. */
static char format_cell(char *text, const struct call_tree *tree, const struct region *region,
                        const struct column *column)
{
    enum metric_kind kind = tree->metrics[column->metric].kind;
    enum quality quality = region->cells[column->metric].quality;
    amount value = figure_of(tree, region, column->metric, column->figure);

    if (column->figure == RANKS)
        snprintf(text, CELL_SIZE, "%.0Lf/%ld", value, tree->rank_count);
    else if (isnan(value))
        snprintf(text, CELL_SIZE, "%s", quality == NOT_COUNTED ? "n/c" : "-");
    else if (column->figure == IMBALANCE)
        snprintf(text, CELL_SIZE, "%.1Lf%%", 100 * value);
    else if (column->figure == MAX_RANK)
        snprintf(text, CELL_SIZE, "%.0Lf", value);
    else if (kind == KIND_TIME)
        format_time(text, value);
    else if (tree->metrics[column->metric].is_real)
        snprintf(text, CELL_SIZE, "%.6Lg", value);
    else if (kind == KIND_DERIVED || (tree->metrics[column->metric].unit && fabsl(value) < 1e6L))
        snprintf(text, CELL_SIZE, "%.2Lf", value);
    else
        format_count(text, value);
    return marks[column->figure <= IMBALANCE ? quality : EXACT].mark;
}

/* Past some depth a number stands for the indentation. */
static char *region_label(const struct region *region, int *width)
{
    const char *mark = region->unclosed_calls > 0 ? UNCLOSED_MARK : "";
    char *lead = region->depth > MAX_INDENTED_DEPTH
                     ? formatted("%*s[%d] ", 2 * MAX_INDENTED_DEPTH, "", region->depth + 1)
                     : formatted("%*s", 2 * region->depth, "");
    int extra = (int)(strlen(lead) + strlen(mark));
    char *name = printable_within(region->name, LABEL_WIDTH - extra, width);
    char *label = formatted("%s%s%s", lead, name, mark);

    *width += extra;
    free(name);
    free(lead);
    return label;
}

static int label_width(const struct call_tree *tree)
{
    int widest = (int)strlen("Region"), width;

    for (struct region *region = first_region(tree); region; region = next_region(region)) {
        free(region_label(region, &width));
        widest = width > widest ? width : widest;
    }
    return widest;
}

static void measure(const struct call_tree *tree, struct column *column)
{
    char text[CELL_SIZE];

    free(printable_within(column->heading, HEADING_WIDTH, &column->width));
    for (struct region *region = first_region(tree); region; region = next_region(region)) {
        format_cell(text, tree, region, column);
        if ((int)strlen(text) > column->width)
            column->width = (int)strlen(text);
    }
}

static void print_columns(const struct call_tree *tree, int labels, const struct column *columns,
                          size_t count)
{
    char text[CELL_SIZE];
    int width;

    printf("%-*s", labels, "Region");
    for (size_t i = 0; i < count; i++) {
        char *heading = printable_within(columns[i].heading, HEADING_WIDTH, &width);
        printf("  %*s%s", columns[i].width - width, "", heading);
        free(heading);
    }
    putchar('\n');
    for (struct region *region = first_region(tree); region; region = next_region(region)) {
        char *label = region_label(region, &width), mark = ' ';
        printf("%s%*s", label, labels - width, "");
        free(label);
        for (size_t i = 0; i < count; i++) {
            putchar(mark);
            mark = format_cell(text, tree, region, &columns[i]);
            printf(" %*s", columns[i].width, text);
        }
        if (mark != ' ')
            putchar(mark);
        putchar('\n');
    }
}

static int line_width(void)
{
    struct winsize window;

    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col
                                                                           : USUAL_LINE_WIDTH;
}

/* Columns that do not fit the line go on in another table. */
static void print_table(const struct call_tree *tree, struct column *columns, size_t count)
{
    int labels = label_width(tree), room = line_width() - labels - 1, used = 0;
    size_t first = 0;

    for (size_t i = 0; i < count; i++) {
        measure(tree, &columns[i]);
        if (i > first && used + columns[i].width + 2 > room) {
            print_columns(tree, labels, columns + first, i - first);
            putchar('\n');
            first = i;
            used = 0;
        }
        used += columns[i].width + 2;
    }
    print_columns(tree, labels, columns + first, count - first);
}

static void print_overview(const struct call_tree *tree)
{
    struct column *columns = allocate(tree->metric_count, sizeof *columns);
    size_t count = 0;

    columns[count++] = (struct column){"Calls", CALLS, .figure = TOTAL};
    columns[count++] = (struct column){"Time", TIME, .figure = MEAN};
    if (tree->thread_count > tree->rank_count)
        columns[count++] = (struct column){"Thread time", THREAD_TIME, .figure = TOTAL};
    for (size_t i = FIXED_METRIC_COUNT; i < tree->metric_count; i++) {
        size_t metric = tree->metric_order[i];
        columns[count++] = (struct column){tree->metrics[metric].name, metric, .figure = TOTAL};
    }
    print_table(tree, columns, count);
    free(columns);
}

static void print_spread(const struct call_tree *tree, size_t metric)
{
    struct column columns[] = {
        {"Ranks", metric, .figure = RANKS},         {"Min", metric, .figure = MIN},
        {"Mean", metric, .figure = MEAN},           {"Max", metric, .figure = MAX},
        {"Imbalance", metric, .figure = IMBALANCE}, {"Max rank", metric, .figure = MAX_RANK}};

    putchar('\n');
    print_printable(stdout, metric == TIME ? "Time" : tree->metrics[metric].name);
    puts(" across ranks");
    print_table(tree, columns, LENGTH_OF(columns));
}

static void print_legend(const struct call_tree *tree)
{
    bool is_used[LENGTH_OF(marks)] = {false}, has_unclosed = false;
    const json_t *item;
    size_t index;

    for (struct region *region = first_region(tree); region; region = next_region(region)) {
        has_unclosed |= region->unclosed_calls > 0;
        for (size_t i = 0; i < tree->metric_count; i++)
            is_used[region->cells[i].quality] = true;
    }
    puts("\nTime is that of a rank's slowest thread, averaged over ranks. Counts are totals.");
    if (tree->rank_count > 1)
        puts("Imbalance is max / mean - 1, among the ranks that entered the region.");
    for (enum quality quality = SCALED; quality <= NOT_COUNTED; quality++)
        if (is_used[quality])
            puts(marks[quality].meaning);
    if (has_unclosed)
        puts("!    unclosed: a call never ended, and counts until its thread did");
    json_array_foreach(tree->notes, index, item) {
        print_printable(stdout, json_string_value(item));
        putchar('\n');
    }
}

void print_tree_as_text(const struct call_tree *tree)
{
    long skipped = (long)json_array_size(tree->skipped);

    printf("%ld rank%s, %ld thread%s", tree->rank_count, PLURAL(tree->rank_count),
           tree->thread_count, PLURAL(tree->thread_count));
    if (skipped)
        printf("; %ld file%s skipped", skipped, PLURAL(skipped));
    puts("\n");
    print_overview(tree);
    for (size_t i = 0; i < tree->metric_count && tree->rank_count > 1; i++)
        if (i == TIME || i >= FIXED_METRIC_COUNT)
            print_spread(tree, tree->metric_order[i]);
    print_legend(tree);
}
