#ifndef TALLY_PERF_DIAGNOSIS_H
#define TALLY_PERF_DIAGNOSIS_H

#include "perf/encoding.h"

/* Notes why the kernel refused an event (result is -errno), and the remedy. Returns a PAPI code. */
int perf_explain_refusal(int result, const struct perf_event_attr *attr, bool cpu_wide);
int perf_explain_missing_event(const struct perf_event_attr *attr, bool has_pmu);

/* Whether a backend works, by the result of opening its simplest event. */
int perf_judge_probe(int result, const struct perf_event_attr *attr);

#endif
