/* Events by the names in the vendors' manuals. */
#include "support/test.h"
#include "x86/programs_guest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The build gives the whole path. */
#ifndef VENDOR_FOLDER
#define VENDOR_FOLDER "data/vendor"
#endif

enum { PASSES = 100000 };

static void count_under_vendors_names(void *unused)
{
    long long values[3];

    (void)unused;
    init_library();
    int set = new_set(need_x86_model() & ZEN
                          ? EVENTS("ex_ret_instr", "EX_RET_BRN:u", "cpu/ex_ret_cond/u")
                          : EVENTS("INST_RETIRED.ANY", "br_inst_retired:all_branches:u",
                                   "cpu::BR_INST_RETIRED.COND"));
    count_work(set, run_loop, PASSES, values);
    CHECK_RANGE(values[0], 2 * PASSES, 2 * PASSES + 4 * STRAY_INSTRUCTIONS);
    CHECK_RANGE(values[1], PASSES, PASSES + STRAY_INSTRUCTIONS);
    CHECK_RANGE(values[2], PASSES, PASSES + STRAY_INSTRUCTIONS);
}

/* On Alder Lake, the last has another code on each kind of core. */
TEST(instructions_and_branches_are_counted_under_the_vendors_names)
{
    need_x86_model();
    on_each_core(count_under_vendors_names, NULL);
}

static FILE *open_own_list(void)
{
    static const char *const lists[][2] = {
        {"skylake", "skylakex"}, {"alderlake-big-only", "alderlake"},
        {"trento", "amdzen3"},   {"zen3", "amdzen3"},
        {"zen4", "amdzen4"},     {"zen5", "amdzen5"}};
    const char *name = getenv("PMU_VM");
    char path[4096];

    CHECK(name);
    for (int i = 0; i < LENGTH(lists); i++)
        name = strcmp(lists[i][0], name) == 0 ? lists[i][1] : name;
    snprintf(path, sizeof path, VENDOR_FOLDER "/%s.txt", name);
    FILE *list = fopen(path, "r");
    CHECK(list);
    return list;
}

/* The guest has no PEBS and no memory controllers. */
TEST(all_of_the_vendors_core_events_open)
{
    const int model = need_x86_model();
    FILE *list = open_own_list();
    char line[1024];
    int count = 0, refused = 0;

    init_library();
    while (fgets(line, sizeof line, list) && *line != '\n')
        continue;
    while (fgets(line, sizeof line, list)) {
        bool needs_pebs = strstr(line, "pebs-only");
        if (strchr(line, '/') || (model & BIG_ONLY && !strstr(line, "cpu_core")))
            continue;
        *strchr(line, ' ') = '\0';
        count++;
        if (PAPI_query_named_event(line) == PAPI_OK)
            continue;
        refused++;
        /* Linux refuses counting for both threads of a core from Ice Lake on. */
        if (!needs_pebs && !strstr(line, "_ANY"))
            test_fail(CHECK_SITE(line), "does not open: %s", tally_last_error());
    }
    fclose(list);
    printf("# %d of %d open\n", count - refused, count);
    CHECK_AT_LEAST(count, 200);
    CHECK_RANGE(refused, 0, count / 20);
}

TEST(they_are_listed_with_a_description_and_their_counters)
{
    PAPI_event_info_t info;
    int matches;

    if (need_x86_model() != SKYLAKE)
        SKIP("listing is slow to emulate, so one model stands for all");
    init_library();
    CHECK_AT_LEAST(count_listed("perf_event", "INST_RETIRED.ANY", &matches), 400);
    CHECK_EQ(matches, 1);
    CHECK_OK(PAPI_get_event_info(code_of("CYCLE_ACTIVITY.STALLS_L1D_MISS"), &info));
    CHECK_CONTAINS(info.long_descr, "L1");
    CHECK_CONTAINS(info.note, "Counters: 0-3");
}
