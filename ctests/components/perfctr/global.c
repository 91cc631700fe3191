/* Programs that count whole CPUs. */
#include "common.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Keeps the test on one CPU, and gives a request for that one. */
static struct gperfctr_cpu_control request_here(const struct vperfctr_control *control)
{
    struct gperfctr_cpu_control request;
    cpu_set_t here;

    /* Old programs leave the reserved fields uninitialised. */
    memset(&request, 0xA5, sizeof request);
    request.cpu = sched_getcpu();
    request.cpu_control = control->cpu_control;
    CPU_ZERO(&here);
    CPU_SET(request.cpu, &here);
    CHECK_EQ(sched_setaffinity(0, sizeof here, &here), 0);
    return request;
}

static struct gperfctr *open_with(struct gperfctr_cpu_control *request)
{
    need_events();

    struct gperfctr *global = gperfctr_open();
    int set_up = gperfctr_control(global, request);
    if (set_up < 0 && errno == EPERM)
        SKIP("counting a CPU is forbidden");
    CHECK_EQ(set_up, 1);
    return global;
}

static struct perfctr_sum_ctrs sums_on(const struct gperfctr *global, unsigned cpu)
{
    struct gperfctr_cpu_state state = {.cpu = cpu};

    CHECK_EQ(gperfctr_read(global, &state), 0);
    CHECK_EQ(state.cpu_control.nractrs, 1);
    return state.sum;
}

TEST(counts_faults_and_time_on_every_cpu)
{
    struct vperfctr_control control = fault_control();
    struct gperfctr_cpu_control request = request_here(&control);
    struct gperfctr *global = open_with(&request);
    struct perfctr_cpus_info *info = gperfctr_cpus_info(global);
    const unsigned *words = (const unsigned *)info->cpus + 1;
    unsigned here = request.cpu;
    int cpus = 1;

    for (request.cpu = 0; request.cpu < 32 * info->cpus->nrwords; request.cpu++)
        if (request.cpu != here && words[request.cpu / 32] >> request.cpu % 32 & 1)
            CHECK_EQ(gperfctr_control(global, &request), ++cpus);
    free(info);
    touch_pages(PAGES);
    CHECK_EQ(sums_on(global, here).pmc[0], 0);
    CHECK_EQ(gperfctr_start(global, 1000000), cpus);
    touch_pages(PAGES);
    burn_cpu(10 * MILLISECOND);
    CHECK_EQ(gperfctr_stop(global), 0);

    struct perfctr_sum_ctrs sum = sums_on(global, here);
    CHECK_AT_LEAST(sum.pmc[0], PAGES);
    CHECK_AT_LEAST(ticks_to_ns(sum.tsc), 9 * MILLISECOND);
    CHECK_EQ(gperfctr_start(global, 0), 0);
    gperfctr_close(global);
    CHECK_EQ(count_event_descriptors(), 0);
}

TEST(counts_instructions_on_a_cpu)
{
    struct vperfctr_control control = {0};

    need_emulated_pmu();
    add_counter(&control, 0, ATOM_INSTRUCTIONS, 0);
    struct gperfctr_cpu_control request = request_here(&control);
    struct gperfctr *global = open_with(&request);
    CHECK_EQ(gperfctr_start(global, 0), 1);
    run_loop(PASSES);
    CHECK_RANGE(sums_on(global, request.cpu).pmc[0], 2 * PASSES, 2 * PASSES * 101 / 100);
}

TEST(global_and_virtual_use_exclude_each_other)
{
    struct vperfctr_control control = fault_control();
    struct gperfctr_cpu_control request = request_here(&control);
    struct gperfctr *global = open_with(&request);
    struct vperfctr *self = open_own(), *extra = open_extra();

    CHECK_FAILS(gperfctr_start(global, 0), EBUSY);
    CHECK_EQ(vperfctr_unlink(self), 0);
    CHECK_EQ(gperfctr_start(global, 0), 1);
    CHECK_FAILS(gperfctr_start(global, 0), EBUSY);
    CHECK_FAILS(gperfctr_control(global, &request), EBUSY);
    CHECK_NULL(vperfctr_open(), EBUSY);
    vperfctr_close(open_extra());
    CHECK_EQ(gperfctr_stop(global), 0);
    open_own();
    vperfctr_close(extra);
    vperfctr_close(self);
}

TEST(rejects_bad_global_requests)
{
    struct vperfctr_control control = {0};

    need_events();
    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, PAGES);
    struct gperfctr *global = gperfctr_open();
    struct gperfctr_cpu_control request = request_here(&control);
    struct gperfctr_cpu_state state = {.cpu = INT_MAX};
    CHECK_FAILS(gperfctr_control(global, &request), EPERM);
    request.cpu = INT_MAX;
    CHECK_FAILS(gperfctr_control(global, &request), EINVAL);
    CHECK_FAILS(gperfctr_read(global, &state), EINVAL);
    CHECK_FAILS(gperfctr_start(global, 9999), EINVAL);
}
