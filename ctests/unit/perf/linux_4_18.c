/* What the kernel of Enterprise Linux 8 may refuse costs a feature, and never a wrong number. */
#include "perf/user_read.h"
#include "support/sampling.h"
#include "support/test.h"
#include "unit/scripted_kernel.h"

#include <errno.h>
#include <libperfctr.h>
#include <stdlib.h>

enum { PAGES = 1000 };

static void use_linux_4_18(void)
{
    use_scripted_kernel();
    kernel_script.is_linux_4_18 = true;
    init_library();
}

static void touch(void *unused)
{
    (void)unused;
    touch_pages(PAGES);
}

static long long read_first_as(int set, enum tally_quality expected)
{
    long long values[MAX_TEST_EVENTS];
    enum tally_quality qualities[MAX_TEST_EVENTS];

    CHECK_OK(tally_read(set, values, qualities, NULL));
    CHECK_EQ(qualities[0], expected);
    return values[0];
}

TEST(the_longer_attributes_are_taken)
{
    use_linux_4_18();
    int set = new_set(EVENTS(FAULTS, "PAPI_TOT_INS"));

    CHECK_AT_LEAST(scripted_event(PERF_COUNT_HW_INSTRUCTIONS)->attr.size, PERF_ATTR_SIZE_VER5 + 1);
    CHECK_OK(PAPI_start(set));
    touch_pages(PAGES);
    CHECK_FAULTS(read_first_as(set, TALLY_EXACT), PAGES);
    CHECK_EQ(kernel_script.refusals, 0);
}

TEST(inheritance_needs_nothing_newer)
{
    use_linux_4_18();
    int set = new_set(EVENTS(FAULTS));
    PAPI_option_t inherit = {.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}};

    CHECK_OK(PAPI_set_opt(PAPI_INHERIT, &inherit));
    CHECK_OK(PAPI_start(set));
    run_in_thread(touch, NULL);
    CHECK_FAULTS(read_first_as(set, TALLY_EXACT), PAGES);
    CHECK_EQ(kernel_script.refusals, 0);
}

TEST(cgroup_switches_are_refused_and_the_set_counts_on)
{
    use_linux_4_18();
    int set = new_set(EVENTS(FAULTS));

    CHECK_ERROR(PAPI_query_named_event("perf::CGROUP-SWITCHES"), PAPI_ENOEVNT);
    CHECK_ERROR(PAPI_add_named_event(set, "perf::CGROUP-SWITCHES"), PAPI_ENOEVNT);
    CHECK_CONTAINS(tally_last_error(), "this kernel lacks the event");
    CHECK_EQ(PAPI_num_events(set), 1);
    CHECK_OK(PAPI_start(set));
    touch_pages(PAGES);
    CHECK_FAULTS(read_first_as(set, TALLY_EXACT), PAGES);
}

/* To open the events without the flag would count the next program too. */
TEST(perfctr_refuses_to_end_at_an_exec_and_counts_otherwise)
{
    struct vperfctr_control control = {.flags = VPERFCTR_CONTROL_CLOEXEC, .cpu_control.tsc_on = 1};
    struct perfctr_sum_ctrs sum;

    use_linux_4_18();
    struct vperfctr *self = vperfctr_open();
    CHECK(self != NULL);
    CHECK_EQ(vperfctr_control(self, &control), -1);
    CHECK_EQ(errno, EINVAL);
    CHECK_AT_LEAST(kernel_script.refusals, 1);
    CHECK_EQ(vperfctr_is_running(self), 0);
    control.flags = 0;
    CHECK_OK(vperfctr_control(self, &control));
    stay_busy(MILLISECOND);
    CHECK_OK(vperfctr_read_ctrs(self, &sum));
    CHECK_AT_LEAST(sum.tsc, 1);
}

static struct {
    long long samples, losses;
} told;

static void add_up(void *unused, const struct tally_record *const *records, int count)
{
    (void)unused;
    for (int i = 0; i < count; i++) {
        told.samples += records[i]->kind == TALLY_RECORD_SAMPLE;
        if (records[i]->kind == TALLY_RECORD_LOSS)
            told.losses += records[i]->as.loss.records;
    }
}

/* It takes every fault, into a buffer for far fewer than PAGES. */
static int open_small_sampler(struct tally_sampler **sampler)
{
    static const unsigned long long period = 1;
    const struct tally_sampler_options options = {
        .size = sizeof options, .format = add_up, .periods = &period, .buffer_pages = 1};

    return tally_sampler_open(new_set(EVENTS(FAULTS)), &options, sampler);
}

TEST(losses_are_told_by_the_next_record_without_their_counter)
{
    struct tally_sampler *sampler;

    use_linux_4_18();
    CHECK_OK(open_small_sampler(&sampler));
    CHECK_EQ(kernel_script.refusals, 1);
    touch_pages(2 * PAGES);
    CHECK_EQ(tally_sampler_drain(sampler, 0), 1);
    touch_pages(1);
    CHECK_OK(tally_sampler_close(sampler));
    CHECK_AT_LEAST(told.losses, 1);
    CHECK_FAULTS(told.samples + told.losses, 2 * PAGES + 1);
}

TEST(losses_at_the_very_end_get_a_notice)
{
    struct tally_sampler *sampler;

    unsetenv("TALLY_QUIET");
    capture_stderr();
    use_linux_4_18();
    CHECK_OK(open_small_sampler(&sampler));
    CHECK_OK(tally_sampler_close(sampler));
    CHECK_TEXT(captured_stderr(), "");
    CHECK_OK(open_small_sampler(&sampler));
    touch_pages(2 * PAGES);
    CHECK_OK(tally_sampler_close(sampler));
    CHECK_CONTAINS(captured_stderr(), "how many more were lost");
}

/* To open the events without inherit_thread would sample child processes too. */
TEST(a_sampler_for_a_process_is_refused)
{
    struct tally_sampler *sampler;

    use_linux_4_18();
    CHECK_OK(PAPI_set_granularity(PAPI_GRN_PROC));
    CHECK_ERROR(open_small_sampler(&sampler), PAPI_ENOSUPP);
    CHECK_CONTAINS(tally_last_error(), "Linux 5.13");
    CHECK_EQ(told.samples, 0);
}

TEST(a_process_count_that_takes_in_children_is_an_estimate)
{
    use_linux_4_18();
    CHECK_OK(PAPI_set_granularity(PAPI_GRN_PROC));
    int set = new_set(EVENTS(FAULTS));

    CHECK_OK(PAPI_start(set));
    run_in_thread(touch, NULL);
    run_in_fork(touch, NULL);
    CHECK_AT_LEAST(read_first_as(set, TALLY_ESTIMATED), 2 * PAGES);
}
