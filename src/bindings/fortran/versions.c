/*
 * The routines that differ between versions of PAPI. The C entry points would take this library
 * for their caller, so these look up their own.
 */
#include "api/compat/caller.h"
#include "api/versioned.h"
#include "bindings/fortran/padded.h"
#include "bindings/fortran/routine.h"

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

ROUTINE(enum_event, ENUM_EVENT, int *code, const int *modifier, int *status)
{
    *status = abi_enumerate(caller_version(CALLER), code, *modifier, 0);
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
