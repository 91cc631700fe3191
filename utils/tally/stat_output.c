#include "stat_output.h"

#include "../common/heap.h"
#include "../common/json_output.h"
#include "../common/program.h"
#include "../common/quoting.h"
#include "printable.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NS_PER_S 1e9
#define NS_PER_MS 1e6

enum {
    VALUE_WIDTH = 18,
    LEAST_UNIT_WIDTH = 3,
    NAME_WIDTH = 24,
    PART_WIDTH = 24,
    FIRST_FREE_FD = 3
};

struct page {
    const struct stat_table *table;
    const struct stat_options *options;
    struct stat_row *rows;
    size_t row_count;
    struct sample_summary elapsed_ns;
    int runs;
    bool is_first;
};

static const char *quality_name(const struct stat_row *row)
{
    static const char *const names[] = {"exact", "scaled", "estimated", "not counted"};

    return row->reason ? "unavailable" : names[row->quality];
}

static bool has_spread(const struct page *page, const struct stat_row *row)
{
    return page->runs > 1 && row->has_value && !row->is_figure;
}

static void pad(int used, int width)
{
    printf("%*s", used < width ? width - used : 0, "");
}

static void print_ids(const char *label, const struct id_list *ids)
{
    for (size_t i = 0; i < ids->count; i++)
        printf("%s%d", i ? "," : label, ids->each[i]);
}

static void print_title(const struct page *page)
{
    const struct stat_options *options = page->options;

    fputs("\nCounts for", stdout);
    if (stat_counts_command(options))
        for (char **word = options->command; *word; word++) {
            putchar(' ');
            print_printable(stdout, *word);
        }
    print_ids(" process ", &options->pids);
    if (options->all_cpus)
        fputs(" all CPUs", stdout);
    else
        print_ids(" CPU ", &options->cpus);
    printf(" (%s backend", require_backend()->name);
    if (page->runs > 1)
        printf("; mean and standard deviation of %d runs", page->runs);
    puts(")\n");
}

static void print_grouped(const char *number)
{
    int digits = (int)strspn(number, "0123456789");

    pad((int)strlen(number) + (digits ? (digits - 1) / 3 : 0), VALUE_WIDTH);
    for (int i = 0; number[i]; i++) {
        if (i > 0 && i < digits && (digits - i) % 3 == 0)
            putchar(',');
        putchar(number[i]);
    }
}

static int unit_width(const struct stat_plan *plan)
{
    size_t widest = LEAST_UNIT_WIDTH;

    for (size_t i = 0; i < plan->event_count; i++)
        if (!plan->events[i].reason && strlen(plan->events[i].unit) > widest)
            widest = strlen(plan->events[i].unit);
    return (int)widest;
}

static void print_text_value(const struct page *page, const struct stat_row *row)
{
    bool is_time = row->has_value && strcmp(row->unit, "ns") == 0;
    char *number = !row->has_value        ? formatted("%s", quality_name(row))
                   : is_time              ? formatted("%.3f", row->value / NS_PER_MS)
                   : row->is_whole_number ? formatted("%lld", row->count)
                   : row->is_real         ? formatted("%.9g", row->value)
                                          : formatted(row->is_figure ? "%.3f" : "%.2f", row->value);

    print_grouped(number);
    putchar(' ');
    pad(print_printable(stdout, is_time                             ? "ms"
                                : row->has_value && !row->is_figure ? row->unit
                                                                    : ""),
        unit_width(page->table->plan));
    free(number);
}

static void print_text_place(const struct page *page, const struct stat_part *part)
{
    if (page->options->interval_ms)
        printf("%9.3f s ", (double)page->table->interval_end_ns / NS_PER_S);
    if (page->options->per_cpu)
        printf("CPU %-4d", part->id);
    if (page->options->per_thread) {
        int width = printf("%d ", part->id);

        pad(width + print_printable(stdout, part->name), PART_WIDTH);
    }
}

static void print_text_row(const struct page *page, size_t index)
{
    const struct stat_row *row = &page->rows[index];
    const char *reason_above = index ? page->rows[index - 1].reason : NULL;

    print_text_place(page, row->part);
    print_text_value(page, row);
    putchar(' ');
    int width = print_printable(stdout, row->name);
    if (row->reason || row->has_value)
        pad(width, NAME_WIDTH);
    if (row->reason) {
        putchar(' ');
        print_printable(stdout, reason_above && strcmp(reason_above, row->reason) == 0
                                    ? "as above"
                                    : row->reason);
    }
    if (row->has_value)
        printf(" %s", quality_name(row));
    if (row->is_instant)
        fputs(" (its last value)", stdout);
    if (row->has_value && row->coverage < 1)
        printf(" from %.1f%% of the time", 100 * row->coverage);
    if (has_spread(page, row) && row->value > 0)
        printf("  +- %.2f%%", 100 * row->deviation / row->value);
    putchar('\n');
}

static void print_notes(const struct stat_plan *plan)
{
    for (size_t i = 0; i < plan->note_count; i++)
        printf("Note: %s.\n", plan->notes[i]);
}

static void print_text(const struct page *page)
{
    bool has_intervals = page->options->interval_ms;

    if (page->is_first)
        print_title(page);
    if (page->is_first && has_intervals)
        print_notes(page->table->plan);
    for (size_t i = 0; i < page->row_count; i++)
        if (page->is_first || !page->rows[i].reason)
            print_text_row(page, i);
    if (has_intervals)
        return;
    printf("\n%*.6f %-*s elapsed", VALUE_WIDTH, page->elapsed_ns.mean / NS_PER_S,
           unit_width(page->table->plan), "s");
    if (page->runs > 1)
        printf("  +- %.2f%%", 100 * page->elapsed_ns.deviation / page->elapsed_ns.mean);
    puts("\n");
    print_notes(page->table->plan);
}

static void print_csv_row(const struct page *page, const struct stat_row *row, const char *kind)
{
    const struct stat_options *options = page->options;

    if (options->interval_ms)
        printf("%.6f", (double)page->table->interval_end_ns / NS_PER_S);
    putchar(',');
    if (options->per_cpu && row->part)
        printf("%d", row->part->id);
    putchar(',');
    if (options->per_thread && row->part)
        printf("%d", row->part->id);
    putchar(',');
    print_csv_word(row->part ? row->part->name : "");
    printf(",%s,", kind);
    print_csv_word(row->name);
    putchar(',');
    if (row->is_whole_number)
        printf("%lld", row->count);
    else if (row->has_value)
        printf("%.15g", row->value);
    putchar(',');
    print_csv_word(row->unit);
    printf(",%s,%.6g,%d,", quality_name(row), row->coverage, page->runs);
    if (has_spread(page, row))
        printf("%.15g,%.15g,%.15g,", row->deviation, row->min, row->max);
    else
        fputs(",,,", stdout);
    print_csv_prose(row->reason ? row->reason : row->is_instant ? "instant" : "");
    putchar('\n');
}

static struct stat_row elapsed_row(const struct page *page)
{
    return (struct stat_row){.name = "elapsed",
                             .unit = "ns",
                             .has_value = true,
                             .is_whole_number = page->runs == 1,
                             .coverage = 1,
                             .count = page->elapsed_ns.min,
                             .value = page->elapsed_ns.mean,
                             .deviation = page->elapsed_ns.deviation,
                             .min = (double)page->elapsed_ns.min,
                             .max = (double)page->elapsed_ns.max};
}

static void print_csv(const struct page *page)
{
    const struct stat_plan *plan = page->table->plan;
    struct stat_row elapsed = elapsed_row(page);

    if (page->is_first)
        puts("time,cpu,thread,thread_name,kind,name,value,unit,quality,coverage,runs,deviation,min,"
             "max,remark");
    for (size_t i = 0; i < page->row_count; i++)
        print_csv_row(page, &page->rows[i], page->rows[i].is_figure ? "figure" : "event");
    print_csv_row(page, &elapsed, "time");
    for (size_t i = 0; page->is_first && i < plan->note_count; i++) {
        fputs(",,,,note,,,,,,,,,,", stdout);
        print_csv_prose(plan->notes[i]);
        putchar('\n');
    }
}

static json_t *row_json(const struct page *page, const struct stat_row *row)
{
    json_t *entry = json_object();

    json_put(entry, "name", json_text(row->name));
    if (row->part && row->part->id != WHOLE)
        json_put(entry, page->options->per_cpu ? "cpu" : "thread", json_integer(row->part->id));
    if (row->part && page->options->per_thread)
        json_put(entry, "thread_name", json_text(row->part->name));
    json_put(entry, "value",
             row->is_whole_number ? json_integer(row->count)
             : row->has_value     ? json_real(row->value)
                                  : json_null());
    json_put(entry, "unit", json_text_or_null(row->unit));
    json_put(entry, "quality", json_text(quality_name(row)));
    json_put(entry, "coverage", json_real(row->coverage));
    if (has_spread(page, row)) {
        json_put(entry, "deviation", json_real(row->deviation));
        json_put(entry, "min", json_real(row->min));
        json_put(entry, "max", json_real(row->max));
    }
    if (row->is_instant)
        json_put(entry, "instant", json_true());
    if (row->reason)
        json_put(entry, "reason", json_text(row->reason));
    return entry;
}

static json_t *ids_json(const struct id_list *ids)
{
    json_t *array = json_array();

    for (size_t i = 0; i < ids->count; i++)
        json_push(array, json_integer(ids->each[i]));
    return array;
}

static void print_document(const struct page *page)
{
    const struct stat_options *options = page->options;
    const struct stat_plan *plan = page->table->plan;
    struct stat_row elapsed = elapsed_row(page);
    json_t *document = json_object(), *command = json_array(), *notes = json_array();
    json_t *events = json_array(), *figures = json_array();

    for (char **word = options->command; word && *word; word++)
        json_push(command, json_text(*word));
    for (size_t i = 0; i < page->row_count; i++)
        json_push(page->rows[i].is_figure ? figures : events, row_json(page, &page->rows[i]));
    for (size_t i = 0; i < plan->note_count; i++)
        json_push(notes, json_text(plan->notes[i]));
    if (options->interval_ms)
        json_put(document, "time", json_real((double)page->table->interval_end_ns / NS_PER_S));
    json_put(document, "command", command);
    json_put(document, "pids", ids_json(&options->pids));
    json_put(document, "cpus", ids_json(&options->cpus));
    json_put(document, "backend", json_text(require_backend()->name));
    json_put(document, "runs", json_integer(page->runs));
    json_put(document, "elapsed", row_json(page, &elapsed));
    json_put(document, "events", events);
    json_put(document, "figures", figures);
    json_put(document, "notes", notes);
    json_dumpf(document, stdout, options->interval_ms ? JSON_COMPACT : JSON_INDENT(2));
    putchar('\n');
    json_decref(document);
}

int stat_open_output(const char *path)
{
    if (!path)
        return STDERR_FILENO;
    if (strcmp(path, "-") == 0)
        return STDOUT_FILENO;
    int output = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (output < 0)
        err(EXIT_FAILURE, "cannot write %s", printable(path));
    return output;
}

bool stat_print(int output, const struct stat_table *table, bool is_first)
{
    struct page page = {.table = table,
                        .options = table->options,
                        .elapsed_ns = summarize_samples(&table->elapsed_ns),
                        .runs = table->elapsed_ns.count,
                        .is_first = is_first};
    /* The shared printing functions write to stdout, which otherwise is the command's. */
    int saved_stdout = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, FIRST_FREE_FD);
    bool is_written = dup2(output, STDOUT_FILENO) >= 0;

    signal(SIGPIPE, SIG_IGN); /* no command starts after this */
    page.rows = stat_table_rows(table, &page.row_count);
    if (is_written)
        (table->options->json  ? print_document
         : table->options->csv ? print_csv
                               : print_text)(&page);
    is_written = is_written && fflush(stdout) == 0 && !ferror(stdout);
    if (!is_written)
        warn("cannot write the results");
    if (saved_stdout >= 0) {
        dup2(saved_stdout, STDOUT_FILENO);
        close(saved_stdout);
    }
    free(page.rows);
    return is_written;
}
