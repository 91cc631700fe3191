/*
 * The shared memory through which programs hand timer samples to tally record. Unlike a descriptor,
 * a program cannot close it. Each slot is filled and read on its own, so a writer that is killed in
 * mid-record blocks no other.
 */
#ifndef TALLY_PRELOAD_CHANNEL_H
#define TALLY_PRELOAD_CHANNEL_H

#include "platform/user_registers.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <tally.h>

/* Holds the path to map. */
#define CHANNEL_VARIABLE "TALLY_RECORD_CHANNEL"
#define CHANNEL_MAGIC UINT64_C(0x31524d4954594c54)

enum { MAX_CHANNEL_SLOTS = 1 << 16, MAX_CHAIN = 127, MAX_TIMER_STACK = 16384 };
enum slot_state { SLOT_FREE, SLOT_FILLING, SLOT_FULL };

/* The record's pointers are valid only in the writer, so the chain or text follows it. */
struct slot {
    struct tally_record record;
    union {
        unsigned long long chain[MAX_CHAIN];
        char text[MAX_CHAIN * sizeof(unsigned long long)];
    };
};

/* If the recorder unwinds, there is one of these for each slot, after the last slot. */
struct stack_copy {
    unsigned long long registers[MOST_USER_REGISTERS];
    unsigned long long words[MAX_TIMER_STACK / sizeof(unsigned long long)];
};

struct channel {
    uint64_t magic, period_ns;
    uint32_t slot_count;
    bool wants_chains, wants_stacks;
    atomic_uint next_slot, losses;
    atomic_uint programs, untimed_threads;
    atomic_bool is_closed;
    atomic_uchar states[MAX_CHANNEL_SLOTS];
    struct slot slots[];
};

#endif
