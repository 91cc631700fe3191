/* The names that all backends over the kernel's counters know. Nothing here opens an event. */
#ifndef TALLY_COMPONENT_KERNEL_NAMES_H
#define TALLY_COMPONENT_KERNEL_NAMES_H

#include "component/component.h"

/* The first refuses uncore events. */
int kernel_names_resolve(struct native_event *event);
int kernel_names_resolve_any(struct native_event *event);

/* The vendor's names are left out where there is no PMU, which spares starting libpfm4. */
void kernel_names_list(bool has_pmu, const char *parent, name_visitor *visit, void *context);

void kernel_names_name_pmus(PAPI_component_info_t *info);

/* Fills in the number of counters. */
void kernel_names_describe(int hardware_counters, PAPI_component_info_t *info);

/* The event with the privilege levels that it is to count for that target. */
struct perf_event_attr kernel_event_for(const struct request *request, const struct target *target);

#endif
