/* Every preset of the emulated x86 CPUs, against a loop whose true counts are known. */
#include "support/test.h"
#include "x86/programs_guest.h"
#include "x86/programs_loop.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/*
 * The library's own calls cancel out, save for a few misses and mispredictions. The slack is a
 * fifth of what one event more or less in each round would make.
 */
enum { ROUNDS = 200, SLACK = ROUNDS / 5, UNCOUNTABLE = -1 };

struct truth {
    const char *name;
    int models; /* those that must have it; any other may */
    int count;  /* in each round */
};

/* These need only get a counter. The emulator tallies */
static const struct truth uncountable[] = {
    /* no instruction fetches, */
    {"PAPI_L1_ICA", ZEN, UNCOUNTABLE},
    {"PAPI_L1_ICR", ZEN, UNCOUNTABLE},
    {"PAPI_L1_ICH", ZEN, UNCOUNTABLE},
    {"PAPI_L1_ICM", ANY_MODEL, UNCOUNTABLE},
    {"PAPI_L2_ICA", XEON | ZEN, UNCOUNTABLE},
    {"PAPI_L2_ICR", XEON | ZEN, UNCOUNTABLE},
    {"PAPI_L2_ICH", XEON | ZEN, UNCOUNTABLE},
    {"PAPI_L2_ICM", XEON | ZEN, UNCOUNTABLE},
    {"PAPI_L3_ICA", XEON, UNCOUNTABLE},
    {"PAPI_L3_ICR", XEON, UNCOUNTABLE},
    {"PAPI_TLB_IM", ANY_MODEL, UNCOUNTABLE},
    /* no stalls, */
    {"PAPI_STL_ICY", XEON | ZEN, UNCOUNTABLE},
    {"PAPI_STL_CCY", XEON | ZEN4 | ZEN5, UNCOUNTABLE},
    {"PAPI_RES_STL", SKYLAKE, UNCOUNTABLE},
    {"PAPI_MEM_RCY", XEON | ZEN4 | ZEN5, UNCOUNTABLE},
    {"PAPI_MEM_WCY", XEON, UNCOUNTABLE},
    {"PAPI_MEM_SCY", XEON, UNCOUNTABLE},
    {"PAPI_FUL_ICY", SKYLAKE, UNCOUNTABLE},
    {"PAPI_FUL_CCY", SKYLAKE, UNCOUNTABLE},
    /* no prefetches, no other core's cache, */
    {"PAPI_PRF_DM", SKYLAKE, UNCOUNTABLE},
    {"PAPI_CA_SNP", SKYLAKE, UNCOUNTABLE},
    {"PAPI_CA_SHR", XEON, UNCOUNTABLE},
    {"PAPI_CA_CLN", SKYLAKE, UNCOUNTABLE},
    {"PAPI_CA_ITV", SKYLAKE, UNCOUNTABLE},
    /* no interrupts, and no half precision. */
    {"PAPI_HW_INT", SKYLAKE | ZEN, UNCOUNTABLE},
    {"PAPI_HP_OPS", RAPIDS, UNCOUNTABLE},
    {"PAPI_VEC_HP", RAPIDS, UNCOUNTABLE},
};

static char faults[2048];

/* Goes on after a fault, so that one boot shows them all. */
#define NOTE_FAULT(format, ...)                                                                    \
    snprintf(faults + strlen(faults), sizeof faults - strlen(faults), format "; ", __VA_ARGS__)

static long long count_rounds(int set, long rounds, const char *name)
{
    enum tally_quality quality;
    long long count;

    CHECK_OK(PAPI_start(set));
    run_known_loop(rounds);
    CHECK_OK(tally_read(set, &count, &quality, NULL));
    CHECK_OK(PAPI_stop(set, NULL));
    if (quality != TALLY_EXACT)
        NOTE_FAULT("%s is not exact", name);
    return count;
}

static void check_count(int set, const char *name, int per_round)
{
    count_rounds(set, 2, name);
    if (per_round == UNCOUNTABLE)
        return;
    long long overhead = count_rounds(set, 2, name);
    long long count = count_rounds(set, 2 + ROUNDS, name) - overhead;
    if (llabs(count - per_round * ROUNDS) > SLACK)
        NOTE_FAULT("%s is %lld, not %d", name, count, per_round * ROUNDS);
}

static void check_preset(const struct truth *truth, int model)
{
    int set = empty_set();

    if (PAPI_query_named_event(truth->name) != PAPI_OK) {
        if (truth->models & model)
            NOTE_FAULT("%s is missing", truth->name);
    } else if (PAPI_add_named_event(set, truth->name) != PAPI_OK) {
        NOTE_FAULT("%s cannot be added: %s", truth->name, tally_last_error());
    } else {
        check_count(set, truth->name, truth->count);
    }
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_OK(PAPI_destroy_eventset(&set));
}

static void look_for_unlisted(const struct truth *truths, int count)
{
    int preset = PAPI_PRESET_MASK;
    char name[PAPI_MAX_STR_LEN];

    CHECK_OK(PAPI_enum_event(&preset, PAPI_ENUM_FIRST));
    do {
        bool is_listed = false;
        CHECK_OK(PAPI_event_code_to_name(preset, name));
        for (int i = 0; i < count; i++)
            is_listed |= strcmp(truths[i].name, name) == 0;
        for (int i = 0; i < LENGTH(uncountable); i++)
            is_listed |= strcmp(uncountable[i].name, name) == 0;
        if (!is_listed && PAPI_query_event(preset) == PAPI_OK)
            NOTE_FAULT("%s is neither checked nor listed as uncountable", name);
    } while (PAPI_enum_event(&preset, PAPI_ENUM_EVENTS) == PAPI_OK);
}

/* Intel's events count a fused multiply-add as two instructions, and the presets' notes say so. */
static int counted_instructions(int model, int shapes)
{
    return float_instructions(EVERY, shapes) +
           (model & INTEL ? float_instructions(1 << FUSED, shapes) : 0);
}

static void check_presets(void *unused)
{
    const int model = need_x86_model();
    const struct truth truths[] = {
        /* An instruction takes two cycles, and one of the reference clock. */
        {"PAPI_TOT_INS", ANY_MODEL, INSTRUCTIONS},
        {"PAPI_TOT_CYC", ANY_MODEL, 2 * INSTRUCTIONS},
        {"PAPI_REF_CYC", INTEL | ZEN4 | ZEN5, INSTRUCTIONS},

        {"PAPI_BR_INS", ANY_MODEL, BRANCHES},
        {"PAPI_BR_CN", ANY_MODEL, CONDITIONAL},
        {"PAPI_BR_UCN", ANY_MODEL, UNCONDITIONAL},
        {"PAPI_BR_TKN", ANY_MODEL, TAKEN},
        {"PAPI_BR_NTK", ANY_MODEL, NOT_TAKEN},
        {"PAPI_BR_MSP", ANY_MODEL, MISPREDICTED},
        /* On Zen its note includes branches that have no condition. */
        {"PAPI_BR_PRC", ANY_MODEL, (model & ZEN ? BRANCHES : CONDITIONAL) - MISPREDICTED},

        {"PAPI_LD_INS", ANY_MODEL, LOADS},
        {"PAPI_SR_INS", ANY_MODEL, STORES},
        {"PAPI_LST_INS", ANY_MODEL, LOADS + STORES},

        /* Fetches reach no cache or TLB here, so a total is checked for its data part only. */
        {"PAPI_L1_DCA", ANY_MODEL, LOADS + STORES},
        {"PAPI_L1_DCR", ANY_MODEL, LOADS},
        {"PAPI_L1_DCW", ANY_MODEL, STORES},
        {"PAPI_L1_DCM", BIG_CORES | ZEN, L1_MISSES},
        {"PAPI_L1_TCM", BIG_CORES | ZEN, L1_MISSES},
        {"PAPI_L1_LDM", BIG_CORES | ZEN, L1_LOAD_MISSES},
        {"PAPI_L1_STM", XEON | ZEN, L1_STORE_MISSES},

        {"PAPI_L2_DCA", XEON | ZEN, L1_MISSES},
        {"PAPI_L2_TCA", XEON | ZEN, L1_MISSES},
        {"PAPI_L2_DCR", XEON | ZEN, L1_LOAD_MISSES},
        {"PAPI_L2_TCR", XEON, L1_LOAD_MISSES},
        {"PAPI_L2_DCW", XEON | ZEN, L1_STORE_MISSES},
        {"PAPI_L2_TCW", XEON, L1_STORE_MISSES},
        {"PAPI_L2_DCH", XEON | ZEN, L1_MISSES - L2_MISSES},
        {"PAPI_L2_TCH", XEON | ZEN, L1_MISSES - L2_MISSES},
        {"PAPI_L2_DCM", XEON | ZEN, L2_MISSES},
        {"PAPI_L2_TCM", XEON | ZEN, L2_MISSES},
        {"PAPI_L2_LDM", XEON, L2_LOAD_MISSES},
        {"PAPI_L2_STM", XEON, L2_STORE_MISSES},

        {"PAPI_L3_DCA", INTEL, L2_MISSES},
        {"PAPI_L3_TCA", INTEL, L2_MISSES},
        {"PAPI_L3_DCR", INTEL, L2_LOAD_MISSES},
        {"PAPI_L3_DCW", INTEL, L2_STORE_MISSES},
        {"PAPI_L3_TCR", XEON, L2_LOAD_MISSES},
        {"PAPI_L3_TCW", XEON, L2_STORE_MISSES},
        {"PAPI_L3_DCM", INTEL, L3_MISSES},
        {"PAPI_L3_TCM", INTEL, L3_MISSES},
        {"PAPI_L3_LDM", INTEL, MEMORY_LOADS},
        {"PAPI_L3_STM", INTEL, MEMORY_STORES},

        {"PAPI_TLB_DM", ANY_MODEL, WALKS},
        {"PAPI_TLB_TL", ANY_MODEL, WALKS},

        {"PAPI_FP_OPS", BIG_CORES | ZEN, float_operations(EVERY)},
        {"PAPI_SP_OPS", BIG_CORES | ZEN5, float_operations(SINGLES)},
        {"PAPI_DP_OPS", BIG_CORES | ZEN5, float_operations(DOUBLES)},
        {"PAPI_FP_INS", BIG_CORES | ZEN4 | ZEN5, counted_instructions(model, EVERY)},
        {"PAPI_VEC_INS", BIG_CORES | ZEN4 | ZEN5, counted_instructions(model, VECTORS)},
        {"PAPI_VEC_SP", BIG_CORES, counted_instructions(model, VECTORS & SINGLES)},
        {"PAPI_VEC_DP", BIG_CORES, counted_instructions(model, VECTORS & DOUBLES)},
        {"PAPI_FAD_INS", ZEN4 | ZEN5, float_instructions(1 << ADD | 1 << SUBTRACT, EVERY)},
        {"PAPI_FML_INS", ZEN4 | ZEN5, float_instructions(1 << MULTIPLY, EVERY)},
        {"PAPI_FDV_INS", ZEN4 | ZEN5, float_instructions(1 << DIVIDE, EVERY)},
        {"PAPI_FSQ_INS", ZEN4 | ZEN5, float_instructions(1 << ROOT, EVERY)},
        {"PAPI_FMA_INS", ZEN4 | ZEN5, float_instructions(1 << FUSED, EVERY)},
    };

    (void)unused;
    init_library();
    run_known_loop(ROUNDS);
    for (int i = 0; i < LENGTH(truths); i++)
        check_preset(&truths[i], model);
    for (int i = 0; i < LENGTH(uncountable); i++)
        check_preset(&uncountable[i], model);
    look_for_unlisted(truths, LENGTH(truths));
    if (*faults)
        test_fail(CHECK_SITE("on CPU"), "%d: %s", sched_getcpu(), faults);
}

TEST(each_gives_the_loops_true_count)
{
    need_x86_model();
    on_each_core(check_presets, NULL);
}
