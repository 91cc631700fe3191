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

TEST(instruction_is_not_tried_without_an_index)
{
    uint64_t count;

    use_fake_counters();
    fake_page_init(&page, 0, 48);
    page.index = 0;
    CHECK(!perf_page_count(&page, &count));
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

static void give_clock(uint32_t multiplier, int shift, int64_t offset)
{
    fake_page_init(&page, 0, 48);
    page.cap_user_time = 1;
    page.time_mult = multiplier;
    page.time_shift = shift;
    page.time_offset = offset;
}

TEST(running_time_is_the_pages_plus_its_age)
{
    give_clock(1, 0, -1000);
    page.time_enabled = 900;
    page.time_running = 600;
    long long before = arch_read_clock();
    struct perf_times times = perf_page_times(&page);
    CHECK_RANGE(times.ticks, before, arch_read_clock());
    CHECK_EQ(times.origin, -400);
    CHECK_EQ(times.lost, 300);
    page.cap_user_time = 0;
    times = perf_page_times(&page);
    CHECK_EQ(times.ticks, 0);
    CHECK_EQ(times.origin, 600);
    CHECK_EQ(times.lost, 300);
}

TEST(ticks_are_scaled_even_with_a_product_beyond_64_bits)
{
    give_clock(3, 1, 0);
    CHECK_EQ(perf_page_scale(&page, 1001), 1501);
    give_clock(3U << 29, 31, 0);
    CHECK_EQ(perf_page_scale(&page, (1ULL << 58) + 4000), (3LL << 56) + 3000);
}
