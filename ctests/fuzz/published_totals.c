/* The lines in which a command's processes give tally stat their software-defined events. */
#include "fuzz/support/fuzz.h"

#include "../../utils/tally/stat_output.h"
#include "../../utils/tally/stat_sde.h"
#include "sde/provider.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct stat_options options;
static struct stat_plan plan;
static char *path;

static void prepare(void)
{
    static char name[] = "stat", events[] = "-esde:::l::a,sde:::l::b", command[] = "true";
    static char *arguments[] = {name, events, command, NULL};

    options = stat_parse_options(3, arguments);
    stat_sde_request(&options);
    start_afresh();
    plan = stat_make_plan(&options);
    const char *request = getenv(SDE_EXPORT_VARIABLE);
    REQUIRE(request && plan.event_count == 2);
    path = strndup(request, strcspn(request, "\n"));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    long long elapsed_ns = 1000;
    struct stat_table table = {
        .options = &options, .plan = &plan, .elapsed_ns.values = &elapsed_ns};

    if (!path)
        prepare();
    write_file(path, bytes, size);
    stat_table_add_part(&table, WHOLE);
    stat_sde_collect(&table);
    table.elapsed_ns.count = 1;
    for (int form = 0; form < 3; form++) {
        options.csv = form == 1;
        options.json = form == 2;
        REQUIRE(stat_print(STDOUT_FILENO, &table, true));
    }
    for (size_t i = 0; i < plan.event_count; i++) {
        free(table.parts->cells[i].counts);
        free(table.parts->cells[i].reals);
    }
    free(table.parts->cells);
    free(table.parts);
    return 0;
}
