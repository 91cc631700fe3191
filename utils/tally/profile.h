/* A recording, added up: a tree of stacks for each event, and what spoils its figures. */
#ifndef TALLY_COMMAND_PROFILE_H
#define TALLY_COMMAND_PROFILE_H

#include "profile_history.h"
#include "profile_symbols.h"

/* The weight is the sum of the samples' periods. */
struct amount {
    uint64_t samples, weight;
};

struct function {
    struct function_key {
        const struct image *image; /* NULL for a thread's name, with which each stack starts */
        const char *name;
    } key;
};

struct stack_node {
    struct stack_key {
        struct stack_node *caller;
        const struct function *function;
    } key;
    struct stack_node *first_callee, *next_sibling;
    struct amount self;
    uint64_t total_weight;
};

struct place {
    struct place_key {
        struct image *image;
        uint64_t offset;
    } key;
    const struct function *function;
};

struct place_amount {
    const struct place *place;
    struct amount amount;
};

struct thread_amount {
    struct thread_key {
        uint32_t pid, tid;
        const char *name;
    } key;
    struct amount amount;
};

struct event_profile {
    const struct recorded_event *recorded;
    struct amount all;
    uint64_t shortest_period, longest_period, lengthened_samples;
    uint64_t throttle_count, unreleased_count, throttled_ns;
    struct stack_node root;
    struct table place_amounts, thread_amounts;
};

struct profile {
    struct perf_file file;
    struct history history;
    struct event_profile *events; /* as many as the file has */
    uint64_t lost_records, lost_samples;
    struct table images, functions, places, nodes;
};

/* On failure, file.error says why. Call profile_free whatever the result. */
bool profile_read(struct profile *profile, FILE *stream);
void profile_free(struct profile *profile);

/* Calls enter on the way down and leave, unless NULL, on the way back; not for the root. */
typedef void stack_visitor(const struct stack_node *node, size_t depth, void *context);
void walk_stacks(const struct event_profile *event, stack_visitor *enter, stack_visitor *leave,
                 void *context);

#endif
