/* What each event should count on each kernel. */
#include "validate.h"

#include "base/compiler.h"

#include <stdio.h>
#include <string.h>

#define PAGE_FAULTS "perf::PAGE-FAULTS"
#define MINOR_FAULTS "perf::MINOR-FAULTS"
#define SWITCHES "perf::CONTEXT-SWITCHES"
#define TASK_CLOCK "perf::TASK-CLOCK"
#define CPU_CLOCK "perf::CPU-CLOCK"

/* The phrases by which a preset's note in data/cpus says what the event counts. */
#define FUSED_COUNTS_TWICE "a fused multiply-add counts twice"

const char *const software_events[] = {PAGE_FAULTS, MINOR_FAULTS, SWITCHES,
                                       TASK_CLOCK,  CPU_CLOCK,    NULL};

static const struct expectation unknown;

struct rule {
    const char *event;
    struct expectation expectation;
};

static struct expectation between(double lowest, double highest)
{
    return (struct expectation){.is_known = true, .lowest = lowest, .highest = highest};
}

static struct expectation within_share(double count, double share)
{
    double slack = count > 0 ? count * share : share;

    return (struct expectation){true, true, count, count - slack, count + slack};
}

/* Interrupts add a little, and so does speculation where the event includes it. */
static struct expectation about(double count)
{
    return within_share(count, 0.02);
}

#define APPLY(rules, event) apply(rules, LENGTH_OF(rules), event)

static struct expectation apply(const struct rule *rules, size_t count, const char *event)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(rules[i].event, event) == 0)
            return rules[i].expectation;
    return unknown;
}

static struct expectation expect_of_fixed_branches(const char *event, const struct kernel *kernel)
{
    int conditional = kernel->taken + kernel->not_taken;
    const struct rule rules[] = {
        {"PAPI_BR_INS", about(conditional + kernel->unconditional)},
        {"PAPI_BR_CN", about(conditional)},
        {"PAPI_BR_TKN", about(kernel->taken)},
        {"PAPI_BR_NTK", about(kernel->not_taken)},
        {"PAPI_BR_UCN", about(kernel->unconditional)},
        {"PAPI_BR_MSP", about(0)},
    };

    return APPLY(rules, event);
}

static struct expectation expect_of_floating_point(const char *event, const char *note,
                                                   const struct kernel *kernel)
{
    int plain = kernel->adds + kernel->multiplies + kernel->divides + kernel->roots;
    int operations = (plain + 2 * kernel->fused) * kernel->lanes;
    int instructions = plain + kernel->fused * (strstr(note, FUSED_COUNTS_TWICE) ? 2 : 1);
    int vectors = kernel->lanes > 1 ? instructions : 0;
    bool is_single = kernel->precision == SINGLE;
    const struct rule rules[] = {
        {"PAPI_FP_INS", about(instructions)},
        {"PAPI_FMA_INS", about(kernel->fused)},
        {"PAPI_FP_OPS", about(operations)},
        {"PAPI_SP_OPS", about(is_single ? operations : 0)},
        {"PAPI_DP_OPS", about(is_single ? 0 : operations)},
        {"PAPI_VEC_INS", about(vectors)},
        {"PAPI_VEC_SP", about(is_single ? vectors : 0)},
        {"PAPI_VEC_DP", about(is_single ? 0 : vectors)},
        /* Vendors differ on whether a fused multiply-add also counts as an add or a multiply. */
        {"PAPI_FAD_INS", plain ? about(kernel->adds) : unknown},
        {"PAPI_FML_INS", plain ? about(kernel->multiplies) : unknown},
        {"PAPI_FDV_INS", plain ? about(kernel->divides) : unknown},
        {"PAPI_FSQ_INS", plain ? about(kernel->roots) : unknown},
    };

    return APPLY(rules, event);
}

/* Wide, since prefetches and page walks add to a count and clever replacement takes from it. */
static struct expectation once_a_step(void)
{
    return between(0.5, 3);
}

static struct expectation expect_misses(const struct kernel *kernel)
{
    return kernel->overflows ? once_a_step() : between(-0.2, 0.2);
}

static bool is_cache_event(const char *event, int level, const char *endings)
{
    char prefix[32];
    int length = snprintf(prefix, sizeof prefix, "PAPI_L%d_", level);

    return strncmp(event, prefix, (size_t)length) == 0 && strstr(endings, event + length);
}

static struct expectation expect_of_cache_chase(const char *event, const struct kernel *kernel)
{
    int level = kernel->cache_level;
    bool fits_in_l1 = level == 1 && !kernel->overflows;

    if (is_cache_event(event, level, "DCM TCM LDM"))
        return expect_misses(kernel);
    /* L1's totals are left out, since they include the loop's instruction fetches. */
    if (fits_in_l1 && is_cache_event(event, 1, "DCA DCR DCH"))
        return once_a_step();
    if (kernel->overflows && is_cache_event(event, level + 1, "DCA DCR TCA TCR"))
        return once_a_step();
    return unknown;
}

struct expectation expect_count(const char *event, const char *note, const struct kernel *kernel)
{
    const struct rule add_chain[] = {
        /* Eight adds take at least eight cycles. A reference clock may be far slower. */
        {"PAPI_TOT_CYC", between(6, 100)},
        {"PAPI_REF_CYC", between(0.03, 400)},
    };
    const struct rule random_branches[] = {
        /* The loop's own branch is always predicted, and the random branch half of the time. */
        {"PAPI_BR_MSP", between(0.35, 0.65)},
        {"PAPI_BR_PRC", between(1.35, 1.65)},
    };
    const struct rule loads_and_stores[] = {
        {"PAPI_LD_INS", about(kernel->loads)},
        {"PAPI_SR_INS", about(kernel->stores)},
        {"PAPI_LST_INS", about(kernel->loads + kernel->stores)},
    };
    const struct rule tlb_chase[] = {{"PAPI_TLB_DM", expect_misses(kernel)},
                                     {"PAPI_TLB_TL", expect_misses(kernel)}};
    const struct rule page_touches[] = {{PAGE_FAULTS, about(1)}, {MINOR_FAULTS, about(1)}};
    const struct rule sleeps[] = {{SWITCHES, between(0.75, 1.5)}};
    const struct rule busy[] = {{TASK_CLOCK, between(0.75e6, 1.5e6)},
                                {CPU_CLOCK, between(0.75e6, 1.5e6)}};

    if (strcmp(event, "PAPI_TOT_INS") == 0)
        return kernel->instructions ? within_share(kernel->instructions, 0.001) : unknown;
    switch (kernel->kind) {
    case ADD_CHAIN:
        return APPLY(add_chain, event);
    case FIXED_BRANCHES:
        return expect_of_fixed_branches(event, kernel);
    case RANDOM_BRANCHES:
        return APPLY(random_branches, event);
    case LOADS_AND_STORES:
        return APPLY(loads_and_stores, event);
    case FLOATING_POINT:
        return expect_of_floating_point(event, note, kernel);
    case CACHE_CHASE:
        return expect_of_cache_chase(event, kernel);
    case TLB_CHASE:
        return APPLY(tlb_chase, event);
    case PAGE_TOUCHES:
        return APPLY(page_touches, event);
    case SLEEPS:
        return APPLY(sleeps, event);
    case BUSY_MILLISECONDS:
        return APPLY(busy, event);
    }
    return unknown;
}
