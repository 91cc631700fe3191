/* The region report: PAPI's JSON, and Tally's totals beside it. docs/regions.md has the format. */
#ifndef TALLY_REGIONS_REPORT_H
#define TALLY_REGIONS_REPORT_H

#include "regions/recorder.h"

#include <stdio.h>

/* Record by record, so that memory does not grow with the report. False if any part is missing. */
bool report_print(FILE *file, const struct recorder *recorders);

#endif
