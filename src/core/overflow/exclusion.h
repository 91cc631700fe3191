/*
 * A pause for a set that must count on, and so has `at_pause`: what the backend's groups count
 * between these two calls is added to their baselines. Only the overflow counters really stop.
 */
#ifndef TALLY_CORE_OVERFLOW_EXCLUSION_H
#define TALLY_CORE_OVERFLOW_EXCLUSION_H

#include "core/eventset.h"

void exclusion_begin(struct eventset *set);
void exclusion_end(struct eventset *set);

#endif
