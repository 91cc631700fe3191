/* What tally record was asked to sample. */
#include "record.h"

#include "utils/common/heap.h"
#include "utils/common/options.h"
#include "utils/tally/oprofile.h"
#include "utils/tally/perf_events.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

unsigned long long period_argument(const char *what, const char *text)
{
    errno = 0;
    long long period = strtoll(text, NULL, 10);

    if (text[strspn(text, digits)] || errno || period < 1)
        usage_error("%s takes a positive whole number, not '%s'", what, text);
    return (unsigned long long)period;
}

/* The colon before the first field that is all digits, or NULL. */
static char *find_count(char *text)
{
    for (char *colon = strchr(text, ':'); colon; colon = strchr(colon + 1, ':')) {
        size_t length = strspn(colon + 1, digits);
        if (length && (colon[1 + length] == ':' || !colon[1 + length]))
            return colon;
    }
    return NULL;
}

static int domain_field(const char *field, int domain)
{
    if (field && strcmp(field, "0") != 0 && strcmp(field, "1") != 0)
        usage_error("an event's kernel and user fields are 0 or 1, not '%s'", field);
    return field && *field == '0' ? 0 : domain;
}

static void plan_event(struct planned_event *event, char *text)
{
    char *fields = find_count(text);
    const char *mask = NULL;

    if (fields) {
        *fields++ = '\0';
        event->period = period_argument("an event's count", strsep(&fields, ":"));
        mask = strsep(&fields, ":");
        int kernel = domain_field(strsep(&fields, ":"), PAPI_DOM_KERNEL);
        int user = domain_field(strsep(&fields, ":"), PAPI_DOM_USER);
        if (fields)
            usage_error("an event has at most the fields name:count:unitmask:kernel:user");
        if (!kernel && !user)
            usage_error("'%s' leaves out both kernel and user mode", text);
        event->domain = kernel && user ? 0 : kernel | user;
    }
    /* In lower case, some of OProfile's names are the kernel's own. */
    char *name = oprofile_event(text, mask, false);
    int length = snprintf(event->name, sizeof event->name, "%s", name);
    free(name);
    if (!*text || length >= (int)sizeof event->name)
        usage_error("an event's name is empty or too long");
}

/* Commas between the slashes of pmu/term,term/ belong to the name. */
static size_t event_length(const char *list)
{
    size_t length = 0;

    for (bool is_in_terms = false; !strchr(is_in_terms ? "\n" : ",\n", list[length]); length++)
        is_in_terms ^= list[length] == '/';
    return length;
}

void plan_events(struct record_plan *plan, const char *typed, unsigned long long default_period)
{
    char *plain = without_groups(typed);
    const char *list = plain;
    bool has_frequency_term = false;

    do {
        size_t length = event_length(list);
        if (plan->event_count == MAX_RECORDED_EVENTS)
            usage_error("at most %d events can be sampled", MAX_RECORDED_EVENTS);
        char *text = must_have(strndup(list, length));
        struct planned_event *event = &plan->events[plan->event_count++];
        struct event_terms terms = take_terms(text);
        event->period = terms.period      ? period_argument("period=", terms.period)
                        : terms.frequency ? 0
                                          : default_period;
        snprintf(event->label, sizeof event->label, "%s", terms.name ? terms.name : "");
        plan_event(event, terms.event);
        const unsigned frequency =
            (unsigned)number_argument("freq=", terms.frequency, 1, HIGHEST_HZ, 0);
        if (frequency && is_time_event(event)) {
            event->period = 1000000000 / frequency;
        } else if (frequency) {
            if (has_frequency_term && frequency != plan->frequency)
                usage_error("the events that are no clocks must share one frequency");
            plan->frequency = frequency;
            has_frequency_term = true;
        }
        free_terms(&terms);
        free(text);
        list += length;
    } while (*list++);
    free(plain);
}

/* Whatever modifiers follow. */
static bool is_named(const struct planned_event *event, const char *name)
{
    size_t length = strlen(name);

    return strncasecmp(event->name, name, length) == 0 &&
           (!event->name[length] || event->name[length] == ':');
}

bool is_cycles_event(const struct planned_event *event)
{
    return is_named(event, "cycles") || is_named(event, "cpu-cycles") ||
           is_named(event, "perf::cycles") || is_named(event, "PAPI_TOT_CYC");
}

bool is_time_event(const struct planned_event *event)
{
    return is_named(event, "task-clock") || is_named(event, "cpu-clock") ||
           is_named(event, "perf::task-clock") || is_named(event, "perf::cpu-clock");
}
