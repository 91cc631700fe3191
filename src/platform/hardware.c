#include "platform/hardware.h"

#include "base/compiler.h"
#include "base/text.h"
#include "platform/arch.h"
#include "platform/files.h"
#include "platform/frequency.h"
#include "platform/topology.h"

#include <stdio.h>
#include <string.h>

static const struct {
    int code;
    const char *name;
} vendors[] = {
    {PAPI_VENDOR_INTEL, "GenuineIntel"},
    {PAPI_VENDOR_AMD, "AuthenticAMD"},
    {PAPI_VENDOR_IBM, "IBM"},
    {PAPI_VENDOR_MIPS, "MIPS"},
    {PAPI_VENDOR_ARM_ARM, "ARM_ARM"},
    {PAPI_VENDOR_ARM_BROADCOM, "ARM_BROADCOM"},
    {PAPI_VENDOR_ARM_CAVIUM, "ARM_CAVIUM"},
    {PAPI_VENDOR_ARM_FUJITSU, "ARM_FUJITSU"},
    {PAPI_VENDOR_ARM_HISILICON, "ARM_HISILICON"},
    {PAPI_VENDOR_ARM_APM, "ARM_APM"},
    {PAPI_VENDOR_ARM_QUALCOMM, "ARM_QUALCOMM"},
};

/* Leaves a text alone that is known already. */
static void fill_in(char text[PAPI_MAX_STR_LEN], const char *cpuinfo, const char *key)
{
    const char *value = file_field(cpuinfo, key);

    if (value && !*text)
        snprintf(text, PAPI_MAX_STR_LEN, "%.*s", (int)strcspn(value, "\n"), value);
}

/* hwloc 2.9 collects no facts about 64-bit Arm CPUs. */
static void describe_arm_model(const char *cpuinfo, int implementer, PAPI_hw_info_t *info)
{
    info->vendor = PAPI_VENDOR_ARM;
    TEXT_COPY(info->vendor_string, "ARM");
    for (int i = 0; i < LENGTH_OF(vendors); i++)
        if (vendors[i].code == implementer && implementer >= PAPI_VENDOR_ARM_ARM) {
            info->vendor = implementer;
            TEXT_COPY(info->vendor_string, vendors[i].name);
        }
    info->cpuid_family = file_field_number(cpuinfo, "CPU architecture");
    info->cpuid_model = file_field_number(cpuinfo, "CPU part");
    info->cpuid_stepping = file_field_number(cpuinfo, "CPU variant");
    info->revision = (float)file_field_number(cpuinfo, "CPU revision");
    if (!*info->model_string)
        snprintf(info->model_string, sizeof info->model_string, "Armv%d part %#x",
                 info->cpuid_family, (unsigned)info->cpuid_model);
}

static void describe_other_model(const char *cpuinfo, PAPI_hw_info_t *info)
{
    if (text_after(info->model_string, "POWER"))
        TEXT_COPY(info->vendor_string, "IBM");
    else if (file_field(cpuinfo, "cpu model"))
        TEXT_COPY(info->vendor_string, "MIPS");
    fill_in(info->vendor_string, cpuinfo, "vendor_id");
    for (int i = 0; i < LENGTH_OF(vendors); i++)
        if (text_after(info->vendor_string, vendors[i].name))
            info->vendor = vendors[i].code;
    if (!info->cpuid_family) {
        info->cpuid_family = file_field_number(cpuinfo, "cpu family");
        info->cpuid_model = file_field_number(cpuinfo, "model");
        info->cpuid_stepping = file_field_number(cpuinfo, "stepping");
    }
    info->revision = (float)info->cpuid_stepping;
}

/* Completes what the topology told. */
static void describe_model(PAPI_hw_info_t *info)
{
    /* For x86 and 32-bit Arm, MIPS, POWER and s390. */
    static const char *const model_keys[] = {"model name", "cpu model", "cpu", "machine"};
    char cpuinfo[4096] = "";

    system_file_read("/proc/cpuinfo", cpuinfo, sizeof cpuinfo);
    for (int i = 0; i < LENGTH_OF(model_keys); i++)
        fill_in(info->model_string, cpuinfo, model_keys[i]);
    if (file_field(cpuinfo, "CPU implementer"))
        describe_arm_model(cpuinfo, file_field_number(cpuinfo, "CPU implementer"), info);
    else
        describe_other_model(cpuinfo, info);
    info->model = info->cpuid_model;
}

static void describe_layout(const struct topology_counts *counts, PAPI_hw_info_t *info)
{
    info->totalcpus = counts->threads;
    info->sockets = counts->sockets;
    info->nnodes = counts->nodes;
    info->threads = (counts->threads + counts->cores - 1) / counts->cores;
    info->cores = (counts->cores + counts->sockets - 1) / counts->sockets;
    info->ncpu = (counts->threads + counts->nodes - 1) / counts->nodes;
}

static void describe_hypervisor(PAPI_hw_info_t *info)
{
    char *name = info->virtual_vendor_string;
    char board[64];

    if (!arch_hypervisor(name) && system_file_read("/sys/hypervisor/type", board, sizeof board))
        TEXT_COPY(info->virtual_vendor_string, text_trim(board));
    if (!*name && system_file_read("/proc/device-tree/compatible", board, sizeof board) &&
        text_equal(board, "linux,dummy-virt"))
        TEXT_COPY(info->virtual_vendor_string, "QEMU");
    info->virtualized = *name != '\0';
}

PAPI_hw_info_t *hardware_info(void)
{
    static BULKY PAPI_hw_info_t info;
    struct topology_counts counts;

    if (info.totalcpus)
        return &info;
    if (topology_describe(&counts, &info) != PAPI_OK)
        return NULL;
    describe_model(&info);
    describe_layout(&counts, &info);
    describe_hypervisor(&info);
    info.cpu_max_mhz = frequency_max_mhz();
    info.cpu_min_mhz = frequency_min_mhz();
    info.clock_mhz = frequency_nominal_mhz();
    info.mhz = (float)info.clock_mhz;
    return &info;
}

void hardware_model_name(char name[PAPI_MAX_STR_LEN])
{
    static BULKY PAPI_hw_info_t info;

    if (!*info.model_string)
        describe_model(&info);
    memcpy(name, info.model_string, PAPI_MAX_STR_LEN);
}
