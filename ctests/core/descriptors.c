/* A program that closes every descriptor, and opens files of its own under the same numbers. */
#include "support/sampling.h"
#include "support/test.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TEXT_BYTES = 4096, PAGES = 100 };

static int taken[MAX_TEST_EVENTS], taken_count;

static int unread_file(void)
{
    int fd = memfd_create("own", MFD_CLOEXEC);

    CHECK_OK(ftruncate(fd, TEXT_BYTES));
    return fd;
}

static int stopped_event(void)
{
    struct perf_event_attr attr = kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);

    attr.disabled = 1;
    return open_kernel_event(attr, -1);
}

static void replace_descriptors(int (*open_own)(void))
{
    taken_count = list_event_descriptors(taken, LENGTH(taken));
    CHECK_RANGE(taken_count, 1, LENGTH(taken));
    for (int i = 0; i < taken_count; i++) {
        int own = open_own();
        CHECK_EQ(dup3(own, taken[i], O_CLOEXEC), taken[i]);
        close(own);
    }
}

static void check_files_are_untouched(void *unused)
{
    (void)unused;
    for (int i = 0; i < taken_count; i++) {
        CHECK_EQ(lseek(taken[i], 0, SEEK_CUR), 0);
        CHECK_EQ(fcntl(taken[i], F_GETFL) & O_ASYNC, 0);
    }
}

static void release_files(void)
{
    while (taken_count)
        CHECK_OK(close(taken[--taken_count]));
}

static int read_call(int set, long long *values)
{
    return PAPI_read(set, values);
}

static int reset_call(int set, long long *values)
{
    values[0] = 0;
    return PAPI_reset(set);
}

static int restart_call(int set, long long *values)
{
    PAPI_stop(set, values);
    return PAPI_start(set);
}

static int plain_set(void)
{
    return new_set(EVENTS(FAULTS, CPU_TIME));
}

static int parked_set(void)
{
    int set = plain_set();

    restart_often(set);
    return set;
}

static int overflowing_set(void)
{
    return sampled_set(EVENTS(FAULTS, CPU_TIME), 10, 0);
}

static int multiplexed_set(void)
{
    int set = overflowing_set();

    CHECK_OK(PAPI_set_multiplex(set));
    return set;
}

static int attached_set(void)
{
    int set = plain_set();

    CHECK_OK(PAPI_attach(set, getpid()));
    return set;
}

TEST(every_call_fails_and_leaves_the_programs_files_alone)
{
    int (*const makers[])(void) = {plain_set, parked_set, overflowing_set, multiplexed_set,
                                   attached_set};
    int (*const calls[])(int, long long *) = {read_call, PAPI_accum, reset_call, PAPI_stop,
                                              restart_call};

    need_perf_event();
    for (int i = 0; i < LENGTH(makers) * LENGTH(calls); i++) {
        long long values[2] = {0};
        int set = makers[i / LENGTH(calls)]();
        CHECK_OK(PAPI_start(set));
        for (int round = 0; round < 20; round++)
            CHECK_OK(PAPI_read(set, values));
        replace_descriptors(unread_file);
        touch_pages(PAGES);
        CHECK(calls[i % LENGTH(calls)](set, values) < 0);
        run_in_fork(check_files_are_untouched, NULL);
        PAPI_shutdown();
        check_files_are_untouched(NULL);
        release_files();
    }
}

/* The check is skipped for calls that follow closely upon one another. */
TEST(a_single_system_call_between_two_reads_is_noticed)
{
    long long value;

    need_perf_event();
    for (int attempt = 0; attempt < 20; attempt++) {
        int set = new_set(EVENTS(FAULTS)), own = unread_file();
        CHECK_OK(PAPI_start(set));
        taken_count = list_event_descriptors(taken, LENGTH(taken));
        for (int round = 0; round < 100 + attempt; round++)
            PAPI_read(set, &value);
        for (int i = 0; i < taken_count; i++)
            dup2(own, taken[i]);
        CHECK(PAPI_read(set, &value) < 0);
        PAPI_shutdown();
        check_files_are_untouched(NULL);
        release_files();
        close(own);
    }
}

TEST(the_programs_own_events_are_not_taken_for_the_librarys)
{
    long long values[2], count;

    need_perf_event();
    int set = plain_set();
    replace_descriptors(stopped_event);
    CHECK(PAPI_start(set) < 0);
    PAPI_add_named_event(set, MINOR_FAULTS);
    PAPI_start(set);
    burn_cpu(MILLISECOND);
    PAPI_stop(set, (long long[3]){0});
    PAPI_shutdown();
    for (int i = 0; i < taken_count; i++) {
        CHECK_EQ(read(taken[i], &count, sizeof count), sizeof count);
        CHECK_EQ(count, 0);
    }
    count_work(plain_set(), touch_pages, PAGES, values);
    CHECK_FAULTS(values[0], PAGES);
}

TEST(a_new_set_under_the_same_numbers_is_not_taken_for_the_old)
{
    long long values[2];

    need_perf_event();
    int first = unread_file(), old = attached_set();
    CHECK_OK(PAPI_start(old));
    for (int fd = first + 1; fd < first + MAX_TEST_EVENTS; fd++)
        close(fd);
    int fresh = plain_set();
    CHECK_OK(PAPI_start(fresh));
    touch_pages(PAGES);
    CHECK_ERROR(PAPI_stop(old, values), PAPI_ESYS);
    CHECK_OK(PAPI_cleanup_eventset(old));
    CHECK_OK(PAPI_stop(fresh, values));
    CHECK_FAULTS(values[0], PAGES);
}

TEST(a_group_that_lost_one_member_gives_no_values)
{
    long long values[2];

    need_direct_backend();
    int set = plain_set();
    CHECK_OK(PAPI_start(set));
    CHECK_EQ(list_event_descriptors(taken, LENGTH(taken)), 2);
    close(taken[0] > taken[1] ? taken[0] : taken[1]);
    CHECK_ERROR(PAPI_read(set, values), PAPI_ESYS);
}

TEST(a_sampler_leaves_the_programs_files_alone)
{
    struct tally_sampler_options options = {.size = sizeof options, .format = ignore_records};
    struct tally_sampler *sampler;

    need_direct_backend();
    CHECK_OK(tally_sampler_open(new_set(EVENTS(FAULTS)), &options, &sampler));
    replace_descriptors(unread_file);
    CHECK_ERROR(tally_sampler_drain(sampler, 0), PAPI_ESYS);
    CHECK_ERROR(tally_sampler_close(sampler), PAPI_ESYS);
    check_files_are_untouched(NULL);
}

TEST(the_stop_says_if_only_the_overflow_counter_was_closed)
{
    long long faults;

    need_direct_backend();
    int set = sampled_set(EVENTS(FAULTS), 10, 0);
    CHECK_OK(PAPI_start(set));
    CHECK_EQ(list_event_descriptors(taken, LENGTH(taken)), 2);
    close(fcntl(taken[0], F_GETFL) & O_ASYNC ? taken[0] : taken[1]);
    touch_pages(PAGES);
    CHECK_ERROR(PAPI_stop(set, &faults), PAPI_ESYS);
    CHECK_FAULTS(faults, PAGES);
}
