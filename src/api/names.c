#include "api/api.h"

#include "api/versioned.h"
#include "base/text.h"
#include "events/catalog.h"

int PAPI_event_name_to_code(const char *name, int *code)
{
    if (!name || !code)
        return api_fail(name ? NULL_ARGUMENT("code") : NULL_ARGUMENT("name"));
    library_load_for_events(name);
    int status = api_enter();
    return api_leave(status == PAPI_OK ? event_find(name, code) : status);
}

/* Presets keep their codes for good, so these calls answer for them even before init. */
static int enter_with_code(int code)
{
    int status = api_enter();

    return status == PAPI_OK || IS_PRESET(code) ? event_check_code(code) : status;
}

int PAPI_event_code_to_name(int code, char *name)
{
    if (!name)
        return api_fail(NULL_ARGUMENT("name"));
    int status = enter_with_code(code);
    if (status == PAPI_OK)
        text_copy(name, PAPI_MAX_STR_LEN, event_name(code));
    return api_leave(status);
}

int PAPI_get_event_component(int code)
{
    int status = enter_with_code(code);

    return api_leave(status == PAPI_OK ? event_component(code) : status);
}

static int query(int code)
{
    int status = event_check_code(code);

    if (status != PAPI_OK || (status = event_find_countable(code, NULL)) == PAPI_OK)
        return status;
    return FAILF(status, "%s: %s", event_name(code), error_noted());
}

int PAPI_query_event(int code)
{
    int status = api_enter();

    if (status != PAPI_OK)
        return api_leave(status);
    status = query(code);
    library_unlock();
    return api_answer(status);
}

int PAPI_query_named_event(const char *name)
{
    int code = 0, status = PAPI_event_name_to_code(name, &code);

    return status == PAPI_OK ? PAPI_query_event(code) : status;
}

int api_get_event_info(int code, PAPI_event_info_t *info)
{
    if (!info)
        return api_fail(NULL_ARGUMENT("info"));
    int status = api_enter();
    return api_leave(status == PAPI_OK ? catalog_describe(code, info) : status);
}

static int advance_code(int *code, int modifier, int component)
{
    int status = component_check_index(component);

    if (status == PAPI_OK && !IS_PRESET(*code) && !IS_USER_DEFINED(*code) &&
        component_check_enabled(component) != PAPI_OK)
        return PAPI_ENOCMP;
    return status == PAPI_OK ? catalog_advance(code, modifier, component) : status;
}

int api_enum_cmp_event(int *code, int modifier, int component)
{
    if (!code)
        return api_fail(NULL_ARGUMENT("code"));
    library_load_component(component);
    int status = api_enter();
    if (status != PAPI_OK)
        return api_leave(status);
    status = advance_code(code, modifier, component);
    library_unlock();
    return api_answer(status);
}
