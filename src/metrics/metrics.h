/*
 * The metrics in data/metrics; docs/metrics.md has the format. Nothing here needs the library to
 * be started, so bin/tally links these objects too. Results are PAPI codes, with a noted cause.
 */
#ifndef TALLY_METRICS_METRICS_H
#define TALLY_METRICS_METRICS_H

#include "base/data_file.h"
#include "metrics/figure.h"

enum { MAX_METRIC_EVENTS = 12, MAX_METRIC_FIGURES = 16, MAX_METRIC_TEXT = 8192 };

/* In place of an alternative's number: no events, and all the figures that the others share. */
enum { SHARED_PART = -1 };

extern const struct data_file metrics_files[];

struct metric_figure {
    const char *name, *unit, *formula;
    bool is_usual; /* any report that has its events shows it */
};

/* One alternative of a metric. The strings lie in its own text, so it cannot be copied. */
struct recipe {
    const char *name, *description, *note, *cpu; /* the last two may be "" */
    int event_count, figure_count;
    const char *events[MAX_METRIC_EVENTS];
    struct metric_figure figures[MAX_METRIC_FIGURES];
    char text[MAX_METRIC_TEXT];
};

/* In any letter case; NULL if there is none. */
const struct data_file *metric_find(const char *name);

/* Alternatives count from 0. PAPI_ENOEVNT after the last. */
int metric_read(const struct data_file *metric, int alternative, struct recipe *recipe);

/* NULL if the event can be counted, and otherwise the reason, which names the event. */
typedef const char *event_objection(const char *name);

/* Reads the first alternative that can be counted here. The name and description are always set. */
int metric_choose(const struct data_file *metric, event_objection *object, struct recipe *recipe);

#endif
