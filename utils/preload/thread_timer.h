/* Samples the calling thread by a POSIX timer on its CPU time. */
#ifndef TALLY_PRELOAD_THREAD_TIMER_H
#define TALLY_PRELOAD_THREAD_TIMER_H

#include "channel.h"

#include <signal.h>

/* Not SIGPROF, which gprof and other profilers in the program may use. */
#define TIMER_SIGNAL (SIGRTMAX - 3)

void thread_timer_handle(int number, siginfo_t *info, void *context);

void thread_timer_start(struct channel *channel);
void thread_timer_stop(void);

#endif
