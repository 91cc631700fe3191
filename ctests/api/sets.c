#include "support/test.h"

#include <stddef.h>

TEST(first_handle_is_zero_and_the_set_is_empty)
{
    int set = empty_set();

    CHECK_EQ(set, 0);
    CHECK_EQ(PAPI_num_events(set), 0);
    CHECK_EQ(state_of(set), PAPI_STOPPED);
}

TEST(create_needs_papi_null)
{
    int set = empty_set();

    CHECK_ERROR(PAPI_create_eventset(&set), PAPI_EINVAL);
    CHECK_EQ(set, 0);
}

TEST(thousands_may_exist_beside_a_running_one)
{
    static int sets[3000];
    int running = new_set(EVENTS(FAULTS));

    CHECK_OK(PAPI_start(running));
    for (int i = 0; i < LENGTH(sets); i++) {
        sets[i] = empty_set();
        CHECK(sets[i] > (i ? sets[i - 1] : running));
    }
    CHECK_OK(PAPI_stop(running, NULL));
    int last = sets[LENGTH(sets) - 1];
    CHECK_OK(PAPI_add_named_event(last, FAULTS));
    CHECK_EQ(least_count(last, touch_pages, 20), 20);
    CHECK_OK(PAPI_cleanup_eventset(last));
    for (int i = 0; i < LENGTH(sets); i++)
        CHECK_OK(PAPI_destroy_eventset(&sets[i]));
}

TEST(destroy_needs_an_empty_set)
{
    int set = new_set(EVENTS(FAULTS));

    CHECK_ERROR(PAPI_destroy_eventset(&set), PAPI_EINVAL);
    CHECK_OK(PAPI_remove_named_event(set, FAULTS));
    CHECK_OK(PAPI_destroy_eventset(&set));
    CHECK_EQ(set, PAPI_NULL);
    CHECK_EQ(count_event_descriptors(), 0);
}

TEST(cleanup_empties_and_unbinds)
{
    int set = new_set(EVENTS(CPU_TIME, "PAPI_TOT_CYC"));

    CHECK_EQ(PAPI_get_eventset_component(set), 0);
    count_work(set, run_loop, 1000, NULL);
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_EQ(PAPI_num_events(set), 0);
    CHECK_ERROR(PAPI_get_eventset_component(set), PAPI_ENOCMP);
    CHECK_EQ(count_event_descriptors(), 0);
    CHECK_EQ(count_event_mappings(), 0);
    CHECK_OK(PAPI_add_named_event(set, FAULTS));
    CHECK_EQ(read_first(set), 0);
    CHECK_EQ(least_count(set, touch_pages, 20), 20);
}

TEST(unbound_set_cannot_count)
{
    int set = empty_set();
    long long value;

    CHECK_ERROR(PAPI_start(set), PAPI_ENOCMP);
    CHECK_ERROR(PAPI_read(set, &value), PAPI_ENOCMP);
    CHECK_ERROR(PAPI_add_named_event(set, "PAPI_CA_SNP"), PAPI_ENOEVNT);
    CHECK_ERROR(PAPI_get_eventset_component(set), PAPI_ENOCMP);
}

TEST(component_is_assigned_once)
{
    int set = empty_set();

    CHECK_ERROR(PAPI_assign_eventset_component(set, -1), PAPI_ENOCMP);
    CHECK_ERROR(PAPI_assign_eventset_component(set, PAPI_num_components()), PAPI_ENOCMP);
    CHECK_OK(PAPI_assign_eventset_component(set, 0));
    CHECK_EQ(PAPI_get_eventset_component(set), 0);
    CHECK_ERROR(PAPI_assign_eventset_component(set, 0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_start(set), PAPI_EINVAL);
}

TEST(duplicate_event_is_a_conflict)
{
    int set = new_set(EVENTS(FAULTS, "PAPI_TOT_CYC"));

    CHECK_ERROR(PAPI_add_named_event(set, FAULTS), PAPI_ECNFLCT);
    CHECK_ERROR(PAPI_add_named_event(set, " perf::page-faults"), PAPI_ECNFLCT);
    CHECK_ERROR(PAPI_add_event(set, PAPI_TOT_CYC), PAPI_ECNFLCT);
    CHECK_EQ(PAPI_num_events(set), 2);
    CHECK_EQ(least_count(set, touch_pages, 20), 20);
}

TEST(add_events_keeps_those_before_a_failure)
{
    int set = empty_set();
    int codes[] = {code_of(FAULTS), code_of(CPU_TIME), PAPI_CA_SNP, code_of(SWITCHES)};

    CHECK_ERROR(PAPI_add_events(set, codes, 0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_add_events(set, codes, -1), PAPI_EINVAL);
    CHECK_ERROR(PAPI_add_events(set, codes + 2, 2), PAPI_ENOEVNT);
    CHECK_EQ(PAPI_add_events(set, codes, LENGTH(codes)), 2);
    CHECK_EQ(PAPI_num_events(set), 2);
    CHECK_OK(PAPI_add_events(set, codes + 3, 1));
}

TEST(remove_events_stops_at_a_failure)
{
    int set = new_set(EVENTS(FAULTS, CPU_TIME, SWITCHES));
    int codes[] = {code_of(FAULTS), code_of(MAJOR_FAULTS), code_of(CPU_TIME), code_of(SWITCHES)};

    CHECK_ERROR(PAPI_remove_events(set, codes, 0), PAPI_EINVAL);
    CHECK(PAPI_remove_events(set, codes + 1, 2) < 0);
    CHECK_EQ(PAPI_remove_events(set, codes, LENGTH(codes)), 1);
    CHECK_EQ(PAPI_num_events(set), 2);
    CHECK_OK(PAPI_remove_events(set, codes + 2, 2));
    CHECK_EQ(PAPI_num_events(set), 0);
}

TEST(events_are_listed_in_order_of_addition)
{
    int set = new_set(EVENTS(SWITCHES, "PAPI_TOT_CYC", FAULTS));
    int codes[5] = {0}, count = 0;

    CHECK_OK(PAPI_list_events(set, NULL, &count));
    CHECK_EQ(count, 3);
    count = 2;
    CHECK_OK(PAPI_list_events(set, codes, &count));
    CHECK_EQ(count, 2);
    CHECK_EQ(codes[2], 0);
    count = LENGTH(codes);
    CHECK_OK(PAPI_list_events(set, codes, &count));
    CHECK_EQ(count, 3);
    CHECK_EQ(codes[0], code_of(SWITCHES));
    CHECK_EQ(codes[1], PAPI_TOT_CYC);
    CHECK_EQ(codes[2], code_of(FAULTS));
    count = -1;
    CHECK_ERROR(PAPI_list_events(set, codes, &count), PAPI_EINVAL);
}

TEST(rest_counts_on_when_the_first_event_is_removed)
{
    int set = new_set(EVENTS(MAJOR_FAULTS, CPU_TIME, FAULTS));
    long long values[3] = {0, 0, -1};

    restart_often(set);
    CHECK_OK(PAPI_remove_named_event(set, MAJOR_FAULTS));
    count_work(set, touch_pages, 200, values);
    CHECK_AT_LEAST(values[0], 1000);
    CHECK_FAULTS(values[1], 200);
    CHECK_EQ(values[2], -1);
    CHECK_OK(PAPI_remove_event(set, code_of(CPU_TIME)));
    CHECK_EQ(least_count(set, touch_pages, 20), 20);
}

TEST(event_may_join_a_set_that_has_counted)
{
    int set = new_set(EVENTS("PAPI_TOT_CYC"));
    long long values[2];

    restart_often(set);
    CHECK_OK(PAPI_add_named_event(set, FAULTS));
    count_work(set, touch_pages, 200, values);
    CHECK_AT_LEAST(values[0], 1);
    CHECK_FAULTS(values[1], 200);
}

TEST(running_set_cannot_change)
{
    int set = new_set(EVENTS(FAULTS));

    CHECK_OK(PAPI_start(set));
    CHECK_ERROR(PAPI_add_named_event(set, CPU_TIME), PAPI_EISRUN);
    CHECK_ERROR(PAPI_remove_named_event(set, FAULTS), PAPI_EISRUN);
    CHECK_ERROR(PAPI_cleanup_eventset(set), PAPI_EISRUN);
    CHECK_ERROR(PAPI_destroy_eventset(&set), PAPI_EISRUN);
    CHECK_EQ(state_of(set), PAPI_RUNNING);
    CHECK_EQ(PAPI_num_events(set), 1);
}
