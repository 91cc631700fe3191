#include "support/test.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALLS_AND_BYTES "io:::rchar", "io:::syscr", "io:::wchar", "io:::syscw"

static int io_set(const char *const names[])
{
    need_io_accounting();
    need_component("io");
    return new_set(names);
}

static void check_blocks(const long long *values, long long read, long long written)
{
    CHECK_EQ(values[0], read * IO_BLOCK);
    CHECK_EQ(values[1], read);
    CHECK_EQ(values[2], written * IO_BLOCK);
    CHECK_EQ(values[3], written);
}

TEST(counts_are_exact_however_often_they_are_read)
{
    int set = io_set(EVENTS(CALLS_AND_BYTES));
    long long values[4];

    CHECK_OK(PAPI_start(set));
    for (int round = 0; round < 50; round++) {
        CHECK_OK(PAPI_read(set, values));
        check_blocks(values, 3LL * round, 2LL * round);
        read_blocks(3);
        write_blocks(2);
    }
    CHECK_OK(PAPI_reset(set));
    read_blocks(1);
    CHECK_OK(PAPI_stop(set, values));
    check_blocks(values, 1, 0);
}

TEST(reads_of_the_sets_other_events_are_left_out)
{
    int set = io_set(EVENTS(CALLS_AND_BYTES, FAULTS, CPU_TIME));
    long long values[6];

    CHECK_OK(PAPI_start(set));
    for (int round = 0; round < 20; round++)
        CHECK_OK(PAPI_read(set, values));
    read_blocks(7);
    CHECK_OK(PAPI_stop(set, values));
    check_blocks(values, 7, 0);
}

static void measure_and_write(void *unused)
{
    int set = io_set(EVENTS(CALLS_AND_BYTES));
    long long values[4];

    (void)unused;
    CHECK_OK(PAPI_start(set));
    for (int round = 0; round < 100; round++) {
        write_blocks(1);
        CHECK_OK(PAPI_read(set, values));
    }
}

TEST(all_threads_count_and_their_measuring_does_not)
{
    int set = io_set(EVENTS(CALLS_AND_BYTES));
    long long values[4];

    /* The first thread may make the C library read the number of CPUs. */
    run_in_thread(measure_and_write, NULL);
    CHECK_OK(PAPI_start(set));
    pthread_t first = start_thread(measure_and_write, NULL);
    run_in_thread(measure_and_write, NULL);
    join_thread(first);
    CHECK_OK(PAPI_stop(set, values));
    check_blocks(values, 0, 200);
}

TEST(an_attached_process_is_counted_until_it_is_gone)
{
    int set = io_set(EVENTS("io:::wchar")), status;
    long long value;
    pid_t child = fork();

    if (child == 0) {
        raise(SIGSTOP);
        write_blocks(9);
        raise(SIGSTOP);
        _exit(0);
    }
    CHECK_EQ(waitpid(child, &status, WUNTRACED), child);
    CHECK_OK(PAPI_attach(set, child));
    CHECK_OK(PAPI_start(set));
    write_blocks(100);
    kill(child, SIGCONT);
    CHECK_EQ(waitpid(child, &status, WUNTRACED), child);
    CHECK_EQ(read_first(set), 9LL * IO_BLOCK);
    kill(child, SIGCONT);
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_OK(PAPI_stop(set, &value));
    CHECK_EQ(value, 9LL * IO_BLOCK);
}

static int descriptor_of_statistics(void)
{
    char path[32], target[64];

    for (int fd = 0; fd < 256; fd++) {
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        ssize_t length = readlink(path, target, sizeof target);
        if (length > 3 && memcmp(target + length - 3, "/io", 3) == 0)
            return fd;
    }
    return -1;
}

static void check_is_open(void *fd)
{
    CHECK(fcntl(*(int *)fd, F_GETFD) >= 0);
}

/* The program's file is the very same, so its inode cannot tell. */
TEST(a_descriptor_that_the_program_took_over_is_left_alone)
{
    int set = io_set(EVENTS("io:::wchar"));
    long long value;

    CHECK_OK(PAPI_start(set));
    int fd = descriptor_of_statistics();
    CHECK_EQ(dup2(open("/proc/self/io", O_RDONLY), fd), fd);
    CHECK_ERROR(PAPI_read(set, &value), PAPI_ESYS);
    CHECK_CONTAINS(tally_last_error(), "closed");
    run_in_fork(check_is_open, &fd);
    PAPI_shutdown();
    check_is_open(&fd);
}

TEST(a_set_whose_descriptor_was_closed_spares_its_successor)
{
    int first = io_set(EVENTS("io:::wchar")), fd = descriptor_of_statistics();
    long long value;

    close(fd);
    int second = io_set(EVENTS("io:::wchar"));
    CHECK_EQ(descriptor_of_statistics(), fd);
    CHECK_OK(PAPI_cleanup_eventset(first));
    count_work(second, write_blocks, 2, &value);
    CHECK_EQ(value, 2LL * IO_BLOCK);
}

TEST(every_field_is_listed_and_can_be_read)
{
    int set = io_set(EVENTS(CALLS_AND_BYTES, "io:::read_bytes", " IO:::Write_Bytes ",
                            "io:::cancelled_write_bytes"));
    long long values[7];
    int matches;

    count_work(set, write_blocks, 4, values);
    check_blocks(values, 0, 4);
    CHECK_EQ(values[5], 0);
    CHECK_EQ(count_listed("io", "io:::write_bytes", &matches), 7);
    CHECK_EQ(matches, 1);
    CHECK_ERROR(PAPI_add_named_event(set, "io:::wchars"), PAPI_ENOEVNT);
    CHECK_CONTAINS(tally_last_error(), "io:::wchar");
}
