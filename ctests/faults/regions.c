/* Whatever fails, a report is whole or is missed aloud, and what it calls exact is right. */
#include "faults/faults.h"
#include "support/trees.h"

#include <glob.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGES = 100, PASSES = 2 };

const char *__asan_default_options(void);

/* That check would meet the faults that are meant for the report. */
UNSANITIZED const char *__asan_default_options(void)
{
    return "leak_check_at_exit=0";
}

/* The report, or its rescued copy. It is taken away. */
static json_t *take_report(void)
{
    json_t *report = NULL;
    json_error_t error;
    glob_t found;

    if (glob("{.,tally-*}/papi_hl_output/{,.}[a-z]*", GLOB_BRACE, NULL, &found) != 0)
        return NULL;
    CHECK_EQ(found.gl_pathc, 1);
    report = json_load_file(found.gl_pathv[0], JSON_REJECT_DUPLICATES, &error);
    CHECK_TEXT(report ? "" : error.text, "");
    CHECK_OK(unlink(found.gl_pathv[0]));
    globfree(&found);
    return report;
}

static json_t *report_of(void (*program)(void))
{
    int status;

    capture_stderr();
    pid_t child = fork();
    if (child == 0) {
        program();
        exit(EXIT_SUCCESS);
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    injection->is_armed = false;
    CHECK_EQ(status, 0);
    return take_report();
}

static const char *text_in(json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    CHECK_CONTAINS(text, "");
    return text;
}

static long long number_in(json_t *object, const char *key)
{
    return strtoll(text_in(object, key), NULL, 10);
}

/* Returns how many paths have the faults of all passes, as exact. */
static int check_paths(json_t *report)
{
    json_t *paths = NULL, *path;
    size_t index;
    int whole = 0;

    CHECK_OK(json_unpack(report, "{s{s[{so}]}}", "tally", "threads", "paths", &paths));
    json_array_foreach(paths, index, path) {
        json_t *faults = json_object_get(json_object_get(path, "events"), FAULTS);
        if (!faults || strcmp(text_in(faults, "quality"), "exact") != 0)
            continue;
        CHECK_FAULTS(number_in(faults, "sum"), PAGES * number_in(path, "calls"));
        whole += number_in(path, "calls") == PASSES;
    }
    return whole;
}

/* A first begin that fails puts "inner" at the top, so it is there in every trial. */
static void run_regions(void)
{
    for (int i = 0; i < PASSES; i++) {
        SURVIVES(PAPI_hl_region_begin("outer"));
        SURVIVES(PAPI_hl_region_begin("inner"));
        touch_pages(PAGES);
        SURVIVES(PAPI_hl_read("inner"));
        SURVIVES(PAPI_hl_region_end("inner"));
        SURVIVES(PAPI_hl_region_end("outer"));
        SURVIVES(PAPI_hl_region_begin("inner"));
        touch_pages(PAGES);
        SURVIVES(PAPI_hl_region_end("inner"));
    }
    SURVIVES(PAPI_hl_stop());
    check_holdings();
}

static void count_regions(void)
{
    json_t *report = report_of(run_regions);

    CHECK(report);
    CHECK(check_paths(report) == 3 || injection->struck);
}

static void run_regions_and_fail_at_exit(void)
{
    for (int i = 0; i < PASSES; i++) {
        CHECK_OK(PAPI_hl_region_begin("only"));
        touch_pages(PAGES);
        CHECK_OK(PAPI_hl_region_end("only"));
    }
    begin_call();
}

static void write_report(void)
{
    json_t *report = report_of(run_regions_and_fail_at_exit);

    if (report)
        CHECK_EQ(check_paths(report), 1);
    else
        CHECK_CONTAINS(captured_stderr(), "the region report could not be written");
    CHECK(report || injection->persists);
    json_decref(report);
}

static void prepare(const char *events)
{
    use_tree((const char *const[]){NULL});
    const char *root = getenv("TALLY_FS_ROOT");
    CHECK(root && chdir(root) == 0);
    setenv("TMPDIR", ".", 1);
    setenv("PAPI_EVENTS", events, 1);
    /* The answer is kept. hwloc does not survive every failed allocation. */
    init_library();
    PAPI_get_hardware_info();
    PAPI_shutdown();
}

TEST(counting_regions)
{
    /* As many as the defaults, which take their place if the list cannot be copied. */
    prepare(FAULTS "," CPU_TIME "," SWITCHES);
    fail_each_step(count_regions);
}

TEST(writing_the_report)
{
    prepare(FAULTS);
    fail_each_step(write_report);
}
