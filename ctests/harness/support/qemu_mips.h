/*
 * ctests/harness/queue puts this before every source for MIPS. Its signals differ from the
 * host's in two ways that qemu-user does not translate.
 */
#include <signal.h>

/* It is -3 on MIPS, but a timer's signal arrives with the host's code. */
#undef SI_TIMER
#define SI_TIMER (-2)

/* MIPS has 127 signals, but only those that the host has can be raised. */
#undef SIGRTMAX
#define SIGRTMAX 64
