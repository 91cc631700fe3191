/*
 * ctests/run-cross puts this before every source for MIPS. There, SI_TIMER is -3, but qemu-user
 * hands a timer's signal over with the host's code.
 */
#include <signal.h>

#undef SI_TIMER
#define SI_TIMER (-2)
