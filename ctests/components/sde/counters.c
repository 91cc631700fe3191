#include "producer.h"
#include "support/sampling.h"

#include <errno.h>

TEST(deltas_and_levels_of_every_type_keep_their_meaning)
{
    static long long whole = 1000, level = 7;
    static int small = -5;
    static double real = 0.5, gauge = 20.25;
    static float single = 1.5F;
    long long values[6], sums[6] = {100, 100, 100, bits_of(100), bits_of(100), bits_of(100)};

    publish("whole", PAPI_SDE_DELTA, PAPI_SDE_long_long, &whole);
    publish("small", PAPI_SDE_DELTA, PAPI_SDE_int, &small);
    publish("level", PAPI_SDE_INSTANT, PAPI_SDE_long_long, &level);
    publish("real", PAPI_SDE_DELTA, PAPI_SDE_double, &real);
    publish("single", PAPI_SDE_DELTA, PAPI_SDE_float, &single);
    publish("gauge", PAPI_SDE_INSTANT, PAPI_SDE_double, &gauge);
    int set = started_set(
        EVENTS(SDE("whole"), SDE("small"), SDE("level"), SDE("real"), SDE("single"), SDE("gauge")));
    whole += 10, small -= 3, real += 0.25, single += 2;
    CHECK_OK(PAPI_read(set, values));
    CHECK(values[0] == 10 && values[1] == -3 && values[2] == 7);
    CHECK(real_of(values[3]) == 0.25 && real_of(values[4]) == 2 && real_of(values[5]) == 20.25);

    CHECK_OK(PAPI_accum(set, sums));
    CHECK(sums[0] == 110 && sums[1] == 97 && sums[2] == 7);
    CHECK(real_of(sums[3]) == 100.25 && real_of(sums[4]) == 102 && real_of(sums[5]) == 20.25);

    whole++, real++;
    CHECK_OK(PAPI_reset(set));
    real += 0.125, level = 3;
    CHECK_OK(PAPI_stop(set, values));
    level = 4;
    CHECK(values[0] == 0 && values[2] == 3);
    CHECK(real_of(values[3]) == 0.125 && real_of(values[5]) == 20.25);
    CHECK_OK(PAPI_read(set, values));
    CHECK_EQ(values[2], 3);
}

TEST(the_type_and_the_description_reach_clients)
{
    static double gauge;
    PAPI_event_info_t info;
    int matches;

    publish("gauge", PAPI_SDE_INSTANT, PAPI_SDE_double, &gauge);
    CHECK_OK(papi_sde_describe_counter(producer(), "gauge", "How full"));
    CHECK_EQ(count_listed("sde", SDE("gauge"), &matches), 1);
    CHECK_OK(PAPI_get_event_info(code_of(SDE("gauge")), &info));
    CHECK_TEXT(info.long_descr, "How full");
    CHECK_EQ(info.data_type, PAPI_DATATYPE_FP64);
    CHECK_EQ(info.value_type, PAPI_VALUETYPE_ABSOLUTE);
    created("later", PAPI_SDE_DELTA);
    CHECK_EQ(count_listed("sde", SDE("later"), &matches), 2);
    CHECK_EQ(matches, 1);
}

static long long twice(void *number)
{
    errno = EIO;
    return 2 * *(long long *)number;
}

static long long half(void *number)
{
    return bits_of((double)*(long long *)number / 2);
}

TEST(callbacks_are_called_with_their_argument)
{
    long long number = 4, values[2];

    CHECK_OK(papi_sde_register_counter_cb(producer(), "twice", PAPI_SDE_DELTA, PAPI_SDE_long_long,
                                          twice, &number));
    CHECK_OK(papi_sde_register_counter_cb(producer(), "half", PAPI_SDE_INSTANT, PAPI_SDE_double,
                                          half, &number));
    int set = started_set(EVENTS(SDE("twice"), SDE("half")));
    number = 9, errno = 0;
    CHECK_OK(PAPI_stop(set, values));
    CHECK(errno == 0 && values[0] == 10 && real_of(values[1]) == 4.5);
}

TEST(a_callback_within_a_maximum_leaves_errno_alone)
{
    long long number = 4, sum = 0;

    CHECK_OK(papi_sde_register_counter_cb(producer(), "twice", PAPI_SDE_DELTA, PAPI_SDE_long_long,
                                          twice, &number));
    CHECK_OK(papi_sde_add_counter_to_group(producer(), "twice", "max", PAPI_SDE_MAX));
    int set = new_set(EVENTS(SDE("max")));
    errno = 0;
    CHECK(PAPI_start(set) == PAPI_OK && errno == 0);
    CHECK(PAPI_reset(set) == PAPI_OK && errno == 0);
    number += 3;
    CHECK(PAPI_accum(set, &sum) == PAPI_OK && errno == 0);
    CHECK_EQ(sum, 6);
}

static long long has_counter(void *name)
{
    return papi_sde_get_counter_handle(papi_sde_init("lib"), name) != NULL;
}

TEST(a_callback_may_look_up_its_library_during_the_last_reading)
{
    static char name[] = "work";

    CHECK_OK(papi_sde_register_counter_cb(producer(), "has", PAPI_SDE_DELTA, PAPI_SDE_long_long,
                                          has_counter, name));
    int set = started_set(EVENTS(SDE("has")));
    created(name, PAPI_SDE_DELTA);
    CHECK_OK(papi_sde_unregister_counter(producer(), "has"));
    CHECK_EQ(read_first(set), 1);
}

TEST(only_writable_variables_are_written)
{
    static int knob = 1, fixed = 2;

    publish("knob", PAPI_SDE_RW | PAPI_SDE_INSTANT, PAPI_SDE_int, &knob);
    publish("fixed", PAPI_SDE_RO | PAPI_SDE_INSTANT, PAPI_SDE_int, &fixed);
    int set = started_set(EVENTS(SDE("knob"), SDE("fixed")));
    CHECK_OK(PAPI_write(set, (long long[]){30, 40}));
    CHECK(knob == 30 && fixed == 2);
    CHECK_EQ(read_first(set), 30);
}

static void count_up(void *counter)
{
    for (int i = 0; i < 100000; i++)
        papi_sde_inc_counter(counter, 3);
}

TEST(threads_lose_no_increment)
{
    void *counter = created("shared", PAPI_SDE_DELTA);
    int set = started_set(EVENTS(SDE("shared")));
    pthread_t threads[4];

    CHECK(papi_sde_get_counter_handle(producer(), "shared") == counter);
    for (int i = 0; i < LENGTH(threads); i++)
        threads[i] = start_thread(count_up, counter);
    for (int i = 0; i < LENGTH(threads); i++)
        join_thread(threads[i]);
    CHECK_EQ(read_first(set), 1200000);
    CHECK_OK(papi_sde_reset_counter(counter));
    CHECK_EQ(read_first(set), 0);
}

TEST(an_event_may_be_added_before_it_is_published)
{
    void *early = created("early", PAPI_SDE_DELTA);
    int set = started_set(EVENTS(SDE("late"), SDE("early")));
    enum tally_quality qualities[2];
    long long values[2];

    papi_sde_inc_counter(early, 2);
    CHECK_OK(PAPI_read(set, values));
    CHECK(values[0] == -1 && values[1] == 2);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_OK(tally_read(set, values, qualities, NULL));
    CHECK(values[0] == -1 && qualities[0] == TALLY_NOT_COUNTED && qualities[1] == TALLY_EXACT);
    CHECK_OK(PAPI_start(set));
    values[0] = 40;
    CHECK_OK(PAPI_accum(set, values));
    CHECK_EQ(values[0], 40);
    papi_sde_inc_counter(created("late", PAPI_SDE_DELTA), 5);
    CHECK_EQ(read_first(set), 5);
}

TEST(a_withdrawn_variable_keeps_its_total_and_is_never_touched_again)
{
    long long *variable = calloc(1, sizeof *variable), again = 0, values[2];
    static int level = 1;

    publish("total", PAPI_SDE_DELTA, PAPI_SDE_long_long, variable);
    publish("level", PAPI_SDE_INSTANT, PAPI_SDE_int, &level);
    int set = started_set(EVENTS(SDE("total"), SDE("level")));
    *variable = 12;
    CHECK_OK(papi_sde_shutdown(producer()));
    *variable = 99;
    free(variable);
    CHECK_OK(PAPI_read(set, values));
    CHECK(values[0] == 12 && values[1] == -1);
    publish("total", PAPI_SDE_DELTA, PAPI_SDE_long_long, &again);
    publish("level", PAPI_SDE_INSTANT, PAPI_SDE_int, &level);
    again = 3;
    CHECK_EQ(read_first(set), 15);
}

TEST(groups_combine_what_their_members_counted_since_the_start)
{
    static const char *const groups[] = {"sum", "max", "min"};
    static long long a = 1000, b = 5;
    static double c;
    long long values[4];

    publish("a", PAPI_SDE_DELTA, PAPI_SDE_long_long, &a);
    publish("b", PAPI_SDE_DELTA, PAPI_SDE_long_long, &b);
    publish("c", PAPI_SDE_DELTA, PAPI_SDE_double, &c);
    for (int operation = PAPI_SDE_SUM; operation <= PAPI_SDE_MIN; operation++) {
        CHECK_OK(papi_sde_add_counter_to_group(producer(), "a", groups[operation], operation));
        CHECK_OK(papi_sde_add_counter_to_group(producer(), "b", groups[operation], operation));
    }
    CHECK_OK(papi_sde_add_counter_to_group(producer(), "sum", "all", PAPI_SDE_SUM));
    CHECK_OK(papi_sde_add_counter_to_group(producer(), "c", "all", PAPI_SDE_SUM));
    CHECK_EQ(papi_sde_add_counter_to_group(producer(), "all", "sum", PAPI_SDE_SUM), SDE_EINVAL);
    int set = started_set(EVENTS(SDE("sum"), SDE("max"), SDE("min"), SDE("all")));
    a += 1, b += 10, c += 0.5;
    CHECK_OK(PAPI_read(set, values));
    CHECK(values[0] == 11 && values[1] == 10 && values[2] == 1 && real_of(values[3]) == 11.5);
    CHECK_OK(PAPI_reset(set));
    a += 4, b += 2;
    CHECK_OK(PAPI_stop(set, values));
    CHECK(values[0] == 6 && values[1] == 4 && values[2] == 2);
}

TEST(a_created_counter_overflows_at_once_at_each_threshold)
{
    void *counter = created("work", PAPI_SDE_DELTA);
    int set = sampled_set(EVENTS(SDE("work"), FAULTS), 100, 0);
    long long values[2];

    papi_sde_inc_counter(counter, 1030);
    CHECK_OK(PAPI_start(set));
    for (int i = 1; i <= 1050; i++) {
        papi_sde_inc_counter(counter, 1);
        take_deferred_signals();
        CHECK_EQ(samples.total, i / 100);
    }
    CHECK_OK(PAPI_stop(set, values));
    papi_sde_inc_counter(counter, 1000);
    CHECK(values[0] == 1050 && samples.by_position[0] == 10);
}

TEST(overflows_keep_their_pace_when_a_counter_is_created_again)
{
    void *counter = created("work", PAPI_SDE_DELTA);
    int set = sampled_set(EVENTS(SDE("work")), 100, 0);

    CHECK_OK(PAPI_start(set));
    for (int i = 1; i <= 1000; i++) {
        papi_sde_inc_counter(counter, 1);
        take_deferred_signals();
        CHECK_EQ(samples.total, i / 100);
        if (i % 230 == 0) {
            CHECK_OK(papi_sde_shutdown(producer()));
            counter = created("work", PAPI_SDE_DELTA);
        }
    }
}

TEST(a_variable_overflows_by_polling)
{
    static volatile long long work;

    publish("work", PAPI_SDE_DELTA, PAPI_SDE_long_long, (void *)&work);
    int set = sampled_set(EVENTS(SDE("work")), 100, 0);
    CHECK_OK(PAPI_start(set));
    stay_busy(30 * MILLISECOND);
    CHECK_EQ(samples.total, 0);
    work = 150;
    for (int i = 0; i < 100 && !samples.total; i++)
        stay_busy(10 * MILLISECOND);
    CHECK_EQ(samples.total, 1);
}

TEST(a_name_in_use_keeps_its_first_event)
{
    static long long first = 1;
    static double second = 2;
    void *recorder;

    publish("one", PAPI_SDE_INSTANT, PAPI_SDE_long_long, &first);
    publish("one", PAPI_SDE_DELTA | PAPI_SDE_RW, PAPI_SDE_double, &second);
    CHECK_EQ(papi_sde_inc_counter(created("one", 0), 1), SDE_EINVAL);
    CHECK_OK(papi_sde_create_recorder(producer(), "one", sizeof first, NULL, &recorder));
    CHECK_EQ(papi_sde_record(recorder, sizeof first, &first), SDE_EINVAL);
    CHECK(created("two", PAPI_SDE_DELTA) == created("two", PAPI_SDE_INSTANT));
    CHECK_EQ(papi_sde_add_counter_to_group(producer(), "two", "one", PAPI_SDE_SUM), SDE_EINVAL);
    CHECK_EQ(read_first(started_set(EVENTS(SDE("one")))), 1);
}

TEST(a_group_that_changes_its_kind_has_no_value_until_a_reset)
{
    static long long whole = 1000;
    static double real;
    long long value;

    publish("whole", PAPI_SDE_DELTA, PAPI_SDE_long_long, &whole);
    publish("real", PAPI_SDE_DELTA, PAPI_SDE_double, &real);
    CHECK_OK(papi_sde_add_counter_to_group(producer(), "whole", "sum", PAPI_SDE_SUM));
    int set = started_set(EVENTS(SDE("sum")));
    CHECK_OK(papi_sde_add_counter_to_group(producer(), "real", "sum", PAPI_SDE_SUM));
    CHECK_ERROR(PAPI_read(set, &value), PAPI_ECLOST);
    CHECK_OK(PAPI_reset(set));
    whole += 2, real += 0.5;
    CHECK(real_of(read_first(set)) == 2.5);
}

TEST(a_withdrawn_name_may_return_as_another_kind)
{
    static long long count = 1000, level = 7;
    long long value;

    publish("one", PAPI_SDE_DELTA, PAPI_SDE_long_long, &count);
    int set = started_set(EVENTS(SDE("one")));
    CHECK_OK(papi_sde_unregister_counter(producer(), "one"));
    publish("one", PAPI_SDE_INSTANT, PAPI_SDE_long_long, &level);
    CHECK_EQ(read_first(set), 7);
    CHECK_OK(papi_sde_unregister_counter(producer(), "one"));
    publish("one", PAPI_SDE_DELTA, PAPI_SDE_long_long, &level);
    CHECK_ERROR(PAPI_stop(set, &value), PAPI_ECLOST);
    CHECK_OK(PAPI_start(set));
    level += 3;
    CHECK_EQ(read_first(set), 3);
}

TEST(bad_arguments_are_refused_and_harm_nothing)
{
    static long long first = 1, second = 2;
    static char long_name[2000];
    papi_handle_t handle = producer();

    memset(long_name, 'x', sizeof long_name - 1);
    publish("one", PAPI_SDE_INSTANT, PAPI_SDE_long_long, &first);
    publish("one", PAPI_SDE_INSTANT, PAPI_SDE_long_long, &first);
    CHECK_EQ(papi_sde_register_counter(handle, "two", 0, 9, &second), SDE_EINVAL);
    CHECK_EQ(papi_sde_register_counter(handle, "two", 0, 0, NULL), SDE_EINVAL);
    CHECK_EQ(papi_sde_register_counter(handle, NULL, 0, 0, &second), SDE_EINVAL);
    CHECK_EQ(papi_sde_register_counter(handle, long_name, 0, 0, &second), SDE_EINVAL);
    CHECK_EQ(papi_sde_register_counter(NULL, "two", 0, 0, &second), SDE_EINVAL);
    CHECK_EQ(papi_sde_unregister_counter(handle, "two"), SDE_EINVAL);
    CHECK_EQ(papi_sde_inc_counter(NULL, 1), SDE_EINVAL);
    CHECK_EQ(papi_sde_record(created("three", 0), sizeof first, &first), SDE_EINVAL);
    CHECK(!papi_sde_init(NULL) && !papi_sde_get_counter_handle(handle, "one"));
    CHECK_ERROR(PAPI_add_named_event(empty_set(), "sde:::one"), PAPI_ENOEVNT);
    CHECK_EQ(read_first(started_set(EVENTS(SDE("one")))), 1);
}
