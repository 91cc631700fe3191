/* The examples of docs/perfctr.md. */
#include "common.h"

static void work(void)
{
    run_loop(PASSES);
}

TEST(the_manuals_example_counts_instructions)
{
    need_emulated_pmu();

    struct vperfctr *self = vperfctr_open();
    struct vperfctr_control control = {.cpu_control = {.tsc_on = 1, .nractrs = 1}};
    struct perfctr_sum_ctrs sum;

    control.cpu_control.evntsel[0] = 0xC0 | PERFCTR_EVNTSEL_USER | PERFCTR_EVNTSEL_ENABLE;
    vperfctr_control(self, &control);
    work();
    vperfctr_read_ctrs(self, &sum); /* sum.pmc[0] has the instructions */
    CHECK_LOOP(sum.pmc[0], PASSES);
}

TEST(the_manuals_linux_counter_counts_faults)
{
    struct vperfctr *self = open_own();
    struct vperfctr_control control = {.cpu_control = {.tsc_on = 1, .nractrs = 1}};
    struct perfctr_cpu_control *cpu = &control.cpu_control;

    cpu->pmc_map[0] = PERFCTR_LINUX_COUNTER(0);
    cpu->evntsel[0] = PERFCTR_LINUX_EVNTSEL(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS) |
                      PERFCTR_EVNTSEL_USER | PERFCTR_EVNTSEL_ENABLE; /* or _KERNEL, _INTERRUPT */
    cpu->evntsel_high[0] = PERFCTR_LINUX_EVNTSEL_HIGH(PERF_COUNT_SW_PAGE_FAULTS);
    CHECK_EQ(vperfctr_control(self, &control), 0);
    touch_pages(PAGES);
    CHECK_FAULTS(vperfctr_read_pmc(self, 0), PAGES);
}
