/* How a test's process tells the runner its result. */
#ifndef TALLY_CTESTS_HARNESS_SUPPORT_OUTCOME_H
#define TALLY_CTESTS_HARNESS_SUPPORT_OUTCOME_H

#include <stdatomic.h>
#include <stdbool.h>

enum verdict { VERDICT_NONE, VERDICT_PASS, VERDICT_FAIL, VERDICT_SKIP };

struct outcome {
    atomic_int verdict;
    atomic_bool has_asserted;
    char reason[1024];
    char sanitizer_report[512]; /* the summary of the first */
};

/* In shared memory, since a test may close or use up every descriptor. */
extern struct outcome *test_outcome;

/* Ends the calling process. The first verdict stands. */
_Noreturn void test_end(enum verdict verdict, const char *reason);

#endif
