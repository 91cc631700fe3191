/* The information and print calls. */
#include "common.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void capture_output(void)
{
    fflush(stdout);
    capture_stderr();
    CHECK_EQ(dup2(STDERR_FILENO, STDOUT_FILENO), STDOUT_FILENO);
}

static const char *captured_output(void)
{
    fflush(stdout);
    return captured_stderr();
}

TEST(describes_the_machine)
{
    struct vperfctr *self = open_own();
    struct perfctr_info info;
    int online = 0;

    need_perf_event();
    CHECK_EQ(vperfctr_info(self, &info), 0);
    CHECK_EQ(info.abi_version, PERFCTR_ABI_VERSION);
    CHECK_EQ(info.cpu_type, uses_pmu() ? PERFCTR_X86_INTEL_ATOM : PERFCTR_X86_GENERIC);
    CHECK_EQ(perfctr_info_nrctrs(&info) > 0, uses_pmu());
    CHECK_EQ(!!(info.cpu_features & PERFCTR_FEATURE_RDPMC), uses_user_reads() && !is_hybrid());
    CHECK(info.cpu_khz > 0);
    CHECK_EQ(perfctr_cpu_event_set(info.cpu_type)->nevents, uses_pmu() ? 7 : 0);
    CHECK(perfctr_cpu_event_set(PERFCTR_X86_AMD_K8) == NULL);

    struct perfctr_cpus_info *cpus = vperfctr_cpus_info(self);
    for (unsigned word = 0; word < cpus->cpus->nrwords; word++)
        online += __builtin_popcount(((const unsigned *)cpus->cpus)[1 + word]);
    CHECK_EQ(online, sysconf(_SC_NPROCESSORS_ONLN));
    CHECK_EQ(cpus->cpus_forbidden->mask[0], 0);
    free(cpus);
}

TEST(prints_information)
{
    struct perfctr_info info = {.abi_version = PERFCTR_ABI_VERSION,
                                .driver_version = "2.6.42",
                                .cpu_type = PERFCTR_X86_INTEL_CORE2,
                                .cpu_features = 5,
                                .cpu_khz = 2400000,
                                .tsc_to_cpu_mult = 1};
    struct perfctr_cpu_mask two = {1, {5}}, none = {1, {0}};

    capture_output();
    perfctr_info_print(&info);
    perfctr_cpus_info_print(&(struct perfctr_cpus_info){&two, &none});
    CHECK_TEXT(captured_output(), "abi_version\t\t0x05020501\n"
                                  "driver_version\t\t2.6.42\n"
                                  "cpu_type\t\t18 (Intel Core 2)\n"
                                  "cpu_features\t\t0x5 (rdpmc,pcint)\n"
                                  "cpu_khz\t\t\t2400000\n"
                                  "tsc_to_cpu_mult\t\t1\n"
                                  "cpu_nrctrs\t\t5\n"
                                  "cpus\t\t\t[0,2], total: 2\n"
                                  "cpus_forbidden\t\t[], total: 0\n");
    info.cpu_type = PERFCTR_X86_INTEL_P5;
    CHECK_TEXT(perfctr_info_cpu_name(&info), "?");
    CHECK_EQ(perfctr_info_nrctrs(&info), 0);
}

TEST(prints_a_control)
{
    struct vperfctr_control control = {.cpu_control.tsc_on = 1};

    add_counter(&control, FIXED_CYCLES, 0, 0);
    add_counter(&control, 1, ATOM_INSTRUCTIONS, 25);
    control.cpu_control.p4.escr[1] = 0xC;
    control.cpu_control.p4.pebs_enable = 1;
    capture_output();
    perfctr_cpu_control_print(&control.cpu_control);
    CHECK_TEXT(captured_output(), "tsc_on\t\t\t1\n"
                                  "nractrs\t\t\t1\n"
                                  "nrictrs\t\t\t1\n"
                                  "pmc_map[0]\t\t0x40000001\n"
                                  "evntsel[0]\t\t0x00410000\n"
                                  "pmc_map[1]\t\t1\n"
                                  "evntsel[1]\t\t0x005100C0\n"
                                  "escr[1]\t\t\t0x0000000C\n"
                                  "ireset[1]\t\t-25\n"
                                  "pebs_enable\t\t0x00000001\n");
}
