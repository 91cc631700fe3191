/* What each event should count on each kernel. */
#ifndef TALLY_COMMAND_VALIDATE_EXPECTED_H
#define TALLY_COMMAND_VALIDATE_EXPECTED_H

#include "validate_kernels.h"

/* For one round. */
struct expectation {
    bool is_known;
    bool is_exact; /* the bounds only allow for noise around count */
    double count, lowest, highest;
};

/* The software events that have kernels. Ends with NULL. */
extern const char *const software_events[];

struct expectation expect_count(const char *event, const struct kernel *kernel);

#endif
