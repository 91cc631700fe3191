#include "support/test.h"

#include <stdio.h>
#include <string.h>

TEST(every_code_has_its_own_text)
{
    for (int code = 0; code > -PAPI_NUM_ERRORS; code--) {
        CHECK(PAPI_strerror(code) && *PAPI_strerror(code));
        for (int other = 0; other > code; other--)
            CHECK(strcmp(PAPI_strerror(code), PAPI_strerror(other)) != 0);
    }
}

TEST(unknown_codes_have_no_text)
{
    CHECK(!PAPI_strerror(1));
    CHECK(!PAPI_strerror(-PAPI_NUM_ERRORS));
    CHECK(!PAPI_strerror(INT_MIN));
}

TEST(cause_names_the_unknown_event_and_outlasts_successes)
{
    int set = new_set(EVENTS(FAULTS, "PAPI_TOT_CYC"));

    CHECK_TEXT(tally_last_error(), "");
    CHECK_ERROR(PAPI_add_named_event(set, "NO_SUCH_THING"), PAPI_ENOEVNT);
    const char *cause = tally_last_error();
    CHECK_OK(PAPI_add_named_event(set, SWITCHES));
    CHECK_CONTAINS(cause, "NO_SUCH_THING");
    CHECK_CONTAINS(tally_last_error(), "NO_SUCH_THING");
}

static void fail_differently(void *unused)
{
    (void)unused;
    CHECK_TEXT(tally_last_error(), "");
    CHECK_ERROR(PAPI_query_named_event("SECOND_NAME"), PAPI_ENOEVNT);
    CHECK_CONTAINS(tally_last_error(), "SECOND_NAME");
}

TEST(each_thread_has_its_own_cause)
{
    init_library();
    CHECK_ERROR(PAPI_query_named_event("FIRST_NAME"), PAPI_ENOEVNT);
    run_in_thread(fail_differently, NULL);
    CHECK_CONTAINS(tally_last_error(), "FIRST_NAME");
}

TEST(perror_writes_prefix_text_and_cause)
{
    char start[PAPI_2MAX_STR_LEN];

    init_library();
    CHECK_ERROR(PAPI_query_named_event("NO_SUCH_THING"), PAPI_ENOEVNT);
    capture_stderr();
    PAPI_perror("mine");
    snprintf(start, sizeof start, "mine: %s", PAPI_strerror(PAPI_ENOEVNT));
    CHECK_CONTAINS(captured_stderr(), start);
    CHECK_CONTAINS(captured_stderr(), "NO_SUCH_THING");
    CHECK_EQ(count_occurrences(captured_stderr(), "\n"), 1);
}

TEST(perror_leaves_out_a_missing_prefix)
{
    const char *prefixes[] = {NULL, ""}, *text = PAPI_strerror(PAPI_ENOEVST);

    CHECK_ERROR(PAPI_start(5), PAPI_ENOEVST);
    for (int i = 0; i < LENGTH(prefixes); i++) {
        capture_stderr();
        PAPI_perror(prefixes[i]);
        CHECK_EQ(strncmp(captured_stderr(), text, strlen(text)), 0);
    }
}

TEST(errors_are_silent_by_default)
{
    capture_stderr();
    init_library();
    CHECK_ERROR(PAPI_query_named_event("NO_SUCH_THING"), PAPI_ENOEVNT);
    CHECK_TEXT(captured_stderr(), "");
}

TEST(verbose_levels_report_and_never_exit)
{
    const int levels[] = {PAPI_VERB_ECONT, PAPI_VERB_ESTOP};

    init_library();
    for (int i = 0; i < LENGTH(levels); i++) {
        capture_stderr();
        CHECK_OK(PAPI_set_debug(levels[i]));
        CHECK_ERROR(PAPI_query_named_event("NO_SUCH_THING"), PAPI_ENOEVNT);
        CHECK_CONTAINS(captured_stderr(), "NO_SUCH_THING");
    }
    CHECK_OK(PAPI_set_debug(PAPI_QUIET));
    capture_stderr();
    CHECK_ERROR(PAPI_start(5), PAPI_ENOEVST);
    CHECK_TEXT(captured_stderr(), "");
}

TEST(debug_level_is_checked_and_may_precede_init)
{
    PAPI_option_t option = {0};

    CHECK_ERROR(PAPI_set_debug(-1), PAPI_EINVAL);
    CHECK_ERROR(PAPI_set_debug(3), PAPI_EINVAL);
    CHECK_OK(PAPI_set_debug(PAPI_VERB_ECONT));
    init_library();
    CHECK_OK(PAPI_get_opt(PAPI_DEBUG, &option));
    CHECK_EQ(option.debug.level, PAPI_VERB_ECONT);
}

static int handled_code;

static int handle_error(int code)
{
    handled_code = code;
    /* A handler may call the library. */
    CHECK_AT_LEAST(PAPI_get_component_index("timer"), 0);
    return code;
}

TEST(debug_handler_gets_the_code)
{
    PAPI_option_t option = {.debug = {PAPI_VERB_ECONT, handle_error}};

    init_library();
    CHECK_OK(PAPI_set_opt(PAPI_DEBUG, &option));
    CHECK_ERROR(PAPI_query_named_event("NO_SUCH_THING"), PAPI_ENOEVNT);
    CHECK_EQ(handled_code, PAPI_ENOEVNT);
}
