/* What every output format says about a region. */
#ifndef TALLY_COMMAND_FIGURES_H
#define TALLY_COMMAND_FIGURES_H

#include "call_tree.h"

enum figure { TOTAL, MIN, MEAN, MAX, IMBALANCE, MIN_RANK, MAX_RANK, RANKS, COVERAGE, FIGURE_COUNT };
extern const char *const figure_names[];

/* NaN if there is none. */
amount figure_of(const struct call_tree *tree, const struct region *region, size_t metric,
                 enum figure figure);

/* Whole numbers keep all their digits. */
void print_amount(amount value, const char *text_for_nan);

/* A new string, "outer/inner". A long path loses its outer names, or deep trees would give output
 * that grows with the square of their depth. */
char *region_path(const struct region *region);

#endif
