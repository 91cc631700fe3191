#include "doctor_system.h"

#include "base/compiler.h"

#include <dirent.h>
#include <errno.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *rooted(char full[PATH_MAX], const char *path)
{
    const char *root = secure_getenv("TALLY_FS_ROOT");

    return snprintf(full, PATH_MAX, "%s%s", root ? root : "", path) < PATH_MAX ? full : "";
}

/* Finds the first line that starts with the key, and leaves the rest of it in text. */
static bool read_line(const char *path, const char *key, char *text, int size)
{
    char full[PATH_MAX];
    FILE *file = fopen(rooted(full, path), "re");
    size_t length = strlen(key);
    bool is_found = false;

    while (file && !is_found && fgets(text, size, file))
        is_found = strncmp(text, key, length) == 0;
    if (file)
        fclose(file);
    if (is_found)
        memmove(text, text + length, strlen(text + length) + 1);
    text[is_found ? strcspn(text, "\n") : 0] = '\0';
    return is_found;
}

long read_setting(const char *path)
{
    char text[32], *end;

    read_line(path, "", text, sizeof text);
    long number = strtol(text, &end, 10);
    return end == text ? UNKNOWN_SETTING : number;
}

unsigned long long read_own_status(const char *key, int base)
{
    char text[256];

    read_line("/proc/self/status", key, text, sizeof text);
    return strtoull(text, NULL, base);
}

int folder_error(const char *path)
{
    char full[PATH_MAX];

    return access(rooted(full, path), R_OK | X_OK) == 0 ? 0 : errno;
}

long count_online_cpus(void)
{
    char list[4096], *rest;
    long count = 0;

    read_line("/sys/devices/system/cpu/online", "", list, sizeof list);
    for (char *range = strtok_r(list, ",", &rest); range; range = strtok_r(NULL, ",", &rest)) {
        char *end;
        long first = strtol(range, &end, 10);
        long last = *end == '-' ? strtol(end + 1, NULL, 10) : first;
        if (end != range && first >= 0 && last >= first && last < INT_MAX)
            count += last - first + 1;
    }
    return count ? count : sysconf(_SC_NPROCESSORS_ONLN);
}

int describe_core_types(char *text, size_t size)
{
    char path[PATH_MAX], cpus[256];
    struct dirent **entries = NULL;
    int entry_count = scandir(rooted(path, PMU_FOLDER), &entries, NULL, alphasort), types = 0;

    *text = '\0';
    for (int i = 0; i < entry_count; i++) {
        const char *name = entries[i]->d_name;
        size_t used = strlen(text);
        snprintf(path, sizeof path, PMU_FOLDER "/%s/cpus", name);
        if (strncmp(name, "uncore_", strlen("uncore_")) != 0 &&
            read_line(path, "", cpus, sizeof cpus))
            snprintf(text + used, size - used, "%s%s (CPUs %s)", types++ ? ", " : "", name, cpus);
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
    read_line("/sys/class/dmi/id/sys_vendor", "", vendor, sizeof vendor);
    const struct hypervisor *found = recognize(vendor);
    if (found || !hardware || !hardware->virtualized)
        return found;
    other.name = hardware->virtual_vendor_string;
    found = recognize(other.name);
    return found ? found : &other;
}
