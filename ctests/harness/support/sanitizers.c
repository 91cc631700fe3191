#include "support/sanitizers.h"

#include "support/outcome.h"
#include "support/test.h"

#include <stddef.h>

__attribute__((weak)) void __asan_init(void);
__attribute__((weak)) void __tsan_init(void);
__attribute__((weak)) int __lsan_do_recoverable_leak_check(void);
void __sanitizer_report_error_summary(const char *summary);
const char *__tsan_default_suppressions(void);

/* It misses hwloc's openat, and takes that descriptor for an earlier one with the same number. */
UNSANITIZED const char *__tsan_default_suppressions(void)
{
    return "race:libhwloc.so";
}

/*
 * Every runtime calls this at the end of a report, in whichever thread or forked child. It holds
 * its locks meanwhile, so this must not lead back into it.
 */
UNSANITIZED void __sanitizer_report_error_summary(const char *summary)
{
    volatile char *report = test_outcome ? test_outcome->sanitizer_report : NULL;

    if (!report || *report)
        return;
    for (size_t i = 0; summary[i] && i < sizeof test_outcome->sanitizer_report - 1; i++)
        report[i] = summary[i];
}

bool has_address_sanitizer(void)
{
    return __asan_init;
}

bool has_thread_sanitizer(void)
{
    return __tsan_init;
}

bool is_sanitized(void)
{
    return has_address_sanitizer() || has_thread_sanitizer();
}

void need_no_thread_sanitizer(const char *reason)
{
    if (has_thread_sanitizer())
        SKIP(reason);
}

static void *do_nothing(void *unused)
{
    return unused;
}

void start_sanitizer_threads(void)
{
    pthread_t thread;

    if (has_thread_sanitizer() && pthread_create(&thread, NULL, do_nothing, NULL) == 0)
        pthread_join(thread, NULL);
}

int sanitizer_threads(void)
{
    return has_thread_sanitizer() ? 2 : 0;
}

void look_for_leaks(void)
{
    if (!__lsan_do_recoverable_leak_check)
        return;
    restore_descriptor_limit();
    __lsan_do_recoverable_leak_check();
}
