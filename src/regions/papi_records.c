#include "regions/papi_records.h"

#include "regions/recorders.h"
#include "regions/views.h"

struct lister {
    struct printer *printer;
    const struct log *log;
    int record_count; /* of the thread being printed */
};

/* Column 0 is cycles, 1 is time, and the rest are events. */
static long long column_value(const struct path *view, int column, const long long *values)
{
    if (column < 2)
        return column ? values[0] : ns_to_cycles(values[0]);
    return view_scale(view, column - 2, values[column - 1]).value;
}

static unsigned column_kind(int column)
{
    return column < 2 ? 0 : planned_kind(column - 2);
}

static const char *column_name(int column)
{
    return column == 0 ? "cycles" : column == 1 ? "real_time_nsec" : plan.events[column - 2].name;
}

static void print_reads(struct lister *lister, const struct path *view, int first_read, int column)
{
    for (int index = first_read, count = 1; index;
         index = log_item(lister->log, index)->next_read) {
        print(lister->printer, ", \"read_");
        print_value(lister->printer, 0, count++);
        print_kind(lister->printer, "\": ", column_kind(column),
                   column_value(view, column, log_item(lister->log, index)->values));
    }
}

/* Some calls of a path, with their values as in the log. */
struct entries {
    struct path *path;
    const struct path *view;
    long long calls;
    const long long *values;
    int first_read;
};

/* Each value is a difference of running totals, so that rounding never makes the records add up
 * wrongly. A parent's latest record is the one that was open at the time. */
static void print_record(struct lister *lister, struct entries entries)
{
    struct printer *printer = lister->printer;
    struct path *path = entries.path;
    long long before[plan.event_count + 1];

    memcpy(before, path->listed_values, sizeof before);
    for (int i = 0; i <= plan.event_count; i++)
        path->listed_values[i] = value_sum(column_kind(i + 1), before[i], entries.values[i]);
    path->listed_calls += entries.calls;
    path->position = lister->record_count++;
    print_number(printer, path->position ? ",\n        " : "\n        ", path->position);
    print_text(printer, ": {\"name\": ", path->name);
    print_number(printer,
                 ", \"parent_region_id\": ", path->parent->parent ? path->parent->position : -1);
    if (entries.calls != 1)
        print_number(printer, ", \"region_count\": ", entries.calls);
    for (int column = 0; column < plan.event_count + 2; column++) {
        unsigned kind = column_kind(column);
        print_text(printer, ", ", column_name(column));
        print_kind(
            printer, entries.first_read ? ": {\"region_value\": " : ": ", kind,
            kind ? entries.values[column - 1]
                 : wrapping_difference(column_value(entries.view, column, path->listed_values),
                                       column_value(entries.view, column, before)));
        print_reads(lister, entries.view, entries.first_read, column);
        print(printer, entries.first_read ? "}" : "");
    }
    print(printer, "}");
}

/* The calls that the log does not have become one record. */
static void print_rest(struct lister *lister, struct path *path, const struct path *view)
{
    long long values[plan.event_count + 1];

    memset(values, 0, sizeof values);
    values[0] = view->time.sum - path->listed_values[0];
    for (int i = 0; i < plan.event_count; i++)
        values[i + 1] =
            value_difference(planned_kind(i), view->events[i].sum, path->listed_values[i + 1]);
    print_record(lister, (struct entries){path, view, view->calls - path->listed_calls, values, 0});
}

static void print_thread(struct lister *lister, struct recorder *recorder, enum report_kind kind)
{
    const struct path *last = NULL;

    for (struct path *path = recorder->paths.root.next; path; last = path, path = path->next) {
        path->position = -1;
        path->listed_calls = 0;
        memset(path->listed_values, 0, ((size_t)plan.event_count + 1) * sizeof(long long));
    }
    lister->log = &recorder->log;
    recorder->first_record = lister->record_count;
    for (int i = 0; kind == WHOLE_REPORT && i < recorder->log.count; i++) {
        const struct logged *entry = log_item(&recorder->log, i);
        if (entry->path)
            print_record(lister, (struct entries){entry->path, entry->path, 1, entry->values,
                                                  entry->next_read});
    }
    for (struct path *path = &recorder->paths.root; last && path != last;) {
        path = path->next;
        const struct path *view = kind == PARTIAL_REPORT ? view_of(recorder, path, true) : path;
        if (view->calls > path->listed_calls)
            print_rest(lister, path, view);
    }
}

void papi_records_print(struct printer *printer, enum report_kind kind)
{
    struct lister lister = {.printer = printer};
    int thread = 0;

    for (struct recorder *recorder = recorders_first(); recorder; recorder = recorder->next) {
        if (!recorder->is_used)
            continue;
        if (thread == 0 || !plan.merges_threads) {
            print_number(printer, thread ? "\n      }\n    },\n    " : "\n    ", thread);
            print(printer, ": {\n      \"regions\": {");
            lister.record_count = 0;
            thread++;
        }
        print_thread(&lister, recorder, kind);
    }
    print(printer, thread ? "\n      }\n    }" : "");
}
