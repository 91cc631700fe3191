/* The library's life cycle, and the one lock that guards everything but counting. */
#ifndef TALLY_CORE_LIBRARY_H
#define TALLY_CORE_LIBRARY_H

/* Between the two, the thread cannot be cancelled. Unlocking puts errno back. */
void library_lock(void);
void library_unlock(void);

/* As PAPI_is_initialized. These two need no lock. */
int library_level(void);
int library_check_initialized(void);

int library_init(void);
void library_shutdown(void);

#endif
