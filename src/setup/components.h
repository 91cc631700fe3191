/* The components that were built, with the CPU backend first. The caller holds the library's lock.
 */
#ifndef TALLY_SETUP_COMPONENTS_H
#define TALLY_SETUP_COMPONENTS_H

#include "build_config.h"
#include "component/component.h"

#define COMPONENT_NUMBER(name) COMPONENT_NUMBER_##name,
enum { BUILT_COMPONENTS(COMPONENT_NUMBER) COMPONENT_COUNT };
#undef COMPONENT_NUMBER

enum { MAX_SET_EVENTS = 384 };

/*
 * Chooses the backend, unless that is done; everything below needs it. Fails if TALLY_BACKEND names
 * one that cannot work, though the table is usable even then.
 */
int components_prepare(void);
void components_forget(void);

int component_check_index(int index);
int component_check_enabled(int index);
const struct component *component_at(int index);

/* The index of the named component, in any letter case. */
int component_find(const char *name);

void component_disable(int index);

/* The component's record, without the numbers of events, which take long to find. */
PAPI_component_info_t *component_info(int index);

/* The backend's, unless the component has its own: CPU events may join the set later. */
int component_default_domain(int index);
int component_default_granularity(int index);

/* The levels that a request stands for; `refusal` if the component does not offer them. */
int component_resolve_domain(int index, int domain, int refusal);

int component_check_granularity(int index, int granularity);

#endif
