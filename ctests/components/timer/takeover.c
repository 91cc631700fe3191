/* The timer component where perf_event_open is blocked. */
#include "support/test.h"
#include "support/trees.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static void check_timer_takes_over(int error, const char *reason)
{
    long long values[3];

    unsetenv("TALLY_BACKEND");
    deny_system_call(SYS_perf_event_open, error);
    int set = new_set(EVENTS(FAULTS, SWITCHES, "PAPI_TOT_CYC"));
    CHECK_TEXT(PAPI_get_component_info(0)->name, "timer");
    const PAPI_component_info_t *blocked =
        PAPI_get_component_info(PAPI_get_component_index("perf_event"));
    CHECK(blocked->disabled);
    CHECK_CONTAINS(blocked->disabled_reason, reason);
    CHECK_EQ(least_count(set, touch_pages, 500), 500);
    count_work(set, sleep_times, 10, values);
    CHECK_AT_LEAST(values[1], 10);
    CHECK_AT_LEAST(values[2], 1);
    CHECK(PAPI_add_event(set, PAPI_TOT_INS) < 0);
    CHECK_CONTAINS(tally_last_error(), reason);
}

TEST(timer_takes_over_in_a_container)
{
    check_timer_takes_over(EPERM, "seccomp");
}

TEST(timer_takes_over_on_a_kernel_without_perf_event)
{
    check_timer_takes_over(ENOSYS, "perf_event_open");
}

#define CHECK_NAMES_SETTING(call, code)                                                            \
    (CHECK_ERROR(call, code), CHECK_CONTAINS(tally_last_error(), "perf_event_paranoid is 4"))

static int set_under_paranoid_level(const char *pmu)
{
    use_tree(
        EVENTS("/proc/sys/kernel/perf_event_paranoid=4", "/sys/devices/system/cpu/online=0", pmu));
    unsetenv("TALLY_BACKEND");
    deny_system_call(SYS_perf_event_open, EACCES);
    return new_set(EVENTS(FAULTS));
}

TEST(what_the_paranoid_level_forbids_names_it)
{
    int set = set_under_paranoid_level("cpu/type=4");

    CHECK_NAMES_SETTING(PAPI_add_event(set, PAPI_TOT_INS), PAPI_EPERM);
    CHECK_NAMES_SETTING(PAPI_query_event(PAPI_BR_INS), PAPI_EPERM);
    for (const char *const *name = EVENTS("perf::CYCLES", "r00c0", "migrations", "faults:k"); *name;
         name++)
        CHECK_NAMES_SETTING(PAPI_add_named_event(set, *name), PAPI_EPERM);
    CHECK_NAMES_SETTING(PAPI_set_granularity(PAPI_GRN_SYS), PAPI_EPERM);
    CHECK_NAMES_SETTING(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){.cpu = {set, 0}}),
                        PAPI_EPERM);
    CHECK_NAMES_SETTING(
        PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}),
        PAPI_EPERM);
    CHECK_ERROR(PAPI_add_named_event(set, "NO_SUCH_EVENT"), PAPI_ENOEVNT);
    CHECK_OK(PAPI_add_event(set, PAPI_TOT_CYC));
}

TEST(with_no_pmu_the_paranoid_level_is_not_the_only_cause)
{
    int set = set_under_paranoid_level("software/type=1");

    CHECK_NAMES_SETTING(PAPI_add_event(set, PAPI_TOT_INS), PAPI_ENOEVNT);
}

TEST(forced_perf_event_fails_instead)
{
    setenv("TALLY_BACKEND", "perf_event", 1);
    deny_system_call(SYS_perf_event_open, EPERM);
    CHECK_ERROR(PAPI_library_init(PAPI_VER_CURRENT), PAPI_EPERM);
    CHECK_CONTAINS(tally_last_error(), "seccomp");
    CHECK_EQ(PAPI_is_initialized(), PAPI_NOT_INITED);
}

TEST(timer_needs_no_descriptor)
{
    setenv("TALLY_BACKEND", "timer", 1);
    leave_descriptors(0);
    CHECK_EQ(least_count(new_set(EVENTS(FAULTS, CPU_TIME, SWITCHES)), touch_pages, 20), 20);
}

TEST(timer_refuses_to_leave_out_user_mode)
{
    setenv("TALLY_BACKEND", "timer", 1);
    int set = new_set(EVENTS(FAULTS));
    CHECK_ERROR(PAPI_add_named_event(set, MINOR_FAULTS ":k"), PAPI_EATTR);
    CHECK_ERROR(PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){.domain = {0, set, PAPI_DOM_KERNEL}}),
                PAPI_EINVAL_DOM);
    CHECK_EQ(least_count(set, touch_pages, 20), 20);
}

static void read_faults(void *set)
{
    CHECK_FAULTS(read_first(*(int *)set), 200);
}

/* Another thread's faults come from /proc, in a line that begins with the thread's name. */
TEST(odd_thread_name_does_not_confuse_the_reading)
{
    setenv("TALLY_BACKEND", "timer", 1);
    prctl(PR_SET_NAME, "a) 1 2\n(3) 4 ");
    int set = new_set(EVENTS(FAULTS));
    CHECK_OK(PAPI_start(set));
    touch_pages(200);
    run_in_thread(read_faults, &set);
}
