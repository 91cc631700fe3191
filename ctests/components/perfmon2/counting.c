/* Programs that count: themselves, a child, or a CPU. */
#include "base/thread_id.h"
#include "steps.h"

#include <sched.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

TEST(counts_only_while_started)
{
    int fd = count_own_faults(0);

    touch_pages(500);
    CHECK_FAULTS(value_of(fd, 0, FIRST), 500);
    CHECK_OK(pfm_self_stop(fd));
    touch_pages(500);
    CHECK_FAULTS(value_of(fd, 0, FIRST), 500);
    CHECK_OK(pfm_start(fd, NULL));
    touch_pages(500);
    CHECK_OK(pfm_unload_context(fd));
    CHECK_FAULTS(value_of(fd, 0, FIRST), 1000);
    start_on_self(fd);
    touch_pages(500);
    CHECK_FAULTS(value_of(fd, 0, FIRST), 1500);
}

TEST(needs_no_thread_or_handler)
{
    struct sigaction action;
    int fd = new_context(PFM_FL_SHARED);

    program(fd, 0, FIRST, FAULT_SELECT);
    CHECK_OK(load_onto(fd, stopped_child(touch_pages, 1)));
    count_own_faults(0);
    CHECK_EQ(count_threads(), 1 + sanitizer_threads());
    CHECK_OK(sigaction(SIGWINCH, NULL, &action));
    CHECK(action.sa_handler == SIG_DFL);
}

TEST(registers_change_while_counting)
{
    int fd = count_own_faults(0);
    pfarg_pmd_t wide = {.reg_num = FIRST, .reg_value = 1ULL << 50};

    CHECK_OK(pfm_write_pmds(fd, &wide, 1));
    touch_pages(300);
    program(fd, 0, SECOND, FAULT_SELECT);
    touch_pages(400);
    CHECK_FAULTS(value_of(fd, 0, FIRST) - (1LL << 50), 700);
    CHECK_FAULTS(value_of(fd, 0, SECOND), 400);
}

static void read_700_faults(void *fd)
{
    CHECK_FAULTS(value_of(*(int *)fd, 0, FIRST), 700);
}

TEST(another_thread_reads)
{
    int fd = count_own_faults(0);

    touch_pages(700);
    run_in_thread(read_700_faults, &fd);
}

TEST(a_running_read_needs_no_fstat)
{
    pfarg_pmd_t pmds[PFM_LINUX_COUNT];
    int fd = count_own_faults(PFM_FL_SHARED);

    for (int i = 0; i < PFM_LINUX_COUNT; i++) {
        program(fd, 0, FIRST + i, FAULT_SELECT);
        pmds[i] = (pfarg_pmd_t){.reg_num = FIRST + i};
    }
    touch_pages(200);
    deny_system_call(SYS_fstat, EIO);
    deny_system_call(SYS_statx, EIO);
#ifdef SYS_newfstatat
    deny_system_call(SYS_newfstatat, EIO);
#endif
    CHECK_OK(pfm_read_pmds(fd, pmds, PFM_LINUX_COUNT));
    CHECK_FAULTS(pmds[PFM_LINUX_COUNT - 1].reg_value, 200);
}

TEST(a_traced_child_is_read_after_its_end)
{
    int fd = new_context(0), status;
    pid_t child = fork();

    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            SKIP("ptrace is forbidden");
        raise(SIGSTOP);
        touch_pages(2000);
        _exit(0);
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    program(fd, 0, FIRST, FAULT_SELECT);
    CHECK_OK(load_onto(fd, child));
    CHECK_OK(pfm_start(fd, NULL));
    CHECK_OK(ptrace(PTRACE_DETACH, child, NULL, NULL));
    CHECK_EQ(next_message(fd).type, PFM_MSG_END);
    reap(child);
    CHECK_FAULTS(value_of(fd, 0, FIRST), 2000);
    CHECK_ERRNO(pfm_stop(fd), EINVAL);
    CHECK_ERRNO(pfm_restart(fd), EBUSY);
    CHECK_ERRNO(load_onto(fd, child), ESRCH);
    CHECK_OK(load_onto(fd, current_tid()));
}

TEST(a_cpu_is_counted_and_excludes_others)
{
    int fd = new_context(PFM_FL_SYSTEM_WIDE), cpu = sched_getcpu();
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    CHECK_OK(sched_setaffinity(0, sizeof only, &only));
    program(fd, 0, FIRST, FAULT_SELECT);
    int result = load_onto(fd, cpu);
    if (result != 0 && errno == EPERM)
        SKIP("counting a CPU needs privileges");
    CHECK_OK(result);
    CHECK_OK(pfm_start(fd, NULL));
    touch_pages(1000);
    CHECK_AT_LEAST(value_of(fd, 0, FIRST), 1000);
    CHECK_ERRNO(load_onto(new_context(PFM_FL_SYSTEM_WIDE), cpu), EBUSY);
    CHECK_ERRNO(load_onto(new_context(0), current_tid()), EBUSY);
    CHECK_OK(load_onto(new_context(PFM_FL_SYSTEM_WIDE | PFM_FL_SHARED), cpu));
    CHECK_ERRNO(load_onto(new_context(PFM_FL_SYSTEM_WIDE), 1 << 20), EINVAL);
}

TEST(a_child_s_instructions_are_exact)
{
    need_emulated_pmu();
    int fd = new_context(0);
    pid_t child = stopped_child(run_loop, 1000000);

    program(fd, 0, FIRST, INSTRUCTION_SELECT);
    CHECK_OK(load_onto(fd, child));
    CHECK_OK(pfm_start(fd, NULL));
    kill(child, SIGCONT);
    reap(child);
    CHECK_RANGE(value_of(fd, 0, FIRST), 2000000, 2000000 + OVERHEAD);
}

TEST(too_many_events_leave_the_context_as_it_was)
{
    need_emulated_pmu();
    int fd = count_own_faults(0), descriptors = count_event_descriptors();
    pfarg_pmc_t pmcs[16];

    for (int i = 0; i < LENGTH(pmcs); i++)
        pmcs[i] = (pfarg_pmc_t){.reg_num = FIRST + i, .reg_value = INSTRUCTION_SELECT};
    CHECK_ERRNO(pfm_write_pmcs(fd, pmcs, LENGTH(pmcs)), ENOSPC);
    CHECK_EQ(count_event_descriptors(), descriptors);
    touch_pages(500);
    CHECK_FAULTS(value_of(fd, 0, FIRST), 500);
}

TEST(a_counter_that_lost_the_pmu_is_not_read)
{
    need_emulated_pmu();
    int fd = new_context(0);
    pfarg_pmd_t pmd = {.reg_num = FIRST}, zero = pmd;

    program(fd, 0, FIRST, INSTRUCTION_SELECT);
    start_on_self(fd);
    struct hog hog = hog_counters(0);
    run_loop(100000);
    CHECK_ERRNO(pfm_read_pmds(fd, &pmd, 1), EBUSY);
    release_counters(&hog);
    CHECK_OK(pfm_stop(fd));
    CHECK_ERRNO(pfm_read_pmds(fd, &pmd, 1), EBUSY);
    CHECK_OK(pfm_write_pmds(fd, &zero, 1));
    CHECK_OK(pfm_start(fd, NULL));
    run_loop(100000);
    CHECK_RANGE(value_of(fd, 0, FIRST), 200000, 200000 + OVERHEAD);
}
