/*
 * The shared memory through which programs hand timer samples to tally record. Unlike a descriptor,
 * a program cannot close it. Slots have no order, so a writer that is killed holds nobody up.
 */
#ifndef TALLY_PRELOAD_CHANNEL_H
#define TALLY_PRELOAD_CHANNEL_H

#include <stdatomic.h>
#include <stdint.h>
#include <tally.h>

/* Holds the path to map. */
#define CHANNEL_VARIABLE "TALLY_RECORD_CHANNEL"
#define CHANNEL_MAGIC UINT64_C(0x31524d4954594c54)

enum { MAX_CHANNEL_SLOTS = 1 << 16, MAX_CHAIN = 127 };
enum slot_state { SLOT_FREE, SLOT_FILLING, SLOT_FULL };

/* The record's pointers mean nothing; what they stand for follows it. */
struct slot {
    struct tally_record record;
    union {
        unsigned long long chain[MAX_CHAIN];
        char text[MAX_CHAIN * sizeof(unsigned long long)];
    };
};

struct channel {
    uint64_t magic, period_ns;
    uint32_t slot_count, wants_chains;
    atomic_uint next_slot, losses;
    atomic_uint programs, untimed_threads;
    atomic_bool is_closed;
    atomic_uchar states[MAX_CHANNEL_SLOTS];
    struct slot slots[];
};

#endif
