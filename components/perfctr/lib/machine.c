#include "machine.h"

#include "perf/encoding.h"
#include "perf/group.h"
#include "perf/pmus.h"
#include "platform/frequency.h"
#include "platform/tasks.h"
#include "results.h"

#include <libperfctr.h>
#include <stdlib.h>

enum { CPUS_PER_WORD = 32, MAX_GENERAL_COUNTERS = PERFCTR_MAX_COUNTERS - PCTR_FIXED_COUNTERS };

static const struct model {
    unsigned type, counters;
    const char *name;
} models[] = {
    {PERFCTR_X86_GENERIC, 0, "Generic x86 with TSC"},
    {PERFCTR_X86_AMD_K8, 4, "AMD K8"},
    {PERFCTR_X86_AMD_K8C, 4, "AMD K8 Revision C"},
    {PERFCTR_X86_AMD_FAM10H, 4, "AMD Family 10h"},
    {PERFCTR_X86_INTEL_P4M3, 18, "Intel Pentium 4 Model 3"},
    {PERFCTR_X86_INTEL_CORE2, 5, "Intel Core 2"},
    {PERFCTR_X86_INTEL_ATOM, 5, "Intel Atom"},
    {PERFCTR_X86_INTEL_NHLM, 7, "Intel Nehalem"},
    {PERFCTR_X86_INTEL_WSTMR, 7, "Intel Westmere"},
};

int pctr_machine_check_access(pid_t tid)
{
    struct perf_event_attr clock = perf_user_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    int result = perf_try_open(&clock, tid, -1);

    return result == -EACCES ? -EPERM : result == -ENOSYS ? -ENOENT : result;
}

unsigned pctr_machine_general_counters(void)
{
    static atomic_int known;
    int count = known;

    if (!count && perf_has_pmu()) {
        count = perf_counter_count();
        /* A count that ended for want of descriptors is no fact about the PMU. */
        if (errno != EMFILE && errno != ENFILE)
            known = count;
    }
    return count < MAX_GENERAL_COUNTERS ? (unsigned)count : MAX_GENERAL_COUNTERS;
}

int pctr_machine_check_cpu(unsigned cpu)
{
    int status = tasks_check_cpu(cpu);

    if (status == PAPI_OK)
        return 0;
    return status == PAPI_EINVAL ? -EINVAL : errno ? -errno : -EIO;
}

struct perfctr_cpus_info *pctr_machine_cpus(void)
{
    struct number_list online = {0};

    if (tasks_list_cpus(&online) != PAPI_OK) {
        free(online.each);
        return NULL;
    }
    unsigned words = (unsigned)online.each[online.count - 1] / CPUS_PER_WORD + 1;
    struct perfctr_cpus_info *info = calloc(1, sizeof *info + 2 * sizeof(unsigned) * (1 + words));
    if (info) {
        unsigned *cpus = (unsigned *)(info + 1), *forbidden = cpus + 1 + words;
        cpus[0] = forbidden[0] = words;
        for (int i = 0; i < online.count; i++)
            cpus[1 + online.each[i] / CPUS_PER_WORD] |= 1U << online.each[i] % CPUS_PER_WORD;
        info->cpus = (struct perfctr_cpu_mask *)cpus;
        info->cpus_forbidden = (struct perfctr_cpu_mask *)forbidden;
    }
    free(online.each);
    return info;
}

int perfctr_get_info(struct perfctr_info *info)
{
    int result = info ? pctr_machine_check_access(0) : -EFAULT;

    if (result < 0)
        return pctr_result(result);
    /* Programs choose only architectural events for an Atom, and every PMU has those. */
    *info = (struct perfctr_info){
        .abi_version = PERFCTR_ABI_VERSION,
        .driver_version = "2.6.42 (Tally, on perf_event)",
        .cpu_type = pctr_machine_general_counters() ? PERFCTR_X86_INTEL_ATOM : PERFCTR_X86_GENERIC,
        .cpu_features = PERFCTR_FEATURE_RDTSC | PERFCTR_FEATURE_PCINT |
                        (!perf_is_hybrid() && perf_offers_user_reads() ? PERFCTR_FEATURE_RDPMC : 0),
        .cpu_khz = (unsigned)frequency_nominal_mhz() * 1000,
        .tsc_to_cpu_mult = 1,
    };
    return 0;
}

static const struct model *model_of(const struct perfctr_info *info)
{
    static const struct model unknown = {.name = "?"};

    for (int i = 0; info && i < LENGTH_OF(models); i++)
        if (models[i].type == info->cpu_type)
            return &models[i];
    return &unknown;
}

unsigned perfctr_info_nrctrs(const struct perfctr_info *info)
{
    const struct model *model = model_of(info);
    unsigned general = model->type == PERFCTR_X86_INTEL_ATOM ? pctr_machine_general_counters() : 0;

    return general ? general + PCTR_FIXED_COUNTERS : model->counters;
}

const char *perfctr_info_cpu_name(const struct perfctr_info *info)
{
    return model_of(info)->name;
}
