/*
 * The routines that differ between versions of PAPI. The C entry points would take this library
 * for their caller, so these look up their own.
 */
#include "abi/caller.h"
#include "api/api.h"
#include "api/versioned.h"
#include "fortran/padded.h"
#include "fortran/routine.h"

ROUTINE(library_init, LIBRARY_INIT, int *version)
{
    if (!version_is_served(*version)) {
        *version = PAPI_library_init(*version);
        return;
    }
    caller_declare(CALLER, *version);
    int status = api_library_init();
    if (status != PAPI_OK)
        *version = status;
}

static int renumber(int old_modifier)
{
    enum { OLD_AVAIL = 2, OLD_UMASKS = 15, OLD_GROUPS = 22 };

    if (old_modifier < OLD_AVAIL || old_modifier > OLD_GROUPS + 3)
        return old_modifier;
    return old_modifier + (old_modifier < OLD_UMASKS ? 1 : 3);
}

ROUTINE(enum_event, ENUM_EVENT, int *code, const int *modifier, int *status)
{
    int version = caller_version(CALLER), next = *code;
    bool is_old = version_is_old(version);

    *status = api_enum_cmp_event(&next, is_old ? renumber(*modifier) : *modifier, 0);
    bool is_past_the_end =
        *status == PAPI_OK && IS_PRESET(next) && next >= PAPI_END && version < VERSION_7_3;
    if (IS_PRESET(*code) && (is_past_the_end || *status == PAPI_EINVAL))
        *status =
            api_answer(FAIL(is_old ? PAPI_ENOEVNT : PAPI_EINVAL, "the list has no further event"));
    else if (*status == PAPI_OK)
        *code = next;
}

ROUTINE(get_event_info, GET_EVENT_INFO, const int *code, char *symbol, char *long_description,
        char *short_description, int *count, char *note, int *flags, int *status,
        size_t symbol_length, size_t long_length, size_t short_length, size_t note_length)
{
    PAPI_event_info_t info;

    *status = api_get_event_info(*code, &info);
    if (*status != PAPI_OK)
        memset(&info, 0, sizeof info);
    padded_assign(symbol, symbol_length, info.symbol);
    padded_assign(long_description, long_length, info.long_descr);
    padded_assign(short_description, short_length, info.short_descr);
    padded_assign(note, note_length, info.note);
    *count = (int)info.count;
    *flags = (int)(version_is_old(caller_version(CALLER)) ? info.event_type >> 1 : info.event_type);
}
