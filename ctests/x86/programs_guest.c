#include "x86/programs_guest.h"

#include "support/test.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 16 };

int need_x86_guest(void)
{
    static const struct {
        const char *name;
        int bit;
    } models[] = {
        {"skylake", SKYLAKE},
        {"icelakex", ICE_LAKE},
        {"sapphirerapids", RAPIDS},
        {"emeraldrapids", RAPIDS},
        {"graniterapids", RAPIDS},
        {"alderlake", ALDER_LAKE},
        {"alderlake-big-only", BIG_ONLY},
        {"zen3", ZEN3},
        {"trento", ZEN3},
        {"zen4", ZEN4},
        {"zen5", ZEN5},
    };
    const char *name = is_x86_guest() ? getenv("PMU_VM") : NULL;

    if (!name)
        SKIP("it needs the emulated x86 PMU");
    if (uses_emulation() && is_hybrid())
        SKIP("this backend knows only one kind of core");
    for (int i = 0; i < LENGTH(models); i++)
        if (strcmp(models[i].name, name) == 0)
            return models[i].bit;
    test_fail(CHECK_SITE(name), "is missing from the tests' models");
}

int need_x86_model(void)
{
    int model = need_x86_guest();

    need_direct_backend();
    return model;
}

void on_each_core(void (*body)(void *), void *argument)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    const char *model = getenv("PMU_VM");

    if (count < 2 && model && strcmp(model, "alderlake") == 0)
        SKIP("it needs two CPUs, for both kinds of core");
    /* Clearing huge pages for the loop would take longer than the loop, and hide its faults. */
    CHECK_OK(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
    for (int cpu = 0; cpu < count; cpu++) {
        move_to_cpu(cpu);
        run_in_fork(body, argument);
    }
}

json_t *run_tally(const char *const arguments[])
{
    char self[PATH_MAX], tally[PATH_MAX + sizeof "/../bin/tally"];
    char *words[MAX_ARGUMENTS + 2] = {tally};
    int output = memfd_create("output", MFD_CLOEXEC), status;
    json_error_t error;

    CHECK(realpath("/proc/self/exe", self));
    snprintf(tally, sizeof tally, "%s/../bin/tally", dirname(self));
    pid_t child = fork();
    if (child == 0) {
        for (int i = 0; i < MAX_ARGUMENTS && arguments[i]; i++)
            words[i + 1] = strdup(arguments[i]);
        dup2(output, STDOUT_FILENO);
        execv(tally, words);
        _exit(127);
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
    CHECK_EQ(lseek(output, 0, SEEK_SET), 0);
    FILE *stream = fdopen(output, "r");
    CHECK(stream);
    json_t *document = json_loadf(stream, 0, &error);
    CHECK_TEXT(document ? "" : error.text, "");
    fclose(stream);
    return document;
}

json_t *entry_named(const json_t *document, const char *array, const char *name)
{
    json_t *entry;
    size_t index;

    json_array_foreach(json_object_get(document, array), index, entry)
        if (strcmp(json_string_value(json_object_get(entry, "name")), name) == 0)
            return entry;
    return NULL;
}
