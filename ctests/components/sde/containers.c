#include "producer.h"

static void *pointer_of(long long value)
{
    return (void *)(uintptr_t)value;
}

static int take_int(long long value)
{
    CHECK(value);
    int number = *(int *)pointer_of(value);
    free(pointer_of(value));
    return number;
}

TEST(a_recorder_gives_its_series_and_quantiles)
{
    enum { COUNT = 101 };
    long long values[7];
    void *recorder;

    CHECK_OK(
        papi_sde_create_recorder(producer(), "r", sizeof(int), papi_sde_compare_int, &recorder));
    int set = started_set(EVENTS(SDE("r:MIN"), SDE("r:Q1"), SDE("r:MED"), SDE("r:Q3"), SDE("r:MAX"),
                                 SDE("r:CNT"), SDE("r")));
    /* 0 to 100, shuffled. */
    for (int i = 0; i < COUNT; i++)
        CHECK_OK(papi_sde_record(recorder, sizeof(int), &(int){i * 37 % COUNT}));
    CHECK_EQ(papi_sde_record(recorder, 1, "x"), SDE_EINVAL);
    CHECK_OK(PAPI_read(set, values));
    for (int quarter = 0; quarter <= 4; quarter++)
        CHECK_EQ(take_int(values[quarter]), 25LL * quarter);
    CHECK_EQ(values[5], COUNT);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQ(((int *)pointer_of(values[6]))[i], i * 37 % COUNT);
    free(pointer_of(values[6]));

    CHECK_OK(papi_sde_reset_recorder(recorder));
    CHECK_OK(PAPI_stop(set, values));
    for (int i = 0; i < LENGTH(values); i++)
        CHECK_EQ(values[i], 0);
}

TEST(a_recorder_without_an_order_has_no_quantiles)
{
    int matches;

    CHECK_OK(papi_sde_create_recorder(producer(), "r", 24, NULL, NULL));
    CHECK_EQ(count_listed("sde", SDE("r:CNT"), &matches), 2);
    CHECK_EQ(matches, 1);
    CHECK_OK(papi_sde_unregister_counter(producer(), "r"));
    CHECK_EQ(count_listed("sde", "", &matches), 0);
}

TEST(a_recorder_cannot_change_its_order)
{
    CHECK_OK(papi_sde_create_recorder(producer(), "r", sizeof(int), papi_sde_compare_int, NULL));
    CHECK_OK(papi_sde_create_recorder(producer(), "r", sizeof(int), papi_sde_compare_int, NULL));
    void *recorder;
    CHECK_OK(papi_sde_create_recorder(producer(), "r", sizeof(float), papi_sde_compare_float,
                                      &recorder));
    /* As floats, these two would be in the other order. */
    CHECK_OK(papi_sde_record(recorder, sizeof(int), &(int){-2000000000}));
    CHECK_OK(papi_sde_record(recorder, sizeof(int), &(int){-1000000000}));
    int *least = (int *)(uintptr_t)read_first(started_set(EVENTS(SDE("r:MIN"))));
    CHECK_EQ(*least, -2000000000);
    free(least);
}

TEST(a_recorder_leaves_a_name_in_use_to_its_owner)
{
    void *counter = created("r:MED", PAPI_SDE_INSTANT);

    CHECK_OK(papi_sde_create_recorder(producer(), "r", sizeof(int), papi_sde_compare_int, NULL));
    CHECK_OK(papi_sde_unregister_counter(producer(), "r"));
    CHECK_OK(papi_sde_inc_counter(counter, 5));
    CHECK_EQ(read_first(started_set(EVENTS(SDE("r:MED")))), 5);
}

TEST(comparisons_do_not_overflow)
{
    CHECK_EQ(papi_sde_compare_long_long(&(long long){LLONG_MIN}, &(long long){1}), -1);
    CHECK_EQ(papi_sde_compare_int(&(int){INT_MAX}, &(int){-1}), 1);
    CHECK_EQ(papi_sde_compare_double(&(double){0.25}, &(double){0.5}), -1);
    CHECK_EQ(papi_sde_compare_float(&(float){2}, &(float){2}), 0);
}

struct block {
    int key, payload;
};

/* Frees the list, as a client must. */
static void take_counts(long long value, int counts[][2])
{
    for (cset_list_object_t *node = pointer_of(value), *next; node; node = next) {
        const struct block *block = node->ptr;
        CHECK(node->type_size == sizeof *block && block->payload == -block->key);
        counts[block->key][node->type_id] += (int)node->count;
        CHECK_AT_LEAST(node->count, 1);
        next = node->next;
        free(node->ptr);
        free(node);
    }
}

TEST(a_counting_set_agrees_with_an_array)
{
    enum { KEYS = 50 };
    int expected[KEYS][2] = {{0}}, found[KEYS][2] = {{0}};
    unsigned seed = 8;
    void *items;

    CHECK_OK(papi_sde_create_counting_set(producer(), "items", &items));
    int set = started_set(EVENTS(SDE("items")));
    CHECK_EQ(read_first(set), 0);
    for (int i = 0; i < 5000; i++) {
        int key = rand_r(&seed) % KEYS, type = rand_r(&seed) % 2, *count = &expected[key][type];
        /* The set keeps the first of equal items. */
        struct block block = {key, *count ? i : -key};
        bool inserts = rand_r(&seed) % 2;
        CHECK_OK(inserts
                     ? papi_sde_counting_set_insert(items, sizeof block, sizeof key, &block, type)
                     : papi_sde_counting_set_remove(items, sizeof key, &block, type));
        *count += inserts ? 1 : -(*count > 0);
    }
    take_counts(read_first(set), found);
    CHECK(memcmp(found, expected, sizeof found) == 0);
}
