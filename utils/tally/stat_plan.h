/* What tally stat was asked to count, and the figures that follow from it. */
#ifndef TALLY_COMMAND_STAT_PLAN_H
#define TALLY_COMMAND_STAT_PLAN_H

#include "metrics/figure.h"
#include "platform/task_usage.h"
#include "stat_options.h"

enum { NO_USAGE_KIND = -1, OPERAND_IS_TIME = -1 };

struct stat_event {
    char *name;   /* as typed */
    char *reason; /* why it cannot be counted; NULL if it can */
    int code;     /* PAPI_NULL if the name is unknown */
    double scale;
    char *unit;
    int usage_kind; /* the scheduler's statistic that says the same */
    int location;   /* PAPI_LOCATION_... */
    bool is_from_rusage, is_from_command, is_instant;
};

struct stat_figure {
    char *name, *unit;
    struct figure_formula formula;
    int events[MAX_FIGURE_OPERANDS]; /* for each operand */
};

struct stat_plan {
    struct stat_event *events;
    struct stat_figure *figures;
    char **notes;
    size_t event_count, figure_count, note_count;
};

/* The library must have been started. Uses up the options' lists. */
struct stat_plan stat_make_plan(struct stat_options *options);

/* Marks the event as one that cannot be counted. */
void stat_reject_event(struct stat_event *event, const char *reason);

/* Something that the reader of the results must know. Each is kept once. */
void stat_add_note(struct stat_plan *plan, const char *note);

#endif
