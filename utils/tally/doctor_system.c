#include "doctor_system.h"

#include "base/compiler.h"
#include "base/text.h"
#include "platform/files.h"
#include "platform/tasks.h"

#include <dirent.h>
#include <errno.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

long read_setting(const char *path)
{
    return system_file_number(path, UNKNOWN_SETTING);
}

unsigned long long read_own_status(const char *key, int base)
{
    static char text[1 << 20]; /* the user's groups come first, and there may be 65,536 */
    const char *value =
        system_file_read("/proc/self/status", text, sizeof text) ? file_field(text, key) : NULL;

    return value ? strtoull(value, NULL, base) : 0;
}

int folder_error(const char *path)
{
    char rooted[PATH_MAX];

    system_path(rooted, path);
    return access(rooted, R_OK | X_OK) == 0 ? 0 : errno;
}

long count_online_cpus(void)
{
    struct number_list cpus = {0};
    long count = tasks_list_cpus(&cpus) == PAPI_OK ? cpus.count : sysconf(_SC_NPROCESSORS_ONLN);

    free(cpus.each);
    return count;
}

int describe_core_types(char *text, size_t size)
{
    char path[PATH_MAX], cpus[256];
    struct dirent **entries = NULL;

    system_path(path, PMU_FOLDER);
    int entry_count = scandir(path, &entries, NULL, alphasort), types = 0;
    *text = '\0';
    for (int i = 0; i < entry_count; i++) {
        const char *name = entries[i]->d_name;
        size_t used = strlen(text);
        snprintf(path, sizeof path, PMU_FOLDER "/%s/cpus", name);
        if (strncmp(name, "uncore_", strlen("uncore_")) != 0 &&
            system_file_read(path, cpus, sizeof cpus) && *cpus)
            snprintf(text + used, size - used, "%s%s (CPUs %s)", types++ ? ", " : "", name,
                     text_trim(cpus));
        free(entries[i]);
    }
    free(entries);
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
    char vendor[128];

    /* The firmware comes first: a cloud's CPU says KVM, but its users cannot reach the host. */
    bool has_vendor = system_file_read("/sys/class/dmi/id/sys_vendor", vendor, sizeof vendor);
    const struct hypervisor *found = has_vendor ? recognize(vendor) : NULL;
    if (found || !hardware || !hardware->virtualized)
        return found;
    other.name = hardware->virtual_vendor_string;
    found = recognize(other.name);
    return found ? found : &other;
}
