/* Programs that close the library's descriptors, or switch its events off. */
#include "steps.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* A socket of the program's own takes all low numbers, and has a byte to read. */
enum { FIRST_NUMBER = 3, LAST_NUMBER = 40, SPARE = 100 };

static int far_end;

static void take_over_numbers(int spared)
{
    int ends[2];

    CHECK_OK(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends));
    int near_end = fcntl(ends[0], F_DUPFD, SPARE);
    far_end = fcntl(ends[1], F_DUPFD, SPARE);
    CHECK_EQ(write(far_end, "x", 1), 1);
    for (int fd = FIRST_NUMBER; fd <= LAST_NUMBER; fd++)
        if (fd != spared)
            CHECK_EQ(dup2(near_end, fd), fd);
}

static void check_untouched(int spared)
{
    char byte;

    for (int fd = FIRST_NUMBER; fd <= LAST_NUMBER; fd++)
        if (fd != spared) {
            CHECK_EQ(recv(fd, &byte, 1, MSG_PEEK), 1);
            CHECK_EQ(fcntl(fd, F_GETSIG), 0);
            CHECK_EQ(fcntl(fd, F_GETFD), 0);
        }
    CHECK_EQ(read(far_end, &byte, 1), -1);
}

static void check_in_child(void *spared)
{
    check_untouched(*(int *)spared);
}

TEST(closed_events_give_errors)
{
    int fd = count_own_faults(0);
    pfarg_pmd_t pmd = periodic(FIRST, 100, 0);
    pfarg_pmc_t pmc = {.reg_num = SECOND, .reg_value = FAULT_SELECT};

    take_over_numbers(fd);
    CHECK_ERRNO(pfm_read_pmds(fd, &pmd, 1), EBADF);
    run_in_fork(check_in_child, &fd);
    CHECK_ERRNO(pfm_stop(fd), EBADF);
    CHECK_ERRNO(pfm_start(fd, NULL), EBADF);
    CHECK_ERRNO(pfm_write_pmds(fd, &pmd, 1), EBADF);
    CHECK_OK(pfm_write_pmcs(fd, &pmc, 1));
    CHECK_ERRNO(pfm_read_pmds(fd, &pmd, 1), EBUSY);
    CHECK_OK(pfm_close(fd));
    check_untouched(fd);
}

TEST(a_context_that_was_closed_with_all_else_is_freed)
{
    pfarg_pmd_t pmd = {.reg_num = FIRST};
    int fd = count_own_faults(0);

    take_over_numbers(-1);
    CHECK_ERRNO(pfm_read_pmds(fd, &pmd, 1), EBADF);
    CHECK_ERRNO(pfm_close(fd), EBADF);
    fd = count_own_faults(0);
    touch_pages(300);
    CHECK_FAULTS(value_of(fd, 0, FIRST), 300);
    check_untouched(-1);
}

TEST(another_event_under_the_same_number_is_left_alone)
{
    int fd = count_own_faults(0), numbers[8], count = list_event_descriptors(numbers, 8);
    int own = open_kernel_event(kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS), -1);
    uint64_t record[8];

    for (int i = 0; i < count; i++)
        CHECK_EQ(dup2(own, numbers[i]), numbers[i]);
    CHECK_ERRNO(pfm_stop(fd), EBADF);
    CHECK_OK(pfm_close(fd));
    touch_pages(300);
    CHECK_EQ(count_event_descriptors(), count + 1);
    CHECK_AT_LEAST(read(own, record, sizeof record), sizeof *record);
    CHECK_AT_LEAST(record[0], 300);
}

static int sample_a_child(pid_t child)
{
    static char name[] = PFM_DFL_SMPL_NAME;
    pfm_dfl_smpl_arg_t argument = {.buf_size = 2000};
    pfarg_pmd_t pmd = periodic(FIRST, 10, PFM_REGFL_OVFL_NOTIFY | PFM_REGFL_RANDOM);

    need_events();
    int fd = pfm_create_context(&(pfarg_ctx_t){0}, name, &argument, sizeof argument);
    pmd.reg_random_mask = 7;
    program(fd, 0, FIRST, FAULT_SELECT);
    CHECK_OK(pfm_write_pmds(fd, &pmd, 1));
    CHECK_OK(load_onto(fd, child));
    CHECK_OK(pfm_start(fd, NULL));
    return fd;
}

TEST(the_service_thread_keeps_off_the_programs_files)
{
    pid_t child = stopped_child(touch_pages, 2000);
    int fd = sample_a_child(child);

    take_over_numbers(fd);
    kill(child, SIGCONT);
    reap(child);
    CHECK_ERRNO((long)mmap(NULL, 2000, PROT_READ, MAP_PRIVATE, fd, 0), EBADF);
    CHECK_OK(pfm_close(fd));
    CHECK_EQ(count_event_mappings(), 0);
    check_untouched(fd);
}

TEST(the_service_thread_ends_when_all_is_closed)
{
    pid_t child = stopped_child(touch_pages, 2000);

    sample_a_child(child);
    int threads = count_threads();
    take_over_numbers(-1);
    kill(child, SIGCONT);
    reap(child);
    while (count_threads() == threads)
        usleep(1000);
    check_untouched(-1);
}

TEST(a_start_undoes_prctl_for_all_pmds)
{
    int fd = count_own_faults(0);

    program(fd, 0, SECOND, FAULT_SELECT);
    CHECK_OK(prctl(PR_TASK_PERF_EVENTS_DISABLE));
    CHECK_OK(pfm_stop(fd));
    long long before = value_of(fd, 0, FIRST);
    CHECK_OK(pfm_start(fd, NULL));
    touch_pages(500);
    CHECK_FAULTS(value_of(fd, 0, FIRST) - before, 500);
    CHECK_FAULTS(value_of(fd, 0, SECOND), 500);
}
