/* Getting the JSON out of a report file. */
#ifndef TALLY_COMMAND_REPORT_JSON_H
#define TALLY_COMMAND_REPORT_JSON_H

#include <jansson.h>

/* Returns NULL and a new string in *why if it cannot. Where there are totals, under "tally", the
 * single entries may be left out. */
json_t *load_report_json(const char *path, char **why);

#endif
