/* Programs that count their own thread. */
#include "common.h"

#include <sys/syscall.h>
#include <unistd.h>

static struct vperfctr_control instructions_and_cycles(void)
{
    struct vperfctr_control control = {0};

    add_counter(&control, 0, ATOM_INSTRUCTIONS, 0);
    add_counter(&control, 1, ATOM_CYCLES, 0);
    return control;
}

TEST(counts_faults_and_cpu_time)
{
    struct vperfctr *self = open_own();
    struct vperfctr_control control = fault_control();

    CHECK_EQ(vperfctr_is_running(self), 0);
    CHECK_EQ(vperfctr_control(self, &control), 0);
    CHECK_EQ(vperfctr_is_running(self), 1);
    touch_pages(PAGES);
    CHECK_FAULTS(vperfctr_read_pmc(self, 0), PAGES);
    burn_cpu(20 * MILLISECOND);

    unsigned long long running = vperfctr_read_tsc(self);
    CHECK_AT_LEAST(ticks_to_ns(running), 19 * MILLISECOND);
    CHECK_EQ(vperfctr_stop(self), 0);
    unsigned long long stopped = sums_of(self).tsc;
    CHECK_AT_LEAST(stopped, running);
    burn_cpu(MILLISECOND);
    CHECK_EQ(vperfctr_read_tsc(self), stopped);
}

TEST(counts_instructions_and_cycles)
{
    need_emulated_pmu();

    struct vperfctr *self = open_own();
    struct vperfctr_control control = instructions_and_cycles();
    add_counter(&control, FIXED_INSTRUCTIONS, 0, 0);
    add_counter(&control, FIXED_CYCLES, 0, 0);
    for (int round = 0; round < 2; round++) {
        CHECK_EQ(vperfctr_control(self, &control), 0);
        run_loop(PASSES);
        struct perfctr_sum_ctrs sum = sums_of(self);
        CHECK_LOOP(sum.pmc[0], PASSES);
        CHECK_LOOP(sum.pmc[2], PASSES);
        CHECK_AT_LEAST(sum.pmc[1], PASSES);
        CHECK_AT_LEAST(sum.pmc[3], PASSES);
    }
}

TEST(preserve_chooses_the_sums_that_carry_on)
{
    struct vperfctr *self = open_own();
    struct vperfctr_control control = fault_control(), stored;
    struct perfctr_sum_ctrs sum;

    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS_MIN, 0);
    CHECK_EQ(vperfctr_control(self, &control), 0);
    touch_pages(PAGES);
    CHECK_EQ(vperfctr_stop(self), 0);
    touch_pages(PAGES);
    CHECK_EQ(vperfctr_read_state(self, &sum, &stored), 0);
    CHECK_EQ(stored.cpu_control.nractrs, 0);
    CHECK_FAULTS(sum.pmc[0], PAGES);

    unsigned long long ticks = sum.tsc;
    control.preserve = 2;
    CHECK_EQ(vperfctr_control(self, &control), 0);
    touch_pages(PAGES);
    CHECK_EQ(vperfctr_read_state(self, &sum, &stored), 0);
    CHECK_FAULTS(sum.pmc[0], PAGES);
    CHECK_FAULTS(sum.pmc[1], 2 * PAGES);
    CHECK(sum.tsc > ticks);
    CHECK_EQ(stored.preserve, 0);
    CHECK_EQ(stored.cpu_control.evntsel[1], control.cpu_control.evntsel[1]);

    /* This one needs new events. */
    control.cpu_control.tsc_on = 0;
    CHECK_EQ(vperfctr_control(self, &control), 0);
    touch_pages(PAGES);
    CHECK_FAULTS(vperfctr_read_pmc(self, 0), PAGES);
    CHECK_FAULTS(vperfctr_read_pmc(self, 1), 3 * PAGES);
    CHECK_EQ(vperfctr_read_tsc(self), 0);
}

TEST(resuming_opens_nothing)
{
    struct vperfctr *self = open_extra();
    struct vperfctr_control control = fault_control();

    control.preserve = ~0U;
    CHECK_EQ(vperfctr_control(self, &control), 0);
    deny_system_call(SYS_perf_event_open, ENOSYS);
    for (int round = 0; round < 3; round++) {
        CHECK_EQ(vperfctr_stop(self), 0);
        touch_pages(PAGES);
        CHECK_EQ(vperfctr_control(self, &control), 0);
        touch_pages(PAGES);
    }
    CHECK_FAULTS(sums_of(self).pmc[0], 3 * PAGES);
    vperfctr_close(self);
}

TEST(counting_outlives_the_handle_until_unlinked)
{
    int descriptors = count_descriptors();
    struct vperfctr *self = open_own();
    struct vperfctr_control control = fault_control();

    CHECK_NULL(vperfctr_open(), EEXIST);
    CHECK_NULL(vperfctr_open_mode(1), EINVAL);
    CHECK_EQ(vperfctr_control(self, &control), 0);
    vperfctr_close(self);
    touch_pages(PAGES);
    self = vperfctr_open_mode(0);
    CHECK_EQ(vperfctr_unlink(self), 0);
    CHECK_EQ(vperfctr_unlink(self), 0);
    touch_pages(PAGES);
    CHECK_FAULTS(sums_of(self).pmc[0], PAGES);
    CHECK_EQ(vperfctr_is_running(self), 0);
    CHECK_FAILS(vperfctr_control(self, &control), ESRCH);
    CHECK_NULL(vperfctr_open_mode(0), EINVAL);
    vperfctr_close(self);
    CHECK_EQ(count_descriptors(), descriptors);
    CHECK_EQ(count_event_mappings(), 0);
    open_own();
}

static void close_in_child(void *extra)
{
    CHECK_NULL(vperfctr_open_mode(0), EINVAL);
    CHECK_FAILS(vperfctr_stop(extra), ESRCH);
    sums_of(extra);
    vperfctr_close(extra);
    CHECK_EQ(count_event_descriptors(), 0);
    open_own();
}

TEST(an_extra_perfctr_belongs_to_its_handle)
{
    int descriptors = count_descriptors();
    struct vperfctr *extra = open_extra();
    struct vperfctr_control control = fault_control();

    CHECK_EQ(vperfctr_control(extra, &control), 0);
    CHECK_EQ(count_descriptors(), descriptors + 2);
    CHECK_NULL(vperfctr_open_mode(0), EINVAL);
    struct vperfctr *own = open_own();
    CHECK_EQ(vperfctr_control(own, &control), 0);
    vperfctr_close(own);
    run_in_fork(close_in_child, extra);

    unsigned long long before = sums_of(extra).pmc[0];
    touch_pages(PAGES);
    CHECK_FAULTS(sums_of(extra).pmc[0] - before, PAGES);
    vperfctr_close(extra);
    CHECK_EQ(count_descriptors(), descriptors + 2);
}

static void count_and_end(void *handle)
{
    struct vperfctr_control control = fault_control();
    struct vperfctr *self = open_own();

    CHECK_EQ(vperfctr_control(self, &control), 0);
    touch_pages(PAGES);
    *(struct vperfctr **)handle = self;
}

TEST(sums_outlive_their_thread)
{
    struct vperfctr *ended;

    need_events();
    run_in_thread(count_and_end, &ended);
    CHECK_FAULTS(sums_of(ended).pmc[0], PAGES);
    CHECK_FAILS(vperfctr_stop(ended), ESRCH);
    CHECK_EQ(count_event_descriptors(), 0);
    vperfctr_close(ended);
}

static void read_from_outside(void *self)
{
    run_loop(10 * PASSES);
    CHECK_RANGE(sums_of(self).pmc[0], 2 * PASSES, 3 * PASSES);
}

TEST(another_thread_can_read)
{
    need_emulated_pmu();

    struct vperfctr *self = open_extra();
    struct vperfctr_control control = instructions_and_cycles();
    CHECK_EQ(vperfctr_control(self, &control), 0);
    run_loop(PASSES);
    run_in_thread(read_from_outside, self);
}

TEST(reads_need_no_system_call)
{
    need_emulated_pmu();
    need_user_reads();

    struct vperfctr *plain = open_extra(), *timed = open_own();
    struct vperfctr_control control = instructions_and_cycles();
    CHECK_EQ(vperfctr_control(plain, &control), 0);
    control.cpu_control.tsc_on = 1;
    CHECK_EQ(vperfctr_control(timed, &control), 0);
    long long ticks_in_a_second = (1LL << 30) * 1000 / (ticks_to_ns(1 << 30) / MILLISECOND);
    deny_system_call(SYS_read, EIO);

    long long began = thread_cpu_ns();
    struct perfctr_sum_ctrs plain_before = sums_of(plain), timed_before = sums_of(timed);
    run_loop(PASSES);
    struct perfctr_sum_ctrs plain_after = sums_of(plain), timed_after = sums_of(timed);
    long long ticks = (thread_cpu_ns() - began) * ticks_in_a_second / (1000 * MILLISECOND);
    CHECK_LOOP(plain_after.pmc[0] - plain_before.pmc[0], PASSES);
    CHECK_LOOP(timed_after.pmc[0] - timed_before.pmc[0], PASSES);
    CHECK_RANGE(timed_after.tsc - timed_before.tsc, ticks * 9 / 10, ticks * 11 / 10);
}

TEST(a_read_adds_few_instructions)
{
    /* Two arguments and the call, which goes through the linkage table. */
    enum { BUDGET = 85, CALL = 7 };
    struct perfctr_sum_ctrs first, second;

    need_emulated_pmu();
    need_user_reads();
    struct vperfctr *self = open_extra();
    struct vperfctr_control control = instructions_and_cycles();
    CHECK_EQ(vperfctr_control(self, &control), 0);
    long long least = LLONG_MAX;
    for (int round = 0; round < 5; round++) {
        vperfctr_read_ctrs(self, &first);
        vperfctr_read_ctrs(self, &second);
        if ((long long)(second.pmc[0] - first.pmc[0]) < least)
            least = second.pmc[0] - first.pmc[0];
    }
    CHECK_RANGE(least - CALL, 1, BUDGET);
}

TEST(a_counter_that_lost_the_pmu_gives_no_count)
{
    need_emulated_pmu();

    struct vperfctr *self = open_extra();
    struct vperfctr_control control = instructions_and_cycles();
    struct perfctr_sum_ctrs sum;
    CHECK_EQ(vperfctr_control(self, &control), 0);
    struct hog hog = hog_counters(0);
    run_loop(PASSES);
    CHECK_FAILS(vperfctr_read_ctrs(self, &sum), EBUSY);
    release_counters(&hog);
    sleep_times(2);
    CHECK_FAILS(vperfctr_read_ctrs(self, &sum), EBUSY);

    control.preserve = 1;
    CHECK_EQ(vperfctr_control(self, &control), 0);
    CHECK_FAILS(vperfctr_read_ctrs(self, &sum), EBUSY);
    control.preserve = 0;
    CHECK_EQ(vperfctr_control(self, &control), 0);
    run_loop(PASSES);
    CHECK_LOOP(sums_of(self).pmc[0], PASSES);
}
