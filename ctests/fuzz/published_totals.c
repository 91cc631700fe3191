/* The lines in which a command's processes give tally stat their software-defined events. */
#include "fuzz/support/fuzz.h"

#include "components/sde/lib/provider.h"
#include "utils/tally/stat/stat.h"

#include <stdlib.h>
#include <string.h>

static struct stat_options options;
static struct stat_results results;
static char *path;

static void prepare(void)
{
    static char name[] = "stat", events[] = "-esde:::l::a,sde:::l::b", command[] = "true";
    static char *arguments[] = {name, events, command, NULL};

    options = stat_parse_options(3, arguments);
    stat_sde_request(&options);
    start_afresh();
    results = stat_start_results(&options);
    stat_add_part(&results, WHOLE_TARGET);
    const char *request = getenv(SDE_EXPORT_VARIABLE);
    REQUIRE(request && results.event_count == 2);
    path = strndup(request, strcspn(request, "\n"));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!path)
        prepare();
    write_file(path, bytes, size);
    stat_sde_collect(&results);
    results.elapsed_ns.values[results.elapsed_ns.count++] = 1000;
    for (int form = 0; form < 3; form++) {
        options.csv = form == 1;
        options.json = form == 2;
        REQUIRE(stat_print(stdout, &results, true));
    }
    stat_clear_counts(&results);
    return 0;
}
