/* The modifier :p and PEBS-only events. No guest has PEBS, so the kernel is scripted. */
#include "support/test.h"
#include "support/trees.h"
#include "unit/scripted_kernel.h"

#include <errno.h>
#include <stdlib.h>

enum { PAGES = 200 };

static void use_skylake(unsigned highest_precision)
{
    use_scripted_kernel();
    kernel_script =
        (struct kernel_script){.mmap_error = EPERM, .highest_precision = highest_precision};
    use_tree(EVENTS("/proc/cpuinfo=vendor_id : GenuineIntel\ncpu family : 6\nmodel : 85\n",
                    "cpu/type=4", "cpu/format/event=config:0-7", "cpu/format/umask=config:8-15",
                    "cpu/format/ldlat=config1:0-15", "cpu/format/frontend=config1:0-23",
                    "cpu/events/mem-loads=event=0xcd,umask=0x1,ldlat=3"));
    unsetenv("TALLY_QUIET");
    capture_stderr();
    init_library();
}

static unsigned precision_of_last_event(void)
{
    const struct scripted_event *open[MAX_TEST_EVENTS];
    int count = open_scripted_events(open, LENGTH(open));

    CHECK_AT_LEAST(count, 1);
    return open[count - 1]->attr.precise_ip;
}

static unsigned precision_in_set(const char *name)
{
    CHECK_EQ(least_count(new_set(EVENTS(name)), touch_pages, PAGES), PAGES);
    return precision_of_last_event();
}

static void note_precision(void *told, const struct tally_record *const *records, int count)
{
    for (int i = 0; i < count; i++)
        if (records[i]->kind == TALLY_RECORD_EVENT)
            *(int *)told = records[i]->as.event.precision;
}

static unsigned precision_in_sampler(const char *name)
{
    struct tally_sampler *sampler;
    int told = -1, set = new_set(EVENTS(name));

    CHECK_OK(tally_sampler_open(set,
                                &(struct tally_sampler_options){
                                    .size = sizeof(struct tally_sampler_options),
                                    .format = note_precision,
                                    .context = &told,
                                    .buffer_pages = 1,
                                },
                                &sampler));
    unsigned precision = precision_of_last_event();
    CHECK_OK(tally_sampler_close(sampler));
    CHECK_EQ(told, precision);
    return precision;
}

TEST(each_p_reaches_the_kernel)
{
    static const char *const names[] = {"cycles", "cycles:p", "r3c:upp", "cpu/event=0x3c/ppp"};

    use_skylake(3);
    for (int i = 0; i < LENGTH(names); i++) {
        CHECK_EQ(precision_in_set(names[i]), i);
        CHECK_EQ(precision_in_sampler(names[i]), i);
    }
    CHECK_TEXT(captured_stderr(), "");
}

TEST(a_capital_p_takes_what_there_is)
{
    use_skylake(2);
    CHECK_EQ(precision_in_set("cycles:P"), 2);
    CHECK_EQ(precision_in_sampler("cycles:P"), 2);
    CHECK_TEXT(captured_stderr(), "");
}

TEST(without_pebs_a_count_is_as_good_and_samples_get_a_notice)
{
    use_skylake(0);
    CHECK_EQ(precision_in_set("cycles:pp"), 0);
    CHECK_TEXT(captured_stderr(), "");
    CHECK_EQ(precision_in_sampler("cycles:pp"), 0);
    CHECK_CONTAINS(captured_stderr(), "precisely");
}

static const char *const pebs_only[] = {
    "mem-loads", "cpu/event=0xcd,umask=1,ldlat=30/", "r1cd",
    "r4c4:u",    "cpu/event=0xc0,umask=1/",          "cpu/event=0xc6,umask=1,frontend=0x400106/"};

TEST(a_pebs_only_event_is_armed_in_every_spelling)
{
    use_skylake(3);
    for (int i = 0; i < LENGTH(pebs_only); i++) {
        CHECK_EQ(precision_in_set(pebs_only[i]), 1);
        CHECK_EQ(precision_in_sampler(pebs_only[i]), 1);
    }
    CHECK_EQ(precision_in_set("cpu/event=0xc6,umask=1,frontend=0x11/"), 0);
    CHECK_EQ(precision_in_set("rc4"), 0);
}

TEST(a_pebs_only_event_is_refused_without_pebs)
{
    use_skylake(0);
    for (int i = 0; i < LENGTH(pebs_only); i++) {
        CHECK_ERROR(PAPI_query_named_event(pebs_only[i]), PAPI_ENOEVNT);
        CHECK_ERROR(PAPI_add_named_event(new_set(EVENTS("cycles")), pebs_only[i]), PAPI_ENOEVNT);
        CHECK_CONTAINS(tally_last_error(), "PEBS");
    }
}
