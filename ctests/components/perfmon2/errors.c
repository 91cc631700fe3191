/* The state machine, bad arguments, and what is left behind. */
#include "base/thread_id.h"
#include "steps.h"

#include <fcntl.h>
#include <sys/socket.h>

TEST(states_allow_only_their_calls)
{
    int fd = new_context(0);
    pfarg_setdesc_t set = {.set_id = 4};

    CHECK_ERRNO(pfm_start(fd, NULL), EINVAL);
    CHECK_ERRNO(pfm_stop(fd), EINVAL);
    CHECK_ERRNO(pfm_restart(fd), EBUSY);
    CHECK_OK(pfm_unload_context(fd));
    CHECK_ERRNO(pfm_delete_evtsets(fd, &set, 1), EINVAL);
    CHECK_ERRNO(pfm_load_context(fd, &(pfarg_load_t){.load_pid = current_tid(), .load_set = 4}),
                EINVAL);
    start_on_self(fd);
    CHECK_OK(pfm_start(fd, NULL));
    CHECK_ERRNO(pfm_start(fd, &(pfarg_start_t){.start_set = 4}), EINVAL);
    CHECK_ERRNO(pfm_restart(fd), EBUSY);
    CHECK_ERRNO(load_onto(fd, current_tid()), EBUSY);
    CHECK_ERRNO(pfm_create_evtsets(fd, &set, 1), EBUSY);
    CHECK_ERRNO(pfm_delete_evtsets(fd, &set, 1), EBUSY);
    CHECK_ERRNO(load_onto(new_context(0), current_tid()), EEXIST);
    CHECK_OK(load_onto(new_context(PFM_FL_SHARED), current_tid()));
    CHECK_OK(pfm_stop(fd));
    CHECK_OK(pfm_stop(fd));
    CHECK_OK(pfm_unload_context(fd));
    CHECK_OK(load_onto(new_context(0), current_tid()));
}

TEST(bad_registers_and_counts_are_refused)
{
    int fd = new_context(0);
    pfarg_pmd_t pmds[24] = {{.reg_num = FIRST, .reg_value = 7},
                            {.reg_num = FIRST + PFM_LINUX_COUNT}};

    CHECK_ERRNO(pfm_read_pmds(fd, pmds, 1), EINVAL);
    CHECK_ERRNO(pfm_write_pmds(fd, pmds, 2), EINVAL);
    CHECK_EQ(value_of(fd, 0, FIRST), 7);
    CHECK_ERRNO(pfm_read_pmds(fd, pmds, -1), EINVAL);
    CHECK_ERRNO(pfm_read_pmds(fd, pmds, LENGTH(pmds)), E2BIG);
    CHECK_ERRNO(pfm_read_pmds(fd, NULL, 1), EFAULT);
    CHECK_ERRNO(pfm_write_pmcs(fd, NULL, 1), EFAULT);
    CHECK_ERRNO(pfm_write_pmcs(fd, &(pfarg_pmc_t){.reg_num = 40}, 1), EINVAL);
    CHECK_ERRNO(pfm_write_pmcs(fd, (&(pfarg_pmc_t){.reg_num = FIRST, .reg_set = 1}), 1), EINVAL);
    pmds[0].reg_smpl_pmds[2] = 1;
    CHECK_ERRNO(pfm_write_pmds(fd, pmds, 1), EINVAL);
    CHECK_ERRNO(pfm_create_evtsets(fd, &(pfarg_setdesc_t){.set_flags = 3}, 1), EINVAL);
    CHECK_ERRNO(pfm_create_evtsets(fd, &(pfarg_setdesc_t){.set_flags = PFM_SETFL_TIME_SWITCH}, 1),
                EINVAL);
    CHECK_ERRNO(pfm_create_context(&(pfarg_ctx_t){.ctx_flags = PFM_FL_NOTIFY_BLOCK}, NULL, NULL, 0),
                EINVAL);
}

TEST(a_reused_number_is_no_context)
{
    int fd = count_own_faults(0);
    pfarg_pmd_t pmd = {.reg_num = FIRST};

    CHECK_ERRNO(pfm_stop(-1), EBADF);
    CHECK_ERRNO(pfm_read_pmds(-1, &pmd, 1), EBADF);
    CHECK_ERRNO(pfm_close(STDERR_FILENO), EBADF);
    CHECK_OK(pfm_stop(dup(fd)));
    CHECK_OK(pfm_stop(fd));
    CHECK_EQ(dup2(socket(AF_UNIX, SOCK_SEQPACKET, 0), fd), fd);
    CHECK_ERRNO(pfm_read_pmds(fd, &pmd, 1), EBADF);
    CHECK_ERRNO(pfm_start(fd, NULL), EBADF);
}

TEST(a_refused_event_changes_nothing)
{
    int fd = count_own_faults(0), resources = count_resources();
    pfarg_pmc_t pmcs[] = {{.reg_num = FIRST, .reg_value = CLOCK_SELECT},
                          {.reg_num = SECOND, .reg_value = USER_SELECT(PERF_TYPE_SOFTWARE, 999)}};

    CHECK_ERRNO(pfm_write_pmcs(fd, pmcs, 2), EINVAL);
    CHECK_EQ(count_resources(), resources);
    touch_pages(500);
    CHECK_FAULTS(value_of(fd, 0, FIRST), 500);
}

TEST(a_load_short_of_descriptors_leaks_none)
{
    int fd = new_context(0), resources = count_resources();

    program(fd, 0, FIRST, FAULT_SELECT);
    program(fd, 0, SECOND, FAULT_SELECT);
    leave_descriptors(2);
    CHECK_ERRNO(load_onto(fd, current_tid()), EMFILE);
    restore_descriptor_limit();
    CHECK_EQ(count_resources(), resources);
    start_on_self(fd);
}

TEST(another_user_s_thread_is_refused)
{
    int fd = new_context(0);

    become_unprivileged();
    if (kill(1, 0) == 0)
        SKIP("the first process is this user's");
    CHECK_ERRNO(load_onto(fd, 1), EPERM);
}

static int watch_a_child(void)
{
    /* The child comes first, or its copy of the descriptor would keep the context. */
    pid_t child = stopped_child(touch_pages, 1);
    int fd = new_context(0);

    program(fd, 0, FIRST, FAULT_SELECT);
    CHECK_OK(load_onto(fd, child));
    return fd;
}

TEST(both_ways_to_close_free_everything)
{
    int resources = count_resources();

    CHECK_OK(pfm_close(count_own_faults(0)));
    CHECK_EQ(count_resources(), resources);
    close(count_own_faults(0));
    CHECK_OK(pfm_close(count_own_faults(0)));
    CHECK_EQ(count_resources(), resources);
    CHECK_OK(pfm_close(watch_a_child()));
    await_resources(resources);
    close(watch_a_child());
    await_resources(resources);
}

static void close_inherited(void *pointer)
{
    int fd = *(int *)pointer;

    CHECK_ERRNO(pfm_stop(fd), EBADF);
    CHECK_OK(pfm_close(fd));
    CHECK_EQ(count_event_descriptors(), 0);
    fd = count_own_faults(0);
    touch_pages(300);
    CHECK_FAULTS(value_of(fd, 0, FIRST), 300);
}

TEST(a_forked_child_leaves_its_parent_counting)
{
    int fd = count_own_faults(PFM_FL_SHARED);

    CHECK_EQ(fcntl(fd, F_GETFD), FD_CLOEXEC);
    CHECK_EQ(fcntl(new_context(0), F_GETFD), 0);
    run_in_fork(close_inherited, &fd);
    long long before = value_of(fd, 0, FIRST);
    touch_pages(500);
    CHECK_FAULTS(value_of(fd, 0, FIRST) - before, 500);
}
