/* Kernels and PMUs that lack something. Each hardware event here really counts page faults. */
#include "support/sampling.h"
#include "support/test.h"
#include "unit/scripted_kernel.h"

#include <errno.h>
#include <stdlib.h>

enum { PAGES = 1000 };

TEST(a_timer_takes_over_where_the_pmu_has_no_interrupt)
{
    use_scripted_kernel();
    kernel_script = (struct kernel_script){.has_no_interrupt = true, .mmap_error = EPERM};
    int set = sampled_set(EVENTS("PAPI_TOT_INS"), 100, 0);

    CHECK_OK(PAPI_start(set));
    touch_pages(PAGES + 20);
    stay_busy(50 * MILLISECOND);
    CHECK_EQ(samples.total, PAGES / 100);
    CHECK_FAULTS(read_first(set), PAGES + 20);
}

static void touch_in_thread(void *unused)
{
    (void)unused;
    touch_pages(PAGES);
}

TEST(an_old_kernel_counts_a_process_event_by_event)
{
    long long values[2];

    use_scripted_kernel();
    kernel_script.is_old = true;
    unsetenv("TALLY_QUIET");
    capture_stderr();
    init_library();
    CHECK_OK(PAPI_set_granularity(PAPI_GRN_PROC));
    int set = new_set(EVENTS("PAPI_TOT_INS", "PAPI_TOT_CYC"));
    CHECK_EQ(scripted_event(PERF_COUNT_HW_CPU_CYCLES)->leader, -1);
    CHECK_OK(PAPI_start(set));
    run_in_thread(touch_in_thread, NULL);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_FAULTS(values[0], PAGES);
    CHECK_FAULTS(values[1], PAGES);
    CHECK_EQ(count_occurrences(captured_stderr(), "child processes too"), 1);
}
