/* One set, or one region, with events of every component. */
#include "regions/reports.h"
#include "sde/producer.h"
#include "support/trees.h"

#define ZONE "/sys/class/powercap/intel-rapl:0/"
#define INTERFACE "/proc/net/dev=eth0: %lld 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0"
#define OTHERS "io:::wchar", "net:::eth0:rx:bytes", "powercap:::ENERGY_UJ:ZONE0", "sde:::lib::steps"

static long long steps;

static void use_all_components(void)
{
    need_io_accounting();
    use_tree(EVENTS(ZONE "max_energy_range_uj=262143328850", ZONE "energy_uj=0"));
    change_tree(INTERFACE, 0LL);
    need_component("io"), need_component("net"), need_component("powercap");
    publish("steps", PAPI_SDE_DELTA, PAPI_SDE_long_long, &steps);
}

/* Writing the two files comes to less than a block. */
static void work_for_all(long long amount)
{
    steps += amount;
    write_blocks(amount);
    change_tree(INTERFACE, 2 * steps);
    change_tree(ZONE "energy_uj=%lld", 3 * steps);
    touch_pages(100 * amount);
}

static void check_others(const long long *values, long long amount)
{
    CHECK_EQ(values[0] / IO_BLOCK, amount);
    CHECK_EQ(values[1], 2 * amount);
    CHECK_EQ(values[2], 3 * amount);
    CHECK_EQ(values[3], amount);
}

TEST(one_set_takes_them_all_through_restarts_and_removals)
{
    long long values[5], sums[5] = {0};

    use_all_components();
    int set = new_set(EVENTS(OTHERS, FAULTS));
    for (int amount = 1; amount <= 4; amount++) {
        work_for_all(1);
        count_work(set, work_for_all, amount, values);
        check_others(values, amount);
        CHECK_FAULTS(values[4], 100LL * amount);
    }
    CHECK_OK(PAPI_remove_named_event(set, FAULTS));
    CHECK_OK(PAPI_start(set));
    for (int round = 0; round < 3; round++) {
        work_for_all(2);
        CHECK_OK(PAPI_accum(set, sums));
    }
    check_others(sums, 6);
}

TEST(instructions_stay_exact_beside_the_others)
{
    need_emulated_pmu();
    need_one_core_type("the made-up tree of files hides the kinds of core");
    use_all_components();
    int set = new_set(EVENTS("PAPI_TOT_INS", OTHERS));
    CHECK_EQ(count_added_by_doubling(set, run_loop, 1000000), 2000000);
}

TEST(a_set_starts_even_if_one_of_its_values_is_lost)
{
    long long values[5];

    use_all_components();
    int set = new_set(EVENTS(OTHERS, FAULTS));
    change_tree("/proc/net/dev");
    CHECK_OK(PAPI_start(set));
    steps += 4;
    touch_pages(200);
    CHECK_ERROR(PAPI_stop(set, values), PAPI_ESYS);
    CHECK(values[1] == 0 && values[3] == 4);
    CHECK_FAULTS(values[4], 200);
}

static void regions_of_all_kinds(void)
{
    static double residual = 8, spent;

    publish("residual", PAPI_SDE_INSTANT, PAPI_SDE_double, &residual);
    publish("spent", PAPI_SDE_DELTA, PAPI_SDE_double, &spent);
    for (int i = 0; i < 3; i++) {
        BEGIN("solve");
        work_for_all(2);
        residual /= 2, spent += 0.25;
        END("solve");
    }
    change_tree("/proc/net/dev=");
    BEGIN("offline");
    steps++;
    PAPI_hl_region_end("offline");
}

TEST(regions_report_each_kind_of_value)
{
    use_all_components();
    PAPI_shutdown();
    json_t *report = report_of("io:::wchar,net:::eth0:rx:bytes,powercap:::ENERGY_UJ:ZONE0," SDE(
                                   "steps") "," SDE("residual") "," SDE("spent") "," FAULTS,
                               regions_of_all_kinds);
    json_t *events = member(path_of(report, 0, "solve"), "events");
    CHECK_EQ(number_at(events, "io:::wchar.sum") / IO_BLOCK, 6);
    CHECK_EQ(number_at(events, "net:::eth0:rx:bytes.sum"), 12);
    CHECK_EQ(number_at(events, "powercap:::ENERGY_UJ:ZONE0.sum"), 18);
    CHECK_EQ(number_at(events, SDE("steps") ".max"), 2);
    CHECK_TEXT(text_at(events, SDE("spent") ".sum"), "0.75");
    CHECK_TEXT(text_at(events, SDE("residual") ".min"), "1");
    CHECK_TEXT(text_at(events, SDE("residual") ".max"), "4");

    json_t *definitions = member(report, "event_definitions");
    CHECK_TEXT(text_at(definitions, SDE("residual") ".type"), "instant");
    CHECK_TEXT(text_at(definitions, SDE("spent") ".data_type"), "double");
    CHECK_TEXT(text_at(definitions, "io:::wchar.scope"), "process");
    CHECK_TEXT(text_at(definitions, "powercap:::ENERGY_UJ:ZONE0.unit"), "uJ");

    events = member(path_of(report, 0, "offline"), "events");
    CHECK_TEXT(text_at(events, "net:::eth0:rx:bytes.quality"), "not counted");
    CHECK_TEXT(text_at(events, SDE("steps") ".quality"), "exact");
    CHECK_EQ(number_at(events, SDE("steps") ".sum"), 1);
}
