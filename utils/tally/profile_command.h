/* tally report, for a recording. */
#ifndef TALLY_COMMAND_PROFILE_COMMAND_H
#define TALLY_COMMAND_PROFILE_COMMAND_H

#include <stdbool.h>

#define DEFAULT_RECORDING "perf.data"

struct profile_request {
    const char *view, *event, *top, *debug_folder;
    bool as_folded;
    /* The options that region reports have too. */
    bool as_csv, as_json, as_html, is_flat;
    const char *output;
};

/* clang-format off */
#define PROFILE_OPTIONS(request)                                                                   \
    {0, "by", "recordings: symbol (default), image, thread, line or calls", .argument = "VIEW",    \
     .text = &(request).view},                                                                     \
    {'e', "event", "recordings: the event to show, if there are several", .argument = "NAME",      \
     .text = &(request).event},                                                                    \
    {0, "top", "recordings: show only the first N rows", .argument = "N", .text = &(request).top}, \
    {0, "folded", "recordings: print each stack and its weight", .flag = &(request).as_folded},    \
    {0, "debug-dir", "recordings: look for debug files in DIR too", .argument = "DIR",             \
     .text = &(request).debug_folder}
/* clang-format on */

/* Whether the command line is about a recording. The operands end with NULL. */
bool asks_for_profile(const struct profile_request *request, char *const *operands);

int report_profile(const struct profile_request *request, char *const *operands);

#endif
