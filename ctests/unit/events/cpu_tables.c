/* Every table in data/cpus, on a made-up CPU with a scripted PMU. */
#include "base/text.h"
#include "build_config.h"
#include "events/metrics.h"
#include "events/presets.h"
#include "perf/spellings.h"
#include "perf/vendor_events.h"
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
    {"skylakex", INTEL(85) "\nstepping\t: 7", "clx"},
    {"icelake", INTEL(126), "icl"},
    {"icelakex", INTEL(106), "icx"},
    {"sapphirerapids", INTEL(143), "spr"},
    {"sapphirerapids", INTEL(207), NULL},
    {"graniterapids", INTEL(173), NULL},
    {"alderlake", INTEL(151), NULL},
    {"alderlake", INTEL(183), NULL},
    {"meteorlake", INTEL(170), NULL},
    {"lunarlake", INTEL(189), NULL},
    {"sierraforest", INTEL(175), NULL},
    {"zen1", AMD(23, 1), "amd64_fam17h_zen1"},
    {"zen2", AMD(23, 49), "amd64_fam17h_zen2"},
    {"zen3", AMD(25, 1), "amd64_fam19h_zen3"},
    {"zen4", AMD(25, 17), "amd64_fam19h_zen4"},
    {"zen5", AMD(26, 2), NULL},
    {"zen5", AMD(26, 208), NULL},
    {"armv8", ARM(0x41, 0xd08), NULL},
    {"neoverse_n1", ARM(0x41, 0xd0c), "arm_n1"},
    {"neoverse_v1", ARM(0x41, 0xd40), "arm_v1"},
    {"neoverse_v2", ARM(0x41, 0xd49), "arm_n2"},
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
    test_count_assertion();
}

/* From the vendor's line, without the library's reader; on a hybrid CPU, the first core type's. */
static uint64_t listed_config(const char *event)
{
    char line[TABLE_LINE_SIZE];
    const char *rest = vendor_event_find(event, line);

    rest = rest ? rest : cpu_table_find("event", event, line);
    return rest ? strtoull(strstr(rest, "0x"), NULL, 16) : UINT64_MAX;
}

static uint64_t config_of(const char *event)
{
    char copy[TABLE_LINE_SIZE], one[2 * TABLE_LINE_SIZE], *rest = copy;

    if (strcmp(event, "{perf::CYCLES}") == 0)
        return PERF_COUNT_HW_CPU_CYCLES;
    TEXT_COPY(copy, event + (*event == '{'));
    const char *name = strsep(&rest, ":");
    uint64_t config = rest ? strtoull(rest + strlen("c="), NULL, 10) << 24 : 0;
    if (listed_config(name) != UINT64_MAX)
        return config | listed_config(name);
    rest = copy;
    for (const char *stem = strsep(&rest, "."), *mask; (mask = strsep(&rest, "."));) {
        snprintf(one, sizeof one, "%s.%s", stem, mask);
        config |= listed_config(one);
    }
    if (!config || config == UINT64_MAX)
        test_fail(CHECK_SITE(event), "is no event of the table");
    return config;
}

/* The off-core events share their code, and differ in this word. */
static uint64_t config1_of(const char *event)
{
    char line[TABLE_LINE_SIZE];
    const char *rest = vendor_event_find(event, line),
               *blank = rest ? strchr(strstr(rest, "0x"), ' ') : NULL;

    return blank ? strtoull(blank, NULL, 0) : 0;
}

/* The last event to be opened may be a trial copy, so this looks among those still open. */
static void count_codes(uint64_t config, uint64_t config1, long long count)
{
    const struct scripted_event *events[FAKE_COUNTERS];
    int found = 0;

    for (int i = open_scripted_events(events, LENGTH(events)); i-- > 0;)
        if (events[i]->attr.config == config &&
            (!config1 || (events[i]->attr.config1 | ARCH_USER_READ_CONFIG1) ==
                             (config1 | ARCH_USER_READ_CONFIG1))) {
            CHECK_EQ(events[i]->attr.type, config ? PERF_TYPE_RAW : PERF_TYPE_HARDWARE);
            fake_counters.values[events[i]->counter] += count;
            found++;
        }
    CHECK_EQ(found, 1);
}

static void count_raw(uint64_t config, long long count)
{
    count_codes(config, 0, count);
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

static void check_vendor_event(const char *name, void *count)
{
    char line[TABLE_LINE_SIZE], typed[2 * TABLE_LINE_SIZE];
    struct perf_encoding encoding;

    /* The made-up CPU has only the big cores. */
    if (text_after(vendor_event_find(name, line), "cpu_atom"))
        return;
    for (int spelling = 0; spelling < 3; spelling++) {
        const char *pmu = spelling == 2 && cpu->libpfm_pmu ? cpu->libpfm_pmu : "cpu";
        snprintf(typed, sizeof typed, "%s%s%s%s", spelling == 2 ? pmu : "",
                 spelling == 2 ? "::" : "", name, spelling == 2 ? ":u=1:k=0" : "");
        if (spelling)
            text_change_case(typed, spelling == 2);
        for (char *dot = typed; spelling && (dot = strchr(dot, '.'));)
            *dot = ':';
        expect(typed, perf_encode_name(typed, &encoding), PAPI_OK);
        expect(typed, (long long)encoding.attr.config, (long long)listed_config(name));
        expect(typed, (long long)encoding.attr.config1, (long long)config1_of(name));
    }
    ++*(int *)count;
}

static void check_vendor_events(void *unused)
{
    int count = 0;

    (void)unused;
    if (cpu->libpfm_pmu)
        setenv("LIBPFM_FORCE_PMU", cpu->libpfm_pmu, 1);
    vendor_events_list(false, check_vendor_event, &count);
    CHECK_AT_LEAST(count, strcmp(cpu->table, "armv8") == 0 ? 0 : 30);
}

static uint64_t encoded(const char *name, int expected_status)
{
    char typed[TABLE_LINE_SIZE];
    struct perf_encoding encoding = {0};

    TEXT_COPY(typed, name);
    if (perf_encode_name(typed, &encoding) != expected_status)
        test_fail(CHECK_SITE(name), "does not give %d", expected_status);
    test_count_assertion();
    return encoding.attr.config;
}

/* No libpfm4 of Debian's knows this CPU. */
TEST(the_cpus_qualifiers_apply_to_the_vendors_names)
{
    pretend(INTEL(173));
    CHECK_EQ(encoded("UOPS_ISSUED.ANY:c=2:i:e=1", PAPI_OK), 0x28401ae);
    CHECK_EQ(encoded("gnr::uops_issued:c=0x10:any:u", PAPI_OK), 0x100001ae);
    CHECK_EQ(encoded("UOPS_ISSUED:u:ANY:cmask=1", PAPI_OK), 0x10001ae);
    CHECK_EQ(encoded("UOPS_RETIRED.STALLS:i=0:c=3", PAPI_OK), 0x30002c2);
    encoded("UOPS_ISSUED.ANY:c=256", PAPI_EATTR);
    encoded("UOPS_ISSUED.ANY:ldlat=3", PAPI_EATTR);
    encoded("CPU_CLK_UNHALTED.REF_TSC:c=1", PAPI_EATTR);
    encoded("UOPS_ISSUED.ANY:zz", PAPI_EATTR);
    encoded("skx::UOPS_ISSUED.ANY", PAPI_ENOEVNT);
}

TEST(a_mask_that_looks_like_a_qualifier_is_a_mask)
{
    pretend(INTEL(63));
    CHECK_EQ(encoded("L2_LINES_IN:E", PAPI_OK), 0x4f1);
    CHECK_EQ(encoded("L2_LINES_IN:ALL:e", PAPI_OK), 0x407f1);
}

static void check_foreign_names(void *variable)
{
    setenv(variable, strstr(variable, "FORCE") ? "snb" : "1", 1);
    encoded("snb::UOPS_ISSUED:ANY", PAPI_ENOEVNT);
    encoded("FP_COMP_OPS_EXE:X87", PAPI_ENOEVNT);
    CHECK_EQ(encoded("UOPS_ISSUED:ANY", PAPI_OK), 0x1ae);
}

TEST(libpfm4_cannot_be_made_to_give_another_cpus_codes)
{
    pretend(INTEL(173));
    run_in_fork(check_foreign_names, (void *)"LIBPFM_FORCE_PMU");
    run_in_fork(check_foreign_names, (void *)"LIBPFM_ENCODE_INACTIVE");
}

TEST(each_vendor_event_has_its_code_with_dots_and_with_colons)
{
    on_each_cpu(check_vendor_events);
}

static const char *lacks_vendors_event(const char *name)
{
    char typed[TABLE_LINE_SIZE];
    struct perf_encoding encoding;

    TEXT_COPY(typed, name + (text_after(name, "cpu_core/") ? strlen("cpu_core/") : 0));
    *strchrnul(typed, '/') = '\0';
    return text_after(name, "PAPI_") || perf_encode_name(typed, &encoding) == PAPI_OK ? NULL : name;
}

static void check_metrics(void *unused)
{
    static const char *const names[] = {"TOPDOWN", "TOPDOWN2", "L3", "ROOFLINE"};
    static struct recipe recipe;
    bool has_top_down = !strstr("lunarlake zen1 zen2 zen3", cpu->table);

    (void)unused;
    for (int i = has_top_down ? 0 : 2; strstr(cpu->cpuinfo, "vendor_id") && i < LENGTH(names); i++)
        if (i != 2 || !strstr("lunarlake sierraforest", cpu->table))
            expect(names[i], metric_choose(metric_built_in(names[i]), lacks_vendors_event, &recipe),
                   PAPI_OK);
    test_count_assertion();
}

TEST(the_vendors_lists_have_the_events_of_the_metrics)
{
    on_each_cpu(check_metrics);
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
        test_count_assertion();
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
    const char *const unknown[] = {INTEL(58),   INTEL(221), AMD(21, 1),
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
            count_codes(config_of(word), config1_of(word), count);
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
    CHECK_AT_LEAST(count, 14);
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

struct comparison {
    int shared, differing;
};

static void compare_event(const char *event, void *context)
{
    struct comparison *comparison = context;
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
    comparison->shared++;
    if (ours == theirs)
        return;
    comparison->differing++;
    printf("# %s: the vendor's list has %#llx, and libpfm4 %#llx\n", name, (unsigned long long)ours,
           (unsigned long long)theirs);
    TEXT_COPY(copy, event);
    expect(event, (long long)encoded(copy, PAPI_OK), (long long)ours);
}

/* Libpfm4 is the only second opinion on the generator, and most of its codes are right. */
static void compare_with_libpfm(void *unused)
{
    struct comparison comparison = {0};

    (void)unused;
    vendor_events_list(false, compare_event, &comparison);
    fflush(stdout);
    CHECK_AT_LEAST(comparison.shared, 10);
    CHECK_RANGE(comparison.differing, 0, comparison.shared / 4);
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

/* It lists the names on which the two disagree. */
TEST(every_name_is_compared_with_libpfm4s)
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
