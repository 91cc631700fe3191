/* Programs that count another process. */
#include "common.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static void wait_for_stop(pid_t child, int signal)
{
    int status;

    CHECK_EQ(waitpid(child, &status, WUNTRACED), child);
    if (WIFEXITED(status))
        SKIP("ptrace is forbidden");
    CHECK_EQ(WSTOPSIG(status), signal);
}

/* The child does the work once it is let go. */
static pid_t stopped_child(bool is_traced, void (*work)(long long), long long amount)
{
    need_events();

    pid_t child = fork();
    if (child == 0) {
        if (is_traced && ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            _exit(1);
        raise(SIGSTOP);
        work(amount);
        _exit(0);
    }
    wait_for_stop(child, SIGSTOP);
    return child;
}

static struct perfctr_sum_ctrs count_traced(struct vperfctr_control *control,
                                            void (*work)(long long), long long amount)
{
    int descriptors = count_descriptors();
    pid_t child = stopped_child(true, work, amount);
    struct rvperfctr *remote = rvperfctr_open(child);
    struct perfctr_sum_ctrs sum;

    CHECK_EQ(rvperfctr_pid(remote), child);
    CHECK_NULL(rvperfctr_open(child), EEXIST);
    CHECK_EQ(rvperfctr_control(remote, control), 0);
    CHECK_EQ(ptrace(PTRACE_CONT, child, NULL, NULL), 0);
    check_exits_cleanly(child);
    CHECK_FAILS(rvperfctr_control(remote, control), ESRCH);
    CHECK_FAILS(rvperfctr_iresume(remote), ESRCH);
    CHECK_EQ(rvperfctr_read_ctrs(remote, &sum), 0);
    CHECK_NULL(rvperfctr_open(child), ESRCH);
    rvperfctr_close(remote);
    CHECK_EQ(count_descriptors(), descriptors);
    return sum;
}

TEST(counts_the_faults_of_a_traced_child)
{
    struct vperfctr_control control = fault_control();
    struct perfctr_sum_ctrs sum = count_traced(&control, touch_pages, PAGES);

    CHECK_FAULTS(sum.pmc[0], PAGES);
    CHECK(sum.tsc > 0);
}

TEST(counts_the_instructions_of_a_traced_child)
{
    struct vperfctr_control control = {0};

    need_emulated_pmu();
    add_counter(&control, 0, ATOM_INSTRUCTIONS, 0);
    CHECK_LOOP(count_traced(&control, run_loop, PASSES).pmc[0], PASSES);
}

TEST(a_tracer_resumes_after_an_overflow)
{
    struct vperfctr_control control = {.si_signo = SIGUSR1};
    struct perfctr_sum_ctrs sum;
    pid_t child = stopped_child(true, touch_pages, 2 * PAGES + PAGES / 2);
    struct rvperfctr *remote = rvperfctr_open(child);

    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, PAGES);
    CHECK_EQ(rvperfctr_control(remote, &control), 0);
    for (int round = 1; round <= 2; round++) {
        CHECK_EQ(ptrace(PTRACE_CONT, child, NULL, NULL), 0);
        wait_for_stop(child, SIGUSR1);
        CHECK_EQ(rvperfctr_read_state(remote, &sum, NULL), 0);
        CHECK_EQ(sum.pmc[0], round * PAGES);
        CHECK_EQ(rvperfctr_iresume(remote), 0);
    }
    CHECK_EQ(rvperfctr_unlink(remote), 0);
    CHECK_EQ(count_event_mappings(), 0);
    CHECK_EQ(ptrace(PTRACE_CONT, child, NULL, NULL), 0);
    check_exits_cleanly(child);
    rvperfctr_close(remote);
}

TEST(only_an_extra_perfctr_needs_no_tracer)
{
    struct vperfctr_control control = fault_control();
    struct perfctr_sum_ctrs sum;
    siginfo_t ending;
    pid_t child = stopped_child(false, touch_pages, PAGES);

    CHECK_NULL(rvperfctr_open(child), ESRCH);
    CHECK_NULL(rvperfctr_open_mode(child, 0), EINVAL);
    struct rvperfctr *remote = rvperfctr_open_mode(child, VPERFCTR_OPEN_EXTRA);
    CHECK_EQ(rvperfctr_control(remote, &control), 0);
    kill(child, SIGCONT);
    /* A zombie has ended too. */
    CHECK_EQ(waitid(P_PID, child, &ending, WEXITED | WNOWAIT), 0);
    CHECK_FAILS(rvperfctr_stop(remote), ESRCH);
    CHECK_EQ(rvperfctr_read_ctrs(remote, &sum), 0);
    CHECK_FAULTS(sum.pmc[0], PAGES);
    rvperfctr_close(remote);
    CHECK_EQ(count_event_descriptors(), 0);
    check_exits_cleanly(child);
}
