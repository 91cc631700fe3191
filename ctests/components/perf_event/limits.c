/* Running out of descriptors or of locked memory. */
#include "support/test.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

TEST(add_without_a_descriptor_leaves_the_set_as_it_was)
{
    need_direct_backend();
    int set = new_set(EVENTS(FAULTS));
    leave_descriptors(0);
    CHECK_ERROR(PAPI_add_named_event(set, CPU_TIME), PAPI_ECOUNT);
    CHECK_CONTAINS(tally_last_error(), "ulimit -n");
    CHECK_ERROR(PAPI_add_event(set, PAPI_TOT_CYC), PAPI_ECOUNT);
    CHECK_ERROR(PAPI_query_named_event(CPU_TIME), PAPI_ECOUNT);
    CHECK_EQ(PAPI_num_events(set), 1);
    CHECK_EQ(least_count(set, touch_pages, 20), 20);
    restore_descriptor_limit();
    CHECK_OK(PAPI_add_named_event(set, CPU_TIME));
    CHECK_EQ(count_event_descriptors(), 2);
}

TEST(remove_without_a_descriptor_works_or_changes_nothing)
{
    need_direct_backend();
    int set = new_set(EVENTS(FAULTS, CPU_TIME, MINOR_FAULTS));
    leave_descriptors(0);
    int status = PAPI_remove_named_event(set, CPU_TIME);
    CHECK(status == PAPI_OK || status == PAPI_ECOUNT);
    CHECK_EQ(PAPI_num_events(set), status == PAPI_OK ? 2 : 3);
    CHECK_EQ(least_count(set, touch_pages, 20), 20);
    CHECK_OK(PAPI_cleanup_eventset(set));
}

static void start_and_exit(void *set)
{
    CHECK_OK(PAPI_start(*(int *)set));
}

TEST(start_without_enough_descriptors_undoes_what_it_opened)
{
    need_perf_event();
    int set = new_set(EVENTS(FAULTS, CPU_TIME, MINOR_FAULTS));
    run_in_thread(start_and_exit, &set);
    leave_descriptors(2);
    CHECK_ERROR(PAPI_start(set), PAPI_ECOUNT);
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    restore_descriptor_limit();
    CHECK_EQ(count_event_descriptors(), 0);
    CHECK_EQ(least_count(set, touch_pages, 20), 20);
}

TEST(shortage_at_init_does_not_change_the_backend)
{
    need_perf_event();
    int expected = uses_pmu() ? PAPI_OK : PAPI_ENOEVNT;
    leave_descriptors(0);
    init_library();
    restore_descriptor_limit();
    CHECK_TEXT(PAPI_get_component_info(0)->name, expected_backend());
    CHECK_EQ(PAPI_query_event(PAPI_TOT_INS), expected);
}

static void use_up_locked_memory(void)
{
    struct perf_event_attr attr = kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    size_t page = sysconf(_SC_PAGESIZE);
    int rings = 0;

    CHECK_OK(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}));
    /* A ring is a control page and a power of two more, or that page alone. */
    for (int pages = 128; pages >= 0; pages = pages ? pages / 2 : -1)
        while (mmap(NULL, (1 + pages) * page, PROT_READ, MAP_SHARED, open_kernel_event(attr, -1),
                    0) != MAP_FAILED)
            if (++rings > 500)
                SKIP("locked memory is not limited");
}

TEST(counting_goes_on_without_locked_memory)
{
    enum { PASSES = 100000 };

    become_unprivileged();
    need_emulated_pmu();
    int set = new_set(EVENTS("PAPI_TOT_INS"));
    use_up_locked_memory();
    int mappings = count_event_mappings();
    CHECK_OK(PAPI_add_event(set, PAPI_TOT_CYC));
    int unmapped = new_set(EVENTS("PAPI_TOT_INS"));
    CHECK_RANGE(count_event_mappings(), 0, mappings);
    CHECK_EQ(count_added_by_doubling(set, run_loop, PASSES), 2 * PASSES);
    CHECK_EQ(count_added_by_doubling(unmapped, run_loop, PASSES), 2 * PASSES);
}

static void count_samples(void *total, const struct tally_record *const *records, int count)
{
    for (int i = 0; i < count; i++)
        *(int *)total += records[i]->kind == TALLY_RECORD_SAMPLE;
}

TEST(a_sampler_makes_do_with_little_locked_memory_and_names_the_remedy_for_none)
{
    enum { MAX_SAMPLERS = 100 };
    static struct tally_sampler *samplers[MAX_SAMPLERS];
    int samples = 0, opened = 0, status = PAPI_OK;
    /* Far more pages than the user may lock. */
    struct tally_sampler_options options = {.size = sizeof options,
                                            .format = count_samples,
                                            .context = &samples,
                                            .periods = (unsigned long long[]){100},
                                            .buffer_pages = 1024};

    become_unprivileged();
    /* All of a user's processes share the allowance. */
    need_emulated_pmu();
    need_one_core_type("the allowance, and with it the number of samplers, goes by the CPUs");
    need_direct_backend();
    int set = new_set(EVENTS(FAULTS));
    CHECK_OK(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}));
    while (opened < MAX_SAMPLERS &&
           (status = tally_sampler_open(set, &options, &samplers[opened])) == PAPI_OK)
        opened++;
    CHECK_ERROR(status, PAPI_ENOMEM);
    CHECK_CONTAINS(tally_last_error(), "ulimit -l");
    CHECK_AT_LEAST(opened, 1);
    touch_pages(1000);
    for (int i = 0; i < opened; i++)
        CHECK_OK(tally_sampler_close(samplers[i]));
    CHECK_RANGE(samples, 10 * opened, 11 * opened);
    CHECK_EQ(count_event_mappings(), 0);
}
