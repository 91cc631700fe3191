/* The whole library over a scripted PMU, for the paths and events that no test machine has. */
#include "support/test.h"
#include "unit/scripted_kernel.h"

#include <errno.h>
#include <stdlib.h>

enum { INSTRUCTIONS = PERF_COUNT_HW_INSTRUCTIONS, CYCLES = PERF_COUNT_HW_CPU_CYCLES, PAGES = 200 };

static int scripted_set(const char *const names[])
{
    use_scripted_kernel();
    return new_set(names);
}

static void count_events(uint64_t config, uint64_t count)
{
    volatile uint64_t *value = &fake_counters.values[scripted_event(config)->counter];

    *value = (*value + count) & ((1ULL << 48) - 1);
}

TEST(every_call_works_through_the_pages)
{
    int set = scripted_set(EVENTS("PAPI_TOT_INS", "PAPI_TOT_CYC"));

    for (int round = 0; round < 4; round++) {
        long long values[2], sums[2] = {1, 1};
        count_events(INSTRUCTIONS, 999);
        CHECK_OK(PAPI_start(set));
        count_events(INSTRUCTIONS, 10);
        count_events(CYCLES, 1LL << 40);
        CHECK_OK(PAPI_read(set, values));
        CHECK(values[0] == 10 && values[1] == 1LL << 40);
        CHECK_OK(PAPI_accum(set, sums));
        CHECK(sums[0] == 11 && sums[1] == (1LL << 40) + 1);
        count_events(CYCLES, 5);
        CHECK_EQ(read_first(set), 0);
        CHECK_OK(PAPI_reset(set));
        count_events(INSTRUCTIONS, 7);
        CHECK_OK(PAPI_stop(set, values));
        CHECK(values[0] == 7 && values[1] == 0);
    }
}

TEST(counter_may_wrap_during_a_measurement)
{
    int set = scripted_set(EVENTS("PAPI_TOT_INS"));

    scripted_event(INSTRUCTIONS)->page->offset = 100;
    count_events(INSTRUCTIONS, -100);
    CHECK_OK(PAPI_start(set));
    count_events(INSTRUCTIONS, 250);
    CHECK_EQ(read_first(set), 250);
}

TEST(derived_preset_is_a_formula_over_deltas)
{
    /* A CPU with no table, so that the preset is made of generic events. */
    setenv("TALLY_FS_ROOT", "/nonexistent", 1);
    int set = scripted_set(EVENTS("PAPI_BR_PRC"));

    count_events(PERF_COUNT_HW_BRANCH_MISSES, 5000);
    CHECK_OK(PAPI_start(set));
    count_events(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 1000);
    count_events(PERF_COUNT_HW_BRANCH_MISSES, 30);
    CHECK_EQ(read_first(set), 970);
    CHECK_EQ(scripted_event(PERF_COUNT_HW_BRANCH_MISSES)->leader,
             scripted_event(PERF_COUNT_HW_BRANCH_INSTRUCTIONS)->fd);
}

TEST(only_the_leader_is_opened_disabled)
{
    scripted_set(EVENTS("PAPI_TOT_INS", "PAPI_TOT_CYC"));
    const struct scripted_event *leader = scripted_event(INSTRUCTIONS);
    const struct scripted_event *sibling = scripted_event(CYCLES);

    CHECK(leader->attr.disabled && !sibling->attr.disabled);
    CHECK_EQ(sibling->leader, leader->fd);
    CHECK_EQ(leader->attr.size, sizeof leader->attr);
    CHECK(leader->attr.exclude_kernel && !leader->attr.exclude_user);
}

TEST(page_without_an_index_is_not_believed)
{
    int set = scripted_set(EVENTS("PAPI_TOT_INS"));

    CHECK_OK(PAPI_start(set));
    scripted_event(INSTRUCTIONS)->page->index = 0;
    scripted_event(INSTRUCTIONS)->page->offset = 123456;
    touch_pages(PAGES);
    CHECK_FAULTS(read_first(set), PAGES);
}

static void read_without_the_instruction(void *set)
{
    int reads = fake_counters.reads;

    CHECK_FAULTS(read_first(*(int *)set), PAGES);
    CHECK_EQ(fake_counters.reads, reads);
}

TEST(another_thread_never_uses_the_instruction)
{
    int set = scripted_set(EVENTS("PAPI_TOT_INS"));

    CHECK_OK(PAPI_start(set));
    touch_pages(PAGES);
    run_in_thread(read_without_the_instruction, &set);
}

static void check_counts_by_system_call(const char *const names[])
{
    CHECK_EQ(least_count(scripted_set(names), touch_pages, PAGES), PAGES);
    CHECK_EQ(fake_counters.reads, 0);
}

TEST(refused_mapping_falls_back_to_read)
{
    kernel_script.mmap_error = EPERM;
    check_counts_by_system_call(EVENTS("PAPI_TOT_INS"));
}

#ifdef __aarch64__
TEST(invalid_user_access_bit_is_dropped)
{
    kernel_script.config1_error = EINVAL;
    check_counts_by_system_call(EVENTS("PAPI_TOT_INS", "PAPI_TOT_CYC"));
}

TEST(unsupported_user_access_bit_is_dropped)
{
    kernel_script.config1_error = EOPNOTSUPP;
    check_counts_by_system_call(EVENTS("PAPI_TOT_INS", "PAPI_TOT_CYC"));
}
#endif
