/* The arguments of tally stat, one a line. The first is also an event list of tally record. */
#include "fuzz/support/fuzz.h"

#include "utils/tally/record/record.h"
#include "utils/tally/stat/stat.h"

#include <sanitizer/lsan_interface.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARGUMENTS = 32 };

_Noreturn void __real_exit(int status);
_Noreturn void __wrap_exit(int status);

static jmp_buf after_exit;
static bool is_in_command;

void __wrap_exit(int status)
{
    if (!is_in_command)
        __real_exit(status);
    REQUIRE(status == EXIT_SUCCESS || status == 2);
    longjmp(after_exit, 1);
}

static void plan_stat(int count, char **arguments)
{
    struct stat_options options = stat_parse_options(count, arguments);
    struct stat_results results = stat_start_results(&options);

    REQUIRE(results.event_count > 0 && options.repeats > 0);
    for (const struct stat_event *event = results.events;
         event < results.events + results.event_count; event++)
        REQUIRE(event->reason ? *event->reason : event->selected->code != PAPI_NULL);
    tally_selection_free(results.selection);
    free(results.events);
    free(results.elapsed_ns.values);
    free(results.cpu_ns[0].values);
    free(results.cpu_ns[1].values);
    free(options.cpus.each);
}

static void plan_record(int count, char **arguments)
{
    static struct record_plan plan;

    plan.event_count = 0;
    plan_events(&plan, arguments[count > 1], 0);
    for (int i = 0; i < plan.event_count; i++)
        REQUIRE(*plan.events[i].name);
}

/* A command leaves its memory to the exit. */
static void run(void (*command)(int, char **), int count, char **arguments)
{
    __lsan_disable();
    is_in_command = true;
    if (!setjmp(after_exit))
        command(count, arguments);
    is_in_command = false;
    __lsan_enable();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = text_of(bytes, size), *rest = text, name[] = "stat";
    char *arguments[MAX_ARGUMENTS + 1] = {name};
    int count = 1;

    while (rest && count < MAX_ARGUMENTS)
        arguments[count++] = strsep(&rest, "\n");
    start_afresh();
    run(plan_record, count, arguments);
    run(plan_stat, count, arguments);
    free(text);
    return 0;
}
