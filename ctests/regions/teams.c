/* What a report holds of threads that work together, and of when they did. */
#include "regions/reports.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define FAULT_SUM "events." FAULTS ".sum"

enum { PAGES = 1000, TEAM = 3, CROWD = 40 };

static pthread_barrier_t together;

static void sweep(void *unused)
{
    (void)unused;
    region_of_pages("sweep", PAGES);
}

static void start_workers_inside_regions(void)
{
    BEGIN("main");
    BEGIN("step");
    run_in_thread(sweep, NULL);
    /* The main thread is one of the team, and may be ahead of the others. */
    BEGIN("sweep");
    run_in_thread(sweep, NULL);
    END("sweep");
    END("step");
    END("main");
    run_in_thread(sweep, NULL);
}

TEST(a_workers_region_hangs_under_the_main_threads)
{
    json_t *report = report_of(FAULTS, start_workers_inside_regions);

    for (int thread = 1; thread <= 2; thread++) {
        char *under = json_dumps(member(path_of(report, thread, "sweep"), "under"), 0);
        CHECK_TEXT(under, "[\"step\", \"main\"]");
        free(under);
    }
    CHECK(!json_object_get(path_of(report, 3, "sweep"), "under"));
}

static void *work_unseen(void *unused)
{
    pthread_barrier_wait(&together);
    touch_pages(PAGES);
    burn_cpu(10 * MILLISECOND);
    pthread_barrier_wait(&together);
    return unused;
}

/* As OpenMP's, the team is there before the region. */
static void stand_round_a_team(void)
{
    pthread_t threads[TEAM];

    pthread_barrier_init(&together, NULL, TEAM + 1);
    for (int i = 0; i < TEAM; i++)
        CHECK_OK(pthread_create(&threads[i], NULL, work_unseen, NULL));
    BEGIN("loop");
    work_unseen(NULL);
    END("loop");
    for (int i = 0; i < TEAM; i++)
        pthread_join(threads[i], NULL);
}

TEST(the_cpu_time_of_threads_with_no_region_shows)
{
    json_t *report = report_of(FAULTS, stand_round_a_team);
    json_t *thread = json_array_get(member(report, "tally.threads"), 0);

    CHECK_FAULTS(number_at(path_of(report, 0, "loop"), FAULT_SUM), PAGES);
    CHECK_AT_LEAST(number_at(report, "tally.cpu_time_nsec") - number_at(thread, "cpu_time_nsec"),
                   10 * MILLISECOND * TEAM);
}

TEST(the_scope_of_a_process_counts_them_all)
{
    need_perf_event();
    setenv("TALLY_REGION_SCOPE", " Process", 1);
    json_t *report = report_of(FAULTS, stand_round_a_team);

    CHECK_TEXT(text_at(report, "event_definitions." FAULTS ".scope"), "process");
    CHECK_FAULTS(number_at(path_of(report, 0, "loop"), FAULT_SUM), (TEAM + 1) * PAGES);
}

static void *wait_in_a_region(void *unused)
{
    PAPI_hl_region_begin("wait");
    pthread_barrier_wait(&together);
    pthread_barrier_wait(&together);
    PAPI_hl_region_end("wait");
    return unused;
}

static void open_files_beside_a_crowd(void)
{
    enum { LIMIT = 64, OWN_FILES = 8 };
    pthread_t threads[CROWD];

    CHECK_OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, LIMIT}));
    pthread_barrier_init(&together, NULL, CROWD + 1);
    for (int i = 0; i < CROWD; i++)
        CHECK_OK(pthread_create(&threads[i], NULL, wait_in_a_region, NULL));
    pthread_barrier_wait(&together);
    for (int i = 0; i < OWN_FILES; i++)
        CHECK(open("/dev/null", O_RDONLY) >= 0);
    pthread_barrier_wait(&together);
    for (int i = 0; i < CROWD; i++)
        pthread_join(threads[i], NULL);
}

TEST(the_last_descriptors_are_the_programs)
{
    need_perf_event();
    capture_stderr();
    json_t *report = report_of(FAULTS "," CPU_TIME, open_files_beside_a_crowd);

    CHECK_EQ(sum_of_records(report, "wait", "region_count"), CROWD);
    CHECK_CONTAINS(captured_stderr(), "tally: ");
}

static void take_turns_at_being_slow(void *number)
{
    for (intptr_t step = 0; step < 2 * TEAM; step++) {
        pthread_barrier_wait(&together);
        BEGIN("task");
        pthread_barrier_wait(&together);
        usleep(step % TEAM == (intptr_t)number ? 20000 : 1000);
        END("task");
    }
}

static void run_an_uneven_team(void)
{
    pthread_t threads[TEAM];

    pthread_barrier_init(&together, NULL, TEAM);
    BEGIN("loop");
    for (intptr_t i = 1; i < TEAM; i++)
        threads[i] = start_thread(take_turns_at_being_slow, (void *)i);
    take_turns_at_being_slow(NULL);
    for (int i = 1; i < TEAM; i++)
        join_thread(threads[i]);
    END("loop");
}

TEST(a_teams_time_is_the_union_of_its_calls)
{
    json_t *report = report_of(FAULTS, run_an_uneven_team), *task = path_of(report, 0, "loop/task");
    long long sum = sum_of_records(report, "task", "real_time_nsec");

    CHECK_EQ(number_at(task, "team_nsec.sum"), sum);
    CHECK_EQ(number_at(task, "team_nsec.listed"), sum);
    CHECK_RANGE(number_at(task, "team_nsec.covered"), 19 * MILLISECOND * 2 * TEAM,
                number_at(path_of(report, 0, "loop"), "real_time_nsec.sum"));
    CHECK(number_at(task, "team_nsec.covered") < sum);
}

static void reopen_standard_input(void)
{
    close(STDIN_FILENO);
    region_of_pages("work", PAGES);
    CHECK_EQ(open("/dev/null", O_RDONLY), STDIN_FILENO);
}

TEST(a_standard_descriptors_number_stays_free)
{
    CHECK_FAULTS(number_at(path_of(report_of(FAULTS, reopen_standard_input), 0, "work"), FAULT_SUM),
                 PAGES);
}

enum { CALLS = 3000, STALLED_CALL = 1700, STALL_MS = 300 };

static void stall_once(void)
{
    for (int call = 1; call <= CALLS; call++) {
        BEGIN("step");
        if (call == STALLED_CALL) {
            touch_pages(PAGES);
            usleep(1000 * STALL_MS);
        }
        END("step");
    }
}

TEST(the_timeline_is_bounded_and_keeps_a_stall)
{
    enum { GAP, SPAN, COUNT, TIME, SHORTEST, LONGEST, OFFSET, CALL, FAULT_COUNT, FIELD_COUNT };
    json_t *report = report_of(FAULTS, stall_once), *step = path_of(report, 0, "step");
    json_t *timeline = json_array_get(member(report, "tally_series"), number_at(step, "timeline"));
    long long fields[FIELD_COUNT], sums[FIELD_COUNT] = {0}, intervals = 0, stalls = 0;

    for (char *at = (char *)json_string_value(timeline); *at; at += *at == ';', intervals++) {
        for (int i = 0; i < FIELD_COUNT; i++)
            fields[i] = strtoll(at, &at, 10);
        CHECK_RANGE(fields[TIME], fields[COUNT] * fields[SHORTEST], fields[SPAN]);
        if (sums[COUNT] + fields[CALL] == STALLED_CALL) {
            CHECK_AT_LEAST(fields[LONGEST], STALL_MS * MILLISECOND * 99 / 100);
            CHECK_AT_LEAST(fields[FAULT_COUNT], PAGES);
            stalls++;
        }
        for (int i = 0; i < FIELD_COUNT; i++)
            sums[i] += fields[i];
    }
    CHECK_RANGE(intervals, 2, 65);
    CHECK_EQ(stalls, 1);
    CHECK_EQ(sums[COUNT], CALLS);
    CHECK_EQ(sums[TIME], number_at(step, "real_time_nsec.sum"));
    CHECK_EQ(sums[FAULT_COUNT], number_at(step, FAULT_SUM));
    CHECK_EQ(sums[GAP] + sums[SPAN], number_at(step, "end_nsec"));
}
