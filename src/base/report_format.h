/* What the writer of region reports and their reader must agree on. */
#ifndef TALLY_BASE_REPORT_FORMAT_H
#define TALLY_BASE_REPORT_FORMAT_H

/* A process that no launcher ranked takes a random number from here up to twice as much. */
enum { FIRST_UNRANKED = 500000 };

/* By enum tally_region_kind. */
static const char *const kind_names[] = {"plain",    "process", "mpi",
                                         "parallel", "barrier", "caveat"};

#endif
