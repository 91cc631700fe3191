/*
 * Runs a scenario again and again, each time in a new process and with the next of its allocations
 * and system calls failing. That one fails alone, and then with all that follow it in the same call
 * of the library. Only calls inside SURVIVES or INSIST meet faults.
 *
 * FAULT=N runs only the trials with the Nth fault, which a failed test names.
 */
#ifndef TALLY_CTESTS_FAULTS_FAULTS_H
#define TALLY_CTESTS_FAULTS_FAULTS_H

#include "faults/injection.h"
#include "support/test.h"

/* After the scenario and a shutdown, the process may hold no more than it does with no fault. */
void fail_each_step(void (*scenario)(void));

/* Makes that check earlier, for a scenario that runs in a child. */
void check_holdings(void);

#define FAULT_TEST(name)                                                                           \
    static void name(void);                                                                        \
    TEST(name)                                                                                     \
    {                                                                                              \
        fail_each_step(name);                                                                      \
    }                                                                                              \
    static void name(void)

void begin_call(void);
bool end_call(const struct check_site *site, int result);

/* Whether the call succeeded. It may fail only once a fault has struck, and must then say why. */
#define SURVIVES(call) (begin_call(), end_call(CHECK_SITE(#call), call))

/* For a call whose failure changes nothing, so that it works the second time. */
#define INSIST(call) (SURVIVES(call) ? (void)0 : CHECK_AT_LEAST(call, PAPI_OK))

#endif
