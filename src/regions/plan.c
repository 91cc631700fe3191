#include "regions/plan.h"

#include "api/api.h"
#include "api/versioned.h"
#include "base/notice.h"
#include "base/text.h"
#include "core/members.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LIST_LENGTH = 65536 };

struct plan plan;

static int create_empty_set(void)
{
    int set = PAPI_NULL, status = api_library_init();

    if (status == PAPI_OK)
        status = PAPI_create_eventset(&set);
    if (status == PAPI_OK && plan.multiplexes)
        PAPI_set_multiplex(set);
    return status == PAPI_OK ? set : status;
}

int plan_create_set(void)
{
    int set = create_empty_set(), status = set < 0 ? set : PAPI_OK;

    for (int i = 0; i < plan.event_count && status == PAPI_OK; i++)
        status = PAPI_add_named_event(set, plan.events[i].name);
    if (status != PAPI_OK && set >= 0)
        api_discard_set(set);
    return status == PAPI_OK ? set : status;
}

/* An event that is named twice is counted once. */
static int try_event(int handle, const char *name, bool is_instant)
{
    struct eventset *set;
    int code, status = api_begin_change(handle, &set);

    if (status == PAPI_OK)
        status = event_find(name, &code);
    if (status == PAPI_OK && members_find(set, code) < 0) {
        struct planned_event *event = &plan.events[plan.event_count];
        if (plan.event_count == MAX_REGION_EVENTS)
            status =
                FAILF(PAPI_ECOUNT, "%s: regions count at most %d events", name, MAX_REGION_EVENTS);
        else if (!(event->name = strdup(event_name(code))))
            status = FAIL_NO_MEMORY();
        else if ((status = members_add(set, code)) != PAPI_OK)
            free(event->name);
        if (status == PAPI_OK) {
            event->component = component_at(event_component(code))->name;
            event->is_estimate = set->entries[plan.event_count++].definition.is_estimate;
            event->is_instant = is_instant;
            plan.has_instants |= is_instant;
        }
    }
    if (set)
        eventset_end_change(set);
    library_unlock();
    return status;
}

/* Cuts "=instant" or "=delta" off the name, and says whether it was the first. */
static bool take_kind(char *name)
{
    char *equals = strrchr(name, '=');
    bool is_instant = equals && text_equal(equals + 1, "instant");

    if (is_instant || (equals && text_equal(equals + 1, "delta")))
        *equals = '\0';
    return is_instant;
}

static void add_listed_events(int set, char *list)
{
    for (char *name; (name = text_next_event(&list));) {
        bool is_instant = take_kind(name);
        int status = try_event(set, name, is_instant);
        if (status != PAPI_OK)
            notice_write((const char *[]){"tally: regions leave out an event: ", error_noted(),
                                          status == PAPI_ECNFLCT ? " (PAPI_MULTIPLEX=1)" : NULL,
                                          NULL});
    }
}

/* Software events would cost a system call in each read, so they serve only where there is no PMU.
 */
static void add_default_events(int set)
{
    if (try_event(set, "PAPI_TOT_INS", false) == PAPI_OK) {
        try_event(set, "PAPI_TOT_CYC", false);
        return;
    }
    try_event(set, "perf::TASK-CLOCK", false);
    try_event(set, "perf::PAGE-FAULTS", false);
    try_event(set, "perf::CONTEXT-SWITCHES", false);
}

static int choose_events(int set)
{
    const char *text = getenv("PAPI_EVENTS");
    bool has_list = text && text[strspn(text, EVENT_SEPARATORS)];
    char *list = has_list && strnlen(text, MAX_LIST_LENGTH) < MAX_LIST_LENGTH ? strdup(text) : NULL;

    if (list)
        add_listed_events(set, list);
    free(list);
    if (plan.event_count)
        return PAPI_OK;
    add_default_events(set);
    if (has_list && !list)
        return FAILF(
            PAPI_EINVAL,
            "PAPI_EVENTS may have at most %d characters, so regions count the default events",
            MAX_LIST_LENGTH - 1);
    if (!plan.event_count)
        return FAILF(PAPI_EINVAL, "regions are only timed, since no event can be counted: %s",
                     error_noted());
    return has_list
               ? FAIL(PAPI_EINVAL,
                      "no event in PAPI_EVENTS can be counted, so regions count the default ones")
               : PAPI_OK;
}

static long find_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "ALPS_APP_PE", "PMI_RANK",
                                            "PMIX_RANK", "SLURM_PROCID"};
    char buffer[16], *end;

    for (int i = 0; i < LENGTH_OF(variables); i++) {
        const char *text = environment_text(variables[i], buffer, sizeof buffer);
        long rank = text ? strtol(text, &end, 10) : -1;
        if (rank >= 0 && !*end)
            return rank;
    }
    return -1;
}

/* Made absolute now, since the program may change its folder before it exits. */
static void find_parent_folder(void)
{
    char chosen[PATH_MAX], current[PATH_MAX];
    const char *folder = environment_text("PAPI_OUTPUT_DIRECTORY", chosen, sizeof chosen);
    const char *base =
        (folder && *folder == '/') || !getcwd(current, sizeof current) ? NULL : current;

    if (base && folder &&
        snprintf(plan.parent, sizeof plan.parent, "%s/%s", base, folder) < (int)sizeof plan.parent)
        return;
    TEXT_COPY(plan.parent, folder ? folder : base ? base : ".");
}

int plan_make(void)
{
    char threads[16];

    plan.multiplexes = environment_flag("PAPI_MULTIPLEX", false);
    plan.prints_report = environment_flag("PAPI_REPORT", false);
    plan.is_verbose = environment_flag("PAPI_HL_VERBOSE", false);
    const char *multiple = environment_text("PAPI_HL_THREAD_MULTIPLE", threads, sizeof threads);
    plan.merges_threads = multiple && strcmp(multiple, "1") != 0;
    plan.rank = find_rank();
    find_parent_folder();

    int set = create_empty_set();
    if (set < 0)
        return FAILF(set, "regions are only timed: %s", error_last_cause());
    int status = choose_events(set);
    api_discard_set(set);
    for (int i = 0; plan.is_verbose && i < plan.event_count; i++)
        printf("tally: regions count %s\n", plan.events[i].name);
    return status;
}
