/* Programs that close the library's descriptors, or switch its events off. */
#include "common.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* A socket of the program's own takes all low numbers, and has a byte to read. */
enum { FIRST_NUMBER = 3, LAST_NUMBER = 40, SPARE = 100 };

static int far_end;

static void take_over_numbers(void)
{
    int ends[2];

    CHECK_OK(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends));
    int near_end = fcntl(ends[0], F_DUPFD, SPARE);
    far_end = fcntl(ends[1], F_DUPFD, SPARE);
    CHECK_EQ(write(far_end, "x", 1), 1);
    for (int fd = FIRST_NUMBER; fd <= LAST_NUMBER; fd++)
        CHECK_EQ(dup2(near_end, fd), fd);
}

static void check_untouched(void)
{
    char byte;

    for (int fd = FIRST_NUMBER; fd <= LAST_NUMBER; fd++) {
        CHECK_EQ(recv(fd, &byte, 1, MSG_PEEK), 1);
        CHECK_EQ(fcntl(fd, F_GETSIG), 0);
        CHECK_EQ(fcntl(fd, F_GETFD), 0);
    }
    CHECK_EQ(read(far_end, &byte, 1), -1);
}

static void close_in_child(void *self)
{
    vperfctr_close(self);
    check_untouched();
}

TEST(closed_events_give_errors)
{
    struct vperfctr *self = open_own();
    struct vperfctr_control control = fault_control();
    struct perfctr_sum_ctrs sum;

    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, 100 * PAGES);
    CHECK_AT_LEAST(_vperfctr_open(0), 0);
    CHECK_EQ(vperfctr_control(self, &control), 0);
    take_over_numbers();
    CHECK_FAILS(vperfctr_read_ctrs(self, &sum), EBADF);
    run_in_fork(close_in_child, self);
    CHECK_FAILS(vperfctr_stop(self), EBADF);
    CHECK_FAILS(vperfctr_control(self, &control), EBADF);
    CHECK_EQ(vperfctr_unlink(self), 0);
    CHECK_FAILS(vperfctr_read_ctrs(self, &sum), EBUSY);
    CHECK_FAILS((long long)vperfctr_read_tsc(self), EBUSY);
    vperfctr_close(self);
    check_untouched();
}

TEST(a_closed_sibling_gives_no_other_slot_s_count)
{
    struct vperfctr *self = open_extra();
    struct vperfctr_control control = {0};
    struct perfctr_sum_ctrs sum;
    int numbers[3];

    for (int slot = 0; slot < LENGTH(numbers); slot++)
        add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, 0);
    CHECK_EQ(vperfctr_control(self, &control), 0);
    CHECK_EQ(list_event_descriptors(numbers, LENGTH(numbers)), LENGTH(numbers));
    close(numbers[1]);
    CHECK_FAILS(vperfctr_read_ctrs(self, &sum), EBADF);
    vperfctr_close(self);
}

TEST(a_descriptor_that_took_the_library_s_number_stays_open)
{
    struct vperfctr *self = open_own();
    int fd = _vperfctr_open(0), lowest = fd - 2;

    CHECK_EQ(dup2(fd, lowest), lowest);
    close(lowest + 1);
    CHECK_EQ(vperfctr_unlink(self), 0);
    vperfctr_close(self);
    CHECK_EQ(perfctr_abi_check_fd(lowest), 0);
}

TEST(a_start_undoes_prctl_for_all_slots)
{
    for (int period = 0; period <= 100 * PAGES; period += 100 * PAGES) {
        struct vperfctr *self = open_extra();
        struct vperfctr_control control = fault_control();
        for (int slot = 1; slot < 3; slot++)
            add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, period);
        CHECK_EQ(vperfctr_control(self, &control), 0);
        CHECK_OK(prctl(PR_TASK_PERF_EVENTS_DISABLE));
        CHECK_EQ(vperfctr_stop(self), 0);
        unsigned long long ticks = sums_of(self).tsc;
        CHECK_EQ(vperfctr_control(self, &control), 0);
        touch_pages(PAGES);
        struct perfctr_sum_ctrs sum = sums_of(self);
        for (int slot = 0; slot < 3; slot++)
            CHECK_FAULTS(sum.pmc[slot], PAGES);
        CHECK(sum.tsc > ticks);
        vperfctr_close(self);
    }
}
