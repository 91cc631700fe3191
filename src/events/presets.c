#include "events/presets.h"

#include "base/compiler.h"
#include "base/text.h"
#include "events/preset_catalog.h"

#include <papi.h>

#define ESTIMATE "Estimated: CPU time, user and kernel, by the nominal frequency"
#define ALL_BRANCHES "Includes branches that have no condition"
#define READ_EVENT "The kernel's event for loads, which covers stores on some CPUs only"
#define LAST_LEVEL "Counts the last-level cache, whichever level that is"

/* These use only the kernel's generic events, so they work on CPUs that no table knows. */
static const struct preset_recipe recipes[] = {
    {PAPI_TOT_INS, false, {"perf::INSTRUCTIONS"}, NULL},
    {PAPI_TOT_CYC, false, {"perf::CYCLES"}, NULL},
    {PAPI_TOT_CYC, true, {"perf::TASK-CLOCK"}, ESTIMATE},
    {PAPI_REF_CYC, false, {"perf::REF-CYCLES"}, NULL},
    {PAPI_REF_CYC, true, {"perf::TASK-CLOCK"}, ESTIMATE},
    {PAPI_BR_INS, false, {"perf::BRANCHES"}, NULL},
    {PAPI_BR_MSP, false, {"perf::BRANCH-MISSES"}, ALL_BRANCHES},
    {PAPI_BR_PRC, false, {"perf::BRANCHES", "-perf::BRANCH-MISSES"}, ALL_BRANCHES},
    {PAPI_STL_ICY, false, {"perf::STALLED-CYCLES-FRONTEND"}, "Counts front-end stalls"},
    {PAPI_RES_STL, false, {"perf::STALLED-CYCLES-BACKEND"}, "Counts back-end stalls"},
    {PAPI_L1_DCM, false, {"perf::L1-DCACHE-LOAD-MISSES"}, READ_EVENT},
    {PAPI_L1_LDM, false, {"perf::L1-DCACHE-LOAD-MISSES"}, READ_EVENT},
    {PAPI_L1_STM, false, {"perf::L1-DCACHE-STORE-MISSES"}, NULL},
    {PAPI_L1_DCR, false, {"perf::L1-DCACHE-LOADS"}, READ_EVENT},
    {PAPI_L1_DCW, false, {"perf::L1-DCACHE-STORES"}, NULL},
    {PAPI_L1_ICM, false, {"perf::L1-ICACHE-LOAD-MISSES"}, NULL},
    {PAPI_L1_ICA, false, {"perf::L1-ICACHE-LOADS"}, NULL},
    {PAPI_L1_ICR, false, {"perf::L1-ICACHE-LOADS"}, NULL},
    {PAPI_L1_ICH, false, {"perf::L1-ICACHE-LOADS", "-perf::L1-ICACHE-LOAD-MISSES"}, NULL},
    {PAPI_L1_TCM,
     false,
     {"perf::L1-DCACHE-LOAD-MISSES", "perf::L1-ICACHE-LOAD-MISSES"},
     READ_EVENT},
    {PAPI_PRF_DM, false, {"perf::L1-DCACHE-PREFETCH-MISSES"}, "Counts the L1 cache"},
    {PAPI_L3_LDM, false, {"perf::LLC-LOAD-MISSES"}, LAST_LEVEL},
    {PAPI_L3_STM, false, {"perf::LLC-STORE-MISSES"}, LAST_LEVEL},
    {PAPI_L3_DCM, false, {"perf::LLC-LOAD-MISSES", "perf::LLC-STORE-MISSES"}, LAST_LEVEL},
    {PAPI_L3_DCR, false, {"perf::LLC-LOADS"}, LAST_LEVEL},
    {PAPI_L3_DCW, false, {"perf::LLC-STORES"}, LAST_LEVEL},
    {PAPI_L3_DCA, false, {"perf::LLC-LOADS", "perf::LLC-STORES"}, LAST_LEVEL},
    {PAPI_TLB_DM, false, {"perf::DTLB-LOAD-MISSES"}, READ_EVENT},
    {PAPI_TLB_IM, false, {"perf::ITLB-LOAD-MISSES"}, NULL},
    {PAPI_TLB_TL, false, {"perf::DTLB-LOAD-MISSES", "perf::ITLB-LOAD-MISSES"}, READ_EVENT},
};

int preset_find(const char *name)
{
    const char *rest = text_after(name, "PAPI_");

    for (int i = 0; rest && i < PRESET_COUNT; i++)
        if (text_equal(preset_catalog[i].name + (rest - name), rest))
            return PAPI_PRESET_MASK | i;
    return 0;
}

const struct preset_recipe *preset_next_recipe(int code, const struct preset_recipe *previous)
{
    for (const struct preset_recipe *at = previous ? previous + 1 : recipes;
         at < recipes + LENGTH_OF(recipes); at++)
        if (at->code == code)
            return at;
    return NULL;
}
