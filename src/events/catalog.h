/* Events as users browse them. The caller holds the library's lock. */
#ifndef TALLY_EVENTS_CATALOG_H
#define TALLY_EVENTS_CATALOG_H

#include <papi.h>

int catalog_describe(int code, PAPI_event_info_t *info);

/* Advances the code as PAPI_enum_cmp_event does. */
int catalog_advance(int *code, int modifier, int component);

/* Fills in how many events of each kind the component can count here. */
void catalog_count(PAPI_component_info_t *info);

#endif
