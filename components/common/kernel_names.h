/* The names that all backends over the kernel's counters know. Nothing here opens an event. */
#ifndef TALLY_COMMON_KERNEL_NAMES_H
#define TALLY_COMMON_KERNEL_NAMES_H

#include "core/registry/component.h"

/* The first refuses uncore events. */
int kernel_names_resolve_core(struct tally_native_event *event);
/* The same, for a backend that cannot keep an event to the CPU that its name gives. */
int kernel_names_resolve(struct tally_native_event *event);
int kernel_names_resolve_any(struct tally_native_event *event);

/* The vendor's names are left out where there is no PMU, which spares starting libpfm4. */
int kernel_names_list(bool has_pmu, const char *parent, tally_name_visitor *visit, void *context);

void kernel_names_name_pmus(PAPI_component_info_t *info);

/* Fills in the number of counters. */
void kernel_names_describe(int hardware_counters, PAPI_component_info_t *info);

/* The event with the privilege levels that it is to count for that target. */
struct perf_event_attr kernel_event_for(const struct tally_request *request,
                                        const struct tally_target *target);

#endif
