/*
 * Stands between the library and perf_event_open. A hardware event gets a page in plain memory,
 * which names a fake counter. Its descriptor is that of a real page-fault event, because the
 * library makes its reads and ioctls without the C library.
 */
#ifndef TALLY_CTESTS_UNIT_SCRIPTED_KERNEL_H
#define TALLY_CTESTS_UNIT_SCRIPTED_KERNEL_H

#include "unit/fake_counters.h"

#include <stdbool.h>

struct scripted_event {
    struct perf_event_attr attr; /* as the library gave it */
    struct perf_event_mmap_page *page;
    __u64 id;
    int fd, leader, counter, cpu;
};

extern struct kernel_script {
    int config1_error; /* an errno value for events that set config1 */
    int mmap_error;
    unsigned highest_precision; /* 0 for no PEBS */
    bool has_no_interrupt;
    bool is_old; /* it knows neither inherit_thread nor group reads of inherited events */
    /* It refuses all that came after that version, in software events too, and counts how often. */
    bool is_linux_4_18;
    int refusals;
} kernel_script;

void use_scripted_kernel(void);

/* The last hardware event that was opened with this config. */
struct scripted_event *scripted_event(uint64_t config);

/* Those that are open just now, oldest first. Returns how many there are. */
int open_scripted_events(const struct scripted_event **found, int capacity);

#endif
