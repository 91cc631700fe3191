/* The mapped-page protocol, against pages that the tests write themselves. */
#include "perf/user_read.h"

#include "support/test.h"
#include "unit/fake_counters.h"

static struct perf_event_mmap_page page;

static long long count_of_page(void)
{
    uint64_t count = 0;

    CHECK(perf_page_count(&page, &count));
    return (long long)count;
}

TEST(counter_is_sign_extended_at_every_width)
{
    const int widths[] = {32, 40, 48, 64};

    use_fake_counters();
    for (int i = 0; i < LENGTH(widths); i++) {
        uint64_t all_ones = UINT64_MAX >> (64 - widths[i]), largest = all_ones >> 1;
        fake_page_init(&page, 0, widths[i]);
        page.offset = 1000;
        fake_counters.values[0] = 5;
        CHECK_EQ(count_of_page(), 1005);
        fake_counters.values[0] = all_ones - 9;
        CHECK_EQ(count_of_page(), 990);
        page.offset = 0;
        fake_counters.values[0] = largest;
        CHECK_EQ(count_of_page(), largest);
        fake_counters.values[0] = largest + 1;
        CHECK_EQ(count_of_page(), ~largest);
    }
}

TEST(bits_beyond_the_width_are_ignored)
{
    use_fake_counters();
    fake_page_init(&page, 0, 32);
    fake_counters.values[0] = 0xabcd00000007;
    CHECK_EQ(count_of_page(), 7);
}

TEST(every_index_reads_its_own_counter)
{
    use_fake_counters();
    for (int i = 0; i < FAKE_COUNTERS; i++)
        fake_counters.values[i] = 100 + i;
    for (int i = 0; i < FAKE_COUNTERS; i++) {
        fake_page_init(&page, i, 48);
        CHECK_EQ(count_of_page(), 100 + i);
    }
}

TEST(instruction_is_not_tried_without_an_index_or_the_capability)
{
    uint64_t count;

    use_fake_counters();
    fake_page_init(&page, 0, 48);
    page.index = 0;
    CHECK(!perf_page_count(&page, &count));
#ifndef __aarch64__ /* whose kernel never gives an index without the capability */
    fake_page_init(&page, 0, 48);
    page.cap_user_rdpmc = 0;
    CHECK(!perf_page_count(&page, &count));
#endif
    CHECK_EQ(fake_counters.reads, 0);
}

static void move_to_another_counter(void)
{
    fake_page_init(&page, 3, 32);
    page.lock = 2;
    page.offset = 5000;
}

TEST(read_starts_again_when_the_page_changes)
{
    use_fake_counters();
    fake_page_init(&page, 0, 48);
    fake_counters.values[0] = 77;
    fake_counters.values[3] = UINT32_MAX;
    fake_counters.interruption = move_to_another_counter;
    CHECK_EQ(count_of_page(), 4999);
    CHECK_EQ(fake_counters.reads, 2);
}

static void take_counter_away(void)
{
    page.lock += 2;
    page.index = 0;
}

TEST(read_gives_up_when_the_counter_goes_meanwhile)
{
    uint64_t count;

    use_fake_counters();
    fake_page_init(&page, 0, 48);
    fake_counters.interruption = take_counter_away;
    CHECK(!perf_page_count(&page, &count));
    CHECK_EQ(fake_counters.reads, 1);
}

static struct perf_stamp stamp_of_page(void)
{
    struct perf_stamp stamp = {0};
    uint64_t enabled, running;

    page.time_enabled = 900;
    page.time_running = 600;
    perf_page_stamp(&page, &enabled, &running, &stamp);
    CHECK_EQ(enabled, 900);
    CHECK_EQ(running, 600);
    CHECK_EQ(perf_page_lost_time(&page), 300);
    return stamp;
}

static long long age_at(uint64_t ticks)
{
    struct perf_stamp stamp = stamp_of_page();
    uint64_t age;

    stamp.ticks = ticks;
    CHECK(perf_stamp_age(&stamp, &age));
    return (long long)age;
}

static void give_clock(uint32_t multiplier, int shift, int64_t offset)
{
    fake_page_init(&page, 0, 48);
    page.cap_user_time = 1;
    page.time_mult = multiplier;
    page.time_shift = shift;
    page.time_offset = offset;
}

TEST(stamp_holds_the_clock)
{
    give_clock(1, 0, 0);
    long long before = arch_read_clock(), ticks = stamp_of_page().ticks;
    CHECK_RANGE(ticks, before, arch_read_clock());
}

TEST(age_is_scaled_ticks_plus_the_offset)
{
    give_clock(3, 1, -1000);
    CHECK_EQ(age_at(1001), 501);
}

TEST(age_survives_a_product_beyond_64_bits)
{
    give_clock(3U << 29, 31, -(3LL << 56));
    CHECK_EQ(age_at((1ULL << 58) + 4000), 3000);
}

TEST(short_clock_is_widened_across_its_wrap)
{
    give_clock(1, 0, -0x5fffffff0);
    page.cap_user_time_short = 1;
    page.time_cycles = 0x5fffffff0;
    page.time_mask = UINT32_MAX;
    CHECK_EQ(age_at(0xfffffff8), 0x8);
    CHECK_EQ(age_at(0x10), 0x20);
}

TEST(page_without_a_clock_has_no_age)
{
    uint64_t age = 7;

    give_clock(1, 0, 5);
    page.cap_user_time = 0;
    struct perf_stamp stamp = stamp_of_page();
    CHECK(!perf_stamp_age(&stamp, &age));
    CHECK_EQ(age, 0);
}
