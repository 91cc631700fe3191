/*
 * MEMORY on made-up machines, with the PMUs that Linux gives each. Every counter that the library
 * opens stands for some traffic, so a controller or sub-channel that is left out shows in the sum.
 */
#include "events/metrics.h"
#include "support/test.h"
#include "support/trees.h"
#include "unit/scripted_kernel.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_TYPE = 20, MAX_UNITS = 32, MAX_OPEN = 64, LINE = 64 };

#define SECOND 1e9

/* What one code counts in a second, on each unit and package. Any other code counts nothing. */
struct traffic {
    unsigned config;
    double commands;
};

struct family {
    const char *name;
    int units;
    const char *read, *write; /* the driver's names for the first two codes, if it has any */
    struct traffic traffic[4];
};

static const struct family *family_of_unit[MAX_UNITS];
static int unit_count;
static struct recipe recipe;

static void name_event(const char *pmu, const char *name, unsigned config)
{
    change_tree("%s/events/%s=event=%#x,umask=%#x", pmu, name, config & 0xff, config >> 8);
    change_tree("%s/events/%s.scale=6.103515625e-5", pmu, name);
    change_tree("%s/events/%s.unit=MiB", pmu, name);
}

static void add_unit(const struct family *family, int number, const char *cpumask)
{
    char pmu[64];

    if (family->units > 1)
        snprintf(pmu, sizeof pmu, "%s_%d", family->name, number);
    else
        snprintf(pmu, sizeof pmu, "%s", family->name);
    change_tree("%s/type=%d", pmu, FIRST_TYPE + unit_count);
    change_tree("%s/cpumask=%s", pmu, cpumask);
    change_tree("%s/format/event=config:0-7", pmu);
    change_tree("%s/format/%s", pmu,
                strstr(pmu, "umc") ? "rdwrmask=config:8-9" : "umask=config:8-15");
    if (family->read) {
        name_event(pmu, family->read, family->traffic[0].config);
        name_event(pmu, family->write, family->traffic[1].config);
    }
    family_of_unit[unit_count++] = family;
}

static void add_family(const struct family *family, const char *cpumask)
{
    for (int i = 0; i < family->units; i++)
        add_unit(family, i, cpumask);
}

static void use_cpu(const char *vendor, int family, int model)
{
    use_scripted_kernel();
    kernel_script.mmap_error = EPERM;
    use_tree(EVENTS("cpu/type=4"));
    change_tree("/proc/cpuinfo=vendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d", vendor, family,
                model);
}

static const char *objection(const char *name)
{
    return PAPI_query_named_event(name) == PAPI_OK ? NULL : tally_last_error();
}

static void choose_recipe(void)
{
    init_library();
    CHECK_OK(metric_choose(metric_built_in("memory"), objection, &recipe));
}

/* In the event's unit, as formulas take it. */
static double count_of(const char *name)
{
    const struct scripted_event *opened[MAX_OPEN];
    int set = new_set(EVENTS(name));
    double sum = 0, scale = 1;
    PAPI_event_info_t info;
    const char *unit;

    for (int i = open_scripted_events(opened, MAX_OPEN); i-- > 0;) {
        const struct family *family = family_of_unit[opened[i]->attr.type - FIRST_TYPE];
        for (int code = 0; code < LENGTH(family->traffic); code++)
            if (family->traffic[code].config == opened[i]->attr.config)
                sum += family->traffic[code].commands;
    }
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_OK(PAPI_get_event_info(code_of(name), &info));
    return units_split(info.units, &scale, &unit) ? sum * scale : sum;
}

static void check_figure(const char *name, double expected)
{
    struct figure_formula parsed;
    double values[MAX_FIGURE_OPERANDS];
    struct quotient quotient;
    int index = 0;

    while (index < recipe.figure_count && strcmp(recipe.figures[index].name, name) != 0)
        index++;
    CHECK(index < recipe.figure_count);
    CHECK_OK(figure_parse(recipe.figures[index].formula, &parsed));
    for (int i = 0; i < parsed.operand_count; i++)
        values[i] =
            strcmp(parsed.operands[i], TIME_OPERAND) == 0 ? SECOND : count_of(parsed.operands[i]);
    CHECK(figure_evaluate(&parsed.formula, values, &quotient));
    if (fabs(quotient.above / quotient.below - expected) > expected * 1e-9)
        test_fail(CHECK_SITE(name), "is %g, not %g", quotient.above / quotient.below, expected);
}

/* Takes the lines that the whole machine moves in a second. */
static void check_bandwidth(double reads, double writes)
{
    check_figure("Read GB/s", reads * LINE / 1e9);
    check_figure("Write GB/s", writes * LINE / 1e9);
    check_figure("Memory GB/s", (reads + writes) * LINE / 1e9);
}

struct sub_channel_machine {
    int model;
    const char *read, *write;
};

static void check_sub_channels(void *argument)
{
    const struct sub_channel_machine *machine = argument;
    static struct family imc = {
        "uncore_imc", 3, .traffic = {{0xcf05, 7e6}, {0xf005, 3e6}, {0xcf06, 5e6}, {0xf006, 2e6}}};

    imc.read = machine->read;
    imc.write = machine->write;
    use_cpu("GenuineIntel", 6, machine->model);
    add_family(&imc, "0,64");
    choose_recipe();
    check_bandwidth(2 * 3 * (7e6 + 5e6), 2 * 3 * (3e6 + 2e6));
}

TEST(both_sub_channels_count_whatever_the_kernel_calls_the_first)
{
    /* Granite Rapids and its D, Sierra Forest, Grand Ridge and Clearwater Forest. */
    static const int models[] = {0xad, 0xae, 0xaf, 0xb6, 0xdd};

    for (int i = 0; i < LENGTH(models); i++) {
        struct sub_channel_machine older = {models[i], "cas_count_read", "cas_count_write"};
        struct sub_channel_machine newer = {models[i], "cas_count_read_sch0",
                                            "cas_count_write_sch0"};
        run_in_fork(check_sub_channels, &older);
        run_in_fork(check_sub_channels, &newer);
    }
}

/* Here event 0x06 counts the same commands again, by their length. */
static const struct family rapids_imc = {
    "uncore_imc",
    4,
    "cas_count_read",
    "cas_count_write",
    {{0xcf05, 7e6}, {0xf005, 3e6}, {0xcf06, 7e6}, {0xf006, 3e6}}};

TEST(emerald_rapids_has_one_event_for_a_channel)
{
    use_cpu("GenuineIntel", 6, 0xcf);
    add_family(&rapids_imc, "0,64");
    choose_recipe();
    check_bandwidth(2 * 4 * 7e6, 2 * 4 * 3e6);
    CHECK(!strstr(recipe.note, "HBM"));
}

TEST(xeon_max_gives_its_hbm_commands_beside_the_ddr_bandwidth)
{
    static const struct family hbm = {"uncore_hbm", 16, .traffic = {{0xcf05, 9e6}, {0xf005, 4e6}}};

    use_cpu("GenuineIntel", 6, 0x8f);
    add_family(&rapids_imc, "0,56");
    add_family(&hbm, "0,56");
    choose_recipe();
    check_bandwidth(2 * 4 * 7e6, 2 * 4 * 3e6);
    check_figure("HBM reads/s", 2 * 16 * 9e6);
    check_figure("HBM writes/s", 2 * 16 * 4e6);
    CHECK_CONTAINS(recipe.note, "DDR only");
}

TEST(hbm_that_the_kernel_does_not_show_is_named_in_the_note)
{
    use_cpu("GenuineIntel", 6, 0x8f);
    add_family(&rapids_imc, "0,56");
    choose_recipe();
    check_bandwidth(2 * 4 * 7e6, 2 * 4 * 3e6);
    CHECK_CONTAINS(recipe.note, "without the HBM");
}

TEST(ice_lake_servers_free_running_counters_do_not_count_again)
{
    static const struct family imc = {
        "uncore_imc", 4, "cas_count_read", "cas_count_write", {{0x0f04, 7e6}, {0x3004, 3e6}}};
    static const struct family free_running = {
        "uncore_imc_free_running", 2, "read", "write", {{0x20ff, 14e6}, {0x21ff, 6e6}}};

    use_cpu("GenuineIntel", 6, 0x6a);
    add_family(&imc, "0,32");
    add_family(&free_running, "0,32");
    choose_recipe();
    check_bandwidth(2 * 4 * 7e6, 2 * 4 * 3e6);
}

TEST(a_client_sums_both_of_its_controllers)
{
    static const struct family imc = {"uncore_imc", 2, .traffic = {{0x22, 7e6}, {0x23, 3e6}}};
    static const struct family free_running = {
        "uncore_imc_free_running", 2, "data_read", "data_write", {{0x20ff, 7e6}, {0x30ff, 3e6}}};

    use_cpu("GenuineIntel", 6, 0x97);
    add_family(&imc, "0");
    add_family(&free_running, "0");
    choose_recipe();
    check_bandwidth(2 * 7e6, 2 * 3e6);
}

TEST(an_older_client_has_one_controller)
{
    static const struct family imc = {
        "uncore_imc", 1, "data_reads", "data_writes", {{0x01, 7e6}, {0x02, 3e6}}};

    use_cpu("GenuineIntel", 6, 0x9e);
    add_family(&imc, "0");
    choose_recipe();
    check_bandwidth(7e6, 3e6);
}

/* Unlike Intel's, AMD's units are numbered through the machine, and each is on one package. */
TEST(zen_sums_the_controllers_of_both_packages)
{
    static const struct family umc = {"amd_umc", 24, .traffic = {{0x10a, 7e6}, {0x20a, 3e6}}};

    use_cpu("AuthenticAMD", 25, 0x11);
    for (int i = 0; i < umc.units; i++)
        add_unit(&umc, i, i < umc.units / 2 ? "0" : "96");
    choose_recipe();
    check_bandwidth(24 * 7e6, 24 * 3e6);
}
