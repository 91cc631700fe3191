/* Running the command that is measured, so that it behaves as it would without tally. */
#ifndef TALLY_COMMAND_LAUNCH_H
#define TALLY_COMMAND_LAUNCH_H

#include <sys/resource.h>
#include <sys/types.h>

struct launch {
    pid_t pid;
    int channel; /* a socket: the byte that releases the child, and a failed exec's errno */
};

/* Forks a child that waits to run argv. Calls launch_catch_signals. Exits if it cannot fork. */
void launch_prepare(struct launch *launch, char **argv);

/* Lets the child go. Returns 0, or the exec's errno; that child is then reaped already. */
int launch_release(struct launch *launch);

/* Ends and reaps a child that was never released. */
void launch_abort(struct launch *launch);

/* Waits for the command's end, reaps it and returns its wait status. usage may be NULL. */
int launch_wait(struct launch *launch, struct rusage *usage);

/*
 * From now on the signals that end or warn a job do not end tally, but reach the command, once, if
 * there is one. They interrupt poll and sleep.
 */
void launch_catch_signals(void);

/* The last signal that asked for the end, or 0. */
int launch_caught_signal(void);

/* Adds one of Tally's libraries to LD_PRELOAD, or exits. */
void launch_preload(const char *name);

/* Says why the command did not start, and exits as a shell does: 127 if not found, else 126. */
_Noreturn void launch_exit_unstarted(const char *command, int error);

/* Exits with the same status, or dies by the same signal. */
_Noreturn void launch_exit_like(int wait_status);

#endif
