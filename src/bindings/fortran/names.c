/* Event names. The routines whose numbers depend on the version are in versions.c. */
#include "bindings/fortran/padded.h"
#include "bindings/fortran/routine.h"

ROUTINE(event_name_to_code, EVENT_NAME_TO_CODE, const char *name, int *code, int *status,
        size_t length)
{
    struct trimmed buffer;

    *status = PAPI_event_name_to_code(padded_trim(&buffer, name, length), code);
}

ROUTINE(event_code_to_name, EVENT_CODE_TO_NAME, const int *code, char *name, int *status,
        size_t length)
{
    char text[PAPI_HUGE_STR_LEN];

    *status = PAPI_event_code_to_name(*code, text);
    padded_assign(name, length, *status == PAPI_OK ? text : "");
}

ROUTINE(query_event, QUERY_EVENT, const int *code, int *status)
{
    *status = PAPI_query_event(*code);
}

ROUTINE(query_named_event, QUERY_NAMED_EVENT, const char *name, int *status, size_t length)
{
    struct trimmed buffer;

    *status = PAPI_query_named_event(padded_trim(&buffer, name, length));
}
