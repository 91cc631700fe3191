/* Events as a PMU's sysfs folder defines them. Results are PAPI codes. */
#ifndef TALLY_PERF_SYSFS_EVENTS_H
#define TALLY_PERF_SYSFS_EVENTS_H

#include "perf/sysfs_pmus.h"

/* Encodes terms such as "event=0x08,umask=1" or "cas_count_read", with the event's scale and unit.
 */
int sysfs_event_encode(const struct pmu *pmu, const char *terms, struct perf_encoding *encoding);

/* The same on the first PMU of a family. */
int sysfs_family_encode(const char *family, const char *terms, struct perf_encoding *encoding);

/* PAPI_OK if it has the event, FILE_ABSENT if not, or an error. */
int sysfs_find_event(const struct pmu *pmu, const char *name);

/* On Arm, FILE_ABSENT if the number is that of a common event which the PMU lacks. */
int sysfs_find_common_event(int core_type, uint64_t number, const char *name);

/* Visits "pmu/event/" for each event of the uncore PMUs, or of all the others. */
int sysfs_events_list(bool uncore, tally_name_visitor *visit, void *context);

#endif
