#include "regions/reports.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static json_t *files;

static void collect_files(const char *folder)
{
    glob_t found;
    json_error_t error;

    json_decref(files);
    files = json_object();
    CHECK_OK(chdir(folder));
    CHECK_OK(glob("papi_hl_output/*", 0, NULL, &found));
    for (size_t i = 0; i < found.gl_pathc; i++) {
        json_t *report = json_load_file(found.gl_pathv[i], JSON_REJECT_DUPLICATES, &error);
        CHECK_TEXT(report ? "" : error.text, "");
        json_object_set_new(files, basename(found.gl_pathv[i]), report);
        unlink(found.gl_pathv[i]);
    }
    globfree(&found);
    /* A program that is killed while it saves leaves a draft. */
    if (glob("papi_hl_output/.draft-*", 0, NULL, &found) == 0) {
        unlink(found.gl_pathv[0]);
        globfree(&found);
    }
    CHECK_OK(rmdir("papi_hl_output"));
    CHECK_OK(chdir("/"));
    CHECK_OK(rmdir(folder));
}

static char first_report[PATH_MAX];

void wait_for_checkpoint(void)
{
    while (access(first_report, F_OK) != 0)
        usleep(50000);
}

json_t *report_of(const char *events, void (*program)(void))
{
    return report_after(events, program, 0);
}

json_t *report_after(const char *events, void (*program)(void), int expected_status)
{
    char folder[] = "/tmp/tally-regions-XXXXXX";
    int status;

    CHECK(mkdtemp(folder));
    snprintf(first_report, sizeof first_report, "%s/papi_hl_output/rank_000000.json", folder);
    setenv("PAPI_OUTPUT_DIRECTORY", folder, 1);
    setenv("OMPI_COMM_WORLD_RANK", "0", 1);
    setenv("PAPI_EVENTS", events, 1);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        program();
        exit(0);
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status & ~WCOREFLAG, expected_status);
    collect_files(folder);
    CHECK(other_report("rank_000000.json"));
    return other_report("rank_000000.json");
}

json_t *other_report(const char *name)
{
    return json_object_get(files, name);
}

json_t *member(json_t *object, const char *keys)
{
    for (const char *key = keys; *key; key += *key == '.') {
        size_t length = strcspn(key, ".");
        object = json_object_getn(object, key, length);
        key += length;
    }
    if (!object)
        test_fail(CHECK_SITE(keys), "is not in the report");
    return object;
}

const char *text_at(json_t *object, const char *keys)
{
    CHECK(json_is_string(member(object, keys)));
    return json_string_value(member(object, keys));
}

long long number_at(json_t *object, const char *keys)
{
    return strtoll(text_at(object, keys), NULL, 10);
}

json_t *path_of(json_t *report, int thread, const char *names)
{
    json_t *paths = member(json_array_get(member(report, "tally.threads"), thread), "paths"), *path;
    const char *rest = names;
    long long parent = -1;
    size_t index;

    json_array_foreach(paths, index, path) {
        const char *name = text_at(path, "name");
        size_t length = strcspn(rest, "/");
        if (number_at(path, "parent") != parent || strlen(name) != length ||
            strncmp(name, rest, length) != 0)
            continue;
        if (!rest[length])
            return path;
        rest += length + 1;
        parent = index;
    }
    test_fail(CHECK_SITE(names), "is no path in the report");
}

long long sum_of_records(json_t *report, const char *name, const char *key)
{
    const char *thread_id, *record_id;
    json_t *thread, *record;
    long long sum = 0;

    json_object_foreach(member(report, "threads"), thread_id, thread)
        json_object_foreach(member(thread, "regions"), record_id, record)
            if (strcmp(text_at(record, "name"), name) == 0)
                sum += json_object_get(record, key) ? number_at(record, key) : 1;
    return sum;
}

void region_of_pages(const char *name, long long pages)
{
    BEGIN(name);
    touch_pages(pages);
    END(name);
}
