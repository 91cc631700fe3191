/* The metrics of data/metrics, and users' own; docs/metrics.md has the format. Results are PAPI
 * codes. */
#ifndef TALLY_EVENTS_METRICS_H
#define TALLY_EVENTS_METRICS_H

#include "base/compiler.h"
#include "base/data_file.h"
#include "events/figure.h"

enum {
    MAX_METRIC_EVENTS = 64,
    MAX_METRIC_FIGURES = 64,
    MAX_METRIC_LETS = 64,
    MAX_ALTERNATIVES = 64,
    MAX_METRIC_TEXT = 32768
};

/* In place of an alternative's number: no events, and all the figures that the others share. */
enum { SHARED_PART = -1 };

extern HIDDEN const struct data_file metrics_files[];

/* One metric's lines, with single blanks. The first that is not empty is "metric NAME". */
struct metric_source {
    const char *text; /* NULL for no metric */
    const char *path; /* NULL if it is built in */
    int first_line;   /* the number in that file of the text's first line */
};

struct metric_figure {
    const char *name, *unit, *formula;
    bool is_usual;    /* any report that has its events shows it */
    bool is_estimate; /* its events only stand in for what it names */
    int line;
};

/* One alternative of a metric. The strings lie in its own text, so it cannot be copied. */
struct recipe {
    const char *name, *description, *note, *cpu; /* all but the first may be "" */
    int event_count, figure_count, let_count;
    int line; /* that of its events, or of a mistake */
    const char *events[MAX_METRIC_EVENTS];
    struct metric_figure figures[MAX_METRIC_FIGURES], lets[MAX_METRIC_LETS];
    size_t used;
    char text[MAX_METRIC_TEXT];
};

/* In any letter case. */
bool metric_is_named(struct metric_source metric, const char *name);
struct metric_source metric_built_in(const char *name);

/* Alternatives count from 0. PAPI_ENOEVNT after the last. A mistake's cause has its file and line.
 */
int metric_read(struct metric_source metric, int alternative, struct recipe *recipe);

/* Finds any mistake, in the alternatives for other CPUs too. */
int metric_check(struct metric_source metric, struct recipe *scratch);

/* NULL if the event can be counted, and otherwise the reason, which names the event. */
typedef const char *event_check(const char *name);

/* Reads the first alternative that can be counted here. The name and description are always set. */
int metric_choose(struct metric_source metric, event_check *check, struct recipe *recipe);

#endif
