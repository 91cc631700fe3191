/* The parts of tally diff, which command.c puts together. */
#ifndef TALLY_DIFF_DIFF_H
#define TALLY_DIFF_DIFF_H

#include "utils/tally/hash_table.h"
#include "utils/tally/output/destination.h"
#include "utils/tally/output/table.h"

enum side { BEFORE, AFTER, SIDE_COUNT };
enum input_kind { REGIONS, COUNTS, RECORDING };

struct measurement {
    bool is_there;
    bool is_repeat; /* another row says the same, so text leaves this one out */
    amount value;   /* NaN if it was not counted */
    enum quality quality;
    double error, degrees; /* the standard error and its degrees of freedom; 0 if it is unknown */
};

struct compared_metric {
    const char *key; /* the name in small letters, and with no "perf::" */
    const char *name;
    bool is_time, is_ratio, has_values[SIDE_COUNT];
    amount largest;
};

struct difference {
    const char *place; /* a region's path or a symbol. This and the metric are its key */
    struct compared_metric *metric;
    struct measurement sides[SIDE_COUNT];
    double share;  /* of the run that the place takes, or 1 */
    double weight; /* by which the changes are sorted */
    size_t arrival;
    bool is_over_limit;
};

struct comparison {
    enum input_kind kind;
    const char *paths[SIDE_COUNT], *cpus[SIDE_COUNT]; /* a CPU may be NULL */
    long ranks[SIDE_COUNT];
    bool is_incomplete[SIDE_COUNT];
    const char *program; /* the name of the earlier run's one process region, or NULL */
    struct hash_table names, metrics, changes;
    struct difference **sorted;
    json_t *notes;
};

/* comparison.c */

/* Adds to what the side has there already. */
void add_measurement(struct comparison *comparison, enum side side, const char *place,
                     struct compared_metric *metric, struct measurement measurement, double share);
struct compared_metric *metric_called(struct comparison *comparison, const char *name);
struct compared_metric *find_compared(const struct comparison *comparison, const char *name);

/* Takes over the text. */
void add_note(struct comparison *comparison, char *text);

void comparison_finish(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* After over before, less 1. NaN unless both sides have a value. */
amount relative_change(const struct difference *change);
bool is_noise(const struct difference *change);

/* "new", "gone", "unknown", "same", "noise", "more" or "less". */
const char *verdict_of(const struct difference *change);

/* The loaders exit with EXIT_USAGE on input that cannot be read. */
void load_regions(struct comparison *comparison, enum side side, bool is_flat);
void load_counts(struct comparison *comparison, enum side side, const json_t *document);
void load_recording(struct comparison *comparison, enum side side);

/* output.c prints on stdout. Text shows at most that many changes, and all that are over a limit.
 */
void print_comparison(const struct comparison *comparison, enum report_format format, int top);

#endif
