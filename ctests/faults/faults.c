#include "faults/faults.h"

#include "support/outcome.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLERS_ERRNO = EDOM };

struct holdings {
    long blocks, descriptors, mappings, timers;
};

static struct shared {
    struct injection injection;
    struct holdings without_fault;
    bool has_checked_holdings;
} * shared;

struct injection *injection;

bool step_fails(const char *kind)
{
    if (!injection->is_armed)
        return false;
    if (++injection->steps != injection->failing_step)
        return injection->struck && injection->persists;
    injection->struck = kind;
    return true;
}

void begin_call(void)
{
    errno = CALLERS_ERRNO;
    injection->is_armed = !injection->struck;
}

bool end_call(const struct check_site *site, int result)
{
    injection->is_armed = false;
    if (errno != CALLERS_ERRNO)
        test_fail(site, "changes errno to %d", errno);
    if (result < 0 && (!injection->struck || !PAPI_strerror(result) || !*tally_last_error()))
        test_fail(site, "is %d, with no fault or with no cause", result);
    return result >= 0;
}

static long count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    long count = 0;

    CHECK(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static long count_lines(const char *path, const char *part, const char *other_part)
{
    static char buffer[1 << 16];
    FILE *file = fopen(path, "re");
    char line[512];
    long count = 0;

    /* Not every kernel lists timers. */
    if (!file)
        return 0;
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    while (fgets(line, sizeof line, file))
        count += strstr(line, part) || (other_part && strstr(line, other_part));
    fclose(file);
    return count;
}

/* A thread keeps room for an error's text, and perfmon2 as many contexts as it ever had at once. */
static void fill_the_pools(void)
{
    enum { CONTEXTS = 5 };
    char name[PAPI_MAX_STR_LEN];

    init_library();
    PAPI_query_event(PAPI_TOT_INS);
    PAPI_event_code_to_name(PAPI_NATIVE_MASK | 99999, name);
    for (int i = 0; i < CONTEXTS && strcmp(expected_backend(), "perfmon2") == 0; i++)
        new_set(EVENTS(FAULTS));
    PAPI_shutdown();
}

void check_holdings(void)
{
    const struct holdings *allowed = &shared->without_fault;

    if (shared->has_checked_holdings)
        return;
    shared->has_checked_holdings = true;
    fill_the_pools();
    struct holdings held = {.blocks = live_allocations(),
                            .descriptors = count_descriptors(),
                            .mappings = count_lines("/proc/self/maps", "anon_inode:", "memfd:"),
                            .timers = count_lines("/proc/self/timers", "ID:", NULL)};
    if (!injection->failing_step)
        shared->without_fault = held;
    /* Its strdup goes past the count, and its own check is the better one. */
    if (has_address_sanitizer())
        look_for_leaks();
    else
        CHECK_RANGE(held.blocks, 0, allowed->blocks);
    CHECK_RANGE(held.descriptors, 0, allowed->descriptors);
    CHECK_RANGE(held.mappings, 0, allowed->mappings);
    CHECK_RANGE(held.timers, 0, allowed->timers);
}

static _Noreturn void blame_the_fault(int status)
{
    char *reason = test_outcome->reason;
    size_t length = strnlen(reason, sizeof test_outcome->reason - 100);

    if (test_outcome->verdict == VERDICT_SKIP)
        _exit(EXIT_SUCCESS);
    test_outcome->verdict = VERDICT_FAIL;
    snprintf(reason + length, sizeof test_outcome->reason - length, "%.50s (FAULT=%ld: %s%s)",
             WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : test_outcome->sanitizer_report,
             injection->failing_step, injection->struck ? injection->struck : "none",
             injection->persists ? ", and all that follow" : "");
    _exit(EXIT_FAILURE);
}

/* Returns whether the scenario came as far as that step. */
static bool run_trial(void (*scenario)(void), long failing_step, bool persists)
{
    enum { REACHED_END = 42 };
    int status;

    *injection = (struct injection){.failing_step = failing_step, .persists = persists};
    shared->has_checked_holdings = false;
    pid_t child = fork();
    if (child == 0) {
        scenario();
        check_holdings();
        _exit(REACHED_END);
    }
    /* This process allocates nothing meanwhile, so it takes none of the child's steps. */
    CHECK_EQ(waitpid(child, &status, 0), child);
    injection->is_armed = false;
    if (!WIFEXITED(status) || WEXITSTATUS(status) != REACHED_END || *test_outcome->sanitizer_report)
        blame_the_fault(status);
    return injection->struck;
}

static void spare_the_trials_slow_starts(void)
{
    int (*start_libpfm)(void);

    /* It would also remember a failure for good. */
    *(void **)&start_libpfm = dlsym(RTLD_DEFAULT, "pfm_initialize");
    if (start_libpfm)
        start_libpfm();
    /* The kernel takes milliseconds over the first event of a kind, and over the last. */
    for (unsigned kind = PERF_COUNT_SW_PAGE_FAULTS; kind <= PERF_COUNT_SW_PAGE_FAULTS_MAJ; kind++)
        open_kernel_event(kernel_event(PERF_TYPE_SOFTWARE, kind), -1);
}

void fail_each_step(void (*scenario)(void))
{
    const char *only = getenv("FAULT");
    long step = only ? strtol(only, NULL, 10) : 1;

    need_no_thread_sanitizer("ThreadSanitizer needs its own malloc");
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(shared != MAP_FAILED);
    injection = &shared->injection;
    spare_the_trials_slow_starts();
    intercept_system_calls();
    run_trial(scenario, 0, false);
    CHECK_AT_LEAST(injection->steps, 1);
    for (; run_trial(scenario, step, false); step++) {
        /* Otherwise the call took no further step, and the trial would be the same. */
        if (injection->steps > step)
            run_trial(scenario, step, true);
        if (only)
            break;
    }
}
