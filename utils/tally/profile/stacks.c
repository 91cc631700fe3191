/* A profile's whole stacks: folded, or as a page with a flame graph. */
#include "report.h"
#include "utils/common/heap.h"
#include "utils/common/json_output.h"
#include "utils/tally/output/page.h"
#include "utils/tally/output/printable.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

EMBED(profile_html, "profile/profile.html");
EMBED(profile_css, "profile/profile.css");
EMBED(profile_js, "profile/profile.js");

struct numbered_function {
    const struct function *function;
    size_t number;
};

static void print_node(const struct stack_node *node, size_t depth, void *context)
{
    struct hash_table *functions = context;
    size_t known = functions->count;
    struct numbered_function *entry =
        hash_get(functions, &node->key.function, sizeof(const struct function *), sizeof *entry);

    if (functions->count > known)
        entry->number = known;
    printf("%s[%zu,%zu,%" PRIu64 "]", known ? "," : "", depth, entry->number, node->total_weight);
}

static json_t *functions_json(const struct hash_table *functions)
{
    json_t *list = must_have(json_array());

    for (size_t i = 0; i < functions->count; i++) {
        const struct numbered_function *entry = functions->items[i];
        const struct function_key *key = &entry->function->key;
        json_push(list, JSON_MEMBERS({"name", json_text(key->name)},
                                     {"image", json_text(key->image ? key->image->key.path : "")}));
    }
    return list;
}

void print_profile_as_html(const struct profile_report *report)
{
    struct hash_table functions = {0};

    printf(PAGE_START "{\"summary\":", profile_html, profile_css);
    print_json_safely(stdout, report->summary, JSON_COMPACT);
    fputs(",\n\"nodes\":[", stdout);
    walk_stacks(report->event, print_node, NULL, &functions);
    fputs("],\n\"functions\":", stdout);
    json_t *list = functions_json(&functions);
    print_json_safely(stdout, list, JSON_COMPACT);
    printf("}\n" PAGE_END, profile_js);
    json_decref(list);
    hash_free(&functions);
}
