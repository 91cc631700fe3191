/* Bad handles, null pointers and calls at the wrong time. */
#include "support/test.h"

#include <stddef.h>

static void check_is_no_set(int set)
{
    long long values[1] = {7}, cycles;
    int code = PAPI_TOT_CYC, number = 1;
    /* Looking up a name needs the library. */
    int by_name = PAPI_is_initialized() ? PAPI_ENOEVST : PAPI_ENOINIT;

    CHECK_ERROR(PAPI_start(set), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_stop(set, values), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_read(set, values), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_read_ts(set, values, &cycles), PAPI_ENOEVST);
    CHECK_ERROR(tally_read(set, values, NULL, NULL), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_accum(set, values), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_reset(set), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_write(set, values), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_state(set, &number), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_num_events(set), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_list_events(set, &code, &number), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_add_event(set, code), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_add_events(set, &code, 1), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_add_named_event(set, FAULTS), by_name);
    CHECK_ERROR(PAPI_remove_event(set, code), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_remove_events(set, &code, 1), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_remove_named_event(set, FAULTS), by_name);
    CHECK_ERROR(PAPI_assign_eventset_component(set, 0), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_get_eventset_component(set), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_cleanup_eventset(set), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_destroy_eventset(&set), PAPI_ENOEVST);
    CHECK_EQ(values[0], 7);
}

TEST(invented_handles_are_refused)
{
    int set = new_set(EVENTS("PAPI_TOT_CYC"));
    const int handles[] = {PAPI_NULL, -2, set + 1, 64, 1024, 65536, 123456789, INT_MAX, INT_MIN};

    for (int i = 0; i < LENGTH(handles); i++)
        check_is_no_set(handles[i]);
    restart_often(set);
    CHECK_OK(PAPI_start(set));
    for (int i = 0; i < LENGTH(handles); i++)
        check_is_no_set(handles[i]);
    CHECK_OK(PAPI_stop(set, NULL));
}

TEST(destroyed_handle_is_refused)
{
    int set = new_set(EVENTS("PAPI_TOT_CYC")), stale = set;

    restart_often(set);
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_OK(PAPI_destroy_eventset(&set));
    check_is_no_set(stale);
}

static void check_is_not_initialised(void)
{
    int set = PAPI_NULL, code = PAPI_PRESET_MASK;
    PAPI_option_t option = {0};
    void *pointer;

    CHECK_ERROR(PAPI_create_eventset(&set), PAPI_ENOINIT);
    CHECK_EQ(set, PAPI_NULL);
    CHECK_ERROR(PAPI_event_name_to_code("PAPI_TOT_CYC", &code), PAPI_ENOINIT);
    CHECK_ERROR(PAPI_query_event(PAPI_TOT_CYC), PAPI_ENOINIT);
    CHECK_ERROR(PAPI_query_named_event(FAULTS), PAPI_ENOINIT);
    CHECK_ERROR(PAPI_set_opt(PAPI_DOMAIN, &option), PAPI_ENOINIT);
    CHECK_ERROR(PAPI_set_domain(PAPI_DOM_USER), PAPI_ENOINIT);
    CHECK_ERROR(PAPI_thread_init(pthread_self), PAPI_ENOINIT);
    CHECK_ERROR(PAPI_register_thread(), PAPI_ENOINIT);
    CHECK_ERROR(PAPI_set_thr_specific(PAPI_USR1_TLS, &set), PAPI_ENOINIT);
    CHECK_ERROR(PAPI_get_thr_specific(PAPI_USR1_TLS, &pointer), PAPI_ENOINIT);
    code = PAPI_NATIVE_MASK;
    CHECK(PAPI_enum_event(&code, PAPI_ENUM_FIRST) < 0);
    CHECK(PAPI_unregister_thread() < 0);
    CHECK(!PAPI_get_hardware_info());
}

TEST(calls_before_init_are_refused)
{
    check_is_not_initialised();
    check_is_no_set(0);
}

TEST(calls_after_shutdown_are_refused)
{
    int set = new_set(EVENTS("PAPI_TOT_CYC")), native = code_of(FAULTS);
    char name[PAPI_MAX_STR_LEN];

    restart_often(set);
    CHECK_OK(PAPI_start(set));
    PAPI_shutdown();
    check_is_not_initialised();
    check_is_no_set(set);
    CHECK(PAPI_event_code_to_name(native, name) < 0);
    init_library();
    check_is_no_set(set);
}

static void check_null_values_are_refused(int set)
{
    long long value;

    CHECK_ERROR(PAPI_read(set, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_accum(set, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_write(set, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_read_ts(set, NULL, &value), PAPI_EINVAL);
    CHECK_ERROR(PAPI_read_ts(set, &value, NULL), PAPI_EINVAL);
    CHECK_ERROR(tally_read(set, NULL, NULL, NULL), PAPI_EINVAL);
}

TEST(null_values_are_refused)
{
    int set = new_set(EVENTS("PAPI_TOT_CYC"));

    check_null_values_are_refused(set);
    restart_often(set);
    CHECK_OK(PAPI_start(set));
    check_null_values_are_refused(set);
    CHECK_EQ(state_of(set), PAPI_RUNNING);
}

TEST(null_pointers_are_refused_by_sets)
{
    int set = new_set(EVENTS(FAULTS)), number = 1;

    CHECK_ERROR(PAPI_create_eventset(NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_destroy_eventset(NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_add_named_event(set, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_add_events(set, NULL, 1), PAPI_EINVAL);
    CHECK_ERROR(PAPI_remove_named_event(set, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_remove_events(set, NULL, 1), PAPI_EINVAL);
    CHECK_ERROR(PAPI_list_events(set, NULL, &number), PAPI_EINVAL);
    CHECK_ERROR(PAPI_list_events(set, &number, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_state(set, NULL), PAPI_EINVAL);
    CHECK_EQ(PAPI_num_events(set), 1);
}

TEST(null_pointers_are_refused_elsewhere)
{
    const int options[] = {PAPI_DEBUG, PAPI_DOMAIN, PAPI_HWINFO, PAPI_COMPONENTINFO};
    int code;

    CHECK(PAPI_disable_component_by_name(NULL) < 0);
    init_library();
    CHECK_ERROR(PAPI_event_name_to_code(NULL, &code), PAPI_EINVAL);
    CHECK_ERROR(PAPI_event_name_to_code(FAULTS, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_event_code_to_name(PAPI_TOT_CYC, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_query_named_event(NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_event_info(PAPI_TOT_CYC, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_enum_event(NULL, PAPI_ENUM_FIRST), PAPI_EINVAL);
    CHECK_ERROR(PAPI_enum_cmp_event(NULL, PAPI_ENUM_FIRST, 0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_set_opt(PAPI_DOMAIN, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_set_opt(PAPI_DEBUG, NULL), PAPI_EINVAL);
    for (int i = 0; i < LENGTH(options); i++)
        CHECK_ERROR(PAPI_get_opt(options[i], NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_cmp_opt(PAPI_COMPONENTINFO, NULL, 0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_thread_init(NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_list_threads(NULL, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_thr_specific(PAPI_USR1_TLS, NULL), PAPI_EINVAL);
    CHECK(PAPI_get_component_index(NULL) < 0);
}

TEST(invented_codes_are_refused)
{
    const int codes[] = {0, 1, -1, INT_MAX, PAPI_NATIVE_MASK | 99999, PAPI_PRESET_MASK | 99999};
    int set = new_set(EVENTS(FAULTS));
    char name[PAPI_MAX_STR_LEN];
    PAPI_event_info_t info;

    for (int i = 0; i < LENGTH(codes); i++) {
        CHECK(PAPI_add_event(set, codes[i]) < 0);
        CHECK(PAPI_remove_event(set, codes[i]) < 0);
        CHECK(PAPI_query_event(codes[i]) < 0);
        CHECK(PAPI_event_code_to_name(codes[i], name) < 0);
        CHECK(PAPI_get_event_info(codes[i], &info) < 0);
        CHECK(PAPI_get_event_component(codes[i]) < 0);
    }
    CHECK_ERROR(PAPI_add_event(set, 1), PAPI_EINVAL);
    CHECK_ERROR(PAPI_remove_event(set, 1), PAPI_EINVAL);
    CHECK_EQ(least_count(set, touch_pages, 20), 20);
}
