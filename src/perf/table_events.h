/* Names that this CPU's tables have, in any spelling. They win over libpfm4's. */
#ifndef TALLY_PERF_TABLE_EVENTS_H
#define TALLY_PERF_TABLE_EVENTS_H

#include "base/compiler.h"
#include "perf/encoding.h"

enum { NOT_IN_TABLES = 1 };

/* The description of such an event, until table_event_describe is asked for a better one. */
extern HIDDEN const char table_event_description[];

/*
 * Takes [PMU::]EVENT[.MASK][:QUALIFIER...], with dots or colons, and corrects its letter case.
 * Returns a PAPI code or NOT_IN_TABLES. PAPI_EATTR: only the qualifiers are unknown.
 */
int table_event_encode(char *name, struct perf_encoding *encoding);

/* Gives libpfm4's description, if it has one, and a note on the counters and on PEBS. */
void table_event_describe(const char *name, PAPI_event_info_t *info);

#endif
