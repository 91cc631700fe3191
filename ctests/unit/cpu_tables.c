/* Every table in data/cpus, on a made-up CPU with a scripted PMU. */
#include "base/text.h"
#include "build_config.h"
#include "events/presets.h"
#include "platform/arch.h"
#include "support/test.h"
#include "support/trees.h"
#include "unit/scripted_kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define X86(vendor, family, model)                                                                 \
    "/proc/cpuinfo=vendor_id\t: " vendor "\ncpu family\t: " #family "\nmodel\t\t: " #model
#define INTEL(model) X86("GenuineIntel", 6, model)
#define AMD(family, model) X86("AuthenticAMD", family, model)
#define ARM(implementer, part)                                                                     \
    "/proc/cpuinfo=CPU implementer\t: " #implementer "\nCPU architecture: 8\nCPU part\t: " #part
#define POWER(generation) "/proc/cpuinfo=cpu\t\t: POWER" #generation ", altivec supported"

static const struct cpu {
    const char *table, *cpuinfo, *libpfm_pmu;
} cpus[] = {
    {"haswell", INTEL(60), "hsw"},
    {"haswell", INTEL(63), "hsw_ep"},
    {"broadwell", INTEL(61), "bdw"},
    {"broadwell", INTEL(79), "bdw_ep"},
    {"skylake", INTEL(158), "skl"},
    {"skylakex", INTEL(85), "skx"},
    {"skylakex", INTEL(85), "clx"},
    {"icelake", INTEL(126), "icl"},
    {"icelakex", INTEL(106), "icx"},
    {"sapphirerapids", INTEL(143), "spr"},
    {"sapphirerapids", INTEL(207), NULL},
    {"graniterapids", INTEL(173), NULL},
    {"alderlake", INTEL(151), NULL},
    {"alderlake", INTEL(183), NULL},
    {"zen2", AMD(23, 49), "amd64_fam17h_zen2"},
    {"zen3", AMD(25, 1), "amd64_fam19h_zen3"},
    {"zen4", AMD(25, 17), "amd64_fam19h_zen4"},
    {"zen5", AMD(26, 2), NULL},
    {"armv8", ARM(0x41, 0xd08), NULL},
    {"neoverse_n1", ARM(0x41, 0xd0c), "arm_n1"},
    {"neoverse_v1", ARM(0x41, 0xd40), "arm_v1"},
    {"neoverse_v2", ARM(0x41, 0xd4f), "arm_v2"},
    {"a64fx", ARM(0x46, 0x001), "arm_a64fx"},
    {"power9", POWER(9), "power9"},
    {"power10", POWER(10), "power10"},
};

static const struct cpu *cpu;

static void pretend(const char *cpuinfo)
{
    use_scripted_kernel();
    use_tree(EVENTS(cpuinfo));
}

/* A process finds out its CPU only once. */
static void on_each_cpu(void (*body)(void *))
{
    use_scripted_kernel();
    for (cpu = cpus; cpu < cpus + LENGTH(cpus); cpu++) {
        use_tree(EVENTS(cpu->cpuinfo));
        run_in_fork(body, NULL);
    }
}

static void expect(const char *name, long long value, long long expected)
{
    if (value != expected)
        test_fail(CHECK_SITE(name), "gives %#llx on %s, not %#llx", value, cpu->table, expected);
    test_count_check();
}

/* On a hybrid CPU, that of the first core type. */
static uint64_t config_of(const char *event)
{
    char line[TABLE_LINE_SIZE];

    if (strcmp(event, "{perf::CYCLES}") == 0)
        return PERF_COUNT_HW_CPU_CYCLES;
    const char *rest = cpu_table_find("event", event, line);
    if (!rest)
        test_fail(CHECK_SITE(event), "is no event of the table");
    return strtoull(strchr(rest, ':') ? strchr(rest, ':') + 1 : rest, NULL, 16);
}

/* The last event to be opened may be a trial copy, so this looks among those still open. */
static void count_raw(uint64_t config, long long count)
{
    const struct scripted_event *events[FAKE_COUNTERS];
    int found = 0;

    for (int i = open_scripted_events(events, LENGTH(events)); i-- > 0;)
        if (events[i]->attr.config == config) {
            CHECK_EQ(events[i]->attr.type, config ? PERF_TYPE_RAW : PERF_TYPE_HARDWARE);
            fake_counters.values[events[i]->counter] += count;
            found++;
        }
    CHECK_EQ(found, 1);
}

static void keep_first(const char *key, void *first)
{
    if (!*(char *)first)
        text_copy(first, TABLE_LINE_SIZE, key);
}

static void check_choice(void *unused)
{
    char word[TABLE_LINE_SIZE] = "", line[TABLE_LINE_SIZE], title[2 * TABLE_LINE_SIZE];
    const struct data_file *file = cpus_files;

    (void)unused;
    while (file->name && strcmp(file->name, cpu->table) != 0)
        file++;
    cpu_table_list("title", keep_first, word);
    CHECK(file->name && cpu_table_find("title", word, line));
    snprintf(title, sizeof title, "\ntitle %s\n", line);
    CHECK_CONTAINS(file->text, title);
}

TEST(each_cpu_gets_its_table)
{
    on_each_cpu(check_choice);
}

TEST(each_table_has_a_cpu_to_test_it)
{
    for (const struct data_file *file = cpus_files; file->name; file++) {
        bool is_tested = !strstr(file->text, "\ncpu ");
        for (int i = 0; i < LENGTH(cpus); i++)
            is_tested |= strcmp(cpus[i].table, file->name) == 0;
        if (!is_tested)
            test_fail(CHECK_SITE(file->name), "is missing from the test's CPUs");
        test_count_check();
    }
}

static void check_no_table(void *unused)
{
    char word[TABLE_LINE_SIZE] = "";

    (void)unused;
    cpu_table_list("title", keep_first, word);
    CHECK_TEXT(word, "");
    init_library();
    CHECK_ERROR(PAPI_query_event(PAPI_FP_OPS), PAPI_ENOEVNT);
    CHECK_OK(PAPI_query_event(PAPI_BR_INS));
}

TEST(unknown_model_gets_only_generic_presets)
{
    const char *const unknown[] = {INTEL(58),   INTEL(175), AMD(23, 1),
                                   AMD(26, 80), AMD(6, 85), POWER(8)};

    for (int i = 0; i < LENGTH(unknown); i++) {
        pretend(unknown[i]);
        run_in_fork(check_no_table, NULL);
    }
}

/* Gives each term its own count, and works out the sum without the library's parser. */
static long long count_terms(char *formula)
{
    long long sum = 0, weight = 1, step = 0;

    for (char *word; (word = strsep(&formula, " "));) {
        if (*word == '-') {
            weight = -1;
        } else if (*word >= '0' && *word <= '9') {
            weight *= strtol(word, NULL, 10);
        } else if (*word && !strchr("+*", *word)) {
            long long count = (weight > 0 ? 1000000 : 1000) + (step = 3 * step + 1);
            if (*word == '{' && !strchr(word, ':'))
                *strchr(++word, '}') = '\0';
            count_raw(config_of(word), count);
            sum += weight * count;
            weight = 1;
        }
    }
    return sum;
}

static void check_preset(void *name)
{
    struct preset_recipe recipe;
    int code = preset_find(name);

    expect(name, code && code != PAPI_TOT_INS && code != PAPI_TOT_CYC, true);
    preset_recipe(code, &recipe);
    int set = empty_set();
    expect(name, PAPI_add_event(set, code), recipe.formula ? PAPI_OK : PAPI_ENOEVNT);
    if (!recipe.formula) {
        CHECK(recipe.note);
        CHECK_CONTAINS(tally_last_error(), recipe.note);
        return;
    }
    CHECK_OK(PAPI_start(set));
    long long sum = count_terms((char *)recipe.formula);
    /* An x86 build takes A64FX's 0x8000 for a top-down metric, which has no page to script. */
    if (!ARCH_HAS_TOPDOWN || strcmp(recipe.formula, "SIMD_INST_RETIRED") != 0)
        expect(name, read_first(set), sum);
}

/* In a process of its own, so that no other preset's events can stand in for its terms. */
static void visit_preset(const char *name, void *count)
{
    run_in_fork(check_preset, (void *)name);
    ++*(int *)count;
}

static void check_presets(void *unused)
{
    int count = 0;

    (void)unused;
    init_library();
    cpu_table_list("preset", visit_preset, &count);
    CHECK_AT_LEAST(count, 20);
}

TEST(every_preset_opens_its_encodings_and_sums_them)
{
    on_each_cpu(check_presets);
}

#if BUILT_WITH_LIBPFM
#include <perfmon/pfmlib.h>

/* libpfm4 spells out AMD's events, though it mostly keeps the names of their masks. */
static const char *libpfm_stem(const char *stem)
{
    static const char *const stems[][2] = {
        {"ex_ret_brn", "RETIRED_BRANCH_INSTRUCTIONS"},
        {"ex_ret_brn_misp", "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED"},
        {"ex_ret_brn_tkn", "RETIRED_TAKEN_BRANCH_INSTRUCTIONS"},
        {"ex_ret_cond", "RETIRED_CONDITIONAL_BRANCH_INSTRUCTIONS"},
        {"ex_ret_ops", "RETIRED_OPS"},
        {"fp_ops_retired_by_type", "RETIRED_FP_OPS_BY_TYPE"},
        {"l2_cache_req_stat", "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS"},
        {"l2_request_g1", "REQUESTS_TO_L2_GROUP1"},
        {"ls_not_halted_cyc", "CYCLES_NOT_IN_HALT"},
    };

    for (int i = 0; i < LENGTH(stems); i++)
        if (strcmp(stems[i][0], stem) == 0)
            return stems[i][1];
    return stem;
}

/* Where libpfm4 4.13 departs from the kernel's lists, which the tables follow. */
static bool is_known_difference(uint64_t ours, uint64_t theirs)
{
    static const struct {
        const char *tables;
        uint64_t ours, theirs;
    } known[] = {
        {"haswell broadwell", 0xc124, 0x4124},
        {"haswell broadwell", 0xc224, 0x4224},
        {"haswell broadwell", 0xc424, 0x4424},
        {"skylake skylakex", 0x18002c2, 0x18001c2},
        {"icelake icelakex sapphirerapids", 0x2a4, 0x200},
        {"sapphirerapids", 0x4a4, 0x400},
        {"power10", 0x200fe, 0x3c0000001c040},
        {"power10", 0x300fe, 0x7c0000001c040},
        {"power10", 0x300fa, 0x780000001c040},
        {"power10", 0x10340000000c040, 0x10340000001c040},
        {"power10", 0x300000000c040, 0x300000001c040},
        {"power10", 0x380000000c040, 0x380000001c040},
        {"power10", 0x10300000000c040, 0x10300000001c040},
    };

    for (int i = 0; i < LENGTH(known); i++)
        if (strstr(known[i].tables, cpu->table) && known[i].ours == ours &&
            known[i].theirs == theirs)
            return true;
    return false;
}

static void compare_event(const char *event, void *compared)
{
    /* The privilege, interrupt and enable bits, which the kernel sets itself. */
    const uint64_t x86_control = 0x530000;
    char copy[TABLE_LINE_SIZE], name[2 * TABLE_LINE_SIZE], *masks = copy;
    uint64_t codes[4];
    pfm_pmu_encode_arg_t encoding = {.size = sizeof encoding, .codes = codes, .count = 4};

    TEXT_COPY(copy, event);
    const char *stem = libpfm_stem(strsep(&masks, "."));
    snprintf(name, sizeof name, "%s::%s%s%s", cpu->libpfm_pmu, stem, masks ? "." : "",
             masks ? masks : "");
    if (pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_NONE, &encoding) != PFM_SUCCESS)
        return;
    uint64_t theirs = codes[0], ours = config_of(event);
    if (strstr(cpu->cpuinfo, "vendor_id"))
        theirs &= ~x86_control;
    if (strstr(cpu->cpuinfo, "implementer"))
        theirs &= 0xffff;
    if (!is_known_difference(ours, theirs))
        expect(name, ours, theirs);
    ++*(int *)compared;
}

static void compare_with_libpfm(void *unused)
{
    int compared = 0;

    (void)unused;
    cpu_table_list("event", compare_event, &compared);
    CHECK_AT_LEAST(compared, 10);
}

/* A build of libpfm4 has only the PMUs of its own architecture. */
static bool libpfm_knows(const char *pmu)
{
    for (int id = PFM_PMU_NONE; pmu && id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t info = {.size = sizeof info};
        if (pfm_get_pmu_info(id, &info) == PFM_SUCCESS && strcmp(info.name, pmu) == 0)
            return true;
    }
    return false;
}

TEST(encodings_agree_with_libpfm)
{
    int known = 0;

    setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
    CHECK_EQ(pfm_initialize(), PFM_SUCCESS);
    for (cpu = cpus; cpu < cpus + LENGTH(cpus); cpu++)
        if (libpfm_knows(cpu->libpfm_pmu)) {
            use_tree(EVENTS(cpu->cpuinfo));
            run_in_fork(compare_with_libpfm, NULL);
            known++;
        }
    if (!known)
        SKIP("this libpfm4 knows none of the CPUs");
}
#endif

/* By mask bit of Intel's FP_ARITH_INST_RETIRED: double and single, from scalar to 512 bits. */
static const long long retired[8] = {1, 37, 1009, 20011, 300007, 4000037, 50000017, 600000001};
static const int lanes[8] = {1, 1, 2, 4, 4, 8, 8, 16};

struct arithmetic {
    const char *preset;
    unsigned kinds;
};

static void check_lanes(void *argument)
{
    const struct arithmetic *work = argument;
    int set = new_set(EVENTS(work->preset));
    PAPI_event_info_t info;
    long long operations = 0;

    CHECK_OK(PAPI_get_event_info(code_of(work->preset), &info));
    CHECK_OK(PAPI_start(set));
    for (int bit = 0; bit < 8; bit++) {
        operations += work->kinds >> bit & 1 ? retired[bit] * lanes[bit] : 0;
        for (unsigned i = 0; i < info.count; i++) {
            uint64_t config = config_of(info.name[i]);
            count_raw(config, config >> (8 + bit) & 1 ? retired[bit] : 0);
        }
    }
    CHECK_EQ(read_first(set), operations);
}

TEST(intel_operations_weigh_each_width_by_its_lanes)
{
    const char *const models[] = {INTEL(79),  INTEL(158), INTEL(85),
                                  INTEL(106), INTEL(143), INTEL(173)};

    for (int i = 0; i < LENGTH(models); i++) {
        unsigned widths = i < 2 ? 0x3f : 0xff; /* the first two lack AVX-512 */
        pretend(models[i]);
        run_in_fork(check_lanes, &(struct arithmetic){"PAPI_FP_OPS", widths});
        run_in_fork(check_lanes, &(struct arithmetic){"PAPI_DP_OPS", widths & 0x55});
        run_in_fork(check_lanes, &(struct arithmetic){"PAPI_SP_OPS", widths & 0xaa});
    }
}

static long long flops_since_last(int code)
{
    float real_seconds, cpu_seconds, mflops;
    long long operations;

    CHECK_OK(PAPI_flops_rate(code, &real_seconds, &cpu_seconds, &operations, &mflops));
    CHECK_EQ(mflops > 0, operations > 0);
    return operations;
}

TEST(zen4_counts_flops_of_all_precisions_together)
{
    pretend(AMD(25, 17));
    CHECK_EQ(flops_since_last(PAPI_FP_OPS), 0);
    count_raw(0x1f03, 4000);
    CHECK_EQ(flops_since_last(PAPI_FP_OPS), 4000);
    CHECK_ERROR(PAPI_query_event(PAPI_DP_OPS), PAPI_ENOEVNT);
}

TEST(zen5_has_its_own_masks_for_flops)
{
    pretend(AMD(26, 2));
    CHECK_EQ(flops_since_last(PAPI_FP_OPS), 0);
    count_raw(0x0f03, 5000);
    CHECK_EQ(flops_since_last(PAPI_FP_OPS), 5000);
    CHECK_OK(PAPI_rate_stop());
    CHECK_EQ(flops_since_last(PAPI_DP_OPS), 0);
    count_raw(0x8f03, 7);
    count_raw(0xaf03, 800);
    CHECK_EQ(flops_since_last(PAPI_DP_OPS), 807);
}

TEST(old_flops_call_scales_sve_to_the_vector_length)
{
    float real_seconds, cpu_seconds, mflops;
    long long operations;

    pretend(ARM(0x46, 0x001));
    CHECK_OK(PAPI_flops(&real_seconds, &cpu_seconds, &operations, &mflops));
    for (int round = 1; round <= 2; round++) {
        count_raw(0x80c0, 1000);
        count_raw(0x80c1, 3);
        CHECK_OK(PAPI_flops(&real_seconds, &cpu_seconds, &operations, &mflops));
        CHECK_EQ(operations, round * (1000LL * 512 / 128 + 3));
    }
}

TEST(haswell_says_why_it_has_no_flops)
{
    float real_seconds, cpu_seconds, mflops;
    long long operations;

    pretend(INTEL(63));
    CHECK_ERROR(PAPI_flops(&real_seconds, &cpu_seconds, &operations, &mflops), PAPI_ENOEVNT);
    CHECK_CONTAINS(tally_last_error(), "Haswell has no events");
}
