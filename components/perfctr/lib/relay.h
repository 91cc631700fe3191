/*
 * Turns the kernel's overflow signal into the program's, with SI_PMC_OVF and the mask. The kernel
 * sends one that is ignored by default, so that it can do no harm after an exec.
 */
#ifndef TALLY_PERFCTR_LIB_RELAY_H
#define TALLY_PERFCTR_LIB_RELAY_H

#include <signal.h>
#include <stdbool.h>

/* These are async-signal-safe. `blocked` is the counted thread's mask, or NULL if it is unknown. */

/* Whether the carrier reaches the relay as soon as the program can take its own signal. */
bool pctr_relay_hears(int carrier, int program_signal, const sigset_t *blocked);

/*
 * Returns the signal for the kernel to send: the present carrier, unless that is 0 or no longer
 * heard. It is never the program's own. -EBUSY if the program blocks every other.
 */
int pctr_relay_choose(int present, int program_signal, const sigset_t *blocked);

#endif
