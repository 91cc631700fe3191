#ifndef TALLY_BASE_READING_H
#define TALLY_BASE_READING_H

#include <stdint.h>

enum { MAX_GROUP_SIZE = 32 };

/*
 * The free-running state of a group of counters. It is laid out as the kernel's group record, so
 * that read(2) fills it directly.
 */
struct reading {
    uint64_t size;
    uint64_t enabled; /* nanoseconds for which the group wanted to count */
    uint64_t running; /* the part of them in which it did */
    uint64_t values[MAX_GROUP_SIZE];
};

#endif
