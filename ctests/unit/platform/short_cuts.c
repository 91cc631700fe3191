/* What is found without the machine's files must be what they say. */
#include "perf/sysfs_pmus.h"
#include "platform/arch.h"
#include "platform/cpu_identity.h"
#include "platform/files.h"
#include "support/test.h"

#include <string.h>

TEST(an_x86_is_the_cpu_that_the_kernel_names)
{
    char cpuinfo[1024];

    if (!file_read("/proc/cpuinfo", cpuinfo, sizeof cpuinfo) || !file_field(cpuinfo, "vendor_id") ||
        !ARCH_HAS_TOPDOWN)
        SKIP("this is no x86");
    CHECK_EQ(cpu_identity()->kind == CPU_INTEL, strstr(cpuinfo, "GenuineIntel") != NULL);
    CHECK_EQ(cpu_identity()->kind == CPU_AMD, strstr(cpuinfo, "AuthenticAMD") != NULL);
    CHECK_EQ(cpu_identity()->family, file_field_number(cpuinfo, "cpu family"));
    CHECK_EQ(cpu_identity()->model, file_field_number(cpuinfo, "model"));
    CHECK_EQ(cpu_identity()->stepping, file_field_number(cpuinfo, "stepping"));
}

TEST(a_sole_core_pmu_has_the_type_that_sysfs_gives)
{
    long type = system_file_number("/sys/bus/event_source/devices/cpu/type", -1);

    if (type < 0)
        SKIP("there is no PMU called cpu");
    CHECK_EQ(core_pmus()->count, 1);
    CHECK_EQ(core_pmus()->each[0].type, type);
}
