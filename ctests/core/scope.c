/* Sets that count somebody other than the calling thread alone. */
#include "base/thread_id.h"
#include "support/test.h"

#include <sched.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGES = 2000, PASSES = 5000000 };

/* Starting or ending a task costs about this much. */
enum { TASK_FAULTS = 140 + STRAY_FAULTS, TASK_INSTRUCTIONS = 50000 };

/* A thread or process that does its work when told to, and then ends. */
struct worker {
    void (*work)(long long);
    long long amount;
    int go[2], ready[2];
    pid_t tid;
    pthread_t thread;
};

static void wait_and_work(void *argument)
{
    struct worker *worker = argument;
    pid_t tid = current_tid();
    char byte;

    CHECK_EQ(write(worker->ready[1], &tid, sizeof tid), sizeof tid);
    CHECK_EQ(read(worker->go[0], &byte, 1), 1);
    worker->work(worker->amount);
}

static void hire(struct worker *worker, bool as_process, void (*work)(long long), long long amount)
{
    *worker = (struct worker){.work = work, .amount = amount};
    CHECK(pipe(worker->go) == 0 && pipe(worker->ready) == 0);
    if (!as_process) {
        worker->thread = start_thread(wait_and_work, worker);
    } else if (fork() == 0) {
        wait_and_work(worker);
        _exit(0);
    }
    CHECK_EQ(read(worker->ready[0], &worker->tid, sizeof worker->tid), sizeof worker->tid);
}

/* With WNOWAIT, a process stays as a zombie. */
static void let_finish(struct worker *worker, int wait_flags)
{
    siginfo_t info;

    CHECK_EQ(write(worker->go[1], "", 1), 1);
    if (worker->thread)
        join_thread(worker->thread);
    else
        CHECK_OK(waitid(P_PID, worker->tid, &info, WEXITED | wait_flags));
}

static void run_worker(bool as_process, void (*work)(long long), long long amount)
{
    struct worker worker;

    hire(&worker, as_process, work, amount);
    let_finish(&worker, 0);
}

static int set_granularity(int set, int granularity)
{
    return PAPI_set_opt(PAPI_GRANUL, &(PAPI_option_t){.granularity = {0, set, granularity}});
}

static int set_cpu(int set, unsigned cpu)
{
    return PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){.cpu = {set, cpu}});
}

static int inherit(int set)
{
    return PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}});
}

TEST(an_attached_set_counts_only_its_process)
{
    struct worker worker;
    int own = new_set(EVENTS(FAULTS)), set = empty_set();

    hire(&worker, true, touch_pages, PAGES);
    CHECK_OK(PAPI_attach(set, worker.tid));
    CHECK_OK(PAPI_add_named_event(set, FAULTS));
    CHECK_OK(PAPI_start(own));
    CHECK_OK(PAPI_start(set));
    CHECK_EQ(state_of(set), PAPI_RUNNING | PAPI_ATTACHED);
    touch_pages(3 * PAGES);
    let_finish(&worker, WNOWAIT);
    CHECK_FAULTS(read_first(set), PAGES);
    CHECK_FAULTS(read_first(own), 3 * PAGES);
    CHECK_EQ(waitpid(worker.tid, NULL, 0), worker.tid);
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_FAULTS(read_first(set), PAGES);
}

TEST(a_target_that_exits_leaves_its_instructions)
{
    need_emulated_pmu();
    for (int as_process = 0; as_process <= 1; as_process++) {
        struct worker worker;
        int set = new_set(EVENTS("PAPI_TOT_INS"));
        hire(&worker, as_process, run_loop, PASSES);
        CHECK_OK(PAPI_attach(set, worker.tid));
        CHECK_OK(PAPI_start(set));
        run_loop(PASSES);
        let_finish(&worker, 0);
        CHECK_RANGE(read_first(set), 2 * PASSES, 2 * PASSES + TASK_INSTRUCTIONS);
        CHECK_OK(PAPI_stop(set, NULL));
    }
}

TEST(totals_that_went_with_their_target_are_not_called_exact)
{
    struct worker worker;
    enum tally_quality quality;
    long long faults;
    int set = new_set(EVENTS(FAULTS));

    hire(&worker, true, touch_pages, PAGES);
    CHECK_OK(PAPI_attach(set, worker.tid));
    CHECK_OK(PAPI_start(set));
    let_finish(&worker, 0);
    CHECK_OK(tally_read(set, &faults, &quality, NULL));
    CHECK_EQ(quality, uses_perf_event() ? TALLY_EXACT : TALLY_NOT_COUNTED);
    CHECK_FAULTS(faults, uses_perf_event() ? PAGES : 0);
}

TEST(detaching_brings_the_set_back)
{
    struct worker worker;
    long long faults;
    int set = new_set(EVENTS(FAULTS));
    PAPI_option_t option = {.attach.eventset = set};

    hire(&worker, false, touch_pages, 1);
    CHECK_ERROR(PAPI_detach(set), PAPI_EINVAL);
    CHECK_ERROR(PAPI_attach(set, 0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_attach(set, INT_MAX), PAPI_EINVAL);
    CHECK_OK(PAPI_attach(set, worker.tid));
    CHECK_ERROR(PAPI_attach(set, worker.tid), PAPI_EINVAL);
    CHECK_EQ(PAPI_get_opt(PAPI_ATTACH, &option), 1);
    CHECK_EQ(option.attach.tid, worker.tid);
    CHECK_OK(PAPI_detach(set));
    CHECK_EQ(PAPI_get_opt(PAPI_DETACH, &option), 1);
    count_work(set, touch_pages, PAGES, &faults);
    CHECK_FAULTS(faults, PAGES);
}

TEST(another_users_process_is_refused)
{
    need_perf_event();
    become_unprivileged();
    if (kill(1, 0) == 0 || !may_open_events())
        SKIP("process 1 is this user's, or this user may count nothing");
    int set = new_set(EVENTS(FAULTS));
    CHECK_ERROR(PAPI_attach(set, 1), PAPI_EPERM);
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    CHECK_FAULTS(least_count(set, touch_pages, PAGES), PAGES);
}

TEST(inherit_counts_new_threads_and_processes)
{
    struct worker older;
    int set = new_set(EVENTS(FAULTS));

    if (!uses_perf_event() || uses_emulation()) {
        CHECK_ERROR(inherit(set), lacks_permission() ? PAPI_EPERM : PAPI_ECMP);
        return;
    }
    hire(&older, false, touch_pages, 8 * PAGES);
    CHECK_OK(inherit(set));
    CHECK_OK(PAPI_add_named_event(set, CPU_TIME));
    CHECK_OK(PAPI_start(set));
    touch_pages(PAGES);
    run_worker(false, touch_pages, 2 * PAGES);
    run_worker(true, touch_pages, 4 * PAGES);
    let_finish(&older, 0);
    CHECK_RANGE(read_first(set), 7 * PAGES, 7 * PAGES + 2 * TASK_FAULTS);
}

TEST(an_inherited_set_can_grow_after_a_fork)
{
    struct worker child;
    long long values[2];

    need_direct_backend();
    int set = new_set(EVENTS(FAULTS));
    CHECK_OK(inherit(set));
    hire(&child, true, touch_pages, 1);
    CHECK_OK(PAPI_add_named_event(set, MINOR_FAULTS));
    count_work(set, touch_pages, PAGES, values);
    CHECK_FAULTS(values[1], PAGES);
    let_finish(&child, 0);
}

static enum tally_quality quality_after_a_run(int set)
{
    long long values[3];
    enum tally_quality qualities[3];

    count_work(set, touch_pages, 10, NULL);
    CHECK_OK(tally_read(set, values, qualities, NULL));
    return qualities[0];
}

TEST(a_change_that_loses_a_child_marks_the_counts)
{
    need_direct_backend();
    int set = new_set(EVENTS(FAULTS));
    CHECK_OK(inherit(set));
    CHECK_OK(PAPI_add_named_event(set, MINOR_FAULTS));
    CHECK_OK(PAPI_add_named_event(set, CPU_TIME));
    CHECK_OK(PAPI_remove_named_event(set, CPU_TIME));
    pid_t child = fork();
    if (child == 0)
        _exit(pause());
    CHECK(child > 0);
    enum tally_quality before = quality_after_a_run(set);
    int status = PAPI_add_named_event(set, CPU_TIME);
    kill(child, SIGKILL);
    CHECK_EQ(waitpid(child, NULL, 0), child);
    CHECK_OK(status);
    CHECK_EQ(before, TALLY_EXACT);
    if (access("/proc/thread-self/children", R_OK) != 0)
        SKIP("this kernel does not list a thread's children");
    CHECK_EQ(quality_after_a_run(set), TALLY_ESTIMATED);
}

TEST(a_refused_event_does_not_cost_an_inheriting_set_its_children)
{
    struct worker child;

    need_direct_backend();
    int set = new_set(EVENTS(FAULTS));
    CHECK_OK(inherit(set));
    hire(&child, false, touch_pages, PAGES);
    CHECK_ERROR(PAPI_add_named_event(set, "perf::NODE-PREFETCH-MISSES"), PAPI_ENOEVNT);
    CHECK_OK(PAPI_start(set));
    let_finish(&child, 0);
    CHECK_FAULTS(read_first(set), PAGES);
}

static void dawdle(int set, void *pc, long long vector, void *context)
{
    (void)set, (void)pc, (void)vector, (void)context;
    usleep(1000);
}

TEST(children_stay_counted_while_their_parent_is_in_a_callback)
{
    struct worker child;

    need_direct_backend();
    int set = new_set(EVENTS(FAULTS));
    CHECK_OK(inherit(set));
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), PAGES / 2, 0, dawdle));
    hire(&child, false, touch_pages, 10 * PAGES);
    CHECK_OK(PAPI_start(set));
    CHECK_OK(usleep(30000));
    CHECK_EQ(write(child.go[1], "", 1), 1);
    while (read_first(set) < 9 * PAGES && pthread_kill(child.thread, 0) == 0 &&
           thread_cpu_ns() < 2000 * MILLISECOND)
        run_loop(100000);
    join_thread(child.thread);
    CHECK_RANGE(read_first(set), 10 * PAGES, 10 * PAGES + TASK_FAULTS);
}

TEST(process_granularity_counts_old_and_new_threads_but_no_children)
{
    struct worker older;
    int set = new_set(EVENTS(FAULTS, CPU_TIME));

    if (uses_emulation()) {
        CHECK_ERROR(set_granularity(set, PAPI_GRN_PROC), PAPI_EINVAL);
        return;
    }
    hire(&older, false, touch_pages, 4 * PAGES);
    CHECK_OK(set_granularity(set, PAPI_GRN_PROC));
    CHECK_OK(PAPI_start(set));
    touch_pages(PAGES);
    run_worker(false, touch_pages, 2 * PAGES);
    let_finish(&older, 0);
    run_worker(true, touch_pages, 8 * PAGES);
    CHECK_RANGE(read_first(set), 7 * PAGES, 7 * PAGES + 2 * TASK_FAULTS);
}

TEST(process_granularity_sums_instructions)
{
    struct worker older[3];

    need_emulated_pmu();
    need_direct_backend();
    init_library();
    CHECK_OK(PAPI_set_granularity(PAPI_GRN_PROC));
    CHECK_EQ(PAPI_get_opt(PAPI_DEFGRN, NULL), PAPI_GRN_PROC);
    for (int i = 0; i < LENGTH(older); i++)
        hire(&older[i], false, run_loop, PASSES);
    int set = new_set(EVENTS("PAPI_TOT_INS", "PAPI_TOT_CYC"));
    CHECK_OK(PAPI_start(set));
    for (int i = 0; i < LENGTH(older); i++)
        let_finish(&older[i], 0);
    run_worker(false, run_loop, PASSES);
    CHECK_RANGE(read_first(set), 8 * PASSES, 8 * PASSES + 4 * TASK_INSTRUCTIONS);
}

TEST(running_out_of_descriptors_for_a_process_leaves_the_set)
{
    struct worker older[4];
    int set = new_set(EVENTS(FAULTS));

    need_direct_backend();
    for (int i = 0; i < LENGTH(older); i++)
        hire(&older[i], false, touch_pages, 1);
    CHECK_OK(set_granularity(set, PAPI_GRN_PROC));
    leave_descriptors(2);
    CHECK_ERROR(PAPI_add_named_event(set, CPU_TIME), PAPI_ECOUNT);
    restore_descriptor_limit();
    CHECK_EQ(count_event_descriptors(), 5 + sanitizer_threads());
    CHECK_EQ(PAPI_num_events(set), 1);
    CHECK_FAULTS(least_count(set, touch_pages, PAGES), PAGES);
}

static void need_whole_cpus(int set)
{
    need_perf_event();
    int status = set_cpu(set, sched_getcpu());
    if (status == PAPI_ECMP && strcmp(expected_backend(), "perfctr") == 0)
        SKIP("the perfctr backend counts only threads");
    if (status == PAPI_EPERM) {
        CHECK_CONTAINS(tally_last_error(), "perf_event_paranoid=0");
        SKIP("this user may not count whole CPUs");
    }
    CHECK_OK(status);
}

static void move_to(int cpu)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    if (sched_setaffinity(0, sizeof cpus, &cpus) != 0)
        SKIP("this needs CPUs 0 and 1");
}

/* Others use the host's CPUs too, so only the guest gives upper bounds. */
TEST(cpus_count_singly_and_summed)
{
    int first = new_set(EVENTS(FAULTS)), current = empty_set(), all = new_set(EVENTS(FAULTS));

    move_to(1);
    need_whole_cpus(first);
    CHECK_OK(set_cpu(first, 0));
    CHECK_OK(set_granularity(current, PAPI_GRN_SYS));
    CHECK_OK(PAPI_add_named_event(current, FAULTS));
    CHECK_OK(set_granularity(all, PAPI_GRN_SYS_CPU));
    CHECK(PAPI_start(first) == PAPI_OK && PAPI_start(current) == PAPI_OK &&
          PAPI_start(all) == PAPI_OK);
    CHECK_EQ(state_of(first), PAPI_RUNNING | PAPI_CPU_ATTACHED);
    run_worker(true, touch_pages, 3 * PAGES);
    move_to(0);
    touch_pages(PAGES);
    long long others = uses_pmu() && sysconf(_SC_NPROCESSORS_ONLN) == 2 ? 2 * TASK_FAULTS : INT_MAX;
    CHECK_RANGE(read_first(first), PAGES, PAGES + others);
    CHECK_RANGE(read_first(current), 3 * PAGES, 3 * PAGES + others);
    CHECK_RANGE(read_first(all), 4 * PAGES, 4 * PAGES + others);
}

TEST(a_parked_set_gives_way_to_a_whole_cpu)
{
    long long values[MAX_TEST_EVENTS];
    enum tally_quality qualities[MAX_TEST_EVENTS];
    int size = instruction_counters(), parked = instruction_set(size);
    int attached = instruction_set(size), wide = instruction_set(size);

    need_whole_cpus(wide);
    CHECK_OK(PAPI_attach(attached, current_tid()));
    for (int set = attached; set <= wide; set++) {
        restart_often(parked);
        count_work(set, run_loop, 4 * PASSES, values);
        CHECK_OK(tally_read(set, values, qualities, NULL));
        CHECK_EQ(qualities[size - 1], TALLY_EXACT);
        CHECK_RANGE(values[size - 1], 8 * PASSES, 8 * PASSES + TASK_INSTRUCTIONS);
    }
}

TEST(contradictory_scopes_are_refused)
{
    int set = empty_set();

    CHECK_ERROR(set_granularity(set, PAPI_GRN_PROCG), PAPI_EINVAL);
    CHECK_ERROR(set_granularity(set, PAPI_GRN_THR | PAPI_GRN_PROC), PAPI_EINVAL);
    CHECK_ERROR(PAPI_set_granularity(0), PAPI_EINVAL);
    CHECK_ERROR(set_cpu(set, 1000000), PAPI_EINVAL);
    CHECK_OK(PAPI_attach(set, getpid()));
    CHECK_ERROR(set_cpu(set, sched_getcpu()), lacks_permission() ? PAPI_EPERM : PAPI_ECMP);
    CHECK_EQ(state_of(set), PAPI_STOPPED | PAPI_ATTACHED);
}
