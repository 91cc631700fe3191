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
    {PAPI_TOT_INS, {"perf::INSTRUCTIONS"}, NULL, false},
    {PAPI_TOT_CYC, {"perf::CYCLES"}, NULL, false},
    {PAPI_TOT_CYC, {"perf::TASK-CLOCK"}, ESTIMATE, true},
    {PAPI_REF_CYC, {"perf::REF-CYCLES"}, NULL, false},
    {PAPI_REF_CYC, {"perf::TASK-CLOCK"}, ESTIMATE, true},
    {PAPI_BR_INS, {"perf::BRANCHES"}, NULL, false},
    {PAPI_BR_MSP, {"perf::BRANCH-MISSES"}, ALL_BRANCHES, false},
    {PAPI_BR_PRC, {"perf::BRANCHES", "-perf::BRANCH-MISSES"}, ALL_BRANCHES, false},
    {PAPI_STL_ICY, {"perf::STALLED-CYCLES-FRONTEND"}, "Counts front-end stalls", false},
    {PAPI_RES_STL, {"perf::STALLED-CYCLES-BACKEND"}, "Counts back-end stalls", false},
    {PAPI_L1_DCM, {"perf::L1-DCACHE-LOAD-MISSES"}, READ_EVENT, false},
    {PAPI_L1_LDM, {"perf::L1-DCACHE-LOAD-MISSES"}, READ_EVENT, false},
    {PAPI_L1_STM, {"perf::L1-DCACHE-STORE-MISSES"}, NULL, false},
    {PAPI_L1_DCR, {"perf::L1-DCACHE-LOADS"}, READ_EVENT, false},
    {PAPI_L1_DCW, {"perf::L1-DCACHE-STORES"}, NULL, false},
    {PAPI_L1_ICM, {"perf::L1-ICACHE-LOAD-MISSES"}, NULL, false},
    {PAPI_L1_ICA, {"perf::L1-ICACHE-LOADS"}, NULL, false},
    {PAPI_L1_ICR, {"perf::L1-ICACHE-LOADS"}, NULL, false},
    {PAPI_L1_ICH, {"perf::L1-ICACHE-LOADS", "-perf::L1-ICACHE-LOAD-MISSES"}, NULL, false},
    {PAPI_L1_TCM,
     {"perf::L1-DCACHE-LOAD-MISSES", "perf::L1-ICACHE-LOAD-MISSES"},
     READ_EVENT,
     false},
    {PAPI_PRF_DM, {"perf::L1-DCACHE-PREFETCH-MISSES"}, "Counts the L1 cache", false},
    {PAPI_L3_LDM, {"perf::LLC-LOAD-MISSES"}, LAST_LEVEL, false},
    {PAPI_L3_STM, {"perf::LLC-STORE-MISSES"}, LAST_LEVEL, false},
    {PAPI_L3_DCM, {"perf::LLC-LOAD-MISSES", "perf::LLC-STORE-MISSES"}, LAST_LEVEL, false},
    {PAPI_L3_DCR, {"perf::LLC-LOADS"}, LAST_LEVEL, false},
    {PAPI_L3_DCW, {"perf::LLC-STORES"}, LAST_LEVEL, false},
    {PAPI_L3_DCA, {"perf::LLC-LOADS", "perf::LLC-STORES"}, LAST_LEVEL, false},
    {PAPI_TLB_DM, {"perf::DTLB-LOAD-MISSES"}, READ_EVENT, false},
    {PAPI_TLB_IM, {"perf::ITLB-LOAD-MISSES"}, NULL, false},
    {PAPI_TLB_TL, {"perf::DTLB-LOAD-MISSES", "perf::ITLB-LOAD-MISSES"}, READ_EVENT, false},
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
