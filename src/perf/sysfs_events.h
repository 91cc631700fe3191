/* Events as a PMU's sysfs folder defines them. Results are PAPI codes. */
#ifndef TALLY_PERF_SYSFS_EVENTS_H
#define TALLY_PERF_SYSFS_EVENTS_H

#include "perf/sysfs_pmus.h"

/* Encodes terms such as "event=0x08,umask=1" or "cas_count_read", with the event's scale and unit.
 */
int sysfs_event_encode(const struct pmu *pmu, const char *terms, struct perf_encoding *encoding);

bool sysfs_has_event(const struct pmu *pmu, const char *name);

/* On Arm, whether the number is that of a common event which the PMU lacks. It would count 0. */
bool sysfs_lacks_common_event(int core_type, uint64_t number, const char *name);

/* Visits "pmu/event/" for each event of the uncore PMUs, or of all the others. */
void sysfs_events_list(bool uncore, name_visitor *visit, void *context);

#endif
