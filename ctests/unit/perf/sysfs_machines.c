/* PMUs that no machine here has. Each of their events really counts the test's page faults. */
#include "support/test.h"
#include "support/trees.h"
#include "unit/scripted_kernel.h"

#include <errno.h>
#include <string.h>

enum { PAGES = 500, CORE = 4, ATOM = 10, MAX_OPEN = 16 };

#define X86_FORMAT(pmu)                                                                            \
    pmu "/format/event=config:0-7,32-35", pmu "/format/umask=config:8-15",                         \
        pmu "/format/edge=config:18", pmu "/format/cmask=config:24-31",                            \
        pmu "/format/ldlat=config1:0-15"

static const struct scripted_event *opened[MAX_OPEN];

static void use_machine(const char *const files[])
{
    use_scripted_kernel();
    kernel_script.mmap_error = EPERM;
    kernel_script.highest_precision = 2;
    use_tree(files);
    init_library();
}

static void use_server(void)
{
    use_machine(EVENTS(
        "cpu/type=4", X86_FORMAT("cpu"), "cpu/events/mem-loads=event=0xcd,umask=0x1,ldlat=3",
        "cpu/events/needy=event=0x11,cmask=?", "msr/type=9", "msr/format/event=config:0-63",
        "msr/events/tsc=event=0x00", "msr/events/heat=event=0x07", "msr/events/heat.snapshot=1",
        "power/type=20", "power/cpumask=0,28", "power/format/event=config:0-7",
        "power/events/energy-pkg=event=0x02",
        "power/events/energy-pkg.scale=2.3283064365386962890625e-10",
        "power/events/energy-pkg.unit=Joules", "uncore_imc_0/type=21", "uncore_imc_0/cpumask=0,28",
        X86_FORMAT("uncore_imc_0"), "uncore_imc_0/events/cas_count_read=event=0x04,umask=0x03",
        "uncore_imc_1/type=22", "uncore_imc_1/cpumask=0,28", X86_FORMAT("uncore_imc_1"),
        "uncore_imc_1/events/cas_count_read=event=0x04,umask=0x03",
        "uncore_imc_free_running_0/type=23", "uncore_imc_free_running_0/cpumask=0"));
}

static void use_hybrid(void)
{
    use_machine(EVENTS("/sys/devices/system/cpu/online=0-3", "cpu_core/type=4", "cpu_core/cpus=0-1",
                       X86_FORMAT("cpu_core"), "cpu_core/events/mem-loads=event=0xcd,umask=0x1",
                       "cpu_atom/type=10", "cpu_atom/cpus=2-3", X86_FORMAT("cpu_atom"),
                       "cpu_atom/events/mem-loads=event=0xd0,umask=0x5"));
}

/* Opens the event in a set of its own, and returns how many kernel events that took. */
static int open_alone(const char *name)
{
    static int set = PAPI_NULL;

    if (set != PAPI_NULL)
        CHECK_OK(PAPI_cleanup_eventset(set));
    set = new_set(EVENTS(name));
    return open_scripted_events(opened, MAX_OPEN);
}

TEST(perfs_terms_fill_the_pmus_fields)
{
    static const struct {
        const char *name;
        unsigned long long config, config1;
    } cases[] = {
        {"cpu/event=0x08,umask=1/", 0x0108, 0},
        {" CPU / Event = 0xA3 , UMASK = 4 , cmask=4, edge /", 0x040404a3, 0},
        {"cpu/event=0x1c0/", 0x1000000c0, 0},
        {"cpu/event=010,name=ten,period=7/", 10, 0},
        {"cpu/mem-loads/", 0x01cd, 3},
        {"cpu/mem-loads,ldlat=30/", 0x01cd, 30},
        {"cpu/ldlat=30,mem-loads/", 0x01cd, 30},
        {"Mem-Loads", 0x01cd, 3},
        {"cpu/needy,cmask=2/", 0x02000011, 0},
        {"cpu/config=0x1234,config1=5/", 0x1234, 5},
        {"cpu/r1a8/", 0x01a8, 0},
        {"r11", 0x11, 0},
        {"R1C7:u", 0x01c7, 0},
    };

    use_server();
    for (int i = 0; i < LENGTH(cases); i++) {
        CHECK_EQ(open_alone(cases[i].name), 1);
        CHECK_EQ(opened[0]->attr.type, PERF_TYPE_RAW);
        CHECK_EQ(opened[0]->attr.config, cases[i].config);
        CHECK_EQ(opened[0]->attr.config1 & ~2ULL, cases[i].config1 & ~2ULL);
    }
    open_alone("cpu/event=1/k");
    CHECK(opened[0]->attr.exclude_user && !opened[0]->attr.exclude_kernel);
    open_alone("cycles:uh");
    CHECK(!opened[0]->attr.exclude_hv && !opened[0]->attr.exclude_guest);
    open_alone("cycles:uH");
    CHECK(opened[0]->attr.exclude_hv && opened[0]->attr.exclude_guest);
    open_alone("instructions:uk");
    CHECK(!opened[0]->attr.exclude_user && !opened[0]->attr.exclude_kernel);
}

TEST(bad_terms_are_refused_with_their_cause)
{
    static const struct {
        const char *name, *cause;
        int code;
    } cases[] = {
        {"gpu/event=1/", "no PMU \"gpu\"", PAPI_ENOEVNT},
        {"cpu/mem-lods/", "did you mean cpu/mem-loads/?", PAPI_ENOEVNT},
        {"cpu/colour=1/", "no field \"colour\"", PAPI_EATTR},
        {"cpu/umask=0x100/", "too large", PAPI_EATTR},
        {"cpu/event=-1/", "decimal number", PAPI_EATTR},
        {"cpu/event=1", "closing slash", PAPI_EATTR},
        {"cpu/event=1/z", "unknown modifier", PAPI_EATTR},
        {"cpu/needy/", "cmask=1", PAPI_EATTR},
        {"cpu//", "lacks its event", PAPI_EATTR},
        {"cpu/../", "no event", PAPI_ENOEVNT},
        {"msr/heat/", "not a count", PAPI_ENOSUPP},
    };
    int code;

    use_server();
    for (int i = 0; i < LENGTH(cases); i++) {
        CHECK_ERROR(PAPI_event_name_to_code(cases[i].name, &code), cases[i].code);
        CHECK_CONTAINS(tally_last_error(), cases[i].cause);
    }
}

TEST(a_pmu_outside_the_core_gets_no_exclusions)
{
    use_server();
    CHECK_EQ(open_alone("msr/tsc/"), 1);
    CHECK(opened[0]->attr.type == 9 && opened[0]->cpu == -1);
    CHECK(!opened[0]->attr.exclude_kernel && !opened[0]->attr.exclude_hv);
}

TEST(uncore_events_open_once_for_each_unit_and_package)
{
    PAPI_event_info_t info;
    int places = 0;

    use_server();
    CHECK_EQ(open_alone("uncore_imc/cas_count_read/"), 4);
    for (int i = 0; i < 4; i++) {
        CHECK(opened[i]->attr.config == 0x0304 && !opened[i]->attr.exclude_kernel);
        places |= 1 << (2 * (opened[i]->attr.type - 21) + opened[i]->cpu / 28);
    }
    CHECK_EQ(places, 15);
    CHECK_EQ(open_alone("imc_1/cas_count_read/"), 2);
    CHECK_EQ(code_of("perf_event_uncore:::power/energy-pkg/"), code_of("power/energy-pkg/"));
    CHECK_OK(PAPI_get_event_info(code_of("power/energy-pkg/"), &info));
    CHECK_TEXT(info.units, "2.3283064365386962890625e-10 Joules");
    CHECK_EQ(info.location, PAPI_LOCATION_UNCORE);
    CHECK_EQ(info.component_index, PAPI_get_component_index("perf_event_uncore"));
    CHECK_EQ(PAPI_get_component_info(info.component_index)->num_native_events, 2);
}

static void wait_for_ever(void *unused)
{
    (void)unused;
    for (;;)
        sleep_times(1);
}

TEST(uncore_and_core_events_share_a_set_of_any_scope)
{
    long long values[3];

    use_server();
    start_thread(wait_for_ever, NULL);
    for (int granularity = PAPI_GRN_THR; granularity <= PAPI_GRN_PROC; granularity++) {
        CHECK_OK(PAPI_set_granularity(granularity));
        count_work(new_set(EVENTS(FAULTS, "power/energy-pkg/", "uncore_imc/cas_count_read/")),
                   touch_pages, PAGES, values);
        CHECK_FAULTS(values[0], PAGES);
        CHECK_FAULTS(values[1] / 2, PAGES);
        CHECK_FAULTS(values[2] / 4, PAGES);
    }
}

TEST(a_hybrid_cpu_opens_each_event_on_both_kinds_of_core)
{
    use_hybrid();
    CHECK_EQ(open_alone("PAPI_TOT_INS"), 2);
    CHECK_EQ(opened[0]->attr.config, (unsigned long long)CORE << 32 | PERF_COUNT_HW_INSTRUCTIONS);
    CHECK_EQ(opened[1]->attr.config, (unsigned long long)ATOM << 32 | PERF_COUNT_HW_INSTRUCTIONS);
    CHECK_EQ(open_alone("mem-loads"), 2);
    CHECK(opened[0]->attr.type == CORE && opened[0]->attr.config == 0x01cd);
    CHECK(opened[1]->attr.type == ATOM && opened[1]->attr.config == 0x05d0);
    CHECK_EQ(open_alone("cpu/mem-loads/"), 2);
    CHECK_EQ(opened[1]->attr.config, 0x05d0);
    CHECK_EQ(open_alone("cpu_core/LLC-misses/"), 1);
    CHECK_EQ(opened[0]->attr.config, (unsigned long long)CORE << 32 | 0x10002);
    CHECK_EQ(open_alone("r3c"), 2);
    CHECK(opened[1]->attr.type == ATOM && opened[1]->attr.config == 0x3c);
    CHECK_EQ(open_alone(FAULTS), 0);
}

/* Both stand-ins count everything, so a sum is twice the faults. */
TEST(hybrid_counts_are_summed_and_not_scaled)
{
    long long values[3];
    enum tally_quality qualities[3];

    use_hybrid();
    int set = new_set(EVENTS("cpu_atom/event=0xc0/", "PAPI_TOT_CYC", FAULTS));
    count_work(set, touch_pages, PAGES, values);
    CHECK_OK(tally_read(set, values, qualities, NULL));
    CHECK_FAULTS(values[0], PAGES);
    CHECK_FAULTS(values[1] / 2, PAGES);
    CHECK_FAULTS(values[2], PAGES);
    CHECK(qualities[0] == TALLY_EXACT && qualities[1] == TALLY_EXACT);
}

TEST(one_cpu_of_a_hybrid_gets_only_its_own_pmu)
{
    use_hybrid();
    int set = empty_set();
    CHECK_OK(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){.cpu = {set, 3}}));
    CHECK_OK(PAPI_add_named_event(set, "mem-loads"));
    CHECK_EQ(open_scripted_events(opened, MAX_OPEN), 1);
    CHECK(opened[0]->cpu == 3 && opened[0]->attr.type == ATOM && opened[0]->attr.config == 0x05d0);
}

TEST(a_kind_of_core_with_no_cpus_is_ignored)
{
    use_machine(
        EVENTS("cpu_core/type=4", "cpu_core/cpus=\n", "cpu_atom/type=10", "cpu_atom/cpus=0"));
    CHECK_EQ(open_alone("PAPI_TOT_INS"), 1);
    CHECK_EQ(opened[0]->attr.config, (unsigned long long)ATOM << 32 | PERF_COUNT_HW_INSTRUCTIONS);
    CHECK_ERROR(PAPI_query_named_event("cpu_core/instructions/"), PAPI_ENOEVNT);
    CHECK_CONTAINS(tally_last_error(), "switched off");
}

TEST(big_little_uses_arms_own_numbers)
{
    use_machine(EVENTS("armv8_cortex_a53/type=8", "armv8_cortex_a53/cpus=0-3",
                       "armv8_cortex_a53/events/inst_retired=event=0x0008",
                       "armv8_cortex_a72/type=9", "armv8_cortex_a72/cpus=4-5",
                       "armv8_cortex_a72/events/inst_retired=event=0x0008",
                       "armv8_cortex_a72/events/inst_spec=event=0x001b"));
    CHECK_EQ(open_alone("PAPI_TOT_INS"), 2);
    CHECK(opened[0]->attr.type == 8 && opened[1]->attr.type == 9 && opened[1]->attr.config == 8);
    CHECK_ERROR(PAPI_query_named_event("r1b"), PAPI_ENOEVNT);
    CHECK_CONTAINS(tally_last_error(), "does not implement");
    CHECK_OK(PAPI_query_named_event("r70"));
}

TEST(a_power10_that_poses_as_a_power9_gets_no_table)
{
    use_machine(EVENTS(
        "/proc/cpuinfo=processor : 0\ncpu : POWER9 (architected)\nrevision : 2.0 (pvr 0080 0200)"));
    CHECK_ERROR(PAPI_query_event(PAPI_LD_INS), PAPI_ENOEVNT);
}

TEST(a_real_power9_gets_its_table)
{
    use_machine(EVENTS(
        "/proc/cpuinfo=processor : 0\ncpu : POWER9 (architected)\nrevision : 2.2 (pvr 004e 1202)"));
    CHECK_OK(PAPI_query_event(PAPI_LD_INS));
}
