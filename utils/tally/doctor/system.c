/* What /proc and /sys say, under TALLY_FS_ROOT if that is set. */
#include "doctor.h"

#include "base/compiler.h"
#include "base/text.h"
#include "utils/common/heap.h"

#include <dirent.h>
#include <errno.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

long read_setting(const char *path)
{
    char *text = machine_file(path), *end = text;
    long number = text ? strtol(text, &end, 10) : 0;

    number = end == text ? UNKNOWN_SETTING : number;
    free(text);
    return number;
}

unsigned long long read_own_status(const char *key, int base)
{
    char *text = machine_file("/proc/self/status");
    const char *value = status_field(text, key);
    unsigned long long number = value ? strtoull(value, NULL, base) : 0;

    free(text);
    return number;
}

int folder_error(const char *path)
{
    char *rooted = machine_path(path);
    int error = access(rooted, R_OK | X_OK) == 0 ? 0 : errno;

    free(rooted);
    return error;
}

long count_online_cpus(void)
{
    struct id_list cpus = online_cpus();

    free(cpus.each);
    return cpus.count ? (long)cpus.count : sysconf(_SC_NPROCESSORS_ONLN);
}

int describe_core_types(char *text, size_t size)
{
    char *folder = machine_path(PMU_FOLDER);
    struct dirent **entries = NULL;
    int entry_count = scandir(folder, &entries, NULL, alphasort), types = 0;

    *text = '\0';
    for (int i = 0; i < entry_count; i++) {
        const char *name = entries[i]->d_name;
        char *path = formatted(PMU_FOLDER "/%s/cpus", name);
        char *cpus = text_after(name, "uncore_") ? NULL : machine_file(path);
        size_t used = strlen(text);

        if (cpus && *text_trim(cpus))
            snprintf(text + used, size - used, "%s%s (CPUs %s)", types++ ? ", " : "", name,
                     text_trim(cpus));
        free(cpus);
        free(path);
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return types;
}

#define KVM_REMEDY                                                                                 \
    "on the host, start QEMU with -cpu host,pmu=on (libvirt: <cpu mode='host-passthrough'/> and "  \
    "<pmu state='on'/>); on x86, /sys/module/kvm/parameters/enable_pmu must be Y there"

static const struct {
    const char *sign;
    struct hypervisor hypervisor;
} known[] = {
    {"Amazon",
     {"Amazon EC2", "choose an instance type that exposes the PMU; every .metal type does"}},
    {"Google",
     {"Google Compute Engine", "on a machine type that offers it, create the VM with: gcloud "
                               "compute instances create --performance-monitoring-unit=standard"}},
    {"VMware",
     {"VMware", "power the VM off and set vpmc.enable = \"TRUE\" in its .vmx file (\"virtualized "
                "CPU performance counters\" in its settings)"}},
    {"Microsoft",
     {"Hyper-V", "stop the VM and run on the host: Set-VMProcessor NAME -Perfmon @(\"pmu\"); for "
                 "WSL 2, set hardwarePerformanceCounters=true in .wslconfig"}},
    {"Xen", {"Xen", "boot the host's Xen with vpmu=on"}},
    {"innotek", {"VirtualBox", "it has no virtual PMU; use KVM, VMware or the host itself"}},
    {"VBox", {"VirtualBox", "it has no virtual PMU; use KVM, VMware or the host itself"}},
    {"KVM", {"KVM", KVM_REMEDY}},
    {"QEMU", {"QEMU", KVM_REMEDY}},
    {"TCG", {"QEMU without KVM", "start QEMU with -accel kvm -cpu host,pmu=on"}},
};

static const struct hypervisor *recognize(const char *text)
{
    for (int i = 0; i < LENGTH_OF(known); i++)
        if (strcasestr(text, known[i].sign))
            return &known[i].hypervisor;
    return NULL;
}

const struct hypervisor *find_hypervisor(void)
{
    static struct hypervisor other = {.remedy = "turn on the virtual PMU in the VM's settings"};
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    /* The firmware comes first: a cloud's CPU says KVM, but its users cannot reach the host. */
    char *vendor = machine_file("/sys/class/dmi/id/sys_vendor");
    const struct hypervisor *found = vendor ? recognize(vendor) : NULL;

    free(vendor);
    if (found || !hardware || !hardware->virtualized)
        return found;
    other.name = hardware->virtual_vendor_string;
    found = recognize(other.name);
    return found ? found : &other;
}
