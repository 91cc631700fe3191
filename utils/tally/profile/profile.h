/* Recordings, added up: a tree of stacks for each event, and what spoils its figures. */
#ifndef TALLY_PROFILE_PROFILE_H
#define TALLY_PROFILE_PROFILE_H

#include "history.h"
#include "symbols.h"
#include "utils/tally/proc.h"
#include "utils/tally/ranks.h"

/* The weight is the sum of the samples' periods, scaled up if the event took turns. */
struct amount {
    uint64_t samples, weight;
};

struct function {
    struct function_key {
        const struct image *image; /* NULL for a thread's name, with which each stack starts */
        const char *name;
        uintptr_t is_inlined;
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
    const struct function **inlined; /* into that, innermost first */
    size_t inlined_count;
};

struct place_amount {
    const struct place *place;
    struct amount amount;
};

struct thread_amount {
    struct thread_key {
        uint32_t pid, tid;
        const char *name;
        intptr_t rank;
    } key;
    struct amount amount;
};

struct event_profile {
    struct event_key {
        const char *name;
        size_t namesakes; /* before it in its file */
    } key;
    struct perf_event_attr attr; /* of the first that it sums */
    bool is_over_core_types, is_over_terms, is_term;
    struct amount all;
    uint64_t shortest_period, longest_period, lengthened_samples;
    uint64_t throttle_count, unreleased_count, throttled_ns;
    double missed; /* the largest fraction of a file's time in which it had no counter */
    struct stack_node root;
    struct hash_table place_amounts, thread_amounts;
};

/* Which samples are wanted, and how. An empty list takes all. */
struct profile_options {
    struct id_list ranks, pids, tids, cpus;
    const char *thread_names; /* between commas or newlines, or NULL */
    uint64_t from_ns, to_ns;  /* the second is 0 for the end */
    bool keeps_core_types;
    enum { INLINED_IN_CHAINS, INLINED_NEVER, INLINED_ALWAYS } inlined;
};

/* It begins as zeros, and its options. */
struct profile {
    struct profile_options options;
    char *error;
    size_t file_count, chosen_count;
    struct census census;
    time_t written_at; /* of the latest file; 0 if that is unknown */
    bool is_cut, may_hide_turns;
    uint64_t cut_at, lost_records, lost_samples, cut_stacks, filtered_samples;
    struct hash_table texts, events, images, functions, places, nodes;
};

/* Adds a recording. On failure, the error says why. Call profile_free whatever the result. */
bool profile_read(struct profile *profile, FILE *stream);
void profile_free(struct profile *profile);

static inline struct event_profile *event_at(const struct profile *profile, size_t index)
{
    return profile->events.items[index];
}

/* Calls enter on the way down and leave, unless NULL, on the way back; not for the root. */
typedef void stack_visitor(const struct stack_node *node, size_t depth, void *context);
void walk_stacks(const struct event_profile *event, stack_visitor *enter, stack_visitor *leave,
                 void *context);

#endif
