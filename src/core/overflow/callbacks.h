/*
 * Delivers the samples that are due, from a signal handler, with the set paused.
 *
 * A callback may leave by siglongjmp. So the handler sends itself its signal once more, which stays
 * pending while that is blocked. After a return it is taken back; after a jump it arrives as soon
 * as the old mask is restored, and ends the pause.
 */
#ifndef TALLY_CORE_OVERFLOW_CALLBACKS_H
#define TALLY_CORE_OVERFLOW_CALLBACKS_H

#include "core/eventset.h"

#include <ucontext.h>

/* During a change, once the groups are open. */
int callbacks_prepare(struct eventset *set);

/* From the handler of that signal. Releases the caller's run lock. */
void callbacks_deliver(struct eventset *set, enum sample_source source, int signal,
                       ucontext_t *context);

/* For a signal that finds the calling thread's set paused. Needs the run lock. */
void callbacks_resume_if_left(struct eventset *set, const ucontext_t *context);

/* For a paused set, from any thread: whether a jump may have left it so. */
bool callbacks_may_have_left(struct eventset *set);

/* Whether the calling thread is in a callback of any set. */
bool callbacks_are_running(void);

#endif
