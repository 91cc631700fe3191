/* Keeps handlers, which may call the library or leave by longjmp, out of a change in progress. */
#ifndef TALLY_PERFCTR_SIGNAL_MASK_H
#define TALLY_PERFCTR_SIGNAL_MASK_H

#include <signal.h>

static inline void pctr_block_signals(sigset_t *previous)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, previous);
}

static inline void pctr_restore_signals(const sigset_t *previous)
{
    pthread_sigmask(SIG_SETMASK, previous, NULL);
}

#endif
