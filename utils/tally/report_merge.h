/* Reading the inputs into a call tree, a rank at a time. */
#ifndef TALLY_COMMAND_REPORT_MERGE_H
#define TALLY_COMMAND_REPORT_MERGE_H

#include "call_tree.h"
#include "report_inputs.h"

/* Says so on stderr, and in the report. */
void skip_input(struct call_tree *tree, const char *path, const char *cause);

void merge_inputs(struct call_tree *tree, const struct inputs *inputs);

#endif
