/* The trees have the layout of a two-socket Intel server's. */
#include "support/test.h"
#include "support/trees.h"

#include <errno.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define FOLDER "/sys/class/powercap/intel-rapl"
#define PACKAGE "powercap:::ENERGY_UJ:ZONE0"
#define MEMORY "powercap:::ENERGY_UJ:ZONE0_SUBZONE0"

/* 2^32 - 1 steps of 61.035 microjoules. */
static const long long highest = 262143328850, whole_turn = 262143328911;

static void show_energy(const char *zone, long long microjoules)
{
    change_tree(FOLDER ":%s/energy_uj=%lld", zone, microjoules);
}

static void use_zones(long long range)
{
    static const char *const zones[][2] = {
        {"0", "package-0"}, {"0:0", "dram"}, {"a", "package-10"}};

    use_tree(EVENTS(FOLDER "/enabled=1", FOLDER "-mmio:0/energy_uj=1"));
    for (int i = 0; i < LENGTH(zones); i++) {
        change_tree(FOLDER ":%s/name=%s", zones[i][0], zones[i][1]);
        change_tree(FOLDER ":%s/max_energy_range_uj=%lld", zones[i][0], range);
        show_energy(zones[i][0], 1000);
    }
    need_component("powercap");
}

TEST(zones_are_listed_with_their_names_and_units)
{
    PAPI_event_info_t info;
    int matches;

    use_zones(highest);
    CHECK_EQ(count_listed("powercap", "powercap:::ENERGY_UJ:ZONE10", &matches), 3);
    CHECK_EQ(matches, 1);
    CHECK_OK(PAPI_get_event_info(code_of("powercap:::energy_uj:zone0_subzone0"), &info));
    CHECK_TEXT(info.symbol, MEMORY);
    CHECK_TEXT(info.units, "uJ");
    CHECK_CONTAINS(info.long_descr, "dram");
    CHECK_ERROR(PAPI_add_named_event(empty_set(), "powercap:::ENERGY_UJ:ZONE7"), PAPI_ENOEVNT);
}

TEST(energy_is_right_across_many_wraps)
{
    long long values[2];

    use_zones(highest);
    int set = new_set(EVENTS(PACKAGE, MEMORY));
    CHECK_OK(PAPI_start(set));
    for (int round = 1; round <= 10; round++) {
        /* Just below the top, and then just past it. */
        const long long total = (round + 1) / 2 * whole_turn + (round % 2 ? -2000 : 77) * round;
        show_energy("0", (1000 + total) % whole_turn);
        show_energy("0:0", 1000 + round);
        CHECK_OK(PAPI_read(set, values));
        CHECK_EQ(values[0], total);
        CHECK_EQ(values[1], round);
    }
}

TEST(a_fall_that_no_power_explains_is_no_wrap)
{
    long long value;

    use_zones(highest);
    int set = new_set(EVENTS(PACKAGE));
    CHECK_OK(PAPI_start(set));
    show_energy("0", 5);
    CHECK_ERROR(PAPI_stop(set, &value), PAPI_ECLOST);
    CHECK_CONTAINS(tally_last_error(), "began anew");
    CHECK_OK(PAPI_start(set));
    show_energy("0", 12);
    CHECK_EQ(read_first(set), 7);
}

/* How many descriptors the process's other threads have, beside a meter's. */
static int count_descriptors_of_other_threads(void)
{
    char pattern[] = "/proc/self/task/*/fd/*", own[32], target[PATH_MAX];
    glob_t found;
    int count = 0;

    snprintf(own, sizeof own, "/task/%d/", (int)getpid());
    CHECK_OK(glob(pattern, 0, NULL, &found));
    for (size_t i = 0; i < found.gl_pathc; i++) {
        ssize_t length = readlink(found.gl_pathv[i], target, sizeof target);
        count += !strstr(found.gl_pathv[i], own) && length > 0 &&
                 !memmem(target, length, "energy_uj", 9);
    }
    globfree(&found);
    return count;
}

static void check_thread_is_apart(void)
{
    use_zones(highest);
    int before = count_descriptors_of_other_threads();
    CHECK_OK(PAPI_start(new_set(EVENTS(PACKAGE))));
    CHECK_EQ(count_descriptors_of_other_threads(), before);
}

TEST(the_thread_shares_no_descriptor_with_the_program)
{
    skip_under_qemu_user("qemu-user has threads of its own");
    check_thread_is_apart();
}

TEST(the_thread_shares_none_on_a_kernel_without_close_range)
{
    enum { CLOSE_RANGE = 436 };

    if (unshare(CLONE_FILES) != 0)
        SKIP("a seccomp filter forbids unshare");
    deny_system_call(CLOSE_RANGE, ENOSYS);
    check_thread_is_apart();
}

static void sleep_ms(long milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * MILLISECOND}, NULL);
}

/* So small a meter is looked at four times a second. */
LONG_TEST(wraps_between_the_programs_reads_are_seen)
{
    const long long range = 999999999, step = 700000000;
    long long value;

    use_zones(range);
    int set = new_set(EVENTS(PACKAGE));
    CHECK_OK(PAPI_start(set));
    for (int round = 1; round <= 3; round++) {
        show_energy("0", (1000 + round * step) % (range + 1));
        sleep_ms(1050);
    }
    CHECK_OK(PAPI_stop(set, &value));
    CHECK_EQ(value, 3 * step);
}

TEST(an_unreadable_zone_spares_the_other_and_loses_nothing)
{
    static const char *const faults[] = {"", "=", "=many", "=12 joules", "=262143328851"};
    long long values[2];

    use_zones(highest);
    int set = new_set(EVENTS(PACKAGE, MEMORY));
    CHECK_OK(PAPI_start(set));
    show_energy("0:0", 1025);
    for (int i = 0; i < LENGTH(faults); i++) {
        change_tree(FOLDER ":0/energy_uj%s", faults[i]);
        CHECK_ERROR(PAPI_read(set, values), PAPI_ESYS);
        CHECK(values[0] == 0 && values[1] == 25);
    }
    show_energy("0", 1700);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_EQ(values[0], 700);
}

LONG_TEST(a_zone_that_may_have_wrapped_unseen_has_no_value)
{
    long long value;

    use_zones(999999999);
    int set = new_set(EVENTS(PACKAGE));
    CHECK_OK(PAPI_start(set));
    change_tree(FOLDER ":0/energy_uj");
    sleep_ms(1100);
    show_energy("0", 2000);
    CHECK_ERROR(PAPI_stop(set, &value), PAPI_ECLOST);
    CHECK_CONTAINS(tally_last_error(), "wrapped unseen");
    CHECK_OK(PAPI_start(set));
    show_energy("0", 2001);
    CHECK_EQ(read_first(set), 1);
}

TEST(a_write_changes_the_total_and_not_the_file)
{
    use_zones(highest);
    int set = new_set(EVENTS(PACKAGE));
    CHECK_OK(PAPI_start(set));
    CHECK_OK(PAPI_write(set, &(long long){5}));
    CHECK_EQ(read_first(set), 5);
    show_energy("0", 1010);
    CHECK_EQ(read_first(set), 15);
}

static int count_threads(void)
{
    struct stat folder;

    CHECK_OK(stat("/proc/self/task", &folder));
    return (int)folder.st_nlink;
}

static void measure_afresh(void *unused)
{
    int set = new_set(EVENTS(PACKAGE));

    (void)unused;
    CHECK_OK(PAPI_start(set));
    show_energy("0", 1003);
    CHECK_EQ(read_first(set), 3);
    PAPI_shutdown();
}

TEST(the_watching_thread_lasts_only_while_a_zone_is_in_a_set)
{
    skip_under_qemu_user("qemu-user aborts when the child of a threaded process starts a thread");
    use_zones(highest);
    int set = new_set(EVENTS(PACKAGE, MEMORY)), with_watcher = count_threads();
    CHECK_OK(PAPI_start(set));
    /* The sanitizers' runtimes hang or end a child that is forked while a thread is starting. */
    if (!is_sanitized())
        run_in_fork(measure_afresh, NULL);
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_OK(PAPI_cleanup_eventset(set));
    /* A joined thread leaves /proc a little later. */
    for (int i = 0; i < 1000 && count_threads() == with_watcher; i++)
        sleep_ms(1);
    CHECK_EQ(count_threads(), with_watcher - 1);
}

static void fault_and_use_energy(long long pages)
{
    touch_pages(pages);
    show_energy("0", 1000 + pages);
}

/* The watching thread is born among the events of the set. */
static void count_with_option(int name, PAPI_option_t *option, int set)
{
    long long values[3];

    CHECK_OK(PAPI_assign_eventset_component(set, 0));
    if (PAPI_set_opt(name, option) != PAPI_OK)
        SKIP("the backend counts only single threads");
    CHECK_OK(PAPI_add_named_event(set, FAULTS));
    CHECK_OK(PAPI_add_named_event(set, PACKAGE));
    CHECK_OK(PAPI_add_named_event(set, MINOR_FAULTS));
    count_work(set, fault_and_use_energy, 500, values);
    CHECK_FAULTS(values[0], 500);
    CHECK_EQ(values[1], 500);
    CHECK_FAULTS(values[2], 500);
}

TEST(a_zone_can_join_a_set_that_counts_the_process)
{
    use_zones(highest);
    int set = empty_set();
    PAPI_option_t option = {.granularity = {.eventset = set, .granularity = PAPI_GRN_PROC}};
    count_with_option(PAPI_GRANUL, &option, set);
}

TEST(a_zone_can_join_a_set_that_follows_children)
{
    use_zones(highest);
    int set = empty_set();
    count_with_option(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}, set);
}

TEST(it_says_why_it_is_off_without_zones)
{
    use_tree(EVENTS(FOLDER "/enabled=1"));
    CHECK_CONTAINS(reason_of_component("powercap"), "no RAPL zone");
    CHECK(PAPI_add_named_event(empty_set(), PACKAGE) != PAPI_OK);
    CHECK_CONTAINS(tally_last_error(), "no RAPL zone");
}

TEST(it_says_why_it_is_off_without_permission)
{
    char path[256];

    become_unprivileged();
    use_tree(EVENTS(FOLDER ":0/energy_uj=1"));
    snprintf(path, sizeof path, "%s" FOLDER ":0/energy_uj", getenv("TALLY_FS_ROOT"));
    CHECK_OK(chmod(path, 0));
    CHECK_CONTAINS(reason_of_component("powercap"), "chmod a+r");
}
