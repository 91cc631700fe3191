/*
 * What the backend in use can do. PAPI_get_component_info would tell, but it first opens every
 * native event to count them, which takes longer than all the rest of tally stat.
 */
#ifndef TALLY_COMMAND_STAT_BACKEND_H
#define TALLY_COMMAND_STAT_BACKEND_H

#include <stdbool.h>

const char *stat_backend_name(void);
bool stat_backend_inherits(void);
bool stat_backend_counts_cpus(void);
bool stat_backend_counts_kernel(void);

#endif
