#include "api/api.h"

#include "base/notice.h"
#include "core/registry/settings.h"

#include <errno.h>

static atomic_int debug_level;
static _Atomic(PAPI_debug_handler_t) debug_handler;

static void print_last_error(const char *prefix)
{
    const char *text = error_text(error_last_code()), *cause = error_last_cause();
    bool has_prefix = prefix && *prefix, has_cause = *cause && cause != text;

    notice_write((const char *[]){has_prefix ? prefix : "", has_prefix ? ": " : "", text,
                                  has_cause ? ": " : NULL, cause, NULL});
}

int api_fail(int code)
{
    static THREAD_LOCAL bool is_reporting;

    error_publish(code);
    if ((LOAD_RELAXED(debug_level) == PAPI_QUIET && !settings.is_verbose) || is_reporting)
        return code;
    PAPI_debug_handler_t handler = debug_handler;
    int saved_errno = errno;
    is_reporting = true;
    if (handler)
        handler(code);
    else
        print_last_error("PAPI error");
    is_reporting = false;
    errno = saved_errno;
    return code;
}

int api_set_debug(int level, PAPI_debug_handler_t handler)
{
    if (level != PAPI_QUIET && level != PAPI_VERB_ECONT && level != PAPI_VERB_ESTOP)
        return FAIL(PAPI_EINVAL,
                    "the level must be PAPI_QUIET, PAPI_VERB_ECONT or PAPI_VERB_ESTOP");
    debug_handler = handler;
    debug_level = level;
    return PAPI_OK;
}

PAPI_debug_option_t api_get_debug(void)
{
    return (PAPI_debug_option_t){.level = debug_level, .handler = debug_handler};
}

int PAPI_set_debug(int level)
{
    return api_result(api_set_debug(level, debug_handler));
}

char *PAPI_strerror(int code)
{
    return (char *)error_text(code);
}

void PAPI_perror(const char *prefix)
{
    print_last_error(prefix);
}

const char *tally_last_error(void)
{
    return error_last_cause();
}
