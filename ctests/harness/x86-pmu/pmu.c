/*
 * The registers of Intel's and AMD's core PMUs, over the tallies. PMU_CPU names a file of cpus/.
 * This is compiled as a part of QEMU: see hook-in.
 */
#include "qemu/osdep.h" /* QEMU wants it first */

#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "hw/i386/apic_internal.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "tcg/helper-tcg.h"
#include "tcg/tallies.h"

#include <fnmatch.h>

#define MASK48 ((1ULL << 48) - 1)
#define FIXED 32 /* the fixed counters' first bit in the global registers */
enum {
    SELECT_USER = 1 << 16,
    SELECT_KERNEL = 1 << 17,
    SELECT_INTERRUPT = 1 << 20,
    SELECT_ON = 1 << 22
};

typedef struct {
    unsigned select, umask, cmask;
    bool by_bits;      /* applies whenever the event has all these bits of the unit mask */
    uint64_t response; /* if not 0, applies to an off-core event whose register has these bits */
    double weight[TALLIES];
} Rule;

typedef struct {
    uint64_t select, value, seen;
    double weight[TALLIES], fastest;
} Counter;

typedef struct {
    uint64_t *tags;
    unsigned sets, ways, shift;
} Cache;

typedef struct Pmu {
    unsigned version, general, fixed, slots, core_type;
    unsigned offcore[2]; /* for each response register, the mask and code of its event */
    bool amd, hybrid;
    GArray *rules;
    Counter counter[FIXED + 4];
    uint64_t enabled, overflowed, fixed_control, extra[4];
    Cache caches[3], tlbs[2];
    uint8_t predictor[4096], history;
} Pmu;

/* The CPU's file */

static void add_term(Rule *rule, char *term)
{
    static const char *const plain[] = {
        "step",         "repeat",        "load",          "store",          "cond",
        "taken",        "mispredict",    "jump",          "call",           "return",
        "far",          "l1_miss.load",  "l1_miss.store", "l2_miss.load",   "l2_miss.store",
        "l3_miss.load", "l3_miss.store", "tlb_miss.load", "tlb_miss.store", "walk.load",
        "walk.store"};
    static const char *const ops[] = {"add", "sub", "mul", "div", "sqrt", "minmax", "fma"};
    static const char *const shapes[] = {"ss", "sd", "ps4", "pd2", "ps8", "pd4"};
    static const int lanes[] = {1, 1, 4, 2, 8, 4};
    char *name, *colon = strchr(term, ':');
    double factor = colon ? g_ascii_strtod(term, NULL) : 1;
    bool by_lanes, found = false;

    name = colon ? colon + 1 : term;
    by_lanes = *name == '@';
    for (int kind = 0; kind < TALLIES; kind++) {
        int n = kind - T_FLOAT;
        g_autofree char *own = n < 0
                                   ? g_strdup(plain[kind])
                                   : g_strdup_printf("%s.%s", ops[n / SHAPES], shapes[n % SHAPES]);

        if (!fnmatch(name + by_lanes, own, 0)) {
            rule->weight[kind] += factor * (by_lanes && n >= 0 ? lanes[n % SHAPES] : 1);
            found = true;
        }
    }
    if (!found) {
        fprintf(stderr, "pmu: no tally is called %s\n", name);
        exit(2);
    }
}

static void add_rule(Pmu *pmu, Rule *rule, char **terms)
{
    for (; *terms && **terms != '#'; terms++) {
        add_term(rule, *terms);
    }
    g_array_append_val(pmu->rules, *rule);
}

static void read_file(Pmu *pmu, const char *path, int cpu)
{
    g_autofree char *text = NULL, *folder = g_path_get_dirname(path);
    g_auto(GStrv) lines = NULL;

    if (!g_file_get_contents(path, &text, NULL, NULL)) {
        fprintf(stderr, "pmu: cannot read %s\n", path);
        exit(2);
    }
    lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) word =
            g_regex_split_simple(" +", g_strstrip(g_strdelimit(*line, "\t", ' ')), 0, 0);
#define IS(keyword) (word[0] && !strcmp(word[0], keyword))
#define NUMBER(n) strtoul(word[n], NULL, 0)
        if (IS("include") || IS("hybrid")) {
            g_autofree char *other =
                g_strdup_printf("%s/%s", folder, word[IS("hybrid") ? 1 + cpu % 2 : 1]);

            read_file(pmu, other, cpu);
            if (IS("hybrid")) { /* CPUID gives what both core types have; Linux adds the rest. */
                pmu->hybrid = true;
                pmu->core_type = cpu % 2 ? 0x20 : 0x40;
            }
        } else if (IS("counters")) {
            pmu->version = NUMBER(1), pmu->general = NUMBER(2), pmu->fixed = NUMBER(3);
        } else if (IS("slots")) {
            pmu->slots = NUMBER(1);
        } else if (IS("offcore")) {
            pmu->offcore[0] = NUMBER(1), pmu->offcore[1] = NUMBER(2);
        } else if (IS("response")) {
            Rule rule = {.response = NUMBER(1)};

            add_rule(pmu, &rule, word + 2);
        } else if (IS("event") || IS("bits")) {
            Rule rule = {.select = NUMBER(1),
                         .umask = NUMBER(2) & 0xff,
                         .cmask = NUMBER(2) >> 8,
                         .by_bits = IS("bits")};

            add_rule(pmu, &rule, word + 3);
        }
    }
}

static Cache new_cache(unsigned bytes, unsigned ways, unsigned shift)
{
    return (Cache){g_new0(uint64_t, bytes >> shift), (bytes >> shift) / ways, ways, shift};
}

static Pmu *pmu_of(CPUX86State *env)
{
    if (unlikely(!env->pmu)) {
        Pmu *pmu = env->pmu = g_new0(Pmu, 1);
        CPUCaches *info = IS_AMD_CPU(env) ? &env->cache_info_amd : &env->cache_info_cpuid4;

        pmu->amd = IS_AMD_CPU(env);
        pmu->rules = g_array_new(false, false, sizeof(Rule));
        read_file(pmu, getenv("PMU_CPU"), env_cpu(env)->cpu_index);
        pmu->enabled = pmu->amd && pmu->version < 2 ? ~0ULL : 0;
        pmu->caches[0] = new_cache(info->l1d_cache->size, 8, 6);
        pmu->caches[1] = new_cache(info->l2_cache->size, 8, 6);
        pmu->caches[2] = new_cache(info->l3_cache->size, 16, 6);
        pmu->tlbs[0] = new_cache(64 << 12, 4, 12);
        pmu->tlbs[1] = new_cache(2048 << 12, 8, 12);
    }
    return env->pmu;
}

/* Caches, TLBs and a branch predictor: plain models, with no prefetching or speculation */

static bool misses(Cache *cache, uint64_t address)
{
    uint64_t tag = address >> cache->shift,
             *set = cache->tags + (tag & (cache->sets - 1)) * cache->ways;
    uint64_t moved = tag;

    for (unsigned way = 0; way < cache->ways; way++) {
        uint64_t was = set[way];

        set[way] = moved;
        if (was == tag) {
            return false;
        }
        moved = was;
    }
    return true;
}

void helper_pmu_access(CPUX86State *env, uint64_t address, uint32_t store)
{
    Pmu *pmu = pmu_of(env);

    for (int level = 0; level < 3 && misses(&pmu->caches[level], address); level++) {
        env->pmu_tally[1][T_L1_MISS + 2 * level + store]++;
    }
    for (int level = 0; level < 2 && misses(&pmu->tlbs[level], address); level++) {
        env->pmu_tally[1][T_TLB_MISS + 2 * level + store]++;
    }
}

void helper_pmu_branch(CPUX86State *env, uint32_t pc, uint32_t taken)
{
    Pmu *pmu = pmu_of(env);
    uint8_t *state = &pmu->predictor[(pc ^ pmu->history << 4) & 0xfff];

    env->pmu_tally[1][T_MISPREDICT] += *state >> 1 != taken;
    *state += taken ? *state < 3 : -(*state > 0);
    pmu->history = pmu->history << 1 | taken;
}

/* Counters */

static uint64_t total(CPUX86State *env, const Counter *counter)
{
    double sum = 0;

    for (int user = 0; user < 2; user++) {
        for (int kind = 0; kind < TALLIES && counter->select & (user ? SELECT_USER : SELECT_KERNEL);
             kind++) {
            sum += counter->weight[kind] * env->pmu_tally[user][kind];
        }
    }
    return (int64_t)sum;
}

static void program(CPUX86State *env, Counter *counter, uint64_t select)
{
    Pmu *pmu = env->pmu;
    unsigned event = (select & 0xff) | (pmu->amd ? select >> 24 & 0xf00 : 0);
    unsigned umask = select >> 8 & 0xff, cmask = select >> 24 & 0xff;
    uint64_t response = 0;

    /* Linux writes the response register before the event select. */
    for (int i = 0; i < ARRAY_SIZE(pmu->offcore); i++) {
        if (pmu->offcore[i] == (umask << 8 | event)) {
            response = pmu->extra[i];
        }
    }
    counter->select = select;
    counter->fastest = 0;
    memset(counter->weight, 0, sizeof counter->weight);
    for (int i = 0; i < pmu->rules->len; i++) {
        Rule *rule = &g_array_index(pmu->rules, Rule, i);

        if (rule->response ? (response & rule->response) == rule->response
                           : rule->select == event && rule->cmask == cmask &&
                                 rule->umask == (rule->by_bits ? umask & rule->umask : umask)) {
            for (int kind = 0; kind < TALLIES; kind++) {
                counter->weight[kind] += rule->weight[kind];
                counter->fastest = MAX(counter->fastest, counter->weight[kind]);
            }
        }
    }
    counter->seen = total(env, counter);
}

static void interrupt(CPUX86State *env)
{
    CPUState *cpu = env_cpu(env);
    int could = cpu->can_do_io;

    if (!(APIC_COMMON(env_archcpu(env)->apic_state)->lvt[APIC_LVT_PERFORM] & APIC_LVT_MASKED)) {
        qemu_mutex_lock_iothread();
        cpu->can_do_io = 1;
        cpu_interrupt(cpu, CPU_INTERRUPT_NMI);
        cpu->can_do_io = could;
        qemu_mutex_unlock_iothread();
    }
}

/* Brings the counters up to date, and says how many steps cannot overflow any. */
static void settle(CPUX86State *env)
{
    Pmu *pmu = pmu_of(env);
    uint64_t steps = 1ULL << 40;

    for (int i = 0; i < ARRAY_SIZE(pmu->counter); i++) {
        Counter *counter = &pmu->counter[i];
        int64_t gain;

        if (!(counter->select & SELECT_ON) || !counter->fastest) {
            continue;
        }
        gain = MAX((int64_t)(total(env, counter) - counter->seen), 0);
        counter->seen += gain;
        if (!(pmu->enabled >> i & 1)) {
            continue;
        }
        counter->value += gain;
        if (counter->value > MASK48) {
            counter->value &= MASK48;
            pmu->overflowed |= 1ULL << i;
            if (counter->select & SELECT_INTERRUPT) {
                interrupt(env);
            }
        }
        steps = MIN(steps, (MASK48 - counter->value) / counter->fastest / 4);
    }
    for (int user = 0; user < 2; user++) {
        env->pmu_deadline[user] = env->pmu_tally[user][T_STEP] + steps + 1;
    }
}

void helper_pmu_deadline(CPUX86State *env)
{
    settle(env);
}

/* Retiring, bad speculation, front end and back end, in 255ths: 2, 1, 2 and 3 eighths. */
static uint64_t topdown_metrics(Pmu *pmu)
{
    return pmu->counter[FIXED + 3].value ? 0x5f402040 : 0;
}

static void give(CPUX86State *env, uint64_t value)
{
    env->regs[R_EAX] = (uint32_t)value;
    env->regs[R_EDX] = value >> 32;
}

void helper_pmu_read(CPUX86State *env)
{
    Pmu *pmu = pmu_of(env);
    uint32_t index = env->regs[R_ECX], number = index & 0xffff;
    bool fixed = index >> 30 & 1, metrics = index == 1 << 29 && pmu->slots;

    if ((!(env->cr[4] & CR4_PCE_MASK) && (env->hflags & HF_CPL_MASK)) ||
        (!metrics && number >= (fixed ? pmu->fixed : pmu->general))) {
        raise_exception_ra(env, EXCP0D_GPF, GETPC());
    }
    settle(env);
    give(env, metrics ? topdown_metrics(pmu) : pmu->counter[number + fixed * FIXED].value);
}

/* The counter that a register belongs to, and whether it is its event select. */
static Counter *counter_at(Pmu *pmu, uint32_t msr, bool *is_select)
{
    *is_select = pmu->amd ? !(msr & 1) : msr - 0x186 < 8;
    if (pmu->amd) {
        return msr - 0xc0010200 < 12 ? &pmu->counter[(msr - 0xc0010200) / 2] : NULL;
    }
    return *is_select        ? &pmu->counter[msr - 0x186]
           : msr - 0xc1 < 8  ? &pmu->counter[msr - 0xc1]
           : msr - 0x4c1 < 8 ? &pmu->counter[msr - 0x4c1]
           : msr - 0x309 < 4 ? &pmu->counter[FIXED + msr - 0x309]
                             : NULL;
}

/* In units of 2^-14 J. It starts ten joules short of wrapping. */
static uint32_t energy(CPUX86State *env, int watts)
{
    CPUState *cpu = env_cpu(env);
    int could = cpu->can_do_io;
    int64_t now;

    cpu->can_do_io = 1;
    now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    cpu->can_do_io = could;
    return (int64_t)((now * 1e-9 * watts - 10) * 16384);
}

bool pmu_read_msr(CPUX86State *env)
{
    Pmu *pmu = pmu_of(env);
    uint32_t msr = env->regs[R_ECX];
    bool is_select;
    Counter *counter = counter_at(pmu, msr, &is_select);
    uint64_t value;

    switch (msr) {
    case 0x38d:
        value = pmu->fixed_control;
        break;
    case 0x38e:
    case 0xc0000300:
        settle(env);
        value = pmu->overflowed;
        break;
    case 0x38f:
    case 0xc0000301:
        value = pmu->enabled;
        break;
    case 0x329:
        settle(env);
        value = topdown_metrics(pmu);
        break;
    case 0x345:
        value = 1 << 13 | (pmu->slots ? 1 << 15 : 0);
        break; /* full-width writes, metrics */
    case 0x1a6:
    case 0x1a7:
    case 0x3f6:
    case 0x3f7:
        value = pmu->extra[(msr >> 8 & 2) | (msr & 1)];
        break;
    case 0x606:
    case 0xc0010299:
        value = 0xa0e03;
        break;
    case 0x611:
    case 0xc001029b:
        value = energy(env, 100);
        break;
    default:
        if (!counter) {
            return false;
        }
        settle(env);
        value = is_select ? counter->select : counter->value;
    }
    give(env, value);
    return true;
}

static void program_fixed(CPUX86State *env, uint64_t control)
{
    static const unsigned events[] = {0x00c0, 0x003c, 0x013c, 0x01a4};

    env->pmu->fixed_control = control;
    for (int i = 0; i < 4; i++, control >>= 4) {
        program(env, &env->pmu->counter[FIXED + i],
                events[i] | (control & 1 ? SELECT_KERNEL : 0) | (control & 2 ? SELECT_USER : 0) |
                    (control & 8 ? SELECT_INTERRUPT : 0) | (control & 3 ? SELECT_ON : 0));
    }
}

bool pmu_write_msr(CPUX86State *env, uint32_t msr, uint64_t value)
{
    Pmu *pmu = pmu_of(env);
    bool is_select;
    Counter *counter = counter_at(pmu, msr, &is_select);

    switch (msr) {
    case 0x38d:
        settle(env);
        program_fixed(env, value);
        break;
    case 0x38f:
    case 0xc0000301:
        settle(env);
        pmu->enabled = value;
        break;
    case 0x390:
    case 0xc0000302:
        settle(env);
        pmu->overflowed &= ~value;
        break;
    case 0x1a6:
    case 0x1a7:
    case 0x3f6:
    case 0x3f7:
        pmu->extra[(msr >> 8 & 2) | (msr & 1)] = value;
        break;
    default:
        if (!counter) {
            return false;
        }
        settle(env);
        if (is_select) {
            program(env, counter, value);
        } else {
            counter->value = (msr - 0xc1 < 8 ? (int32_t)value : value) & MASK48;
        }
    }
    settle(env);
    return true;
}

void pmu_cpuid(CPUX86State *env, uint32_t leaf, uint32_t *a, uint32_t *b, uint32_t *c, uint32_t *d)
{
    Pmu *pmu = pmu_of(env);
    unsigned general = pmu->hybrid ? 6 : pmu->general, fixed = pmu->hybrid ? 3 : pmu->fixed;

    if (leaf == 0x80000007) {
        *d |= 1 << 8 | (pmu->amd ? 1 << 14 : 0); /* a steady TSC; RAPL */
    } else if (pmu->amd) {
        if (leaf == 0x80000001) {
            *c |= 1 << 23;
        } else if (leaf == 0x80000022) {
            *a = pmu->version >= 2, *b = general, *c = *d = 0;
        }
    } else if (leaf == 1) {
        *c |= 1 << 15;
    } else if (leaf == 7 && env->regs[R_ECX] == 0) {
        *d |= pmu->hybrid << 15;
    } else if (leaf == 0xa) {
        *a = pmu->version | general << 8 | 48 << 16 | 8 << 24;
        *b = 0;
        *c = pmu->version >= 5 ? (1 << fixed) - 1 : 0;
        *d = fixed | 48 << 5;
    } else if (leaf == 0x1a) {
        *a = pmu->core_type << 24;
    }
}
