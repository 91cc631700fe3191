/* The CPU vendors' event names, through libpfm4, which is started on first need. A build
 * that lacks it has without/libpfm.c. */
#ifndef TALLY_PERF_LIBPFM_H
#define TALLY_PERF_LIBPFM_H

#include "perf/encoding.h"

#define NO_SUCH_EVENT "there is no event \"%s\" in the lists of papi_avail and papi_native_avail"

/* Returns a PAPI code. */
int libpfm_encode(const char *name, struct perf_encoding *encoding);

/* Visits the events of this machine's core PMUs or, given one of them, its unit masks. */
void libpfm_list(const char *parent, tally_name_visitor *visit, void *context);

bool libpfm_is_uncore(const char *pmu);

/* Stores the names of those PMUs, as many as fit. */
void libpfm_pmu_names(char **names, int capacity);

#endif
