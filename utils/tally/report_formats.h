/* The ways to print a merged report on stdout. */
#ifndef TALLY_COMMAND_REPORT_FORMATS_H
#define TALLY_COMMAND_REPORT_FORMATS_H

#include "call_tree.h"

void print_tree_as_text(const struct call_tree *tree);
void print_tree_as_csv(const struct call_tree *tree);
void print_tree_as_json(const struct call_tree *tree);
void print_tree_as_html(const struct call_tree *tree);

#endif
