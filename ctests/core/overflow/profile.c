#include "support/sampling.h"
#include "support/test.h"

#include <stdint.h>
#include <string.h>

enum { BUCKETS = 1024, EVERY_BYTE = 1 << 17, CATCH_ALL = 2 };

static long long bucket_sum(const void *buckets, int size, int first, int end)
{
    long long sum = 0;

    for (int i = first; i < end; i++)
        sum += size == 2   ? ((const uint16_t *)buckets)[i]
               : size == 4 ? ((const uint32_t *)buckets)[i]
                           : (long long)((const uint64_t *)buckets)[i];
    return sum;
}

TEST(every_bucket_size_gets_the_loops_samples)
{
    static const int flags[] = {0, PAPI_PROFIL_BUCKET_16, PAPI_PROFIL_BUCKET_32,
                                PAPI_PROFIL_BUCKET_64 | PAPI_PROFIL_FORCE_SW};
    static const int sizes[] = {2, 2, 4, 8};
    int set = new_set(EVENTS(CPU_TIME)), length = busy_loop_end() - busy_loop_start();

    for (int i = 0; i < LENGTH(flags); i++) {
        uint64_t buckets[BUCKETS] = {0};
        long long ns, begin = PAPI_get_real_nsec();
        CHECK_OK(PAPI_profil(buckets, BUCKETS * sizes[i], busy_loop_start() - 100, EVERY_BYTE, set,
                             code_of(CPU_TIME), MILLISECOND, flags[i]));
        CHECK_EQ(state_of(set), PAPI_STOPPED | PAPI_OVERFLOWING | PAPI_PROFILING);
        count_work(set, stay_busy, 100 * MILLISECOND, &ns);
        CHECK_RANGE(bucket_sum(buckets, sizes[i], 100, 100 + length), ns / MILLISECOND / 2,
                    most_milliseconds_since(begin));
        CHECK_OK(PAPI_profil(NULL, 0, NULL, 0, set, code_of(CPU_TIME), 0, 0));
    }
}

TEST(cycle_profile_holds_every_sample)
{
    enum { PERIOD = 100000 };
    uint32_t buckets[BUCKETS] = {0};
    long long cycles;

    need_emulated_pmu();
    int set = new_set(EVENTS("PAPI_TOT_CYC"));
    CHECK_OK(PAPI_profil(buckets, sizeof buckets, busy_loop_start(), EVERY_BYTE / 4, set,
                         PAPI_TOT_CYC, PERIOD, PAPI_PROFIL_BUCKET_32));
    count_work(set, busy_loop, 100 * PERIOD + PERIOD / 10, &cycles);
    CHECK_RANGE(bucket_sum(buckets, 4, 0, (busy_loop_end() - busy_loop_start()) / 4),
                cycles / PERIOD - late_periods(PERIOD), cycles / PERIOD + 1);
}

/* Returns what one bucket holds after 4,020 faults. */
static long long profile_faults(uint16_t initial, int threshold, int flags)
{
    uint16_t buckets[2] = {initial, 0};
    long long faults;

    need_perf_event();
    int set = new_set(EVENTS(FAULTS));
    CHECK_OK(PAPI_profil(buckets, sizeof *buckets, NULL, CATCH_ALL, set, code_of(FAULTS), threshold,
                         flags));
    count_work(set, touch_pages, 4020, &faults);
    CHECK_EQ(buckets[1], 0);
    return buckets[0];
}

TEST(base_0_and_scale_2_catch_everything)
{
    CHECK_EQ(profile_faults(0, 100, 0), 40);
    CHECK_EQ(profile_faults(0, 100, PAPI_PROFIL_WEIGHTED), 40);
}

TEST(a_full_bucket_does_not_wrap)
{
    CHECK_EQ(profile_faults(UINT16_MAX - 5, 100, 0), UINT16_MAX);
}

TEST(random_and_compress_drop_samples)
{
    CHECK_RANGE(profile_faults(0, 2, PAPI_PROFIL_RANDOM), 1400, 1620);
    CHECK_RANGE(profile_faults(32768, 2, PAPI_PROFIL_COMPRESS) - 32768, 880, 1120);
}

TEST(sprofil_sends_the_rest_to_the_catch_all)
{
    uint32_t loop[BUCKETS] = {0}, rest = 0;
    PAPI_sprofil_t regions[] = {{&rest, sizeof rest, NULL, CATCH_ALL},
                                {loop, (busy_loop_end() - busy_loop_start()) * sizeof *loop,
                                 busy_loop_start(), EVERY_BYTE}};
    int set = new_set(EVENTS(CPU_TIME));

    CHECK_OK(PAPI_sprofil(regions, 2, set, code_of(CPU_TIME), MILLISECOND, PAPI_PROFIL_BUCKET_32));
    CHECK_OK(PAPI_start(set));
    stay_busy(300 * MILLISECOND);
    stay_in(pass_time, 100 * MILLISECOND);
    CHECK_OK(PAPI_stop(set, NULL));
    long long in_loop = bucket_sum(loop, 4, 0, BUCKETS);
    CHECK_RANGE(100 * in_loop / (in_loop + rest), 60, 90);
}

TEST(bad_profiles_are_refused)
{
    uint16_t buckets[4];
    int set = new_set(EVENTS(FAULTS)), code = code_of(FAULTS);

    CHECK_ERROR(PAPI_profil(NULL, 8, NULL, 2, set, code, 10, 0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_profil(buckets, 1, NULL, 2, set, code, 10, 0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_profil(buckets, 8, NULL, 1, set, code, 10, 0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_profil(buckets, 8, NULL, 65537, set, code, 10, 0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_profil(buckets, 8, NULL, 2, set, code, 10, PAPI_PROFIL_BUCKETS), PAPI_EINVAL);
    CHECK_ERROR(PAPI_profil(buckets, 8, NULL, 2, set, code, 10, PAPI_PROFIL_DATA_EAR),
                PAPI_ENOSUPP);
    CHECK_ERROR(PAPI_sprofil(NULL, 1, set, code, 10, 0), PAPI_EINVAL);
    CHECK_EQ(state_of(set), PAPI_STOPPED);
}
