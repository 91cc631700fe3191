#ifndef TALLY_PLATFORM_HARDWARE_H
#define TALLY_PLATFORM_HARDWARE_H

#include <papi.h>

/* The machine's description, gathered on first use; NULL, with a cause, if that fails. */
PAPI_hw_info_t *hardware_info(void);

/* Just its model_string, from /proc/cpuinfo, with no lock and no allocation. */
void hardware_model_name(char name[PAPI_MAX_STR_LEN]);

#endif
