/* One process's report, Tally's or PAPI's, checked as a whole before any of it is merged. */
#ifndef TALLY_REPORT_FILE_H
#define TALLY_REPORT_FILE_H

#include "base/report_format.h"
#include "document.h"
#include "utils/tally/hash_table.h"
#include "utils/tally/output/table.h"

#include <tally.h>

enum { NO_RANK = -1, NO_PARENT = -1, MAX_DEPTH = 4096, MAX_EVENTS = 1024, MAX_FIGURES = 256 };

struct reading {
    amount sum;
    enum quality quality;
    float coverage;
};

/* One call. Times count from its process's start, in nanoseconds. */
struct call {
    double begin_ns, ns;
    double number; /* from 1 */
};

/* The times of all the threads of a process on one call path. */
struct team_time {
    double total_ns;
    double listed_ns,
        covered_ns; /* of the entries that are listed singly: the sum, and the union */
};

/* Some calls of one call path on one thread. */
struct record {
    amount calls, time_ns;
    const char *name;
    int thread;
    int recorder; /* tells threads apart even where the report merges them */
    int up;       /* how many records back its parent is; 0 if it has none */
    int depth;
    enum tally_region_kind kind;
    double unclosed_calls;
    struct reading *readings; /* one for each event */

    /* Only where the file has_times. */
    double begin_ns, end_ns, shortest_ns;
    struct call longest;
    const struct team_time *team; /* only one of the threads has it */
    int timeline;                 /* its place in the series, from 1; 0 for a single call */

    /* For whoever merges it. */
    const struct report_file *file;
    struct record *next_in_region;
    amount inner_ns;   /* that of its children */
    bool is_recursive; /* it is inside a call of the same name, and the report is flat */
};

/* Whose events a thread sees. */
enum scope { OWN_THREAD, WHOLE_PROCESS, WHOLE_MACHINE };

struct file_event {
    const char *name;
    bool is_instant, is_real;
    bool is_gauge; /* it is instant by nature, and no count that the user asked for so */
    bool is_bytes; /* it is no event, but what the calls of MPI moved */
    enum quality quality;
    enum scope scope;
    const char *devices; /* NULL unless ranks may see different ones */
    const char *unit;    /* NULL for a plain count */
    amount scale;        /* the readings have it applied */
    size_t metric;       /* the tree's */
};

/* Long lists of numbers, which are read from the file only when one is wanted. */
struct series {
    bool is_loaded;
    struct node *document;
    const char **texts;
    size_t count;
};

struct report_file {
    const char *path;
    struct series *series;
    long rank, launched_ranks, pid;
    const char *cpu_model, *host, *command; /* "" if it names none */
    const char *job, *family;               /* the two parts of "tally_job", or "" */
    bool is_partial, has_times, has_named_job;
    amount start_ns;                        /* since 1970 */
    double run_ns, cpu_ns, recorded_cpu_ns; /* the last is that of the threads with regions */
    double stray_cpu_ns;                    /* what their workers used outside regions, at least */
    double dropped_entries, dropped_reads;
    int first_thread, thread_end; /* the numbers that it has among its rank's files */

    struct file_event *events;
    struct record *records; /* those of a thread are adjacent */
    struct record *entries; /* single calls, if they were asked for */
    size_t event_count, record_count, entry_count;
    const struct node *metrics;              /* may be NULL */
    const struct tally_selection *selection; /* the figures that its events allow */
    size_t *selected_events;                 /* the file's event for each of the selection's */

    struct obstack *memory;
    char *why_unusable;
};

/* Whatever the result, the file must be freed. The path must last until then. */
bool report_file_read(struct report_file *file, const char *path, bool wants_entries);
void report_file_free(struct report_file *file);

/* The same text for a program and those that it starts, from the file's first line; or NULL. The
 * caller frees it. */
char *report_file_family(const char *path);

/* figures.c */

/* The ranks of a run have the same events and formulas, so each combination is resolved once. */
struct selection_cache {
    struct hash_table requests, selections;
};

/* Sets the selection of a file that was read. False if a formula makes the file unusable. */
bool report_file_resolve(struct report_file *file, struct selection_cache *cache);
void selection_cache_free(struct selection_cache *cache);

/* timeline.c */

/* NULL if there is none with that number. */
const char *series_at(const struct report_file *file, long number);
void series_take(struct series *series, const struct node *document);

/* A stretch of a record's calls. It begins as zeros. */
struct interval {
    double begin_ns, end_ns, calls, time_ns, shortest_ns;
    struct call longest;
    double earlier_calls;
    const char *counts, *rest;
};

/* Steps to the next, or to the first. False after the last, and at one that makes no sense. */
bool next_interval(const struct record *record, struct interval *interval);

/* What each of the file's events counted in it. */
void interval_counts(const struct record *record, const struct interval *interval, double *counts);

#endif
