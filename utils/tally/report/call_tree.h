/* The merged report: a row for each call path, and for each metric a summary of the ranks. A
 * summary's size does not grow with the number of ranks. */
#ifndef TALLY_REPORT_CALL_TREE_H
#define TALLY_REPORT_CALL_TREE_H

#include "file.h"
#include "utils/tally/meters.h"

#include <jansson.h>

enum { MAX_RANK_GROUPS = 64, MAX_THREAD_ROWS = 256, NO_THREAD = -1 };

/* Every tree starts with these metrics. */
enum { CALLS, TIME, THREAD_TIME, SELF_TIME, FIXED_METRIC_COUNT };

/* In the order in which they are shown. */
enum metric_kind { KIND_COUNT, KIND_TIME, KIND_EVENT, KIND_INSTANT, KIND_DERIVED };

struct metric {
    const char *name, *name_in_files;
    const char *unit; /* may be NULL */
    enum metric_kind kind;
    enum scope scope;
    bool is_real, is_time, is_scaled;
    struct meters meters; /* of a machine-wide event */
    size_t meter;         /* that of the rank that is being added */
    bool has_values, is_ever_inexact;
    /* Only for a figure that has events both of the ranks and of their hosts. */
    const struct tally_figure *mixed_figure;
    size_t *operands;
};

/* What only some summaries need. */
struct summary_details {
    amount numerator, denominator; /* of a ratio over all ranks */
    amount *group_max;             /* NaN where no rank has a value */
    struct meter_sums by_meter;    /* of a machine-wide event */
};

struct summary {
    amount sum, min, max; /* of the ranks' values */
    struct summary_details *details;
    int rank_count, min_rank, max_rank;
    enum quality quality;
    float coverage; /* the lowest */
};

/* The longest of a region's calls, and the mean of the other calls of that thread. */
struct stall {
    struct call call;
    double usual_ns;
    int rank, thread;
};

/* For how long some thread of a rank was in the region. */
struct occupancy {
    amount ns;
    bool is_in_turn; /* no two were there at once */
    bool is_estimate;
};

struct region {
    struct region *parent; /* this and the name are its key in the tree's table */
    const char *name;
    struct region *first_child, *last_child, *next_sibling;
    struct summary *summaries;
    int summary_count, depth;
    enum tally_region_kind kind;
    int row;         /* set by tree_finish */
    int max_threads; /* of one rank */
    double unclosed_calls;
    double run_ns; /* the sum of the running times of the ranks that entered it */

    /* The slowest rank's slowest thread. Threads that took turns count as one, NO_THREAD. */
    int slowest_thread, thread_count;
    double slowest_thread_ns, thread_ns;
    struct stall *stall;
    /* For each thread's number, its highest time in each group of ranks. May be NULL. */
    float *by_thread;
    int thread_rows;

    /* While a rank is added. */
    struct record *records;
    struct region *next_in_rank;
    double inner_ns;
    struct occupancy occupancy;
};

struct rank_group {
    long first_rank, last_rank, rank_count;
};

/* Of the processes that tally run measured. A thread's useful time is outside MPI and barriers. */
struct efficiency {
    long processes, threads;
    bool has_mpi, has_openmp;
    bool has_hidden_waits;
    double longest_ns, total_ns, mpi_ns; /* of the processes, from MPI_Init to MPI_Finalize */
    double useful_ns, most_useful_ns;    /* the sum over all threads, and the busiest's */
    double awaited_ns;                   /* the time outside MPI of the rank with the most */
    long awaited_rank, awaited_thread;
};

/* What is known of the run as a whole. The texts are those of the first file, or "". */
struct run {
    const char *cpu_model, *host, *command, *job;
    bool has_times;
    amount start_ns, end_ns; /* since 1970 */
    double rank_ns;          /* the sum of the ranks' running times */
    long partial_files, missing_ranks;
    struct hash_table identities; /* more than one, if reports of several runs were merged */
};

struct call_tree {
    bool is_flat; /* regions are merged by name, whatever their path */
    bool keeps_threads;
    struct region root;
    struct hash_table regions, hosts, names; /* the last holds all of the tree's strings */
    struct metric *metrics;
    size_t *metric_order; /* of those to show; set by tree_finish */
    size_t metric_count, shown_count;
    struct rank_group groups[MAX_RANK_GROUPS];
    size_t group_count; /* set before the first rank, if values by rank are wanted */
    long rank_count, thread_count, file_count;
    struct run run;
    struct efficiency efficiency;
    json_t *roofs;                      /* as tally roofline saved them, or NULL */
    json_t *findings, *notes, *skipped; /* texts; texts; objects with "file" and "cause" */
};

/* Over the ranks. NaN where there is none. */
struct statistics {
    amount total, min, mean, max, imbalance, min_rank, max_rank, coverage;
};

void tree_start(struct call_tree *tree, bool is_flat);
void tree_finish(struct call_tree *tree);
void tree_free(struct call_tree *tree);

/* These two add what is not there yet. */
size_t metric_named(struct call_tree *tree, const char *name, enum metric_kind kind,
                    const char *unit);
struct region *child_named(struct call_tree *tree, struct region *parent, const char *name);

/* Gives the region a summary for each metric, since any file may bring new ones. */
void widen(const struct call_tree *tree, struct region *region);

/* NULL if there is none. */
struct region *find_child(const struct call_tree *tree, const struct region *parent,
                          const char *name);

/* A new array with the region of each record, or NULL for one that the tree lacks. */
struct region **find_regions(const struct call_tree *tree, const struct report_file *file);

#define NO_METRIC ((size_t)-1)
size_t find_figure(const struct call_tree *tree, const char *name);

struct statistics statistics_of(const struct call_tree *tree, const struct region *region,
                                size_t metric);

/* The highest value in a group of ranks, or NaN. */
amount group_max_of(const struct call_tree *tree, const struct summary *summary, size_t group);

/* A region's time, as a fraction of the running time of the ranks that entered it. */
amount share_of_run(const struct region *region);

/* A new array that tells, for each row, whether it is among that many which take the most time.
 * The regions above such a one are too. */
bool *choose_longest(const struct call_tree *tree, size_t count);

/* A new string, "outer/inner". */
char *region_path(const struct region *region);

/* The walk gives parents before their children, and ends with NULL. */
struct region *next_region(const struct region *region);
#define FOR_EACH_REGION(each, tree)                                                                \
    for (struct region * (each) = (tree)->root.first_child; (each); (each) = next_region(each))

/* rank.c */

/* The usable files of one rank. */
struct rank {
    long number;
    struct report_file *files;
    size_t count;
    double run_ns;
};

/* The files' selections must last until tree_finish. */
void tree_add_rank(struct call_tree *tree, const struct rank *rank, size_t group);

/* overlap.c */

/* From a region's list of records, the time of its slowest thread, and that of them all. */
struct occupancy occupancy_of(const struct record *records, amount slowest_ns, amount total_ns);

/* The sum of the threads' that have the most, of all choices in which no two overlap. Reorders
 * them. */
struct sighting best_sightings(struct sighting *sightings, size_t count);

#endif
