/* Lines of "NAME=VALUE", for the variables that init and the first region read. */
#include "fuzz/support/fuzz.h"

#include "base/error.h"
#include "core/library.h"
#include "regions/job.h"
#include "regions/plan.h"

#include <stdlib.h>
#include <string.h>

/* Those that name a file to open are left out. Nothing is written before a program's end. */
static const char *const variables[] = {"TALLY_BACKEND",
                                        "TALLY_ESTIMATES",
                                        "TALLY_PARK",
                                        "TALLY_QUIET",
                                        "PAPI_VERBOSE",
                                        "PAPI_DISABLE_COMPONENTS",
                                        "PAPI_EVENTS",
                                        "PAPI_MULTIPLEX",
                                        "PAPI_REPORT",
                                        "PAPI_HL_VERBOSE",
                                        "PAPI_HL_THREAD_MULTIPLE",
                                        "PAPI_OUTPUT_DIRECTORY",
                                        "OMPI_COMM_WORLD_RANK",
                                        "SLURM_PROCID"};

static void set_variables(char *lines)
{
    for (int i = 0; i < LENGTH_OF(variables); i++)
        unsetenv(variables[i]);
    for (char *line; (line = strsep(&lines, "\n"));)
        for (int i = 0; i < LENGTH_OF(variables); i++) {
            size_t length = strlen(variables[i]);
            /* setenv would keep each value for ever. */
            if (strncmp(line, variables[i], length) == 0 && line[length] == '=')
                putenv(line);
        }
}

static void forget_plan(void)
{
    tally_selection_free(plan.selection);
    memset(&plan, 0, sizeof plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *lines = text_of(bytes, size);

    set_variables(lines);
    library_lock();
    if (plan_make() != PAPI_OK)
        REQUIRE(*error_noted());
    library_unlock();
    *job.key = '\0';
    job_identify();
    REQUIRE(job.rank >= -1 && *job.key && !strpbrk(job.key, "/ \"") && *plan.parent);
    succeeds(plan_create_set());
    PAPI_shutdown();
    forget_plan();
    set_variables(NULL);
    free(lines);
    return 0;
}
