#include "support/outcome.h"
#include "support/test.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct outcome *test_outcome;

void test_end(enum verdict verdict, const char *reason)
{
    int none = VERDICT_NONE;

    if (atomic_compare_exchange_strong(&test_outcome->verdict, &none, verdict))
        snprintf(test_outcome->reason, sizeof test_outcome->reason, "%s", reason);
    else
        usleep(100000); /* Exiting at once could cut off the thread that is writing its reason. */
    _exit(verdict == VERDICT_FAIL);
}

void test_skip(const char *reason)
{
    test_end(VERDICT_SKIP, reason);
}

void test_fail(const struct check_site *site, const char *format, ...)
{
    char finding[400], reason[sizeof test_outcome->reason];
    const char *folder_end = strrchr(site->file, '/');
    const char *cause = tally_last_error();
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(finding, sizeof finding, format, arguments);
    va_end(arguments);
    snprintf(reason, sizeof reason, "%s:%d: %s %s%s%s", folder_end ? folder_end + 1 : site->file,
             site->line, site->expression, finding, *cause ? "; last error: " : "", cause);
    test_end(VERDICT_FAIL, reason);
}

void test_count_assertion(void)
{
    atomic_store_explicit(&test_outcome->has_asserted, true, memory_order_relaxed);
}

void check_passed(bool is_assertion)
{
    if (is_assertion)
        test_count_assertion();
}

void check_range(const struct check_site *site, long long value, long long low, long long high)
{
    if (value < low && high == LLONG_MAX)
        test_fail(site, "is %lld, not at least %lld", value, low);
    if (value < low || value > high)
        test_fail(site, "is %lld, not %lld to %lld", value, low, high);
    check_passed(site->is_assertion);
}

void check_equal(const struct check_site *site, long long value, long long expected)
{
    if (value != expected)
        test_fail(site, "is %lld, not %lld", value, expected);
    check_passed(site->is_assertion);
}

void check_error(const struct check_site *site, int result, int expected)
{
    if (result != expected)
        test_fail(site, "is %d, not %d (%s)", result, expected, PAPI_strerror(expected));
    if (!*tally_last_error())
        test_fail(site, "gives no cause");
    check_passed(site->is_assertion);
}

void check_text(const struct check_site *site, const char *text, const char *expected, bool whole)
{
    if (!text)
        test_fail(site, "is NULL");
    if (whole ? strcmp(text, expected) != 0 : !strstr(text, expected))
        test_fail(site, "is \"%s\", %s \"%s\"", text, whole ? "not" : "without", expected);
    check_passed(site->is_assertion);
}
