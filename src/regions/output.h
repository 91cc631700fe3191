/* Puts the report into papi_hl_output, beside those of the other ranks. */
#ifndef TALLY_REGIONS_OUTPUT_H
#define TALLY_REGIONS_OUTPUT_H

#include "regions/recorder.h"

/* Warns now, not after hours of computing, if the folder will not take a report. */
void output_check_early(void);

void output_write(const struct recorder *recorders);

#endif
