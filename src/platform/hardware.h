#ifndef TALLY_PLATFORM_HARDWARE_H
#define TALLY_PLATFORM_HARDWARE_H

#include <papi.h>

/* The machine's description, gathered on first use; NULL, with a cause, if that fails. */
PAPI_hw_info_t *hardware_info(void);

#endif
