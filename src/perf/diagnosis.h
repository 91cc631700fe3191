#ifndef TALLY_PERF_DIAGNOSIS_H
#define TALLY_PERF_DIAGNOSIS_H

#include "perf/encoding.h"

/* Notes why the kernel refused an event (result is -errno), and the remedy. Returns a PAPI code. */
int perf_explain_refusal(int result, const struct perf_event_attr *attr, bool cpu_wide);

#endif
