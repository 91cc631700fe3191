/* Samples the calling thread by a POSIX timer on its CPU time. */
#ifndef TALLY_PRELOAD_THREAD_TIMER_H
#define TALLY_PRELOAD_THREAD_TIMER_H

#include "channel.h"

#include <signal.h>

/* Not SIGPROF, which gprof and other profilers in the program may use. */
#define TIMER_SIGNAL (SIGRTMAX - 3)

/* False if the signal is not from this timer. */
bool thread_timer_handle(const siginfo_t *info, void *context);

void thread_timer_start(struct channel *channel);
void thread_timer_stop(void);

/* As sigaltstack. The timer's own stack stands in for none, and for one too small to share. */
int thread_timer_swap_stack(const stack_t *wanted, stack_t *former);

/* For a thread that is ending. */
void thread_timer_free_stack(void);

#endif
