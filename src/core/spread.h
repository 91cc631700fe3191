/* The same group on several threads or CPUs, presented as one whose counts and times are the sums.
 */
#ifndef TALLY_CORE_SPREAD_H
#define TALLY_CORE_SPREAD_H

#include "core/eventset.h"

/* As the component's open. After a join that fails, the group is fit only for closing. */
int spread_open(const struct component *component, const struct request *request,
                const struct targets *targets, struct counters **counters);

#endif
