/* The calls whose layouts or numbers differ between PAPI 7.0/7.1 and 7.2/7.3. */
#include "api/api.h"
#include "api/compat/caller.h"
#include "api/versioned.h"

#include <stddef.h>
#include <string.h>

/* The old component record is the new one without the two fields on partial failure. */
enum {
    COMPONENT_HEAD = offsetof(PAPI_component_info_t, partially_disabled_reason),
    COMPONENT_MIDDLE = offsetof(PAPI_component_info_t, component_type) + sizeof(int) -
                       offsetof(PAPI_component_info_t, initialized),
    COMPONENT_TAIL = sizeof(PAPI_component_info_t) - offsetof(PAPI_component_info_t, pmu_names),
    OLD_EVENT_INFO_SIZE = offsetof(PAPI_event_info_t, num_quals),
};

struct old_component_info {
    char head[COMPONENT_HEAD];
    char middle[COMPONENT_MIDDLE];
    _Alignas(char *) char tail[COMPONENT_TAIL];
};

int PAPI_library_init(int version)
{
    if (!version_is_served(version))
        return api_fail(
            FAILF(PAPI_EINVAL,
                  "%#x is not the PAPI_VER_CURRENT of PAPI 7.0 to 7.3; compile the program again",
                  (unsigned)version));
    caller_declare(CALLER, version);
    int status = api_library_init();
    return status == PAPI_OK ? version : status;
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    PAPI_event_info_t whole;

    if (!info || !version_is_old(caller_version(CALLER)))
        return api_get_event_info(code, info);
    int status = api_get_event_info(code, &whole);
    if (status == PAPI_OK) {
        whole.event_type >>= 1;
        memcpy(info, &whole, OLD_EVENT_INFO_SIZE);
    }
    return status;
}

static PAPI_component_info_t *component_info_for(int version, PAPI_component_info_t *info)
{
    static BULKY struct old_component_info records[MAX_COMPONENTS];

    if (!info || !version_is_old(version))
        return info;
    struct old_component_info *old = &records[info->CmpIdx];
    library_lock();
    memcpy(old->head, info, sizeof old->head);
    memcpy(old->middle, (char *)info + offsetof(PAPI_component_info_t, initialized),
           sizeof old->middle);
    memcpy(old->tail, (char *)info + offsetof(PAPI_component_info_t, pmu_names), sizeof old->tail);
    library_unlock();
    return (PAPI_component_info_t *)old;
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    return component_info_for(caller_version(CALLER), api_get_component_info(component));
}

static int translate_option(const void *caller, int option, PAPI_option_t *argument, int result)
{
    if (option == PAPI_COMPONENTINFO && result == PAPI_OK)
        argument->cmp_info = component_info_for(caller_version(caller), argument->cmp_info);
    return result;
}

int PAPI_get_opt(int option, PAPI_option_t *argument)
{
    if (option == PAPI_LIB_VERSION)
        return caller_version(CALLER);
    return translate_option(CALLER, option, argument, api_get_opt(option, argument));
}

int PAPI_get_cmp_opt(int option, PAPI_option_t *argument, int component)
{
    return translate_option(CALLER, option, argument, api_get_cmp_opt(option, argument, component));
}

static int renumber(int old_modifier)
{
    enum { OLD_AVAIL = 2, OLD_UMASKS = 15, OLD_GROUPS = 22 };

    if (old_modifier < OLD_AVAIL || old_modifier > OLD_GROUPS + 3)
        return old_modifier;
    return old_modifier + (old_modifier < OLD_UMASKS ? 1 : 3);
}

int abi_enumerate(int version, int *code, int modifier, int component)
{
    int next = code ? *code : 0;
    int status = api_enum_cmp_event(
        code ? &next : NULL, version_is_old(version) ? renumber(modifier) : modifier, component);
    bool is_past_the_end =
        status == PAPI_OK && IS_PRESET(next) && next >= PAPI_END && version < VERSION_7_3;

    if (code && IS_PRESET(*code) && (is_past_the_end || status == PAPI_EINVAL))
        return api_answer(FAIL(version_is_old(version) ? PAPI_ENOEVNT : PAPI_EINVAL,
                               "the list has no further event"));
    if (code && status == PAPI_OK)
        *code = next;
    return status;
}

int PAPI_enum_cmp_event(int *code, int modifier, int component)
{
    return abi_enumerate(caller_version(CALLER), code, modifier, component);
}

int PAPI_enum_event(int *code, int modifier)
{
    return abi_enumerate(caller_version(CALLER), code, modifier, 0);
}
