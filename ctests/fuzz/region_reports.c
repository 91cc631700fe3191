/* A region report, merged with a sound one and printed in each of tally report's formats. */
#include "fuzz/support/fuzz.h"

#include "utils/tally/report/report.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);

static json_t *mutated_text(const json_t *value)
{
    uint8_t text[200];
    size_t size = strnlen(json_is_string(value) ? json_string_value(value) : "", sizeof text);

    memcpy(text, size ? json_string_value(value) : "", size);
    return json_stringn((char *)text, LLVMFuzzerMutate(text, size, sizeof text));
}

static json_t *edge_value(unsigned *seed)
{
    static const char edges[] =
        "[\"0\", \"-1\", \"1\", \"-2\", \"0.5\", \"2147483647\", \"18446744073709551616\","
        " \"-18446744073709551616\", \"1e-4900\", \"1e4900\", \"nan\", \"\", \"instant\", "
        "\"double\","
        " \"machine\", \"process\", \"not counted\", \"time\", 7, 1e300, null, true, [], {}]";
    json_t *all = json_loads(edges, 0, NULL);
    json_t *one = json_incref(json_array_get(all, (size_t)rand_r(seed) % json_array_size(all)));

    json_decref(all);
    return one;
}

/* Notes each value as [holder, key or index]. */
static void list_places(json_t *holder, json_t *places)
{
    const char *key;
    json_t *value;
    size_t index;

    json_object_foreach(holder, key, value) {
        json_array_append_new(places, json_pack("[Os]", holder, key));
        list_places(value, places);
    }
    json_array_foreach(holder, index, value) {
        json_array_append_new(places, json_pack("[Oi]", holder, (int)index));
        list_places(value, places);
    }
}

static void change_place(const json_t *place, unsigned *seed)
{
    json_t *holder = json_array_get(place, 0), *key = json_array_get(place, 1);
    const char *name = json_string_value(key);
    size_t index = (size_t)json_integer_value(key);
    json_t *value = name ? json_object_get(holder, name) : json_array_get(holder, index);
    int way = rand_r(seed) % 6;

    if (way == 0) {
        name ? json_object_del(holder, name) : json_array_remove(holder, index);
    } else if (way == 1) {
        json_t *other = mutated_text(key);
        name ? json_object_set(holder, json_string_value(other), value)
             : json_array_append(holder, value);
        json_decref(other);
    } else {
        value = way == 2 ? mutated_text(value) : edge_value(seed);
        name ? json_object_set_new(holder, name, value) : json_array_set_new(holder, index, value);
    }
}

/* Changed bytes seldom leave JSON, and jansson is not what is being tested. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    json_t *document = rand_r(&seed) % 8 ? json_loadb((char *)bytes, size, 0, NULL) : NULL;
    json_t *places = json_array();
    size_t count, length;

    list_places(document, places);
    if ((count = json_array_size(places))) {
        change_place(json_array_get(places, (size_t)rand_r(&seed) % count), &seed);
        length = json_dumpb(document, (char *)bytes, room, JSON_INDENT(2));
    } else {
        length = LLVMFuzzerMutate(bytes, size, room);
    }
    json_decref(places);
    json_decref(document);
    return length < room ? length : room;
}

static void report(bool is_flat, size_t choice)
{
    struct inputs inputs = {0};
    struct call_tree tree;

    tree_start(&tree, is_flat);
    inputs_add(&inputs, "rank_000000.json");
    inputs_add(&inputs, "rank_000001.json");
    inputs_arrange(&inputs);
    tree.group_count = inputs.rank_count;
    tree.keeps_threads = true;
    merge_inputs(&tree, &inputs);
    REQUIRE(tree.file_count > 0 && tree.file_count + json_array_size(tree.skipped) == 2);
    if (tree.file_count == 2) {
        struct request request = {&tree,      &inputs, is_flat ? AS_HTML : AS_JSON,
                                  UNIT_COUNT, 3,       is_flat};
        find_what_matters(&tree, &inputs);
        print_tree_as_text(&request);
        print_tree_as_csv(&request);
        (is_flat ? print_tree_as_html : print_tree_as_json)(&request);
        print_trace(&request);
        request.unit = (enum unit)(choice % UNIT_COUNT);
        request.format = (enum report_format)(choice / UNIT_COUNT % AS_HTML);
        print_units(&request);
    }
    tree_free(&tree);
    inputs_free(&inputs);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    write_file("rank_000001.json", bytes, size);
    report(size % 2, size / 2);
    return 0;
}
