#include "platform/cpu_identity.h"

#include "base/compiler.h"
#include "base/finding.h"
#include "base/text.h"
#include "platform/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>

/* The numbers that the kernel puts in /proc/cpuinfo, which takes it 50,000 instructions to write.
 */
static bool ask_cpu(struct cpu_identity *identity)
{
    enum { SIGNATURE_LEAF = 1, PMU_LEAF = 0xa };
    unsigned last_leaf, vendor[3], word, unused[3];

    __cpuid(0, last_leaf, vendor[0], vendor[2], vendor[1]);
    identity->kind = !memcmp(vendor, "GenuineIntel", sizeof vendor)   ? CPU_INTEL
                     : !memcmp(vendor, "AuthenticAMD", sizeof vendor) ? CPU_AMD
                                                                      : CPU_OTHER;
    __cpuid(SIGNATURE_LEAF, word, unused[0], unused[1], unused[2]);
    unsigned family = word >> 8 & 0xf;
    identity->family = (int)(family + (family == 0xf ? word >> 20 & 0xff : 0));
    identity->model = (int)((word >> 4 & 0xf) | (family >= 6 ? word >> 12 & 0xf0 : 0));
    identity->stepping = (int)(word & 0xf);
    if (identity->kind == CPU_INTEL && last_leaf >= PMU_LEAF) {
        __cpuid(PMU_LEAF, word, unused[0], unused[1], unused[2]);
        identity->general_counters = (int)(word >> 8 & 0xff);
    }
    return true;
}
#else
static bool ask_cpu(struct cpu_identity *identity)
{
    (void)identity;
    return false;
}
#endif

/* A partition may pose as an older CPU, while the PMU is the real one's. It then gets no table. */
static int power_generation(const char *cpuinfo, int stated)
{
    enum { POWER9 = 0x4e, POWER10 = 0x80 };
    const char *version = strstr(cpuinfo, "(pvr ");
    long real = version ? strtol(version + strlen("(pvr "), NULL, 16) : 0;

    return !version || real == (stated == 9 ? POWER9 : POWER10) ? stated : 0;
}

static struct cpu_identity identify(const char *cpuinfo)
{
    struct cpu_identity identity = {.kind = CPU_OTHER};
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
    return identity;
}

static NOINLINE int read_cpuinfo(struct cpu_identity *identity)
{
    char cpuinfo[1024] = "";
    int status = system_file_load("/proc/cpuinfo", cpuinfo, sizeof cpuinfo);

    *identity = identify(cpuinfo);
    return status;
}

static _Atomic(const void *) known;

int cpu_identity_find(void)
{
    if (known)
        return PAPI_OK;
    struct cpu_identity draft = {.kind = CPU_OTHER};
    int saved_errno = errno;
    int status = !system_is_recorded() && ask_cpu(&draft) ? PAPI_OK : read_cpuinfo(&draft);
    if (status >= 0)
        status = finding_keep(&known, &draft, sizeof draft);
    errno = saved_errno;
    return status;
}

const struct cpu_identity *cpu_identity(void)
{
    static const struct cpu_identity unknown;

    return cpu_identity_find() == PAPI_OK ? known : &unknown;
}
