/*
 * Turns the kernel's overflow signal into the program's, with SI_PMC_OVF and the mask. The kernel
 * sends one that is ignored by default, so that it can do no harm after an exec.
 */
#ifndef TALLY_PERFCTR_RELAY_H
#define TALLY_PERFCTR_RELAY_H

/* Returns the signal for the kernel to send, which is never the program's own, or -errno. */
int pctr_relay_install(int program_signal);

#endif
