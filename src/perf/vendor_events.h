/* The lines of this CPU's file in data/vendor. docs/presets.md has the format. */
#ifndef TALLY_PERF_VENDOR_EVENTS_H
#define TALLY_PERF_VENDOR_EVENTS_H

#include "perf/cpu_table.h"

#include <tally_component.h>

/* What a line says for one kind of core. The texts point into it, and end at a blank. */
struct vendor_event {
    uint64_t config, config1;
    const char *counters;   /* NULL for those that the head names */
    const char *controller; /* "PMU/FIELDS/" for a memory controller's event, or NULL */
    bool names_core_type, allows_pebs, needs_pebs, is_deprecated;
};

/* As cpu_table_find does for an event. */
char *vendor_event_find(const char *name, char line[TABLE_LINE_SIZE]);

enum vendor_reading { VENDOR_HAS_IT, VENDOR_LACKS_IT, VENDOR_BAD_LINE };

/* Reads what follows the name, for the small cores of a hybrid CPU or for any others. */
enum vendor_reading vendor_event_read(const char *words, bool is_small_core,
                                      struct vendor_event *event);

/* Whether the list has this code as one that counts only with PEBS. */
bool vendor_code_needs_pebs(bool is_small_core, uint64_t config, uint64_t config1);

/*
 * What follows that name of libpfm4's for this CPU's cores: "=cpu_atom" or the like if it is for
 * one kind, and else a blank or a line end. NULL if the list has no such name.
 */
const char *vendor_pmu_find(const char *name, size_t length);

/* The cores' events, or the memory controllers'. It leaves out those that are deprecated. */
void vendor_events_list(bool uncore, tally_name_visitor *visit, void *context);

#endif
