/* One process's report, Tally's or PAPI's, checked as a whole before any of it is merged. */
#ifndef TALLY_COMMAND_REPORT_FILE_H
#define TALLY_COMMAND_REPORT_FILE_H

#include "derivations.h"

#include <jansson.h>
#include <stdbool.h>

enum { NO_RANK = -1, NO_PARENT = -1, MAX_DEPTH = 4096, MAX_EVENTS = 1024, MAX_FIGURES = 256 };

/* From best to worst. A partial value lacks some of the calls. */
enum quality { EXACT, SCALED, ESTIMATED, PARTIAL, NOT_COUNTED };
extern const char *const quality_names[];

/* Whole numbers are exact up to 2^64, or 2^53 on 32-bit Arm, and sums past that round rather than
 * wrap. */
typedef long double amount;

struct reading {
    amount sum;
    enum quality quality;
    float coverage;
};

/* Some calls of one call path on one thread. */
struct record {
    const char *name;
    long thread;
    long recorder; /* tells threads apart even where the report merges them */
    long parent;   /* an earlier record, or NO_PARENT */
    int depth;
    amount calls, unclosed_calls, time_ns;
    struct reading *readings; /* one for each event */
};

/* Whose events a thread sees. */
enum scope { OWN_THREAD, WHOLE_PROCESS, WHOLE_MACHINE };

struct file_event {
    const char *name;
    bool is_instant, is_real;
    enum quality quality;
    enum scope scope;
    const char *unit; /* NULL for a plain count */
    amount scale;     /* the readings have it applied */
};

struct report_file {
    json_t *document; /* holds the names */
    long rank;
    const char *host; /* "" if it names none */
    struct derivations derivations;
    json_t *metrics; /* in the document; may be NULL */
    struct file_event *events;
    struct record *records; /* those of a thread are adjacent */
    size_t event_count, record_count;
    char *why_unusable;
};

/* Whatever the result, the file must be freed. */
bool report_file_read(struct report_file *file, const char *path);
void report_file_free(struct report_file *file);

#endif
