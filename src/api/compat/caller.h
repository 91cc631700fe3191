/*
 * Which version of the interface a caller was compiled for. One process may hold several: a program
 * built for 7.0, say, under a preloaded tool built for 7.2.
 */
#ifndef TALLY_API_COMPAT_CALLER_H
#define TALLY_API_COMPAT_CALLER_H

#include <papi.h>
#include <stdbool.h>

enum {
    VERSION_7_0 = PAPI_VERSION_NUMBER(7, 0, 0, 0),
    VERSION_7_1 = PAPI_VERSION_NUMBER(7, 1, 0, 0),
    VERSION_7_2 = PAPI_VERSION_NUMBER(7, 2, 0, 0),
    VERSION_7_3 = PAPI_VERSION_NUMBER(7, 3, 0, 0),
};

#define CALLER __builtin_return_address(0)

static inline bool version_is_served(int version)
{
    return version == VERSION_7_0 || version == VERSION_7_1 || version == VERSION_7_2 ||
           version == VERSION_7_3;
}

static inline bool version_is_old(int version)
{
    return version < VERSION_7_2;
}

/* Remembers what the program or library at that address passed to PAPI_library_init. */
void caller_declare(const void *address, int version);

/* What it passed; else the soname that it was linked against; else what was passed last. */
int caller_version(const void *address);

/* PAPI_enum_cmp_event for a caller of that version. */
int abi_enumerate(int version, int *code, int modifier, int component);

#endif
