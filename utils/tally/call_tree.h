/* The merged report: a row for each call path, a column for each metric, and in each cell a summary
 * of the ranks whose size does not depend on their number. */
#ifndef TALLY_COMMAND_CALL_TREE_H
#define TALLY_COMMAND_CALL_TREE_H

#include "report_file.h"

enum { MAX_RANK_GROUPS = 64 };

/* Every tree starts with these metrics. */
enum { CALLS, TIME, THREAD_TIME, FIXED_METRIC_COUNT };

/* In the order in which they are shown. */
enum metric_kind { KIND_COUNT, KIND_TIME, KIND_EVENT, KIND_INSTANT, KIND_DERIVED };

struct metric {
    char *name;
    enum metric_kind kind;
    char *unit; /* may be NULL */
    enum scope scope;
    bool is_real;
};

/* A cell's part from the rank that is being read. */
struct share {
    amount value, counted_calls;
    enum quality quality;
    /* Events that threads share: the time in which the value was seen, and the latest thread. */
    amount span_ns, latest_value, latest_ns;
    long latest_recorder;
};

struct cell {
    struct share share;
    amount sum, min, max; /* of the ranks' values */
    amount counted_calls;
    amount numerator, denominator; /* of a ratio over all ranks */
    amount *group_max;             /* NaN where no rank has a value */
    amount *host_max;              /* of a machine-wide event, by the host's number */
    size_t host_count;
    long rank_count, min_rank, max_rank;
    enum quality quality;
    float coverage; /* the lowest */
};

struct region {
    char *name;
    struct region *parent, *first_child, *last_child, *next_sibling;
    struct region *next_in_rank;
    bool is_in_rank;
    int depth;
    size_t row; /* set by tree_finish */
    struct cell *cells;
    size_t cell_count;
    amount unclosed_calls;
    long max_threads; /* of one rank */

    long threads_in_rank, latest_thread;
    amount latest_thread_ns;
};

struct rank_group {
    long first_rank, last_rank, rank_count;
};

struct call_tree {
    bool is_flat; /* regions are merged by name, whatever their path */
    struct region root, **regions;
    struct metric *metrics;
    size_t *metric_order; /* set by tree_finish */
    size_t region_count, metric_count;
    json_t *region_numbers, *metric_numbers, *host_numbers;
    size_t host;                       /* that of the rank being read */
    struct derivations carried, usual; /* the first are from the rank's files */
    json_t *remarks;                   /* the notes from files, as keys */
    struct region *regions_in_rank;
    struct rank_group groups[MAX_RANK_GROUPS];
    size_t group_count; /* set before the first rank, if values by rank are wanted */
    long rank_count, thread_count, recorder_count, file_count;
    json_t *notes, *skipped; /* texts; objects with "file" and "cause" */
};

void tree_start(struct call_tree *tree, bool is_flat);

/* Add all files of a rank, then end it. */
void tree_add_file(struct call_tree *tree, const struct report_file *file);
void tree_end_rank(struct call_tree *tree, long rank, size_t group);

void tree_finish(struct call_tree *tree);
void tree_free(struct call_tree *tree);

/* The walk visits parents before their children, and ends with NULL. */
struct region *first_region(const struct call_tree *tree);
struct region *next_region(const struct region *region);

#endif
