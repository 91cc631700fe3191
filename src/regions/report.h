/* The region report: PAPI's JSON, and Tally's totals beside it. docs/regions.md has the format. */
#ifndef TALLY_REGIONS_REPORT_H
#define TALLY_REGIONS_REPORT_H

#include "regions/printer.h"
#include "regions/recorder.h"

/* Only the first lists single entries. The last is written while the program runs. */
enum report_kind { WHOLE_REPORT, SHORT_REPORT, PARTIAL_REPORT };

/* At the first region. */
void report_prepare(void);

/* Takes the times of the process and its threads, for the reports that follow. */
void report_stop_clocks(void);

/* For one caller at a time. It allocates nothing. Returns 0 or an errno value. */
int report_print(int fd, enum report_kind kind);

#endif
