#include "events/presets.h"

#include "base/compiler.h"
#include "base/text.h"
#include "events/preset_catalog.h"
#include "platform/cpu_identity.h"

#include <papi.h>
#include <string.h>

#define ALL_BRANCHES "Includes branches that have no condition"
#define READ_EVENT "The kernel's event for loads, which covers stores on some CPUs only"
#define LAST_LEVEL "Counts the last-level cache, whichever level that is"

/* These use only the kernel's generic events, so they work on CPUs that no table knows. */
static const struct {
    int code;
    const char *formula, *note;
} generic_recipes[] = {
    {PAPI_TOT_INS, "{perf::INSTRUCTIONS}", NULL},
    {PAPI_TOT_CYC, "{perf::CYCLES}", NULL},
    {PAPI_REF_CYC, "{perf::REF-CYCLES}", NULL},
    {PAPI_BR_INS, "{perf::BRANCHES}", NULL},
    {PAPI_BR_MSP, "{perf::BRANCH-MISSES}", ALL_BRANCHES},
    {PAPI_BR_PRC, "{perf::BRANCHES} - {perf::BRANCH-MISSES}", ALL_BRANCHES},
    {PAPI_STL_ICY, "{perf::STALLED-CYCLES-FRONTEND}", "Counts front-end stalls"},
    {PAPI_RES_STL, "{perf::STALLED-CYCLES-BACKEND}", "Counts back-end stalls"},
    {PAPI_L1_DCM, "{perf::L1-DCACHE-LOAD-MISSES}", READ_EVENT},
    {PAPI_L1_LDM, "{perf::L1-DCACHE-LOAD-MISSES}", READ_EVENT},
    {PAPI_L1_STM, "{perf::L1-DCACHE-STORE-MISSES}", NULL},
    {PAPI_L1_DCR, "{perf::L1-DCACHE-LOADS}", READ_EVENT},
    {PAPI_L1_DCW, "{perf::L1-DCACHE-STORES}", NULL},
    {PAPI_L1_ICM, "{perf::L1-ICACHE-LOAD-MISSES}", NULL},
    {PAPI_L1_ICA, "{perf::L1-ICACHE-LOADS}", NULL},
    {PAPI_L1_ICR, "{perf::L1-ICACHE-LOADS}", NULL},
    {PAPI_L1_ICH, "{perf::L1-ICACHE-LOADS} - {perf::L1-ICACHE-LOAD-MISSES}", NULL},
    {PAPI_L1_TCM, "{perf::L1-DCACHE-LOAD-MISSES} + {perf::L1-ICACHE-LOAD-MISSES}", READ_EVENT},
    {PAPI_PRF_DM, "{perf::L1-DCACHE-PREFETCH-MISSES}", "Counts the L1 cache"},
    {PAPI_L3_LDM, "{perf::LLC-LOAD-MISSES}", LAST_LEVEL},
    {PAPI_L3_STM, "{perf::LLC-STORE-MISSES}", LAST_LEVEL},
    {PAPI_L3_DCM, "{perf::LLC-LOAD-MISSES} + {perf::LLC-STORE-MISSES}", LAST_LEVEL},
    {PAPI_L3_DCR, "{perf::LLC-LOADS}", LAST_LEVEL},
    {PAPI_L3_DCW, "{perf::LLC-STORES}", LAST_LEVEL},
    {PAPI_L3_DCA, "{perf::LLC-LOADS} + {perf::LLC-STORES}", LAST_LEVEL},
    {PAPI_TLB_DM, "{perf::DTLB-LOAD-MISSES}", READ_EVENT},
    {PAPI_TLB_IM, "{perf::ITLB-LOAD-MISSES}", NULL},
    {PAPI_TLB_TL, "{perf::DTLB-LOAD-MISSES} + {perf::ITLB-LOAD-MISSES}", READ_EVENT},
};

int preset_find(const char *name)
{
    const char *rest = text_after(name, "PAPI_");

    for (int i = 0; rest && i < PRESET_COUNT; i++) {
        const char *own = preset_catalog[i].name + (rest - name);
        if (text_may_match(own, rest) && text_equal(own, rest))
            return PAPI_PRESET_MASK | i;
    }
    return 0;
}

static bool find_in_table(int code, struct preset_recipe *recipe)
{
    char *formula =
        cpu_table_find("preset", preset_catalog[code & PAPI_PRESET_AND_MASK].name, recipe->line);

    if (!formula)
        return false;
    char *bar = strchr(formula, '|');
    if (bar)
        *bar = '\0';
    recipe->note = bar ? text_trim(bar + 1) : NULL;
    recipe->formula = text_equal(text_trim(formula), "none") ? NULL : formula;
    return true;
}

int preset_recipe(int code, struct preset_recipe *recipe)
{
    recipe->formula = recipe->note = NULL;
    /* These two are the same everywhere, and most programs need no table beyond them. */
    if (code != PAPI_TOT_INS && code != PAPI_TOT_CYC) {
        int status = cpu_identity_find();
        if (status != PAPI_OK || find_in_table(code, recipe))
            return status;
    }
    for (int i = 0; i < LENGTH_OF(generic_recipes); i++)
        if (generic_recipes[i].code == code) {
            recipe->formula = generic_recipes[i].formula;
            recipe->note = generic_recipes[i].note;
        }
    return PAPI_OK;
}
