/* A flame graph: one page that holds its style, its script and the stacks as JSON. */
#include "../common/heap.h"
#include "../common/json_output.h"
#include "profile_formats.h"

#include <inttypes.h>
#include <stdlib.h>

#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" file "\"\n.byte 0\n.popsection");      \
    extern const char(symbol)[] __attribute__((visibility("hidden")))

EMBED(profile_html, "profile.html");
EMBED(profile_css, "profile.css");
EMBED(profile_js, "profile.js");

struct numbered_function {
    const struct function *function;
    size_t number;
};

/* With no '<', no name can end the script element or open a comment in it. */
static void print_in_script(const json_t *value)
{
    char *text = must_have(json_dumps(value, JSON_COMPACT));

    for (const char *next = text; *next; next++)
        if (*next == '<')
            fputs("\\u003c", stdout);
        else
            putchar(*next);
    free(text);
}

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

    printf("%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">\n{\"summary\":",
           profile_html, profile_css);
    print_in_script(report->summary);
    fputs(",\n\"nodes\":[", stdout);
    walk_stacks(report->event, print_node, NULL, &functions);
    fputs("],\n\"functions\":", stdout);
    json_t *list = functions_json(&functions);
    print_in_script(list);
    printf("}\n</script>\n<script>\n%s</script>\n", profile_js);
    json_decref(list);
    table_free(&functions);
}
