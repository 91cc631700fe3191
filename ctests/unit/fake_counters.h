/* Hardware counters for any machine: the instruction faults, and a handler supplies the value. */
#ifndef TALLY_CTESTS_UNIT_FAKE_COUNTERS_H
#define TALLY_CTESTS_UNIT_FAKE_COUNTERS_H

#include "platform/perf_abi.h"

#include <stdint.h>

enum { FAKE_COUNTERS = 32 };

extern volatile struct fake_counters {
    uint64_t values[FAKE_COUNTERS];
    int reads;
    /* Runs once, just after the next read, as the kernel does when it preempts a thread. */
    void (*interruption)(void);
} fake_counters;

/* Skips the test where the instruction cannot be caught. */
void use_fake_counters(void);

/* Makes the page that of a running event on one of the counters. */
void fake_page_init(struct perf_event_mmap_page *page, int counter, int width);

#endif
