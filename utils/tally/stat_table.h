/* The results of tally stat: for each thread or CPU, or for the whole, each event's counts. */
#ifndef TALLY_COMMAND_STAT_TABLE_H
#define TALLY_COMMAND_STAT_TABLE_H

#include "../common/samples.h"
#include "stat_plan.h"

#include <tally.h>

enum { WHOLE = -1, THREAD_NAME_SIZE = 64 };

struct stat_cell {
    long long *counts; /* one for each run */
    double *reals;     /* the same, once a value was no whole number; else NULL */
    int readings, uncounted_readings;
    enum tally_quality worst;
    double coverage_sum;
};

struct stat_part {
    int id; /* a thread, a CPU or WHOLE */
    char name[THREAD_NAME_SIZE];
    struct stat_cell *cells; /* one for each event */
};

struct stat_table {
    const struct stat_options *options;
    struct stat_plan *plan;
    struct stat_part *parts;
    size_t part_count;
    struct samples elapsed_ns; /* its count is that of the finished runs */
    long long interval_end_ns; /* since the start */
};

/* One line of the results: an event or a figure. */
struct stat_row {
    const struct stat_part *part;
    const char *name, *unit;
    const char *reason; /* NULL unless it is unavailable */
    bool is_figure, has_value, is_whole_number, is_real, is_instant;
    enum tally_quality quality;
    double coverage;
    double value, deviation, min, max; /* in the unit; figures have only the first */
    long long count;                   /* the value, if it is a whole number */
};

/* Returns the part's index. */
size_t stat_table_add_part(struct stat_table *table, int id);

/* Adds to the run in progress. */
void stat_table_add(struct stat_table *table, size_t part, size_t event, long long count,
                    enum tally_quality quality, double coverage);

/* The whole of the run in progress, in the first part. */
void stat_table_add_real(struct stat_table *table, size_t event, double value);

/* Empties the table for the next interval. */
void stat_table_clear(struct stat_table *table);

/* The caller frees them. */
struct stat_row *stat_table_rows(const struct stat_table *table, size_t *count);

#endif
