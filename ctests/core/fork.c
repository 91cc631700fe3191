#include "support/test.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGES = 200 };

static int running_set(void)
{
    int set = new_set(EVENTS(FAULTS, "PAPI_TOT_CYC"));

    restart_often(set);
    CHECK_OK(PAPI_start(set));
    return set;
}

static void count_afresh(void *unused)
{
    (void)unused;
    CHECK_EQ(least_count(new_set(EVENTS(FAULTS, "PAPI_TOT_CYC")), touch_pages, 20), 20);
}

static void meddle(void *pointer)
{
    int set = *(int *)pointer;
    long long values[2];

    CHECK(PAPI_is_initialized());
    CHECK_ERROR(PAPI_read(set, values), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_reset(set), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_stop(set, values), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_start(set), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_cleanup_eventset(set), PAPI_ENOEVST);
    CHECK_EQ(count_event_descriptors(), 0);
    count_afresh(NULL);
    touch_pages(5 * PAGES);
    PAPI_shutdown();
    count_afresh(NULL);
}

TEST(child_cannot_touch_the_parents_counters)
{
    int set = running_set();
    long long before[2], after[2];

    touch_pages(PAGES);
    run_in_fork(meddle, &set);
    CHECK_OK(PAPI_read(set, before));
    CHECK_FAULTS(before[0], PAGES);
    touch_pages(PAGES);
    CHECK_OK(PAPI_stop(set, after));
    CHECK_FAULTS(after[0] - before[0], PAGES);
    CHECK_AT_LEAST(after[1], before[1] + 1);
}

TEST(child_cannot_touch_a_parked_set)
{
    int set = running_set();
    long long values[2];

    CHECK_OK(PAPI_stop(set, NULL));
    run_in_fork(meddle, &set);
    count_work(set, touch_pages, PAGES, values);
    CHECK_FAULTS(values[0], PAGES);
    CHECK_AT_LEAST(values[1], 1);
}

static void fork_from_here(void *set)
{
    run_in_fork(meddle, set);
}

TEST(any_thread_may_fork)
{
    int set = running_set();

    run_in_thread(fork_from_here, &set);
    touch_pages(PAGES);
    CHECK_FAULTS(read_first(set), PAGES);
}

static void init_again(void *set)
{
    init_library();
    CHECK_ERROR(PAPI_num_events(*(int *)set), PAPI_ENOEVST);
    count_afresh(NULL);
}

TEST(child_may_init_without_a_shutdown)
{
    int set = running_set();

    run_in_fork(init_again, &set);
}

TEST(child_of_a_fork_without_handlers_cannot_either)
{
    skip_under_qemu_user("qemu-user ignores MADV_WIPEONFORK");
    int set = running_set(), status;
    long long values[2];
#ifdef __s390__
    pid_t child = (pid_t)syscall(SYS_clone, 0, SIGCHLD, 0, 0, 0);
#else
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
#endif

    if (child == 0) {
        CHECK_ERROR(PAPI_read(set, values), PAPI_ENOEVST);
        CHECK_ERROR(PAPI_stop(set, values), PAPI_ENOEVST);
        PAPI_shutdown();
        _exit(0);
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
    touch_pages(PAGES);
    CHECK_FAULTS(read_first(set), PAGES);
}

static void *first_event_page(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[512];
    void *page = NULL;

    CHECK(maps);
    while (!page && fgets(line, sizeof line, maps))
        if (strstr(line, "[perf_event]"))
            CHECK_EQ(sscanf(line, "%p", &page), 1);
    fclose(maps);
    return page;
}

static void *page_address;

/* Registered before the library's own handler, so it runs first. */
static void reuse_address(void)
{
    CHECK(mmap(page_address, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
               0) == page_address);
}

static void shut_down_and_look(void *unused)
{
    (void)unused;
    PAPI_shutdown();
    CHECK_OK(msync(page_address, 1, MS_ASYNC));
}

TEST(child_does_not_unmap_what_took_a_pages_address)
{
    need_user_reads();
    pthread_atfork(NULL, NULL, reuse_address);
    running_set();
    page_address = first_event_page();
    CHECK(page_address);
    run_in_fork(shut_down_and_look, NULL);
}

static void keep_changing_a_set(void *is_over)
{
    for (int set = empty_set(); !*(atomic_bool *)is_over;) {
        CHECK_OK(PAPI_add_named_event(set, FAULTS));
        CHECK_OK(PAPI_cleanup_eventset(set));
        sleep_times(1);
    }
}

TEST(fork_is_safe_while_another_thread_is_in_the_library)
{
    atomic_bool is_over = false;

    init_library();
    pthread_t thread = start_thread(keep_changing_a_set, &is_over);
    for (int i = 0; i < 20; i++)
        run_in_fork(count_afresh, NULL);
    is_over = true;
    join_thread(thread);
}

TEST(descriptors_close_on_exec)
{
    int fds[MAX_TEST_EVENTS];

    need_perf_event();
    running_set();
    int count = list_event_descriptors(fds, LENGTH(fds));
    CHECK_RANGE(count, 1, LENGTH(fds));
    for (int i = 0; i < count; i++)
        CHECK_EQ(fcntl(fds[i], F_GETFD), FD_CLOEXEC);
}
