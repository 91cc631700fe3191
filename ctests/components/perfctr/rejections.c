/* Controls and arguments that are refused. */
#include "common.h"

#include <signal.h>
#include <sys/syscall.h>

/* A rejected control stops what ran, and keeps its sums. */
static void check_rejected(struct vperfctr_control *control, int error)
{
    struct vperfctr *self = open_extra();
    struct vperfctr_control good = fault_control();

    CHECK_EQ(vperfctr_control(self, &good), 0);
    touch_pages(PAGES);
    CHECK_FAILS(vperfctr_control(self, control), error);
    CHECK_EQ(vperfctr_is_running(self), 0);
    touch_pages(PAGES);
    CHECK_FAULTS(sums_of(self).pmc[0], PAGES);
    vperfctr_close(self);
    CHECK_EQ(count_event_descriptors(), 0);
    CHECK_EQ(count_event_mappings(), 0);
}

/* Spoils a control that has an a-mode slot and an i-mode slot. */
#define CHECK_REJECTED(change, error)                                                              \
    do {                                                                                           \
        struct vperfctr_control control = fault_control();                                         \
        add_software(&control, PERF_COUNT_SW_PAGE_FAULTS_MIN, PAGES);                              \
        control.change;                                                                            \
        check_rejected(&control, error);                                                           \
    } while (0)

TEST(rejects_bad_counters)
{
    CHECK_REJECTED(cpu_control.nractrs = 19, EINVAL);
    CHECK_REJECTED(cpu_control.nrictrs = UINT_MAX, EINVAL);
    CHECK_REJECTED(cpu_control.pmc_map[0] = 18, EINVAL);
    CHECK_REJECTED(cpu_control.pmc_map[0] = FIXED_INSTRUCTIONS + 3, EINVAL);
    CHECK_REJECTED(cpu_control.pmc_map[0] = PERFCTR_LINUX_COUNTER(18), EINVAL);
    CHECK_REJECTED(cpu_control.pmc_map[0] = PERFCTR_LINUX_COUNTER(1), EINVAL);
}

TEST(rejects_bad_event_selects)
{
    CHECK_REJECTED(cpu_control.evntsel[0] ^= PERFCTR_EVNTSEL_ENABLE, EINVAL);
    CHECK_REJECTED(cpu_control.evntsel[0] ^= PERFCTR_EVNTSEL_USER, EINVAL);
    CHECK_REJECTED(cpu_control.evntsel[0] ^= PERFCTR_EVNTSEL_INTERRUPT, EINVAL);
    CHECK_REJECTED(cpu_control.evntsel[1] ^= PERFCTR_EVNTSEL_INTERRUPT, EINVAL);
    CHECK_REJECTED(cpu_control.evntsel[0] |= 1 << 19, EPERM);
    CHECK_REJECTED(cpu_control.evntsel[0] |= 1 << 21, EPERM);
    CHECK_REJECTED(cpu_control.evntsel[0] |= 0xFFFF, EINVAL);
    CHECK_REJECTED(cpu_control.evntsel_high[0] = PERFCTR_LINUX_EVNTSEL_HIGH(1 << 20), EINVAL);
    CHECK_REJECTED(cpu_control.ireset[1] = 0, EINVAL);
    CHECK_REJECTED(si_signo = NSIG, EINVAL);
}

TEST(rejects_hardware_events_without_a_pmu)
{
    struct vperfctr_control old = {0}, own = {0};

    need_perf_event();
    need_no_pmu();
    add_counter(&old, 0, ATOM_INSTRUCTIONS, 0);
    check_rejected(&old, EINVAL);
    add_counter(&own, PERFCTR_LINUX_COUNTER(0),
                PERFCTR_LINUX_EVNTSEL(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS), 0);
    check_rejected(&own, EINVAL);
}

TEST(rejects_the_codes_of_one_old_model)
{
    enum { CORE2_X87_OPERATIONS = 0xFEC1 };
    struct vperfctr_control control = {0};

    need_pmu();
    add_counter(&control, 0, CORE2_X87_OPERATIONS, 0);
    check_rejected(&control, EINVAL);
}

TEST(rejects_more_events_than_the_pmu_has_counters)
{
    struct vperfctr_control control = {0};

    for (int slot = 0, counters = instruction_counters(); slot <= counters; slot++)
        add_counter(&control, PERFCTR_LINUX_COUNTER(slot),
                    PERFCTR_LINUX_EVNTSEL(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS), 0);
    check_rejected(&control, ENOSPC);
    CHECK_FAILS(vperfctr_control(open_own(), &control), ENOSPC);
}

TEST(rejects_kernel_mode_without_permission)
{
    become_unprivileged();
    if (may_count_kernel())
        SKIP("every user may count kernel mode");
    CHECK_REJECTED(cpu_control.evntsel[0] |= PERFCTR_EVNTSEL_KERNEL, EPERM);
}

TEST(running_out_of_descriptors_leaks_none)
{
    struct vperfctr *self = open_own();
    struct vperfctr_control control = fault_control();

    leave_descriptors(1);
    CHECK_FAILS(vperfctr_control(self, &control), EMFILE);
    restore_descriptor_limit();
    CHECK_EQ(count_event_descriptors(), 0);
    CHECK_EQ(vperfctr_control(self, &control), 0);
}

TEST(a_kernel_without_perf_event_looks_like_a_missing_driver)
{
    deny_system_call(SYS_perf_event_open, ENOSYS);
    CHECK_NULL(vperfctr_open(), ENOENT);
    CHECK_NULL(gperfctr_open(), ENOENT);
    CHECK_FAILS(_vperfctr_open(0), ENOENT);
}

TEST(rejects_bad_arguments)
{
    struct vperfctr *self = open_own();
    struct perfctr_sum_ctrs sum;

    CHECK_FAILS(vperfctr_control(self, NULL), EFAULT);
    CHECK_FAILS(vperfctr_read_ctrs(self, NULL), EFAULT);
    CHECK_FAILS(vperfctr_read_ctrs(NULL, &sum), EFAULT);
    CHECK_FAILS(vperfctr_read_pmc(self, PERFCTR_MAX_COUNTERS), EINVAL);
    CHECK_FAILS(vperfctr_iresume(self), EPERM);
}
