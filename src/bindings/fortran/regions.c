/* Regions. Their names may be far longer than those of events. */
#include "api/api.h"
#include "bindings/fortran/padded.h"
#include "bindings/fortran/routine.h"

#include <errno.h>
#include <stdlib.h>

enum { SHORT_NAME_SIZE = 256 };

typedef int region_call(const char *name);

static NOINLINE int call_with_long_name(region_call *call, const char *name, size_t length)
{
    int saved_errno = errno;
    char *copy = strndup(name, length);
    int status = copy ? call(copy) : api_fail(FAIL_NO_MEMORY());

    free(copy);
    errno = saved_errno;
    return status;
}

ALWAYS_INLINE int call_with_name(region_call *call, const char *name, size_t hidden_length)
{
    char copy[SHORT_NAME_SIZE];
    size_t length = padded_length(name, hidden_length);

    if (UNLIKELY(length >= sizeof copy))
        return call_with_long_name(call, name, length);
    /* Knowing a bound, gcc would copy with x86's string instructions, which are slow to start. */
    __asm__("" : "+r"(length));
    memcpy(copy, name, length);
    copy[length] = '\0';
    return call(copy);
}

ROUTINE(hl_region_begin, HL_REGION_BEGIN, const char *name, int *status, size_t length)
{
    *status = call_with_name(PAPI_hl_region_begin, name, length);
}

ROUTINE(hl_read, HL_READ, const char *name, int *status, size_t length)
{
    *status = call_with_name(PAPI_hl_read, name, length);
}

ROUTINE(hl_region_end, HL_REGION_END, const char *name, int *status, size_t length)
{
    *status = call_with_name(PAPI_hl_region_end, name, length);
}

ROUTINE(hl_stop, HL_STOP, int *status)
{
    *status = PAPI_hl_stop();
}
