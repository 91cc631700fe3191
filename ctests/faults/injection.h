/* Decides which step fails. allocations.c and system_calls.c ask it about each. */
#ifndef TALLY_CTESTS_FAULTS_INJECTION_H
#define TALLY_CTESTS_FAULTS_INJECTION_H

#include <stdbool.h>

/* In memory that all of a test's processes share. */
extern struct injection {
    _Atomic bool is_armed;
    _Atomic long steps; /* taken while armed */
    long failing_step;  /* from 1, or 0 for none */
    bool persists;
    const char *_Atomic struck; /* the kind of step that failed first */
} * injection;

bool step_fails(const char *kind);

/* From now on, for this thread and all its offspring. Skips the test if the kernel cannot do it. */
void intercept_system_calls(void);

long live_allocations(void);

#endif
