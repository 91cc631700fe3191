/* One event's samples, as sorted rows. */
#include "report.h"

#include <stdlib.h>
#include <string.h>

const char *const view_names[] = {
    [BY_SYMBOL] = "symbol", [BY_IMAGE] = "image",     [BY_THREAD] = "thread", [BY_LINE] = "line",
    [BY_CALLS] = "calls",   [BY_INLINED] = "inlined", [BY_RANK] = "rank"};

static struct view_row *row_for(struct view *view, struct row_key key)
{
    return hash_get(&view->rows, &key, sizeof key, sizeof(struct view_row));
}

static void add_self(const struct view *view, struct view_row *row, struct amount amount)
{
    if (view->column) {
        row->beside[view->column - 1] += amount.weight;
        return;
    }
    row->self.samples += amount.samples;
    row->self.weight += amount.weight;
}

static struct view_row *row_of_frame(struct view *view, const struct stack_node *node)
{
    const struct function_key *function = &node->key.function->key;

    return row_for(view, (struct row_key){.symbol = view->kind == BY_IMAGE ? NULL : function->name,
                                          .image = function->image->key.path});
}

static struct view_call *call_into(struct view *view, const struct stack_node *node)
{
    struct call_key key = {row_of_frame(view, node->key.caller), row_of_frame(view, node)};

    return hash_get(&view->calls, &key, sizeof key, sizeof(struct view_call));
}

/* Inlined code counts for the function that holds it, as in perf. */
static void enter_own(const struct stack_node *node, size_t depth, void *context)
{
    struct view *view = context;
    const struct stack_node *holder = node;

    if (depth == 0 || !node->self.samples)
        return;
    while (view->kind != BY_INLINED && holder->key.function->key.is_inlined)
        holder = holder->key.caller;
    add_self(view, row_of_frame(view, holder), node->self);
}

/* Only the outermost frame of a recursion counts, so that no sample counts twice. */
static void enter_frame(const struct stack_node *node, size_t depth, void *context)
{
    struct view *view = context;

    if (depth == 0)
        return;
    struct view_row *row = row_of_frame(view, node);
    enter_own(node, depth, view);
    if (row->open_frames++ == 0)
        row->total_weight += node->total_weight;
    if (view->kind == BY_CALLS && depth > 1) {
        struct view_call *call = call_into(view, node);
        if (call->open_frames++ == 0)
            call->weight += node->total_weight;
    }
}

static void leave_frame(const struct stack_node *node, size_t depth, void *context)
{
    struct view *view = context;

    if (depth > 0)
        row_of_frame(view, node)->open_frames--;
    if (view->kind == BY_CALLS && depth > 1)
        call_into(view, node)->open_frames--;
}

static void add_threads(struct view *view, const struct hash_table *amounts)
{
    for (size_t i = 0; i < amounts->count; i++) {
        const struct thread_amount *thread = amounts->items[i];
        struct row_key key = {.thread = thread->key.name,
                              .pid = thread->key.pid,
                              .tid = thread->key.tid,
                              .rank = thread->key.rank};
        if (view->kind == BY_RANK)
            key = (struct row_key){.rank = key.rank};
        add_self(view, row_for(view, key), thread->amount);
    }
}

static void add_lines(struct view *view, const struct hash_table *amounts)
{
    for (size_t i = 0; i < amounts->count; i++) {
        const struct place_amount *here = amounts->items[i];
        const struct place *place = here->place;
        char *line = source_line_at(place->key.image, place->key.offset);
        struct row_key key = {.symbol = place->function->key.name,
                              .image = place->key.image->key.path,
                              .line = hash_text(&view->lines, line ? line : "[no line]")};
        add_self(view, row_for(view, key), here->amount);
        free(line);
    }
}

static int larger_first(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int compare_keys(const struct row_key *a, const struct row_key *b)
{
    int order = a->symbol ? strcmp(a->symbol, b->symbol) : 0;

    if (!order)
        order = (a->rank > b->rank) - (a->rank < b->rank);
    if (!order && a->image)
        order = strcmp(a->image, b->image);
    if (!order && a->line)
        order = strverscmp(a->line, b->line);
    if (!order && a->thread)
        order = a->tid != b->tid ? larger_first(b->tid, a->tid) : strcmp(a->thread, b->thread);
    return order;
}

static int compare_rows(const void *first, const void *second, void *context)
{
    const struct view_row *a = *(void *const *)first, *b = *(void *const *)second;
    const struct view *view = context;
    int by_self = larger_first(a->self.weight, b->self.weight);
    int by_total = larger_first(a->total_weight, b->total_weight);

    if (by_total && (view->kind == BY_CALLS || !by_self))
        return by_total;
    return by_self ? by_self : compare_keys(&a->key, &b->key);
}

static int compare_calls(const void *first, const void *second)
{
    const struct view_call *a = *(void *const *)first, *b = *(void *const *)second;
    int order = larger_first(a->weight, b->weight);

    if (!order)
        order = compare_keys(&a->key.caller->key, &b->key.caller->key);
    return order ? order : compare_keys(&a->key.callee->key, &b->key.callee->key);
}

static void link_calls(struct hash_table *calls)
{
    if (calls->count)
        qsort(calls->items, calls->count, sizeof *calls->items, compare_calls);
    for (size_t i = calls->count; i > 0; i--) {
        struct view_call *call = calls->items[i - 1];
        call->next_caller = call->key.callee->callers;
        call->key.callee->callers = call;
        call->next_callee = call->key.caller->callees;
        call->key.caller->callees = call;
    }
}

static void add_event(struct view *view, const struct event_profile *event)
{
    if (view->kind == BY_THREAD || view->kind == BY_RANK) {
        add_threads(view, &event->thread_amounts);
    } else if (view->kind == BY_LINE) {
        add_lines(view, &event->place_amounts);
    } else if (view->column || !(event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)) {
        walk_stacks(event, enter_own, NULL, view);
    } else {
        view->has_totals = true;
        walk_stacks(event, enter_frame, leave_frame, view);
        link_calls(&view->calls);
    }
}

void view_build(struct view *view, const struct event_profile *event, size_t most_rows)
{
    for (view->column = 0; view->column <= view->beside_count; view->column++)
        add_event(view, view->column ? view->beside[view->column - 1] : event);
    if (view->rows.count)
        qsort_r(view->rows.items, view->rows.count, sizeof *view->rows.items, compare_rows, view);
    view->shown_count = view->rows.count < most_rows ? view->rows.count : most_rows;
}

void view_free(struct view *view)
{
    hash_free(&view->rows);
    hash_free(&view->calls);
    hash_free(&view->lines);
}
