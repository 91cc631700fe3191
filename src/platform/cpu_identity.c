#include "platform/cpu_identity.h"

#include "base/text.h"
#include "platform/files.h"
#include "platform/shortage.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A partition may pose as an older CPU, while the PMU is the real one's. It then gets no table. */
static int power_generation(const char *cpuinfo, int stated)
{
    enum { POWER9 = 0x4e, POWER10 = 0x80 };
    const char *version = strstr(cpuinfo, "(pvr ");
    long real = version ? strtol(version + strlen("(pvr "), NULL, 16) : 0;

    return !version || real == (stated == 9 ? POWER9 : POWER10) ? stated : 0;
}

static struct cpu_identity identify(void)
{
    struct cpu_identity identity = {CPU_OTHER, 0, 0, 0};
    char cpuinfo[1024] = "";
    int saved_errno = errno;

    system_file_read("/proc/cpuinfo", cpuinfo, sizeof cpuinfo);
    const char *vendor = file_field(cpuinfo, "vendor_id"), *name = file_field(cpuinfo, "cpu");
    const char *generation = name ? text_after(name, "POWER") : NULL;
    if (vendor) {
        identity.kind = text_after(vendor, "GenuineIntel")   ? CPU_INTEL
                        : text_after(vendor, "AuthenticAMD") ? CPU_AMD
                                                             : CPU_OTHER;
        identity.family = file_field_number(cpuinfo, "cpu family");
        identity.model = file_field_number(cpuinfo, "model");
        identity.stepping = file_field_number(cpuinfo, "stepping");
    } else if (file_field(cpuinfo, "CPU implementer")) {
        identity.kind = file_field_number(cpuinfo, "CPU architecture") >= 8 ? CPU_ARM : CPU_OTHER;
        identity.family = file_field_number(cpuinfo, "CPU implementer");
        identity.model = file_field_number(cpuinfo, "CPU part");
    } else if (generation) {
        identity.kind = CPU_POWER;
        identity.family = power_generation(cpuinfo, (int)strtol(generation, NULL, 10));
    }
    errno = saved_errno;
    return identity;
}

const struct cpu_identity *cpu_identity(void)
{
    static const struct cpu_identity unknown;
    static struct cpu_identity identity;
    static struct finding finding;

    if (!finding.is_kept) {
        unsigned shortages = shortage_count();
        struct cpu_identity draft = identify();
        finding_keep(&finding, shortages, &identity, &draft, sizeof draft);
    }
    return finding.is_kept ? &identity : &unknown;
}
