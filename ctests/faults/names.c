/* A fault must not change what a name means, then or for the rest of the process. */
#include "faults/faults.h"
#include "support/trees.h"

#include <sde_lib.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAGES = 100 };

static int insist_on_code(const char *name)
{
    int code;

    INSIST(PAPI_event_name_to_code(name, &code));
    return code;
}

static PAPI_event_info_t info_of(int code)
{
    PAPI_event_info_t info;

    CHECK_OK(PAPI_get_event_info(code, &info));
    return info;
}

static void check_count(int code, long long expected)
{
    long long value;
    int set = empty_set();

    CHECK_OK(PAPI_add_event(set, code));
    count_work(set, touch_pages, PAGES, &value);
    CHECK_RANGE(value, expected, expected + 2LL * STRAY_FAULTS);
}

static void name_on_a_made_up_machine(void)
{
    INSIST(PAPI_library_init(PAPI_VER_CURRENT));
    insist_on_code("cpu_atom/event=0x11/");
    insist_on_code("BR_INST_RETIRED.COND");
    CHECK_CONTAINS(info_of(insist_on_code("power/energy-pkg/")).units, "Joules");
    CHECK_CONTAINS(info_of(insist_on_code("powercap:::ENERGY_UJ:ZONE0")).long_descr, "package-0");
    insist_on_code("net:::eth7:rx:bytes");
}

TEST(naming_from_the_machines_files)
{
    need_perf_event();
    need_direct_backend();
    need_component("perf_event_uncore");
    need_component("powercap");
    need_component("net");
    PAPI_shutdown();
    use_tree(EVENTS("/proc/cpuinfo=vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 151",
                    "/proc/net/dev=  eth7: 1 2 0 0 0 0 0 0 3 4 0 0 0 0 0 0",
                    "/sys/class/powercap/intel-rapl:0/name=package-0",
                    "/sys/class/powercap/intel-rapl:0/energy_uj=5000",
                    "/sys/class/powercap/intel-rapl:0/max_energy_range_uj=262143328850",
                    "cpu_core/type=4", "cpu_core/cpus=0-1", "cpu_atom/type=10", "cpu_atom/cpus=2-3",
                    "cpu_atom/format/event=config:0-7", "power/type=20", "power/cpumask=0",
                    "power/format/event=config:0-7", "power/events/energy-pkg=event=0x02",
                    "power/events/energy-pkg.scale=0.5", "power/events/energy-pkg.unit=Joules"));
    fail_each_step(name_on_a_made_up_machine);
}

static void name_user_events(void)
{
    INSIST(PAPI_library_init(PAPI_VER_CURRENT));
    int code = insist_on_code("TWICE");
    INSIST(PAPI_query_event(code));
    check_count(code, 2LL * PAGES);
}

TEST(naming_user_events)
{
    char path[PATH_MAX];

    use_tree(EVENTS("/events=EVENT,ONCE,NOT_DERIVED," FAULTS "\n"
                    "EVENT,TWICE,DERIVED_ADD,ONCE," MINOR_FAULTS));
    snprintf(path, sizeof path, "%s/events", getenv("TALLY_FS_ROOT"));
    setenv("PAPI_USER_EVENTS_FILE", path, 1);
    capture_stderr();
    fail_each_step(name_user_events);
}

/* It has too many steps to fail each. */
TEST(a_list_that_a_shortage_cut_is_not_kept)
{
    int code = PAPI_NATIVE_MASK, matches;

    init_library();
    leave_descriptors(0);
    PAPI_enum_event(&code, PAPI_ENUM_FIRST);
    restore_descriptor_limit();
    count_listed(expected_backend(), FAULTS, &matches);
    CHECK_EQ(matches, 1);
}

FAULT_TEST(counting_a_software_defined_event)
{
    static long long steps = 5;
    long long value;

    need_component("sde");
    papi_handle_t library = papi_sde_init("faults");
    CHECK_OK(papi_sde_register_counter(library, "steps", PAPI_SDE_RO | PAPI_SDE_INSTANT,
                                       PAPI_SDE_long_long, &steps));
    int set = empty_set();
    INSIST(PAPI_add_named_event(set, "sde:::faults::steps"));
    INSIST(PAPI_start(set));
    CHECK_OK(PAPI_stop(set, &value));
    CHECK_EQ(value, steps);
}

FAULT_TEST(resolving_a_metric)
{
    struct tally_resolve_options options = {sizeof options, .flags = TALLY_RESOLVE_USUAL};
    struct tally_selection *selection = NULL;
    long long values[MAX_TEST_EVENTS];
    int set = empty_set();

    if (SURVIVES(tally_resolve(FAULTS ",os", &options, &selection)) &&
        SURVIVES(tally_selection_fill(selection, set, NULL))) {
        count_work(set, touch_pages, PAGES, values);
        CHECK_FAULTS(values[0], PAGES);
        CHECK_AT_LEAST(selection->figure_count, 3);
    }
    tally_selection_free(selection);
}
