#include "availability.h"

#include "../common/program.h"

#include <stdio.h>

const char *why_not_countable(const char *name)
{
    static char reason[PAPI_HUGE_STR_LEN];
    int code, status = PAPI_event_name_to_code(name, &code);

    if (status == PAPI_OK)
        status = PAPI_query_event(code);
    if (status == PAPI_OK)
        return NULL;
    snprintf(reason, sizeof reason, "%s", failure_cause(status));
    return reason;
}
