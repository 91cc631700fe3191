/* Programs that use descriptors, as perfex does. */
#include "common.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Sends *fd, or receives it. */
static void pass_descriptor(int channel, int *fd, bool sends)
{
    _Alignas(struct cmsghdr) char space[CMSG_SPACE(sizeof *fd)] = {0};
    struct cmsghdr header = {
        .cmsg_len = CMSG_LEN(sizeof *fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    char byte = 0;
    struct iovec data = {&byte, 1};
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = space, .msg_controllen = sizeof space};

    memcpy(space, &header, sizeof header);
    memcpy(space + CMSG_LEN(0), fd, sizeof *fd);
    CHECK_EQ(sends ? sendmsg(channel, &message, 0) : recvmsg(channel, &message, MSG_DONTWAIT), 1);
    memcpy(fd, space + CMSG_LEN(0), sizeof *fd);
}

/* Returns the descriptor of a child that counted some work, ran a shell and has been reaped. */
static int run_counted(const struct vperfctr_control *control, void (*work)(long long),
                       long long amount, bool stops)
{
    int channel[2], fd = -1;

    need_events();
    CHECK_EQ(socketpair(AF_UNIX, SOCK_DGRAM, 0, channel), 0);
    pid_t child = fork();
    if (child == 0) {
        fd = _vperfctr_open(1);
        CHECK_EQ(perfctr_abi_check_fd(fd), 0);
        CHECK_EQ(_vperfctr_control(fd, control), 0);
        work(amount);
        if (stops)
            CHECK_EQ(_vperfctr_control(fd, &(struct vperfctr_control){0}), 0);
        pass_descriptor(channel[1], &fd, true);
        close(fd);
        execl("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 1000 ]; do i=$((i + 1)); done", NULL);
        _exit(1);
    }
    check_exits_cleanly(child);
    pass_descriptor(channel[0], &fd, false);
    close(channel[0]);
    close(channel[1]);
    return fd;
}

static struct perfctr_sum_ctrs sums_by_descriptor(int fd)
{
    struct perfctr_sum_ctrs sum;

    CHECK_EQ(_vperfctr_read_sum(fd, &sum), 0);
    return sum;
}

TEST(a_descriptor_outlives_exec_and_exit)
{
    struct vperfctr_control control = fault_control(), stored;
    int descriptors = count_descriptors(), fd = run_counted(&control, touch_pages, PAGES, false);
    struct perfctr_sum_ctrs sum = sums_by_descriptor(fd);

    CHECK_RANGE(sum.pmc[0], PAGES + 20, 2 * PAGES);
    CHECK(sum.tsc > 0);
    CHECK_EQ(sums_by_descriptor(fd).tsc, sum.tsc);
    CHECK_EQ(_vperfctr_read_control(fd, &stored), 0);
    CHECK_EQ(stored.cpu_control.tsc_on, 1);
    CHECK_EQ(stored.cpu_control.nractrs, 1);
    CHECK_EQ(stored.cpu_control.pmc_map[0], control.cpu_control.pmc_map[0]);
    CHECK_EQ(stored.cpu_control.evntsel[0], control.cpu_control.evntsel[0]);
    CHECK_FAILS(_vperfctr_control(fd, &control), ESRCH);
    leave_descriptors(1);
    CHECK_FAILS(_vperfctr_read_sum(fd, &sum), EMFILE);
    restore_descriptor_limit();
    close(fd);
    CHECK_EQ(count_descriptors(), descriptors);
}

TEST(an_exec_is_counted_unless_stopped_or_flagged)
{
    struct vperfctr_control control = {0};

    need_emulated_pmu();
    add_counter(&control, 0, ATOM_INSTRUCTIONS, 0);
    CHECK_AT_LEAST(sums_by_descriptor(run_counted(&control, run_loop, PASSES, false)).pmc[0],
                   3 * PASSES);
    CHECK_RANGE(sums_by_descriptor(run_counted(&control, run_loop, PASSES, true)).pmc[0],
                2 * PASSES, 2 * PASSES + 5 * LIBRARY_INSTRUCTIONS);
    control.flags = VPERFCTR_CONTROL_CLOEXEC;
    CHECK_RANGE(sums_by_descriptor(run_counted(&control, run_loop, PASSES, false)).pmc[0],
                2 * PASSES, 2 * PASSES + 5 * LIBRARY_INSTRUCTIONS);
}

TEST(all_slots_stay_readable_when_the_exec_ends_them)
{
    struct vperfctr_control control = fault_control();

    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS_MIN, 0);
    control.flags = VPERFCTR_CONTROL_CLOEXEC;
    struct perfctr_sum_ctrs sum =
        sums_by_descriptor(run_counted(&control, touch_pages, PAGES, false));
    CHECK_FAULTS(sum.pmc[0], PAGES);
    CHECK_FAULTS(sum.pmc[1], PAGES);
}

TEST(an_overflow_after_the_exec_kills_nobody)
{
    struct vperfctr_control control = {.si_signo = SIGIO};

    if (is_sanitized())
        SKIP("the sanitizer's own faults bring the overflow before the exec");
    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, PAGES + 25);
    CHECK_EQ(sums_by_descriptor(run_counted(&control, touch_pages, PAGES, false)).pmc[0],
             PAGES + 25);
}

TEST(a_descriptor_and_a_handle_share_the_perfctr)
{
    int descriptors = count_descriptors();
    struct vperfctr *self = open_own();
    struct vperfctr_control control = fault_control();

    CHECK_FAILS(_vperfctr_open(1), EEXIST);
    int fd = _vperfctr_open(0);
    CHECK_EQ(fcntl(fd, F_GETFD), FD_CLOEXEC);
    CHECK_EQ(_vperfctr_control(fd, &control), 0);
    touch_pages(PAGES);
    CHECK_EQ(vperfctr_unlink(self), 0);
    vperfctr_close(self);
    CHECK_FAULTS(sums_by_descriptor(fd).pmc[0], PAGES);
    close(fd);
    CHECK_EQ(count_descriptors(), descriptors);
}

TEST(a_descriptor_without_a_perfctr_gives_only_information)
{
    struct vperfctr_control control = fault_control();
    struct perfctr_sum_ctrs sum;
    struct perfctr_info info;

    need_events();
    int fd = _vperfctr_open(0);
    CHECK_EQ(perfctr_info(fd, &info), 0);
    struct perfctr_cpus_info *cpus = perfctr_cpus_info(fd);
    CHECK(cpus != NULL);
    free(cpus);
    CHECK_EQ(_perfctr_abi_check_fd(fd, PERFCTR_ABI_VERSION + 1), 0);
    CHECK_FAILS(_perfctr_abi_check_fd(fd, PERFCTR_ABI_VERSION + 0x100), EPROTO);
    CHECK_FAILS(_vperfctr_control(fd, &control), EINVAL);
    CHECK_FAILS(_vperfctr_read_control(fd, &control), EINVAL);
    CHECK_FAILS(_vperfctr_read_sum(fd, &sum), EINVAL);
}

static void check_refused(int fd, int error)
{
    struct vperfctr_control control = fault_control();
    struct perfctr_sum_ctrs sum;
    struct perfctr_info info;
    int descriptors = count_descriptors();

    CHECK_FAILS(_vperfctr_control(fd, &control), error);
    CHECK_FAILS(_vperfctr_read_control(fd, &control), error);
    CHECK_FAILS(_vperfctr_read_sum(fd, &sum), error);
    CHECK_FAILS(perfctr_abi_check_fd(fd), error);
    CHECK_FAILS(perfctr_info(fd, &info), error);
    CHECK_NULL(perfctr_cpus_info(fd), error);
    CHECK_EQ(count_descriptors(), descriptors);
}

TEST(other_descriptors_are_refused)
{
    int channel[2], file = open("/dev/null", O_RDONLY);

    check_refused(-1, EBADF);
    check_refused(file, ENOTTY);
    CHECK_EQ(socketpair(AF_UNIX, SOCK_DGRAM, 0, channel), 0);
    check_refused(channel[0], ENOTTY);
    pass_descriptor(channel[1], &file, true);
    check_refused(channel[0], ENOTTY);
    pass_descriptor(channel[0], &file, false);
}
