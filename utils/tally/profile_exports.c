/* A profile for other programs: CSV, JSON and folded stacks. */
#include "../common/heap.h"
#include "../common/json_output.h"
#include "../common/quoting.h"
#include "printable.h"
#include "profile_formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void print_csv_names(const struct row_key *key)
{
    const char *const names[] = {key->thread, key->line, key->symbol, key->image};

    if (key->thread)
        printf("%d,%d,", (int)key->pid, (int)key->tid);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i]) {
            print_csv_word(names[i]);
            putchar(',');
        }
}

static void print_csv_calls(const struct profile_report *report, const struct view_row *row)
{
    for (const struct view_call *call = row->callees; call; call = call->next_callee) {
        print_csv_names(&row->key);
        print_csv_names(&call->key.callee->key);
        printf("%" PRIu64 ",%.4f\n", call->weight, percent_of(report, call->weight));
    }
}

static void print_csv_row(const struct profile_report *report, const struct view_row *row)
{
    print_csv_names(&row->key);
    printf("%" PRIu64 ",%" PRIu64 ",%.4f", row->self.samples, row->self.weight,
           percent_of(report, row->self.weight));
    if (report->view.has_totals)
        printf(",%" PRIu64 ",%.4f", row->total_weight, percent_of(report, row->total_weight));
    putchar('\n');
}

void print_profile_as_csv(const struct profile_report *report)
{
    static const char *const name_headings[] = {[BY_SYMBOL] = "symbol,image",
                                                [BY_IMAGE] = "image",
                                                [BY_THREAD] = "pid,tid,thread",
                                                [BY_LINE] = "line,symbol,image"};
    const struct view *view = &report->view;

    if (view->kind == BY_CALLS)
        puts("caller,caller_image,callee,callee_image,weight,percent");
    else
        printf("%s,samples,weight,percent%s\n", name_headings[view->kind],
               view->has_totals ? ",total_weight,total_percent" : "");
    for (size_t i = 0; i < view->shown_count; i++)
        (view->kind == BY_CALLS ? print_csv_calls : print_csv_row)(report, view->rows.items[i]);
}

static json_t *names_json(const struct row_key *key)
{
    json_t *object = must_have(json_object());

    if (key->thread) {
        json_put(object, "pid", json_integer((int)key->pid));
        json_put(object, "tid", json_integer((int)key->tid));
        json_put(object, "thread", json_text(key->thread));
    }
    if (key->line)
        json_put(object, "line", json_text(key->line));
    if (key->symbol)
        json_put(object, "symbol", json_text(key->symbol));
    if (key->image)
        json_put(object, "image", json_text(key->image));
    return object;
}

static json_t *weighed_json(const struct profile_report *report, const struct view_row *row,
                            uint64_t weight)
{
    json_t *object = names_json(&row->key);

    json_put(object, "weight", json_integer((json_int_t)weight));
    json_put(object, "percent", json_real(percent_of(report, weight)));
    return object;
}

static json_t *row_json(const struct profile_report *report, const struct view_row *row)
{
    json_t *object = weighed_json(report, row, row->self.weight);

    json_put(object, "samples", json_integer((json_int_t)row->self.samples));
    if (report->view.has_totals) {
        json_put(object, "total_weight", json_integer((json_int_t)row->total_weight));
        json_put(object, "total_percent", json_real(percent_of(report, row->total_weight)));
    }
    if (report->view.kind == BY_CALLS) {
        json_t *callers = must_have(json_array()), *callees = must_have(json_array());
        for (const struct view_call *call = row->callers; call; call = call->next_caller)
            json_push(callers, weighed_json(report, call->key.caller, call->weight));
        for (const struct view_call *call = row->callees; call; call = call->next_callee)
            json_push(callees, weighed_json(report, call->key.callee, call->weight));
        json_put(object, "callers", callers);
        json_put(object, "callees", callees);
    }
    return object;
}

void print_profile_as_json(const struct profile_report *report)
{
    json_t *document = must_have(json_copy(report->summary)), *rows = must_have(json_array());

    for (size_t i = 0; i < report->view.shown_count; i++)
        json_push(rows, row_json(report, report->view.rows.items[i]));
    json_put(document, "by", json_text(view_names[report->view.kind]));
    json_put(document, "rows", rows);
    print_json(document);
}

struct folded_stack {
    char **names;
    size_t depth_reached;
};

static void enter_folded(const struct stack_node *node, size_t depth, void *context)
{
    struct folded_stack *stack = context;
    char *name = printable(node->key.function->key.name);

    for (char *separator = name; (separator = strchr(separator, ';'));)
        *separator = ':';
    if (depth == stack->depth_reached)
        stack->names = room_for_next(stack->names, stack->depth_reached++, sizeof *stack->names);
    stack->names[depth] = name;
    if (!node->self.samples)
        return;
    for (size_t i = 0; i < depth; i++)
        printf("%s;", stack->names[i]);
    printf("%s %" PRIu64 "\n", name, node->self.weight);
}

static void leave_folded(const struct stack_node *node, size_t depth, void *context)
{
    (void)node;
    free(((struct folded_stack *)context)->names[depth]);
}

void print_profile_as_folded(const struct profile_report *report)
{
    struct folded_stack stack = {0};

    walk_stacks(report->event, enter_folded, leave_folded, &stack);
    free(stack.names);
}
