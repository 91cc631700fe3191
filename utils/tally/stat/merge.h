/* tally report, for the ranks' results of tally stat --json. */
#ifndef TALLY_STAT_MERGE_H
#define TALLY_STAT_MERGE_H

#include "utils/tally/output/destination.h"

#include <jansson.h>

/* NULL unless the file begins with a document of tally stat. */
json_t *load_stat_result(const char *path);

bool is_stat_result(const char *path);

/* The paths end with NULL. The view is NULL or "rank". Returns the exit status. */
int report_stat_results(char *const *paths, const char *view, const struct report_output *output);

#endif
