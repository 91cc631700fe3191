#include "platform/frequency.h"

#include "platform/clock.h"
#include "platform/files.h"

#include <errno.h>
#include <stdlib.h>

#define CPUFREQ "/sys/devices/system/cpu/cpu0/cpufreq/"

static int cpufreq_mhz(const char *path)
{
    return (int)(system_file_number(path, 0) / 1000);
}

static int cpuinfo_mhz(void)
{
    static const char *const keys[] = {"cpu MHz", "cpu MHz static", "clock"};
    char text[2048];

    if (!system_file_read("/proc/cpuinfo", text, sizeof text))
        return 0;
    for (int i = 0; i < LENGTH_OF(keys); i++) {
        const char *value = file_field(text, keys[i]);
        if (value)
            return (int)strtol(value, NULL, 10);
    }
    return 0;
}

#define TIMES_8(statement)                                                                         \
    statement statement statement statement statement statement statement statement

/* Arm guests publish no frequency. Additions that wait for each other take a cycle each. */
static int measured_mhz(void)
{
    enum { TRIALS = 3, PASSES = 200, ADDITIONS = PASSES * 64 };
    int64_t best = INT64_MAX;
    unsigned long sum = 0, step = 1;

    __asm__ volatile("" : "+r"(step));
    for (int trial = 0; trial < TRIALS; trial++) {
        int64_t start = clock_ns(CLOCK_MONOTONIC);
        for (int pass = 0; pass < PASSES; pass++) {
            TIMES_8(TIMES_8(sum += step; __asm__ volatile("" : "+r"(sum));))
        }
        int64_t elapsed = clock_ns(CLOCK_MONOTONIC) - start;
        if (elapsed > 0 && elapsed < best)
            best = elapsed;
    }
    return (int)((int64_t)ADDITIONS * NS_PER_US / best);
}

static int find_nominal_mhz(void)
{
    int mhz = cpufreq_mhz(CPUFREQ "base_frequency");

    if (mhz <= 0)
        mhz = (int)system_file_number("/sys/devices/system/cpu/cpu0/acpi_cppc/nominal_freq", 0);
    if (mhz <= 0)
        mhz = cpufreq_mhz(CPUFREQ "cpuinfo_max_freq");
    if (mhz <= 0)
        mhz = cpuinfo_mhz();
    if (mhz <= 0)
        mhz = measured_mhz();
    return mhz > 0 ? mhz : 1;
}

int frequency_nominal_mhz(void)
{
    static atomic_int nominal;

    if (!LOAD_RELAXED(nominal)) {
        int saved_errno = errno, unknown = 0;
        atomic_compare_exchange_strong(&nominal, &unknown, find_nominal_mhz());
        errno = saved_errno;
    }
    return LOAD_RELAXED(nominal);
}

int frequency_max_mhz(void)
{
    int mhz = cpufreq_mhz(CPUFREQ "cpuinfo_max_freq");

    return mhz > 0 ? mhz : frequency_nominal_mhz();
}

int frequency_min_mhz(void)
{
    int mhz = cpufreq_mhz(CPUFREQ "cpuinfo_min_freq");

    return mhz > 0 ? mhz : frequency_nominal_mhz();
}
