#include "program.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <tally.h>

void start_library(void)
{
    require(PAPI_library_init(PAPI_VER_CURRENT), "cannot start the library");
}

const PAPI_hw_info_t *require_hardware(void)
{
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();

    if (!hardware)
        errx(EXIT_FAILURE, "cannot describe the machine: %s", failure_cause(PAPI_ESYS));
    return hardware;
}

const PAPI_component_info_t *require_backend(void)
{
    const PAPI_component_info_t *backend = tally_component_summary(0);

    if (!backend)
        errx(EXIT_FAILURE, "cannot describe the backend: %s", failure_cause(PAPI_ENOCMP));
    return backend;
}

const char *failure_cause(int status)
{
    const char *cause = tally_last_error();

    return *cause ? cause : PAPI_strerror(status);
}

void require(int status, const char *what)
{
    if (status < 0)
        errx(EXIT_FAILURE, "%s: %s", what, failure_cause(status));
}

int create_set(void)
{
    int set = PAPI_NULL;

    require(PAPI_create_eventset(&set), "cannot create an event set");
    return set;
}

void discard_set(int *set)
{
    PAPI_cleanup_eventset(*set);
    PAPI_destroy_eventset(set);
}

int finish_program(void)
{
    if (PAPI_is_initialized())
        PAPI_shutdown();
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    warnx("cannot write the output");
    return EXIT_FAILURE;
}
