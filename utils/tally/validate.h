/* tally doctor --validate: checks the counters against kernels with known counts. */
#ifndef TALLY_COMMAND_VALIDATE_H
#define TALLY_COMMAND_VALIDATE_H

#include <stdbool.h>

/* Prints the verdicts. False if one fails, or if none passes. */
bool validate_counters(bool as_json);

#endif
