/* perf's ways to write an event, on this machine's own kernel. */
#include "support/test.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PASSES = 1000000 };

TEST(blanks_and_case_inside_a_name_do_not_matter)
{
    CHECK_FAULTS(least_count(new_set(EVENTS(" Page-Faults : u ")), touch_pages, 500), 500);
    CHECK_EQ(code_of("papi_tot _cyc"), PAPI_TOT_CYC);
}

static void check_qualifiers(const char *event, void (*work)(long long), long long amount,
                             long long expected, long long strays)
{
    static const char *const qualifiers[] = {
        "u=y",        "U=T:k=n",       "k=0",       "mh",
        "mh=1",       "mg=0",          "mg:mh",     "mg=0:mh=0",
        "period=100", "period=0x10:u", "freq=1000", "excl",
        "excl=0",     "pinned",        "PINNED=1",  "u=1:k=0:period=7:excl=0:mg=0:mh=1:pinned=0"};
    char name[PAPI_MAX_STR_LEN];

    for (int i = 0; i < LENGTH(qualifiers); i++) {
        snprintf(name, sizeof name, "%s:%s", event, qualifiers[i]);
        int set = new_set(EVENTS(name));
        CHECK_RANGE(least_count(set, work, amount), expected, expected + strays);
        CHECK_OK(PAPI_cleanup_eventset(set));
    }
}

TEST(libpfms_qualifiers_leave_a_software_count_right)
{
    static const char *const wrong[] = {":u=2",       ":period", ":period=x", ":cpu",
                                        ":precise=4", ":u=0",    ":excl="};
    char name[PAPI_MAX_STR_LEN];

    check_qualifiers(FAULTS, touch_pages, 200, 200, STRAY_FAULTS);
    for (int i = 0; i < LENGTH(wrong); i++) {
        snprintf(name, sizeof name, FAULTS "%s", wrong[i]);
        CHECK(PAPI_add_named_event(empty_set(), name) < 0);
    }
}

TEST(libpfms_qualifiers_leave_a_hardware_count_right)
{
    need_emulated_pmu();
    need_direct_backend();
    need_libpfm();
    check_qualifiers("perf::INSTRUCTIONS", run_loop, PASSES, 2LL * PASSES, STRAY_INSTRUCTIONS);
    CHECK_OK(PAPI_query_named_event("perf::INSTRUCTIONS:precise=1:hw_smpl"));
    if (PAPI_query_named_event("ix86arch::INSTRUCTION_RETIRED") != PAPI_OK)
        return;
    check_qualifiers("ix86arch::INSTRUCTION_RETIRED", run_loop, PASSES, 2LL * PASSES,
                     STRAY_INSTRUCTIONS);
    CHECK_OK(PAPI_query_named_event("ix86arch::INSTRUCTION_RETIRED:c=1:i:e=0:period=9:mh"));
}

TEST(a_misspelt_name_gets_a_suggestion)
{
    static const char *const cases[][2] = {
        {"PAPI_TOT_INSS", "did you mean PAPI_TOT_INS?"},
        {"tot_cyc", "did you mean PAPI_TOT_CYC?"},
        {"instrcutions", "did you mean perf::INSTRUCTIONS?"},
        {"perf::PAGE_FAULT", "did you mean perf::PAGE-FAULTS?"},
    };
    int code;

    init_library();
    for (int i = 0; i < LENGTH(cases); i++) {
        CHECK_ERROR(PAPI_event_name_to_code(cases[i][0], &code), PAPI_ENOEVNT);
        CHECK_CONTAINS(tally_last_error(), cases[i][1]);
    }
    CHECK_ERROR(PAPI_event_name_to_code("xyzzy", &code), PAPI_ENOEVNT);
    CHECK(!strstr(tally_last_error(), "did you mean"));
}

TEST(raw_and_sysfs_spellings_count_the_loop)
{
    static const char *const on_x86[] = {
        "rc0", "r00c0:u", "cpu/instructions/u", "cpu/event=0xc0/", "cpu/event=0xc0,umask=0/", NULL};
    static const char *const on_arm[] = {"r8",
                                         "instructions:u",
                                         "inst_retired",
                                         "armv8_pmuv3/inst_retired/u",
                                         "armv8_pmuv3/event=0x08/",
                                         "cpu/event=8/",
                                         NULL};

    need_emulated_pmu();
    for (const char *const *name = is_x86_guest() ? on_x86 : on_arm; *name; name++)
        CHECK_RANGE(least_count(new_set(EVENTS(*name)), run_loop, PASSES), 2 * PASSES,
                    2 * PASSES + 3 * STRAY_INSTRUCTIONS);
}

TEST(a_common_event_that_the_pmu_lacks_is_unavailable)
{
    need_emulated_pmu();
    if (is_x86_guest())
        SKIP("only Arm's PMUs list the events that they have");
    init_library();
    CHECK_ERROR(PAPI_query_named_event("r03"), PAPI_ENOEVNT);
    CHECK_CONTAINS(tally_last_error(), "does not implement");
    CHECK_ERROR(PAPI_query_named_event("L1D_CACHE_REFILL"), PAPI_ENOEVNT);
    CHECK_ERROR(PAPI_query_event(PAPI_L1_DCM), PAPI_ENOEVNT);
}

static void write_nothing(long long times)
{
    int fd = open("/dev/null", O_WRONLY);

    while (times--)
        CHECK_EQ(write(fd, "", 1), 1);
    close(fd);
}

TEST(a_tracepoint_counts_system_calls)
{
    need_direct_backend();
    if (!may_count_kernel() ||
        access("/sys/kernel/tracing/events/syscalls/sys_enter_write/id", R_OK) != 0)
        SKIP("this user cannot reach the system-call tracepoints");
    CHECK_EQ(least_count(new_set(EVENTS("Syscalls:Sys_Enter_Write")), write_nothing, 25), 25);
}

TEST(the_msr_pmu_counts_the_time_stamp_counter)
{
    long long values[2];

    need_direct_backend();
    if (!may_count_kernel() || access("/sys/bus/event_source/devices/msr/events/tsc", R_OK) != 0)
        SKIP("this user has no msr PMU");
    count_work(new_set(EVENTS("msr/tsc/", CPU_TIME)), burn_cpu, 20 * MILLISECOND, values);
    /* Between 0.5 and 8 ticks a nanosecond. */
    CHECK_RANGE(values[0], values[1] / 2, 8 * values[1]);
}

static volatile int watched;

static void store_to_watched(long long times)
{
    while (times--)
        watched = 1;
}

TEST(a_breakpoint_counts_stores)
{
    char name[64];

    need_direct_backend();
    if (getenv("PMU_VM"))
        SKIP("Arm's watchpoints repeat an instruction until a debugger steps over it");
    snprintf(name, sizeof name, "mem:%p/4:w", (void *)&watched);
    init_library();
    if (PAPI_query_named_event(name) != PAPI_OK)
        SKIP("this machine has no hardware breakpoints");
    CHECK_EQ(least_count(new_set(EVENTS(name)), store_to_watched, 40), 40);
}
