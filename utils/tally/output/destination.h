/* Where tally report writes, and in which format: the same for regions and for recordings. */
#ifndef TALLY_OUTPUT_DESTINATION_H
#define TALLY_OUTPUT_DESTINATION_H

#include <stdbool.h>

enum report_format { AS_TEXT, AS_CSV, AS_JSON, AS_HTML, AS_FOLDED, FORMAT_COUNT };

struct report_output {
    bool is_asked[FORMAT_COUNT];
    const char *path; /* NULL for stdout */
};

/* The one that was asked for, or else that of the path's suffix. Exits if several were. */
enum report_format output_format(const struct report_output *output);

/* Turns stdout to the path, or exits. */
void output_open(const struct report_output *output);

#endif
