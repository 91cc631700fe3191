#include "support/test.h"

#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGES = 2000, PERIOD = 10 };

static struct totals {
    long long batches, kinds[TALLY_RECORD_EXIT + 1];
    long long weights[2], own_weight, losses, chains_from_ip, names;
    int first_kind, nested_result;
} totals;

static struct tally_sampler *sampler;

static void add_up(void *context, const struct tally_record *const *records, int count)
{
    CHECK(context == &totals);
    totals.batches++;
    for (int i = 0; i < count; i++) {
        const struct tally_record *record = records[i];
        CHECK_EQ(record->size, sizeof *record);
        totals.first_kind = totals.first_kind ? totals.first_kind : (int)record->kind;
        totals.kinds[record->kind]++;
        if (record->kind == TALLY_RECORD_LOSS)
            totals.losses += record->as.loss.records;
        if (record->kind == TALLY_RECORD_NAME)
            totals.names += strcmp(record->as.name.text, "renamed") == 0;
        if (record->kind != TALLY_RECORD_SAMPLE)
            continue;
        CHECK(record->time > 0 && record->cpu >= 0 && record->as.sample.domain == PAPI_DOM_USER);
        totals.weights[record->event] += record->as.sample.period;
        totals.own_weight += record->tid == getpid() ? record->as.sample.period : 0;
        totals.chains_from_ip +=
            record->as.sample.depth > 0 && record->as.sample.chain[0] == record->as.sample.ip;
    }
}

static struct tally_sampler_options usual_options(void)
{
    static const unsigned long long periods[] = {PERIOD, 1};

    return (struct tally_sampler_options){.size = sizeof(struct tally_sampler_options),
                                          .format = add_up,
                                          .context = &totals,
                                          .periods = periods};
}

static int fault_set(void)
{
    need_perf_event();
    need_direct_backend();
    return new_set(EVENTS(FAULTS));
}

static void open_sampler(int set, unsigned flags)
{
    struct tally_sampler_options options = usual_options();

    options.flags = flags;
    CHECK_OK(tally_sampler_open(set, &options, &sampler));
}

static void wait_for_success(pid_t child)
{
    int status;

    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
}

TEST(each_event_has_its_period_and_samples_come_in_batches)
{
    int set = fault_set();

    CHECK_OK(PAPI_add_named_event(set, MINOR_FAULTS));
    open_sampler(set, 0);
    touch_pages(PAGES);
    CHECK_EQ(totals.batches, 0);
    CHECK_OK(tally_sampler_close(sampler));
    CHECK_EQ(totals.first_kind, TALLY_RECORD_EVENT);
    CHECK_FAULTS(totals.weights[0], PAGES);
    CHECK_FAULTS(totals.weights[1], PAGES);
    CHECK_EQ(totals.kinds[TALLY_RECORD_SAMPLE], totals.weights[0] / PERIOD + totals.weights[1]);
    CHECK_RANGE(totals.batches, 1, PAGES / 100);
    CHECK_EQ(totals.losses, 0);
}

TEST(outlives_its_set_and_gives_call_chains)
{
    int set = fault_set();

    open_sampler(set, TALLY_SAMPLE_CALL_CHAINS);
    CHECK_OK(PAPI_cleanup_eventset(set));
    touch_pages(PAGES);
    errno = EDOM;
    CHECK_EQ(tally_sampler_drain(sampler, 0), 1);
    CHECK_EQ(errno, EDOM);
    CHECK_FAULTS(totals.weights[0], PAGES);
    CHECK_EQ(totals.chains_from_ip, totals.kinds[TALLY_RECORD_SAMPLE]);
    CHECK_OK(tally_sampler_close(sampler));
    CHECK_EQ(count_event_descriptors(), 0);
}

TEST(samples_and_losses_add_up)
{
    struct tally_sampler_options options = usual_options();

    options.periods = (const unsigned long long[]){1};
    options.buffer_pages = 1;
    CHECK_OK(tally_sampler_open(fault_set(), &options, &sampler));
    touch_pages(PAGES);
    CHECK_EQ(tally_sampler_drain(sampler, 0), 1);
    touch_pages(PAGES);
    CHECK_OK(tally_sampler_close(sampler));
    CHECK_AT_LEAST(totals.losses, 1);

    struct perf_event_attr attr = kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
    attr.read_format = 16; /* PERF_FORMAT_LOST */
    if (open_kernel_event(attr, -1) < 0)
        SKIP("before Linux 6.0, the last losses are not told");
    CHECK_FAULTS(totals.weights[0] + totals.losses, 2 * PAGES);
}

static void *rename_and_touch(void *unused)
{
    prctl(PR_SET_NAME, "renamed");
    touch_pages(PAGES);
    return unused;
}

TEST(follows_threads_if_the_set_inherits)
{
    int set = fault_set();
    PAPI_option_t inherit = {.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}};
    pthread_t thread;

    CHECK_OK(PAPI_set_opt(PAPI_INHERIT, &inherit));
    open_sampler(set, TALLY_SAMPLE_TASKS);
    CHECK_EQ(pthread_create(&thread, NULL, rename_and_touch, NULL), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK_OK(tally_sampler_close(sampler));
    /* Each CPU on which the thread ran may keep part of a period. */
    CHECK_RANGE(totals.weights[0] - totals.own_weight, PAGES - STRAY_FAULTS, PAGES + STRAY_FAULTS);
    CHECK_EQ(totals.kinds[TALLY_RECORD_FORK], 1);
    CHECK_EQ(totals.names, 1);
}

TEST(drain_tells_when_an_attached_process_has_ended)
{
    int set = fault_set(), ends[2], result;
    char go;

    CHECK_EQ(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        if (read(ends[0], &go, 1) == 1)
            touch_pages(PAGES);
        _exit(0);
    }
    CHECK_OK(PAPI_attach(set, child));
    open_sampler(set, TALLY_SAMPLE_TASKS);
    CHECK_EQ(write(ends[1], "", 1), 1);
    while ((result = tally_sampler_drain(sampler, -1)) > 0)
        continue;
    CHECK_EQ(result, 0);
    CHECK_EQ(tally_sampler_drain(sampler, -1), 0);
    CHECK_FAULTS(totals.weights[0], PAGES);
    CHECK_EQ(totals.own_weight, 0);
    CHECK_EQ(totals.kinds[TALLY_RECORD_EXIT], 1);
    wait_for_success(child);
}

TEST(closing_in_a_forked_child_leaves_the_parent_sampled)
{
    open_sampler(fault_set(), 0);
    pid_t child = fork();
    if (child == 0) {
        CHECK_ERROR(tally_sampler_drain(sampler, 0), PAPI_EINVAL);
        CHECK_OK(tally_sampler_close(sampler));
        _exit(0);
    }
    wait_for_success(child);
    touch_pages(PAGES);
    CHECK_OK(tally_sampler_close(sampler));
    CHECK_FAULTS(totals.weights[0], PAGES);
}

static void close_own_sampler(void *context, const struct tally_record *const *records, int count)
{
    (void)context, (void)records, (void)count;
    totals.nested_result = tally_sampler_close(sampler);
}

TEST(misuse_is_refused)
{
    int set = fault_set();
    struct tally_sampler_options options = usual_options();

    CHECK_ERROR(tally_sampler_open(set, NULL, &sampler), PAPI_EINVAL);
    CHECK_ERROR(tally_sampler_open(set, &options, NULL), PAPI_EINVAL);
    CHECK_ERROR(tally_sampler_open(set + 100, &options, &sampler), PAPI_ENOEVST);
    CHECK_ERROR(tally_sampler_open(empty_set(), &options, &sampler), PAPI_EINVAL);
    CHECK_ERROR(tally_sampler_drain(NULL, 0), PAPI_EINVAL);
    CHECK_ERROR(tally_sampler_close(NULL), PAPI_EINVAL);
    CHECK_OK(PAPI_start(set));
    CHECK_ERROR(tally_sampler_open(set, &options, &sampler), PAPI_EISRUN);
    CHECK_OK(PAPI_stop(set, NULL));
    options.buffer_pages = 3;
    CHECK_ERROR(tally_sampler_open(set, &options, &sampler), PAPI_EINVAL);
    options = usual_options();
    options.flags = TALLY_SAMPLE_FROM_EXEC;
    CHECK_ERROR(tally_sampler_open(set, &options, &sampler), PAPI_EINVAL);
    options = usual_options();
    options.format = close_own_sampler;
    CHECK_OK(tally_sampler_open(set, &options, &sampler));
    CHECK_OK(tally_sampler_close(sampler));
    CHECK_EQ(totals.nested_result, PAPI_EISRUN);
}

TEST(options_of_a_later_version_are_taken_while_zero)
{
    int set = fault_set();
    struct {
        struct tally_sampler_options known;
        long long later;
    } options = {usual_options(), 1};

    options.known.size = 0;
    CHECK_ERROR(tally_sampler_open(set, &options.known, &sampler), PAPI_EINVAL);
    options.known.size = sizeof options;
    CHECK_ERROR(tally_sampler_open(set, &options.known, &sampler), PAPI_ENOSUPP);
    options.later = 0;
    CHECK_OK(tally_sampler_open(set, &options.known, &sampler));
}

TEST(options_of_each_older_size_are_taken)
{
    int set = fault_set();
    struct tally_sampler_options options = usual_options();

    /* It would be refused, if it were looked at. */
    options.buffer_pages = 3;
    const size_t sizes[] = {offsetof(struct tally_sampler_options, periods),
                            offsetof(struct tally_sampler_options, frequency),
                            offsetof(struct tally_sampler_options, buffer_pages)};
    for (int i = 0; i < LENGTH(sizes); i++) {
        options.size = (unsigned)sizes[i];
        CHECK_OK(tally_sampler_open(set, &options, &sampler));
        CHECK_OK(tally_sampler_close(sampler));
    }
    options.size = sizeof options;
    CHECK_ERROR(tally_sampler_open(set, &options, &sampler), PAPI_EINVAL);
}

TEST(the_timer_backend_refuses)
{
    struct tally_sampler_options options = usual_options();

    setenv("TALLY_BACKEND", "timer", 1);
    CHECK_ERROR(tally_sampler_open(new_set(EVENTS(FAULTS)), &options, &sampler), PAPI_ENOSUPP);
    CHECK(sampler == NULL);
}
