/*
 * The calls that differ between versions of the interface, in the form that papi.h declares. Their
 * exported names are in src/api/compat, which translates for each caller.
 */
#ifndef TALLY_API_VERSIONED_H
#define TALLY_API_VERSIONED_H

#include <papi.h>

int api_library_init(void);
int api_get_event_info(int code, PAPI_event_info_t *info);
/* The presets run on to the last one that any version has. */
int api_enum_cmp_event(int *code, int modifier, int component);
PAPI_component_info_t *api_get_component_info(int component);
int api_get_opt(int option, PAPI_option_t *argument);
int api_get_cmp_opt(int option, PAPI_option_t *argument, int component);

#endif
