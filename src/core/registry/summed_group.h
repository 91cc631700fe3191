/* The same group on several threads, CPUs or PMUs, presented as one whose counts are the sums. */
#ifndef TALLY_CORE_REGISTRY_SUMMED_GROUP_H
#define TALLY_CORE_REGISTRY_SUMMED_GROUP_H

#include "core/registry/component.h"

int summed_group_open(counters_opener *open, const struct tally_request *request,
                      const struct targets *targets, struct tally_counters **counters);

#endif
