/* The table of components: the CPU backend, the other built-in ones, then plug-ins. The caller
 * holds the library's lock. */
#ifndef TALLY_CORE_REGISTRY_COMPONENTS_H
#define TALLY_CORE_REGISTRY_COMPONENTS_H

#include "build_config.h"
#include "core/registry/component.h"
#include "core/registry/plugins.h"

#define COMPONENT_NUMBER(name) COMPONENT_NUMBER_##name,
enum { BUILT_COMPONENTS(COMPONENT_NUMBER) BUILT_COMPONENT_COUNT };
#undef COMPONENT_NUMBER

enum { MAX_COMPONENTS = BUILT_COMPONENT_COUNT + MAX_PLUGINS, MAX_SET_EVENTS = 384 };

/*
 * Chooses the backend, unless that is done; everything below needs it. Fails if TALLY_BACKEND names
 * one that cannot work, though the table is usable even then.
 */
int components_prepare(void);
void components_forget(void);

enum { NO_COMPONENT = -1 };

/*
 * Loads what the component at the index needs, and each that a list of event names mentions, which
 * may be NULL. Call it through core/library.h, before the lock is taken.
 */
void components_load(int index, const char *names);

/* With the plug-ins, once they are found. */
int component_count(void);

int component_check_index(int index);
int component_check_enabled(int index);
const struct tally_component *component_at(int index);

/* Whether the backend is in use only because a better one failed its probe. */
bool component_is_stand_in(void);

/*
 * For what the backend refuses. If it only stands in for a better one, this adds why that is off to
 * the noted cause. If that one could have done it and lacks permission, the result is PAPI_EPERM.
 */
int component_blame_displacement(int index, int status, bool best_could);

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
