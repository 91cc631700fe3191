/*
 * Runs the registered tests under CUnit, a suite for each file, and prints a line for each.
 *
 *     api_tests [--list] [--long] [TEXT...] [--except TEXT...]
 *
 * A TEXT chooses the tests whose folder/file.name holds it, and is refused if there is none.
 * TEST_TIME_LIMIT gives the seconds that a test may take.
 */
#include "support/outcome.h"
#include "support/test.h"

#include <CUnit/CUnit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_TIME_LIMIT = 60, LONG_TEST_FACTOR = 6, NAME_SIZE = 160 };

static struct test *tests, **end_of_tests = &tests;

void test_register(struct test *test)
{
    *end_of_tests = test;
    end_of_tests = &test->next;
}

static const char *full_name(const struct test *test)
{
    static char name[NAME_SIZE];
    const char *file = test->file;

    for (const char *at; (at = strstr(file, "ctests/"));)
        file = at + strlen("ctests/");
    snprintf(name, sizeof name, "%.*s.%s", (int)strcspn(file, "."), file, test->name);
    return name;
}

static _Noreturn void run_body(const struct test *test)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* The tests of the notice turn it on again. */
    setenv("TALLY_QUIET", "1", 1);
    start_sanitizer_threads();
    test->body();
    if (!test_outcome->has_asserted)
        test_end(VERDICT_FAIL, "it asserted nothing of its own");
    look_for_leaks();
    test_end(VERDICT_PASS, "");
}

/* The runner keeps the time, so that the test's own signals and timers stay free. */
static bool ends_in_time(pid_t child, const struct test *test, const sigset_t *exits, int *status)
{
    const char *setting = getenv("TEST_TIME_LIMIT");
    struct timespec limit = {.tv_sec = setting ? strtol(setting, NULL, 10) : DEFAULT_TIME_LIMIT};
    bool in_time = true;

    limit.tv_sec *= test->is_long ? LONG_TEST_FACTOR : 1;
    while (in_time && waitpid(child, status, WNOHANG) == 0)
        in_time = sigtimedwait(exits, NULL, &limit) >= 0 || errno != EAGAIN;
    if (!in_time) {
        /* It may not have made its process group yet. */
        kill(child, SIGKILL);
        waitpid(child, status, 0);
    }
    kill(-child, SIGKILL);
    return in_time;
}

static void overrule(const char *reason, const char *detail)
{
    if (test_outcome->verdict == VERDICT_FAIL)
        return;
    test_outcome->verdict = VERDICT_FAIL;
    snprintf(test_outcome->reason, sizeof test_outcome->reason, "%s%s", reason, detail);
}

static void run_in_child(const struct test *test)
{
    sigset_t exits, previous;
    int status = 0;

    memset(test_outcome, 0, sizeof *test_outcome);
    sigemptyset(&exits);
    sigaddset(&exits, SIGCHLD);
    sigprocmask(SIG_BLOCK, &exits, &previous);
    pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &previous, NULL);
        run_body(test);
    }
    if (child < 0)
        overrule("fork failed: ", strerror(errno));
    else if (!ends_in_time(child, test, &exits, &status))
        overrule("it ran out of time", "");
    else if (*test_outcome->sanitizer_report)
        overrule(test_outcome->sanitizer_report, "");
    else if (WIFSIGNALED(status))
        overrule("it was killed: ", strsignal(WTERMSIG(status)));
    else if (test_outcome->verdict == VERDICT_NONE)
        overrule("it exited before its end", "");
    sigprocmask(SIG_SETMASK, &previous, NULL);
}

static void run_current_test(void)
{
    static const char *const words[] = {
        [VERDICT_PASS] = "PASS", [VERDICT_FAIL] = "FAIL", [VERDICT_SKIP] = "SKIP"};
    const char *name = CU_get_current_test()->pName;
    const struct test *test = tests;

    while (strcmp(full_name(test), name) != 0)
        test = test->next;
    run_in_child(test);
    for (char *at = test_outcome->reason; (at = strchr(at, '\n'));)
        *at = '|';
    printf("%s %s%s%s\n", words[test_outcome->verdict], name, *test_outcome->reason ? ": " : "",
           test_outcome->reason);
    fflush(stdout);
    CU_ASSERT(test_outcome->verdict != VERDICT_FAIL);
}

static bool has_word(char **words, const char *wanted)
{
    while (*words && strcmp(*words, wanted) != 0)
        words++;
    return *words;
}

static bool is_selected(const struct test *test, char **arguments)
{
    bool is_filtered = false, matches = false, is_exception = false;

    for (char **word = arguments; *word; word++)
        if (**word == '-') {
            is_exception = is_exception || strcmp(*word, "--except") == 0;
        } else if (!is_exception) {
            is_filtered = true;
            matches = matches || strstr(full_name(test), *word);
        } else if (strstr(full_name(test), *word)) {
            return false;
        }
    return (matches || !is_filtered) && (!test->is_long || has_word(arguments, "--long") ||
                                         has_word(arguments, full_name(test)));
}

static bool add_to_registry(const struct test *test)
{
    CU_pSuite suite = CU_get_suite(test->file);

    if (!suite)
        suite = CU_add_suite(test->file, NULL, NULL);
    return suite && CU_add_test(suite, full_name(test), run_current_test);
}

static bool is_known(const char *word)
{
    const struct test *test = tests;

    if (*word == '-')
        return !strcmp(word, "--list") || !strcmp(word, "--long") || !strcmp(word, "--except");
    while (test && !strstr(full_name(test), word))
        test = test->next;
    return test;
}

static int give_up(const char *reason, const char *detail)
{
    fprintf(stderr, "%s: %s%s\n", program_invocation_short_name, reason, detail);
    return 2;
}

int main(int count, char **arguments)
{
    bool only_list = has_word(arguments + 1, "--list");

    for (int i = 1; i < count; i++)
        if (!is_known(arguments[i]))
            return give_up("this is no option, and part of no test's name: ", arguments[i]);
    test_outcome =
        mmap(NULL, sizeof *test_outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (test_outcome == MAP_FAILED || CU_initialize_registry() != CUE_SUCCESS)
        return give_up("out of memory", "");
    for (const struct test *test = tests; test; test = test->next) {
        if (!is_selected(test, arguments + 1))
            continue;
        if (only_list)
            puts(full_name(test));
        else if (!add_to_registry(test))
            return give_up(CU_get_error_msg(), "");
    }
    if (only_list)
        return 0;
    CU_run_all_tests();
    if (CU_get_number_of_tests_run() == 0)
        return give_up("no test is chosen", "");
    bool failed = CU_get_number_of_tests_failed() > 0;
    CU_cleanup_registry();
    return failed;
}
