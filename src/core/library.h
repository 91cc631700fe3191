/* The library's life cycle, and the one lock that guards everything but counting. */
#ifndef TALLY_CORE_LIBRARY_H
#define TALLY_CORE_LIBRARY_H

#include <stdbool.h>

/* Between the two, the thread cannot be cancelled. Unlocking puts errno back. */
void library_lock(void);
bool library_try_lock(void);
void library_unlock(void);

/*
 * A plug-in's constructor holds the dynamic loader's lock when it calls the library. So nothing is
 * loaded under the library's lock: a call first loads what it may need, with these. They do nothing
 * within another call. `names` may be NULL.
 */
void library_load_component(int index);
void library_load_for_events(const char *names);
void library_load_for_user_events(void); /* after an init */
void library_load_topology(void);
int library_count_components(void); /* with the plug-ins, which it finds */

/* As PAPI_is_initialized. These two need no lock. */
int library_level(void);
int library_check_initialized(void);

int library_init(void);
void library_shutdown(void);

#endif
