/* The stacks as a page with a flame graph. */
#include "../common/heap.h"
#include "../common/json_output.h"
#include "page.h"
#include "profile_formats.h"

#include <inttypes.h>

EMBED(profile_html, "profile.html");
EMBED(profile_css, "profile.css");
EMBED(profile_js, "profile.js");

struct numbered_function {
    const struct function *function;
    size_t number;
};

static void print_node(const struct stack_node *node, size_t depth, void *context)
{
    struct table *functions = context;
    size_t known = functions->count;
    struct numbered_function *entry =
        table_get(functions, &node->key.function, sizeof(const struct function *), sizeof *entry);

    if (functions->count > known)
        entry->number = known;
    printf("%s[%zu,%zu,%" PRIu64 "]", known ? "," : "", depth, entry->number, node->total_weight);
}

static json_t *functions_json(const struct table *functions)
{
    json_t *list = must_have(json_array());

    for (size_t i = 0; i < functions->count; i++) {
        const struct numbered_function *entry = functions->items[i];
        const struct function_key *key = &entry->function->key;
        json_t *object = must_have(json_object());

        json_put(object, "name", json_text(key->name));
        json_put(object, "image", json_text(key->image ? key->image->key.path : ""));
        json_push(list, object);
    }
    return list;
}

void print_profile_as_html(const struct profile_report *report)
{
    struct table functions = {0};

    printf(PAGE_START "{\"summary\":", profile_html, profile_css);
    print_json_safely(report->summary, JSON_COMPACT);
    fputs(",\n\"nodes\":[", stdout);
    walk_stacks(report->event, print_node, NULL, &functions);
    fputs("],\n\"functions\":", stdout);
    json_t *list = functions_json(&functions);
    print_json_safely(list, JSON_COMPACT);
    printf("}\n" PAGE_END, profile_js);
    json_decref(list);
    table_free(&functions);
}
