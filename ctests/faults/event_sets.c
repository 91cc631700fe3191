/* The life of an event set, on whichever backend TALLY_BACKEND names. */
#include "base/thread_id.h"
#include "faults/faults.h"
#include "support/sampling.h"

#include <unistd.h>

enum { PAGES = 100, MAX_EVENTS = 16 };

static int set = PAPI_NULL;

static void check_events(const char *const names[])
{
    int codes[MAX_EVENTS], count = MAX_EVENTS, i = 0;

    CHECK_OK(PAPI_list_events(set, codes, &count));
    for (; names[i]; i++)
        CHECK_EQ(i < count ? codes[i] : 0, code_of(names[i]));
    CHECK_EQ(count, i);
}

/* The set's first event counts faults. */
static void check_counting(void)
{
    long long values[MAX_EVENTS];

    count_work(set, touch_pages, PAGES, values);
    CHECK_FAULTS(values[0], PAGES);
}

static void add(const char *name)
{
    int size = PAPI_num_events(set);

    if (SURVIVES(PAPI_add_named_event(set, name)))
        return;
    CHECK_EQ(PAPI_num_events(set), size);
    if (size)
        check_counting();
    CHECK_OK(PAPI_add_named_event(set, name));
}

/* The option must be as it was, or the second attempt would be refused. */
#define CHANGE(call) (SURVIVES(call) ? (void)0 : (check_counting(), CHECK_OK(call)))

static bool starts(void)
{
    bool has_started = SURVIVES(PAPI_start(set));

    CHECK_EQ(state_of(set) & PAPI_RUNNING, has_started ? PAPI_RUNNING : 0);
    return has_started;
}

static bool gives_faults(int (*call)(int, long long *), long long pages)
{
    long long values[MAX_EVENTS] = {0};

    touch_pages(PAGES);
    if (!SURVIVES(call(set, values)))
        return false;
    CHECK_FAULTS(values[0], pages);
    return true;
}

static bool counts_briefly(void)
{
    return starts() && gives_faults(PAPI_stop, PAGES);
}

static bool counts_in_every_way(void)
{
    return starts() && gives_faults(PAPI_read, PAGES) && gives_faults(PAPI_accum, 2LL * PAGES) &&
           gives_faults(PAPI_read, PAGES) && SURVIVES(PAPI_reset(set)) &&
           gives_faults(PAPI_read, PAGES) &&
           SURVIVES(PAPI_write(set, (long long[MAX_EVENTS]){1000})) &&
           gives_faults(PAPI_stop, 1000 + PAGES);
}

/* Every value that comes with PAPI_OK is right, and after an error the next run is whole. */
static void measure(bool (*counts)(void))
{
    if (counts())
        return;
    if (state_of(set) & PAPI_RUNNING)
        PAPI_stop(set, NULL);
    CHECK(counts());
}

static void end_set(void)
{
    INSIST(PAPI_cleanup_eventset(set));
    INSIST(PAPI_destroy_eventset(&set));
}

FAULT_TEST(from_init_to_shutdown)
{
    INSIST(PAPI_library_init(PAPI_VER_CURRENT));
    INSIST(PAPI_create_eventset(&set));
    add(FAULTS);
    CHECK_TEXT(PAPI_get_component_info(0)->name, expected_backend());
    measure(counts_briefly);
    CHECK(starts() || starts());
    CHECK(SURVIVES((PAPI_shutdown(), PAPI_OK)));
}

FAULT_TEST(adding_and_removing)
{
    set = new_set(EVENTS(FAULTS));
    add(CPU_TIME);
    add("PAPI_TOT_CYC");
    INSIST(PAPI_remove_named_event(set, CPU_TIME));
    add(MINOR_FAULTS);
    check_events(EVENTS(FAULTS, "PAPI_TOT_CYC", MINOR_FAULTS));
    INSIST(PAPI_remove_named_event(set, FAULTS));
    INSIST(PAPI_remove_named_event(set, "PAPI_TOT_CYC"));
    measure(counts_briefly);
    end_set();
}

/* A set is parked from its second stop on. */
FAULT_TEST(counting_by_the_short_cuts)
{
    need_perf_event();
    set = new_set(EVENTS(FAULTS, MINOR_FAULTS));
    measure(counts_briefly);
    measure(counts_briefly);
    measure(counts_in_every_way);
    end_set();
}

FAULT_TEST(counting_with_other_components)
{
    need_component("io");
    need_component("net");
    need_io_accounting();
    set = new_set(EVENTS(FAULTS));
    add("io:::rchar");
    add("net:::lo:rx:bytes");
    measure(counts_in_every_way);
    end_set();
}

FAULT_TEST(multiplexing)
{
    set = new_set(EVENTS(FAULTS));
    INSIST(PAPI_multiplex_init());
    CHANGE(PAPI_set_multiplex(set));
    add(MINOR_FAULTS);
    measure(counts_briefly);
    CHECK_EQ(PAPI_get_multiplex(set), true);
    end_set();
}

FAULT_TEST(rotating)
{
    need_pmu();
    set = new_set(EVENTS(FAULTS));
    PAPI_option_t option = {.multiplex = {.eventset = set, .flags = PAPI_MULTIPLEX_FORCE_SW}};
    CHECK_OK(PAPI_set_opt(PAPI_MULTIPLEX, &option));
    for (int i = 0; i < 8; i++)
        add(instruction_spelling(i));
    measure(counts_briefly);
    end_set();
}

FAULT_TEST(attaching)
{
    set = new_set(EVENTS(FAULTS));
    CHANGE(PAPI_attach(set, current_tid()));
    measure(counts_briefly);
    CHANGE(PAPI_detach(set));
    check_counting();
}

FAULT_TEST(counting_the_whole_process)
{
    need_perf_event();
    need_direct_backend();
    set = new_set(EVENTS(FAULTS));
    PAPI_option_t option = {.granularity = {.eventset = set, .granularity = PAPI_GRN_PROC}};
    CHANGE(PAPI_set_opt(PAPI_GRANUL, &option));
    add(MINOR_FAULTS);
    measure(counts_briefly);
    end_set();
}

static void overflow(int flags)
{
    enum { THRESHOLD = 20 };

    set = new_set(EVENTS(FAULTS));
    int code = code_of(FAULTS);
    if (!SURVIVES(PAPI_overflow(set, code, THRESHOLD, flags, count_sample))) {
        check_counting();
        CHECK_EQ(samples.total, 0);
        CHECK_OK(PAPI_overflow(set, code, THRESHOLD, flags, count_sample));
    }
    CHECK(starts() || starts());
    /* Polling needs CPU time to pass. */
    for (int i = 0; i < 10000 && !samples.total; i++)
        touch_pages(PAGES);
    SURVIVES(PAPI_stop(set, NULL));
    CHECK_AT_LEAST(samples.total, 1);
    CHANGE(PAPI_overflow(set, code, 0, flags, NULL));
    samples.total = 0;
    check_counting();
    CHECK_EQ(samples.total, 0);
}

FAULT_TEST(overflow_by_interrupt)
{
    overflow(0);
}

FAULT_TEST(overflow_by_polling)
{
    overflow(PAPI_OVERFLOW_FORCE_SW);
}
