/*
 * Tests register themselves, and each runs in a process of its own with a time limit. So a test
 * starts with the library not initialised, may change anything, and need not clean up.
 *
 *     TEST(counts_faults)
 *     {
 *         int set = new_set(EVENTS("perf::PAGE-FAULTS"));
 *         CHECK_OK(PAPI_start(set));
 *     }
 *
 * The first check that fails, in any thread or forked child, ends the test.
 *
 * A test fails if it asserts nothing. Only the checks in a file of tests are assertions, since
 * those of a shared helper such as new_set guard its own set-up. A shared helper that judges a
 * result for the test says so with test_count_assertion.
 */
#ifndef TALLY_CTESTS_HARNESS_SUPPORT_TEST_H
#define TALLY_CTESTS_HARNESS_SUPPORT_TEST_H

#include "support/library.h"
#include "support/machine.h"
#include "support/process.h"
#include "support/sanitizers.h"
#include "support/workloads.h"

#include <stdbool.h>
#include <tally.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

struct test {
    const char *file, *name;
    void (*body)(void);
    bool is_long;
    struct test *next;
};

void test_register(struct test *test);

/* Each source file has its own. */
static bool file_has_tests __attribute__((unused));

#define DEFINE_TEST(name, is_long)                                                                 \
    static void test_##name(void);                                                                 \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        static struct test record = {__FILE__, #name, test_##name, is_long, 0};                    \
        file_has_tests = true;                                                                     \
        test_register(&record);                                                                    \
    }                                                                                              \
    static void test_##name(void)

#define TEST(name) DEFINE_TEST(name, false)
/* Runs only under --long, or when named in full. */
#define LONG_TEST(name) DEFINE_TEST(name, true)

struct check_site {
    const char *file;
    int line;
    const char *expression;
    bool is_assertion;
};

#define CHECK_SITE(expression)                                                                     \
    (&(const struct check_site){__FILE__, __LINE__, expression, file_has_tests})

_Noreturn void test_skip(const char *reason);
_Noreturn void test_fail(const struct check_site *site, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void test_count_assertion(void);
void check_passed(bool is_assertion);
void check_range(const struct check_site *site, long long value, long long low, long long high);
void check_equal(const struct check_site *site, long long value, long long expected);
void check_error(const struct check_site *site, int result, int expected);
void check_text(const struct check_site *site, const char *text, const char *expected, bool whole);

#define SKIP(reason) test_skip(reason)
#define CHECK(condition)                                                                           \
    ((condition) ? check_passed(file_has_tests) : test_fail(CHECK_SITE(#condition), "is false"))
#define CHECK_EQ(value, expected) check_equal(CHECK_SITE(#value), value, expected)
#define CHECK_RANGE(value, low, high) check_range(CHECK_SITE(#value), value, low, high)
#define CHECK_AT_LEAST(value, low) check_range(CHECK_SITE(#value), value, low, LLONG_MAX)
#define CHECK_OK(call) check_equal(CHECK_SITE(#call), call, PAPI_OK)
/* Also checks that tally_last_error has a cause. */
#define CHECK_ERROR(call, code) check_error(CHECK_SITE(#call), call, code)
#define CHECK_TEXT(text, expected) check_text(CHECK_SITE(#text), text, expected, true)
#define CHECK_CONTAINS(text, part) check_text(CHECK_SITE(#text), text, part, false)

#endif
