/* Every way to write an event that the kernel counts. docs/events.md lists them. */
#ifndef TALLY_PERF_SPELLINGS_H
#define TALLY_PERF_SPELLINGS_H

#include "perf/encoding.h"

/* Returns a PAPI code, and may correct the name's letter case. Nothing is opened. */
int perf_encode_name(char *name, struct perf_encoding *encoding);

/* Whether the name is that of an uncore PMU's event. It is quick for all other names. */
bool perf_name_is_uncore(const char *name);

/* Visits the names that need no libpfm4, apart from the uncore's. */
int perf_list_names(bool has_pmu, tally_name_visitor *visit, void *context);

#endif
