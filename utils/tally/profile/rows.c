/* A view of a profile as text, CSV or JSON. */
#include "report.h"
#include "utils/common/heap.h"
#include "utils/common/json_output.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/output/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMN_WIDTH = 40 };

/* The source of the table of a row's callers or callees. */
struct calls {
    const struct profile_report *report;
    const struct view_row *row;
    bool are_callers;
};

static struct cell percent(const char *key, const struct profile_report *report, uint64_t weight)
{
    return AMOUNT(key, weight ? 100.0 * (double)weight / (double)report->event->all.weight : 0,
                  .style = PERCENT, .digits = 2, .csv_decimals = 4);
}

/* Each other event's weight or share, and its ratio to the main one. */
struct beside {
    char *keys[2 * MOST_BESIDE];
    bool is_inverse[MOST_BESIDE];
    size_t count;
};

static bool counts(const struct event_profile *event, uint64_t config, const char *preset)
{
    return (event->attr.type == PERF_TYPE_HARDWARE && (uint32_t)event->attr.config == config &&
            !event->is_over_terms) ||
           strcasecmp(event->key.name, preset) == 0;
}

static bool is_ipc(const struct event_profile *above, const struct event_profile *below)
{
    return counts(above, PERF_COUNT_HW_INSTRUCTIONS, "PAPI_TOT_INS") &&
           counts(below, PERF_COUNT_HW_CPU_CYCLES, "PAPI_TOT_CYC");
}

/* A key must not be another column's, or hold a comma. */
static char *key_for(const char *name, const char *ending)
{
    char *safe = printable(name), *key = formatted("%s%s", safe, ending);

    for (char *at = key; (at = strpbrk(at, ",\""));)
        *at = ' ';
    if (strchr("=+-@", *key))
        *key = '_';
    free(safe);
    return key;
}

static struct beside name_beside(const struct profile_report *report, const char *ending)
{
    const struct view *view = &report->view;
    struct beside beside = {.count = 2 * view->beside_count};

    for (size_t i = 0; i < view->beside_count; i++) {
        const struct event_profile *other = view->beside[i];
        char *ratio = formatted("%s / %s", other->key.name, report->event->key.name);
        beside.is_inverse[i] = is_ipc(report->event, other);
        beside.keys[2 * i] = key_for(other->key.name, ending);
        beside.keys[2 * i + 1] =
            key_for(beside.is_inverse[i] || is_ipc(other, report->event) ? "IPC" : ratio, "");
        free(ratio);
    }
    return beside;
}

static void free_beside(struct beside *beside)
{
    while (beside->count)
        free(beside->keys[--beside->count]);
}

/* The source of the table of a view's rows. */
struct rows {
    const struct profile_report *report;
    struct beside beside;
    bool is_text;
};

static void put_with_beside(struct writer *writer, const struct rows *rows,
                            const struct view_row *shown, const struct cell *cells, size_t count)
{
    const struct view *view = &rows->report->view;
    struct cell all[count + rows->beside.count];

    memcpy(all, cells, count * sizeof *cells);
    for (size_t i = 0; i < view->beside_count; i++) {
        const amount own = (amount)shown->self.weight, other = (amount)shown->beside[i];
        char *const *keys = &rows->beside.keys[2 * i];
        all[count++] = rows->is_text
                           ? AMOUNT(keys[0], 100 * other / (amount)view->beside[i]->all.weight,
                                    .style = PERCENT, .digits = 2)
                           : AMOUNT(keys[0], other);
        const amount ratio = rows->beside.is_inverse[i] ? own / other : other / own;
        all[count++] = rows->is_text && !isfinite(ratio)
                           ? WORD(keys[1], "-")
                           : AMOUNT(keys[1], ratio, .style = SIGNIFICANT, .digits = 3);
    }
    writer->put_row(writer, all, count);
}

static void put_text_call(struct writer *writer, const struct profile_report *report,
                          uint64_t weight, const struct view_row *other, const char *arrow)
{
    char *name = formatted("  %s %s", arrow, other->key.symbol);
    const struct cell row[] = {percent("total", report, weight),
                               TEXT("image", basename(other->key.image)), TEXT("name", name)};

    PUT_ROW(writer, row);
    free(name);
}

static void yield_text_rows(struct writer *writer, const void *source)
{
    const struct profile_report *report = ((const struct rows *)source)->report;
    const struct view *view = &report->view;

    for (size_t i = 0; i < view->shown_count; i++) {
        const struct view_row *shown = view->rows.items[i];
        const struct row_key *key = &shown->key;
        const struct cell row[] = {
            percent("self", report, shown->self.weight),
            ONLY_IF(view->has_totals, percent("total", report, shown->total_weight)),
            AMOUNT("samples", (amount)shown->self.samples),
            ONLY_IF(view->has_ranks, WHOLE("rank", key->rank)),
            ONLY_IF(key->thread, WHOLE("pid", (int)key->pid)),
            ONLY_IF(key->thread, WHOLE("tid", (int)key->tid)),
            ONLY_IF(key->line, TEXT("line", basename(key->line))),
            ONLY_IF(key->symbol, TEXT("image", basename(key->image))),
            TEXT("name", key->thread   ? key->thread
                         : key->symbol ? key->symbol
                                       : key->image)};

        if (view->kind == BY_CALLS && i > 0)
            writer->put_row(writer, NULL, 0);
        for (const struct view_call *call = shown->callers; call; call = call->next_caller)
            put_text_call(writer, report, call->weight, call->key.caller, "<-");
        put_with_beside(writer, source, shown, row, LENGTH_OF(row));
        for (const struct view_call *call = shown->callees; call; call = call->next_callee)
            put_text_call(writer, report, call->weight, call->key.callee, "->");
    }
}

void print_profile_as_text(const struct profile_report *report)
{
    static const char *const name_headings[] = {[BY_SYMBOL] = "Symbol",
                                                [BY_IMAGE] = "Image",
                                                [BY_THREAD] = "Thread",
                                                [BY_LINE] = "Symbol",
                                                [BY_CALLS] = "Symbol (<- caller, -> callee)",
                                                [BY_INLINED] = "Symbol",
                                                [BY_RANK] = ""};
    const struct view *view = &report->view;
    struct rows rows = {report, name_beside(report, " %"), true};
    const struct column own[] = {
        {"self", "Self", .width = 7, .is_fixed = true},
        {"total", "Total", .gap = 1, .width = 7, .is_fixed = true},
        {"samples", "Samples", .gap = 1, .width = 9, .is_fixed = true},
        {"rank", "Rank", .gap = 1, .width = 6, .is_fixed = true},
        {"pid", "PID", .gap = 1, .width = 8, .is_fixed = true},
        {"tid", "TID", .gap = 1, .width = 8, .is_fixed = true},
        {"line", "Line", .gap = 2, .max_width = MAX_COLUMN_WIDTH, .is_left = true},
        {"image", "Image", .gap = 2, .max_width = MAX_COLUMN_WIDTH, .is_left = true},
        {"name", name_headings[view->kind], .gap = 2, .is_left = true, .is_fixed = true}};
    enum { FIGURE_COLUMNS = 3 };
    struct column columns[LENGTH_OF(own) + 2 * MOST_BESIDE];

    memcpy(columns, own, FIGURE_COLUMNS * sizeof *own);
    for (size_t i = 0; i < rows.beside.count; i++)
        columns[FIGURE_COLUMNS + i] =
            (struct column){rows.beside.keys[i], rows.beside.keys[i], .gap = 2};
    memcpy(columns + FIGURE_COLUMNS + rows.beside.count, own + FIGURE_COLUMNS,
           sizeof own - FIGURE_COLUMNS * sizeof *own);
    print_printable(stdout, json_text_at(report->summary, "file"));
    fputs(": ", stdout);
    print_printable(stdout, json_text_at(report->summary, "description"));
    putchar('\n');
    write_notes(stdout, json_object_get(report->summary, "notes"), "Note: ", "");
    if (view->rows.count)
        putchar('\n');
    write_text(stdout, &(struct table){yield_text_rows, .source = &rows}, columns,
               LENGTH_OF(own) + rows.beside.count, false);
    free_beside(&rows.beside);
    if (view->shown_count < view->rows.count)
        printf("... and %zu more\n", view->rows.count - view->shown_count);
}

static void yield_calls(struct writer *writer, const void *source)
{
    const struct calls *calls = source;

    for (const struct view_call *call = calls->are_callers ? calls->row->callers
                                                           : calls->row->callees;
         call; call = calls->are_callers ? call->next_caller : call->next_callee) {
        const struct row_key *caller = &call->key.caller->key, *callee = &call->key.callee->key;
        const struct cell row[] = {WORD("symbol", (calls->are_callers ? caller : callee)->symbol),
                                   WORD("image", (calls->are_callers ? caller : callee)->image),
                                   WORD("caller", caller->symbol),
                                   WORD("caller_image", caller->image),
                                   WORD("callee", callee->symbol),
                                   WORD("callee_image", callee->image),
                                   AMOUNT("weight", (amount)call->weight),
                                   percent("percent", calls->report, call->weight)};
        PUT_ROW(writer, row);
    }
}

static void yield_all_calls(struct writer *writer, const void *source)
{
    const struct profile_report *report = source;

    for (size_t i = 0; i < report->view.shown_count; i++)
        yield_calls(writer, &(struct calls){report, report->view.rows.items[i], false});
}

static void yield_data_rows(struct writer *writer, const void *source)
{
    static const char call_keys[] = "symbol,image,weight,percent";
    const struct profile_report *report = ((const struct rows *)source)->report;
    const struct view *view = &report->view;

    for (size_t i = 0; i < view->shown_count; i++) {
        const struct view_row *shown = view->rows.items[i];
        const struct row_key *key = &shown->key;
        struct calls callers = {report, shown, true}, callees = {report, shown, false};
        const struct cell row[] = {
            ONLY_IF(view->has_ranks, WHOLE("rank", key->rank)),
            ONLY_IF(key->thread, WHOLE("pid", (int)key->pid)),
            ONLY_IF(key->thread, WHOLE("tid", (int)key->tid)),
            WORD("thread", key->thread),
            WORD("line", key->line),
            WORD("symbol", key->symbol),
            WORD("image", key->image),
            AMOUNT("samples", (amount)shown->self.samples),
            AMOUNT("weight", (amount)shown->self.weight),
            percent("percent", report, shown->self.weight),
            ONLY_IF(view->has_totals, AMOUNT("total_weight", (amount)shown->total_weight)),
            ONLY_IF(view->has_totals, percent("total_percent", report, shown->total_weight)),
            ONLY_IF(view->kind == BY_CALLS,
                    TABLE("callers", yield_calls, &callers, call_keys, OBJECTS)),
            ONLY_IF(view->kind == BY_CALLS,
                    TABLE("callees", yield_calls, &callees, call_keys, OBJECTS))};
        put_with_beside(writer, source, shown, row, LENGTH_OF(row));
    }
}

void print_profile_as_csv(const struct profile_report *report)
{
    static const char *const names[] = {[BY_SYMBOL] = "symbol,image",
                                        [BY_IMAGE] = "image",
                                        [BY_THREAD] = "pid,tid,thread",
                                        [BY_LINE] = "line,symbol,image",
                                        [BY_CALLS] = "caller,caller_image,callee,callee_image",
                                        [BY_INLINED] = "symbol,image",
                                        [BY_RANK] = ""};
    bool is_calls = report->view.kind == BY_CALLS;
    struct rows rows = {report, name_beside(report, " weight"), false};
    char *keys = formatted(
        "%s%s%s%sweight,percent%s", report->view.has_ranks ? "rank," : "", names[report->view.kind],
        report->view.kind == BY_RANK ? "" : ",", is_calls ? "" : "samples,",
        report->view.has_totals && !is_calls ? ",total_weight,total_percent" : "");

    for (size_t i = 0; i < rows.beside.count; i++) {
        char *before = keys;
        keys = formatted("%s,%s", before, rows.beside.keys[i]);
        free(before);
    }
    write_csv(stdout,
              is_calls ? &(struct table){yield_all_calls, report, .keys = keys}
                       : &(struct table){yield_data_rows, &rows, .keys = keys},
              true);
    free_beside(&rows.beside);
    free(keys);
}

void print_profile_as_json(const struct profile_report *report)
{
    struct rows rows = {report, name_beside(report, " weight"), false};
    const struct cell document[] = {JSON(NULL, report->summary),
                                    WORD("by", view_names[report->view.kind]),
                                    TABLE("rows", yield_data_rows, .source = &rows)};

    write_json(stdout, document, LENGTH_OF(document), false);
    free_beside(&rows.beside);
}
