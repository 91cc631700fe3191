/* From init to shutdown again and again, with no growth. */
#include "stress.h"

#include "support/sampling.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Older versions have only the form with int fields, which later ones deprecate. */
#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

struct holdings {
    long long heap_bytes, descriptors, mapped_bytes, timers;
};

static long long count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    long long count = 0;

    CHECK(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* In bytes, since the kernel merges a lost mapping with its neighbours. */
static long long mapped_bytes(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    unsigned long long start, end, sum = 0;
    char line[512];

    CHECK(maps);
    while (fgets(line, sizeof line, maps)) {
        char *rest;
        start = strtoull(line, &rest, 16);
        end = *rest == '-' ? strtoull(rest + 1, NULL, 16) : start;
        sum += strstr(line, "[heap]") || strstr(line, "[stack]") ? 0 : end - start;
    }
    fclose(maps);
    return (long long)sum;
}

/* Not every kernel lists them. */
static long long count_timers(void)
{
    FILE *timers = fopen("/proc/self/timers", "re");
    char line[128];
    long long count = 0;

    if (!timers)
        return 0;
    while (fgets(line, sizeof line, timers))
        count += strncmp(line, "ID:", 3) == 0;
    fclose(timers);
    return count;
}

static struct holdings holdings_now(void)
{
    struct holdings now = {.descriptors = count_descriptors(),
                           .mapped_bytes = mapped_bytes(),
                           .timers = count_timers()};
    struct mallinfo2 heap = mallinfo2();

    now.heap_bytes = (long long)heap.uordblks + (long long)heap.hblkhd;
    return now;
}

static struct holdings holdings_after(int cycles, void (*use)(void))
{
    for (int cycle = 0; cycle < cycles; cycle++) {
        init_library();
        use();
        PAPI_shutdown();
    }
    return holdings_now();
}

/*
 * malloc counts the blocks in its caches as used, and fills those at its own pace. So the heap
 * needs only one stretch of cycles in which it does not grow: a leak would grow it in each.
 */
static void check_no_growth(int cycles, void (*use)(void))
{
    enum { STRETCHES = 20 };
    int stretch = 5 + affordable(cycles);
    struct holdings first = holdings_after(stretch, use), last = first;
    long long growth = 1;

    for (int i = 0; i < STRETCHES && growth > 0; i++) {
        struct holdings now = holdings_after(stretch, use);
        growth = now.heap_bytes - last.heap_bytes;
        last = now;
    }
    CHECK_EQ(last.descriptors, first.descriptors);
    CHECK_EQ(last.timers, first.timers);
    /* A sanitizer has a heap of its own, which it maps as it goes. Its leak check comes later. */
    if (is_sanitized())
        return;
    CHECK_RANGE(growth, LLONG_MIN, 0);
    CHECK_EQ(last.mapped_bytes, first.mapped_bytes);
}

static void leave_a_set_running(void)
{
    int set = new_set(EVENTS(FAULTS, "PAPI_TOT_CYC"));

    CHECK_OK(PAPI_start(set));
    touch_pages(2);
    CHECK_FAULTS(read_first(set), 2);
    CHECK_ERROR(PAPI_add_named_event(empty_set(), "perf::NO-SUCH-EVENT"), PAPI_ENOEVNT);
}

TEST(counting_leaves_nothing)
{
    check_no_growth(200, leave_a_set_running);
}

static void count_in_thread(void *unused)
{
    (void)unused;
    leave_a_set_running();
}

static void leave_a_threads_sets(void)
{
    run_in_thread(count_in_thread, NULL);
}

TEST(threads_leave_nothing)
{
    check_no_growth(100, leave_a_threads_sets);
}

static void leave_timers_running(void)
{
    int set = sampled_set(EVENTS(CPU_TIME, FAULTS), MILLISECOND, 0);

    CHECK_OK(PAPI_overflow(set, code_of(CPU_TIME), 0, 0, count_sample));
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 100, PAPI_OVERFLOW_FORCE_SW, count_sample));
    CHECK_OK(PAPI_start(set));
}

TEST(sampling_leaves_nothing)
{
    check_no_growth(100, leave_timers_running);
}

static void ask_about_everything(void)
{
    PAPI_event_info_t info;

    CHECK(PAPI_get_hardware_info() && PAPI_get_executable_info() && PAPI_get_shared_lib_info());
    CHECK_OK(PAPI_get_event_info(PAPI_TOT_CYC, &info));
    for (int component = 0; component < PAPI_num_components(); component++) {
        int code = PAPI_NATIVE_MASK;
        CHECK(PAPI_get_component_info(component));
        if (PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, component) == PAPI_OK)
            CHECK_OK(PAPI_get_event_info(code, &info));
    }
}

LONG_TEST(questions_leave_nothing)
{
    if (getenv("PMU_VM"))
        SKIP("reading the topology again and again takes too long on the emulated machine");
    check_no_growth(10, ask_about_everything);
}
