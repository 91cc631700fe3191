/* The ways to print a profile. */
#ifndef TALLY_COMMAND_PROFILE_FORMATS_H
#define TALLY_COMMAND_PROFILE_FORMATS_H

#include "profile_views.h"

#include <jansson.h>

struct profile_report {
    const struct event_profile *event;
    json_t *summary;
    struct view view;
};

static inline double percent_of(const struct profile_report *report, uint64_t weight)
{
    return weight ? 100.0 * (double)weight / (double)report->event->all.weight : 0;
}

/* Prints each of the summary's notes after the lead. */
void print_profile_notes(const struct profile_report *report, FILE *stream, const char *lead);

void print_profile_as_text(const struct profile_report *report);
void print_profile_as_csv(const struct profile_report *report);
void print_profile_as_json(const struct profile_report *report);

/* These show the stacks, whatever the view. */
void print_profile_as_folded(const struct profile_report *report);
void print_profile_as_html(const struct profile_report *report);

#endif
