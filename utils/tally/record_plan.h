/* What tally record was asked to sample. */
#ifndef TALLY_COMMAND_RECORD_PLAN_H
#define TALLY_COMMAND_RECORD_PLAN_H

#include <papi.h>
#include <stdbool.h>
#include <sys/types.h>

enum { MAX_RECORDED_EVENTS = 24, DEFAULT_RECORD_HZ = 1000 };

struct planned_event {
    char name[PAPI_HUGE_STR_LEN];
    unsigned long long period; /* 0 to go by the frequency */
    int domain;                /* 0 for all that the user may see */
};

struct record_plan {
    struct planned_event events[MAX_RECORDED_EVENTS];
    int event_count;
    unsigned frequency, buffer_pages;
    bool wants_chains, wants_all_cpus;
    pid_t pid;        /* the process to sample, unless all CPUs are */
    bool awaits_exec; /* it is the command, which has not begun */
};

/*
 * Takes names, or OProfile's name:count:unitmask:kernel:user, between commas or newlines. Exits on
 * a mistake.
 */
void plan_events(struct record_plan *plan, const char *list, unsigned long long default_period);

/* Exits unless the text is a period; `what` names it in the message. */
unsigned long long period_argument(const char *what, const char *text);

/* Whether a clock can stand in for the event, and whether it is one. */
bool is_cycles_event(const struct planned_event *event);
bool is_time_event(const struct planned_event *event);

#endif
