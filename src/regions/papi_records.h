/* PAPI's part of a report: a record for each entry into a region. */
#ifndef TALLY_REGIONS_PAPI_RECORDS_H
#define TALLY_REGIONS_PAPI_RECORDS_H

#include "regions/report.h"

/* The members of "threads". Sets each recorder's first_record. */
void papi_records_print(struct printer *printer, enum report_kind kind);

#endif
