/* How entry points begin and end. */
#ifndef TALLY_API_API_H
#define TALLY_API_API_H

#include "core/eventset.h"
#include "core/library.h"

#define NULL_ARGUMENT(name) FAIL(PAPI_EINVAL, "the argument " name " is NULL")

/* Makes an error the thread's last one, and reports it if the user asked. Returns the code. */
COLD int api_fail(int code);

ALWAYS_INLINE int api_result(int result)
{
    return LIKELY(result >= 0) ? result : api_fail(result);
}

/* Takes the library's lock, even if it fails because the library is not initialised. */
int api_enter(void);

/* Takes the lock for a call that works before init too. */
void api_enter_anytime(void);

int api_leave(int result);

/* For calls to which "no" is an ordinary answer: the cause is kept, but never reported. */
int api_answer(int result);

/* Takes the library's lock and a stopped set's write lock. Unlock whatever it returns. */
int api_write_lock(int handle, struct eventset **set);
int api_write_unlock(struct eventset *set, int result);

/* Takes no lock. Whatever it returns, drop the reference. */
int api_read_ref(int handle, struct eventset **set);
int api_read_unref(struct eventset *set, int result);

/* Destroys a stopped set, events and all. */
void api_discard_set(int handle);

int api_set_debug(int level, PAPI_debug_handler_t handler);
PAPI_debug_option_t api_get_debug(void);

#endif
