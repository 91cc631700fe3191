/* The same group on several threads, CPUs or PMUs, presented as one whose counts are the sums. */
#ifndef TALLY_COMPONENT_SPREAD_H
#define TALLY_COMPONENT_SPREAD_H

#include "component/component.h"

typedef int counters_opener(const struct request *request, const struct target *target,
                            struct counters **counters);

/* Parts that take turns, as kinds of core do, lose only the time in which none of them ran. */
enum spread_kind { SIDE_BY_SIDE, TAKING_TURNS };

int spread_open(counters_opener *open, const struct request *request, const struct targets *targets,
                enum spread_kind kind, struct counters **counters);

#endif
