/* tally report, for a recording. */
#ifndef TALLY_COMMAND_PROFILE_COMMAND_H
#define TALLY_COMMAND_PROFILE_COMMAND_H

#include "report_output.h"

/* The command line's options; NULL for those not given. */
struct profile_request {
    const char *view, *event, *top, *debug_folder;
    struct report_output output;
};

/* Whether the command line is about a recording. The operands end with NULL. */
bool asks_for_profile(const struct profile_request *request, char *const *operands);

int report_profile(const struct profile_request *request, char *const *operands);

#endif
