#include "perf/generic_events.h"

#include "base/compiler.h"
#include "base/text.h"
#include "perf/modifiers.h"

#include <stdio.h>
#include <string.h>

#define PREFIX "perf::"
#define HARDWARE(id, ...)                                                                          \
    PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id,                                                        \
    {                                                                                              \
        __VA_ARGS__, "PERF_COUNT_HW_" #id                                                          \
    }
#define SOFTWARE(id, ...)                                                                          \
    PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id,                                                        \
    {                                                                                              \
        __VA_ARGS__, "PERF_COUNT_SW_" #id                                                          \
    }

enum { MAX_SPELLINGS = 3 };

static const struct {
    unsigned type, config;
    const char *names[MAX_SPELLINGS];
    const char *description;
} events[] = {
    {HARDWARE(CPU_CYCLES, "CYCLES", "CPU-CYCLES"), "Cycles of the core clock"},
    {HARDWARE(INSTRUCTIONS, "INSTRUCTIONS"), "Instructions retired"},
    {HARDWARE(CACHE_REFERENCES, "CACHE-REFERENCES"),
     "Cache accesses; the level depends on the CPU"},
    {HARDWARE(CACHE_MISSES, "CACHE-MISSES"), "Cache misses; the level depends on the CPU"},
    {HARDWARE(BRANCH_INSTRUCTIONS, "BRANCHES", "BRANCH-INSTRUCTIONS"), "Branches retired"},
    {HARDWARE(BRANCH_MISSES, "BRANCH-MISSES"), "Branches predicted wrongly"},
    {HARDWARE(BUS_CYCLES, "BUS-CYCLES"), "Cycles of the bus clock"},
    {HARDWARE(STALLED_CYCLES_FRONTEND, "STALLED-CYCLES-FRONTEND", "IDLE-CYCLES-FRONTEND"),
     "Cycles in which the front end delivered nothing"},
    {HARDWARE(STALLED_CYCLES_BACKEND, "STALLED-CYCLES-BACKEND", "IDLE-CYCLES-BACKEND"),
     "Cycles in which the back end accepted nothing"},
    {HARDWARE(REF_CPU_CYCLES, "REF-CYCLES"), "Cycles of a fixed-rate clock"},
    {SOFTWARE(TASK_CLOCK, "TASK-CLOCK"), "CPU time, user and kernel, whatever the domain"},
    {SOFTWARE(CPU_CLOCK, "CPU-CLOCK"), "CPU time by the CPU's own clock, whatever the domain"},
    {SOFTWARE(PAGE_FAULTS, "PAGE-FAULTS", "FAULTS"), "Page faults"},
    {SOFTWARE(PAGE_FAULTS_MIN, "MINOR-FAULTS"), "Page faults served from memory"},
    {SOFTWARE(PAGE_FAULTS_MAJ, "MAJOR-FAULTS"), "Page faults that waited for storage"},
    {SOFTWARE(CONTEXT_SWITCHES, "CONTEXT-SWITCHES", "CS"), "Context switches, whatever the domain"},
    {SOFTWARE(CPU_MIGRATIONS, "CPU-MIGRATIONS", "MIGRATIONS"),
     "Moves to another CPU, whatever the domain"},
    {SOFTWARE(CGROUP_SWITCHES, "CGROUP-SWITCHES"),
     "Context switches to a task in another cgroup, whatever the domain"},
    {SOFTWARE(ALIGNMENT_FAULTS, "ALIGNMENT-FAULTS"), "Unaligned accesses that the kernel fixed up"},
    {SOFTWARE(EMULATION_FAULTS, "EMULATION-FAULTS"), "Instructions that the kernel emulated"},
};

static const struct {
    const char *name, *description;
} caches[PERF_COUNT_HW_CACHE_MAX] = {
    [PERF_COUNT_HW_CACHE_L1D] = {"L1-DCACHE-", "The kernel's event for the L1 data cache"},
    [PERF_COUNT_HW_CACHE_L1I] = {"L1-ICACHE-", "The kernel's event for the L1 instruction cache"},
    [PERF_COUNT_HW_CACHE_LL] = {"LLC-", "The kernel's event for the last-level cache"},
    [PERF_COUNT_HW_CACHE_DTLB] = {"DTLB-", "The kernel's event for the data TLB"},
    [PERF_COUNT_HW_CACHE_ITLB] = {"ITLB-", "The kernel's event for the instruction TLB"},
    [PERF_COUNT_HW_CACHE_BPU] = {"BRANCH-", "The kernel's event for the branch predictor"},
    [PERF_COUNT_HW_CACHE_NODE] = {"NODE-", "The kernel's event for the NUMA node's memory"},
};

/* Position / 2 is the kernel's number for the operation, and position % 2 that for the result. */
static const char *const cache_actions[] = {"LOADS",        "LOAD-MISSES", "STORES",
                                            "STORE-MISSES", "PREFETCHES",  "PREFETCH-MISSES"};

/* If the text begins with the word, gives it the word's letter case and returns the rest. */
static char *take(char *text, const char *word)
{
    return text_after(text, word) ? mempcpy(text, word, strlen(word)) : NULL;
}

static char *take_whole(char *text, const char *word)
{
    const char *rest = text_may_match(text, word) ? text_after(text, word) : NULL;

    return rest && (*rest == '\0' || *rest == ':') ? take(text, word) : NULL;
}

static char *take_plain_event(char *name, struct perf_encoding *encoding)
{
    for (int i = 0; i < LENGTH_OF(events); i++)
        for (int k = 0; k < MAX_SPELLINGS && events[i].names[k]; k++) {
            char *rest = take_whole(name, events[i].names[k]);
            if (!rest)
                continue;
            encoding->attr.type = events[i].type;
            encoding->attr.config = events[i].config;
            encoding->description = events[i].description;
            if (perf_is_clock(&encoding->attr))
                TEXT_COPY(encoding->units, "ns");
            return rest;
        }
    return NULL;
}

static char *take_cache(char *name, int cache)
{
    static const char *const short_names[PERF_COUNT_HW_CACHE_MAX] = {
        [PERF_COUNT_HW_CACHE_L1D] = "L1D-", [PERF_COUNT_HW_CACHE_L1I] = "L1I-"};
    char *tail = take(name, caches[cache].name);

    return tail || !short_names[cache] ? tail : take(name, short_names[cache]);
}

static char *take_cache_event(char *name, struct perf_encoding *encoding)
{
    enum { LOAD_MISSES = 1 };

    for (int cache = 0; cache < LENGTH_OF(caches); cache++) {
        char *tail = take_cache(name, cache);
        for (int action = 0; tail && action < LENGTH_OF(cache_actions); action++) {
            char *rest = take_whole(tail, cache_actions[action]);
            if (!rest && action == LOAD_MISSES)
                rest = take_whole(tail, "MISSES");
            if (!rest)
                continue;
            encoding->attr.type = PERF_TYPE_HW_CACHE;
            encoding->attr.config = (unsigned)(cache | action / 2 << 8 | action % 2 << 16);
            encoding->description = caches[cache].description;
            return rest;
        }
    }
    return NULL;
}

bool generic_event_encode(char *name, struct perf_encoding *encoding)
{
    char *unprefixed = take(name, PREFIX);

    *encoding = (struct perf_encoding){0};
    name = unprefixed ? unprefixed : name;
    const char *qualifiers = take_plain_event(name, encoding);
    if (!qualifiers)
        qualifiers = take_cache_event(name, encoding);
    return qualifiers && perf_parse_modifiers(qualifiers, encoding);
}

void generic_event_list(tally_name_visitor *visit, void *context)
{
    char name[PAPI_MIN_STR_LEN];

    for (int i = 0; i < LENGTH_OF(events); i++)
        for (int k = 0; k < MAX_SPELLINGS && events[i].names[k]; k++) {
            snprintf(name, sizeof name, PREFIX "%s", events[i].names[k]);
            visit(name, context);
        }
    for (int cache = 0; cache < LENGTH_OF(caches); cache++)
        for (int action = 0; action < LENGTH_OF(cache_actions); action++) {
            snprintf(name, sizeof name, PREFIX "%s%s", caches[cache].name, cache_actions[action]);
            visit(name, context);
        }
}
