/* A site's tables in TALLY_DATA_PATH, on a made-up CPU that Tally does not know. */
#include "base/text.h"
#include "perf/spellings.h"
#include "support/test.h"
#include "support/trees.h"
#include "unit/scripted_kernel.h"

#include <stdio.h>
#include <stdlib.h>

#define NEW_CPU "/proc/cpuinfo=vendor_id\t: GenuineIntel\ncpu family\t: 19\nmodel\t\t: 1"

static void use_site(const char *const *files)
{
    char folder[4096];

    use_scripted_kernel();
    use_tree(files);
    snprintf(folder, sizeof folder, "/nowhere::%s/site", getenv("TALLY_FS_ROOT"));
    setenv("TALLY_DATA_PATH", folder, 1);
    init_library();
}

static long long config_of(const char *name)
{
    char typed[128];
    struct perf_encoding encoding;

    TEXT_COPY(typed, name);
    return perf_encode_name(typed, &encoding) == PAPI_OK ? (long long)encoding.attr.config : -1;
}

TEST(a_newer_list_gives_the_presets_its_own_codes)
{
    use_site(EVENTS(NEW_CPU, "/site/cpus/new.txt=cpu intel 19 1\ninclude sapphirerapids",
                    "/site/vendor/new.txt=cpu intel 19 0-3\n\nL1D.REPLACEMENT 0x451\nA.B 0x1"));
    CHECK_EQ(config_of("l1d:replacement"), 0x451);
    CHECK_EQ(config_of("A.B"), 1);
    CHECK_OK(PAPI_query_event(PAPI_L1_DCM));
    CHECK_EQ(config_of("BR_INST_RETIRED.COND"), -1);
    CHECK_ERROR(PAPI_query_event(PAPI_BR_CN), PAPI_ENOEVNT);
}

TEST(with_no_list_of_its_own_a_table_has_that_of_the_one_it_includes)
{
    use_site(EVENTS(NEW_CPU, "/site/new.txt=cpu intel 19\ninclude graniterapids"));
    CHECK_EQ(config_of("BR_INST_RETIRED.COND"), 0x11c4);
    CHECK_OK(PAPI_query_event(PAPI_DP_OPS));
    PAPI_shutdown();
    unsetenv("TALLY_DATA_PATH");
    init_library();
    CHECK_ERROR(PAPI_query_event(PAPI_DP_OPS), PAPI_ENOEVNT);
}

TEST(a_table_as_people_type_it_reads_like_a_clean_one)
{
    use_site(EVENTS(
        NEW_CPU, "/site/README.txt=Our tables",
        "/site/New.TXT=\xef\xbb\xbfOur new nodes\r\n\r\n  Preset\tpapi_fp_ops  2*fl.a + "
        "FL.B | A note\r\n EVENT fl.a 0X1C7  # ours\r\n\r\nevent FL.B 455\r\nCPU  Intel 19"));
    PAPI_event_info_t info;

    CHECK_EQ(config_of("FL.A"), 0x1c7);
    CHECK_OK(PAPI_get_event_info(PAPI_FP_OPS, &info));
    CHECK_EQ(info.count, 2);
    CHECK_TEXT(info.note, "A note");
}

TEST(a_sites_event_replaces_the_vendors)
{
    use_site(EVENTS(NEW_CPU, "/site/new.txt=cpu intel 19 1, 2\ninclude graniterapids.txt\n"
                             "event BR_INST_RETIRED.COND 0x2c4\n"
                             "preset PAPI_L1_ICM BR_INST_RETIRED.COND # ours"));
    CHECK_EQ(config_of("br_inst_retired:cond"), 0x2c4);
    CHECK_OK(PAPI_query_event(PAPI_L1_ICM));
    CHECK_EQ(config_of("TOPDOWN.BAD_SPEC_SLOTS:BAD_SPEC_SLOTS"), 0x4a4);
}

static void check_mistake(void *row)
{
    const char *const *mistake = row;

    capture_stderr();
    use_site(EVENTS(NEW_CPU, mistake[0]));
    CHECK_CONTAINS(captured_stderr(), mistake[1]);
    CHECK_EQ(config_of("GOOD"), -1);
}

TEST(a_mistake_is_named_with_its_file_and_line)
{
#define TABLE "/site/cpus/bad.txt=cpu intel 19\n\nevent GOOD 0x1\n"
    static const char *const mistakes[][2] = {
        {TABLE "event A zz", "cpus/bad.txt:4: \"zz\" is no code"},
        {TABLE "preset PAPI_FLOPS GOOD", "bad.txt:4: there is no preset PAPI_FLOPS"},
        {TABLE "preset PAPI_FP_OPS GOOD +", "bad.txt:4: the formula ends"},
        {TABLE "preset PAPI_FP_OPS GOOD / 2", "bad.txt:4: a preset is a sum"},
        {TABLE "include pentium", "bad.txt:4: there is no table pentium"},
        {TABLE "evnt A 0x1", "bad.txt:4: a line begins with"},
        {TABLE "event good 0x2", "bad.txt:4: an earlier line has"},
        {TABLE "cpu intel six", "bad.txt:4: \"intel six\" is not"},
        {"/site/vendor/bad.txt=cpu intel 19\nGOOD 0x1\nA 0x1 pbs", "vendor/bad.txt:3: "}};

    for (int i = 0; i < LENGTH(mistakes); i++)
        run_in_fork(check_mistake, (void *)mistakes[i]);
}
