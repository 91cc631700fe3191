#include "regions/plan.h"

#include "api/api.h"
#include "api/resolver/selection.h"
#include "api/versioned.h"
#include "base/notice.h"
#include "base/text.h"
#include "core/handles.h"
#include "events/event.h"
#include "events/metrics.h"
#include "events/user_events.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LIST_LENGTH = 65536 };

BULKY struct plan plan;

/* The set in which the events are tried while the plan is made. */
struct trial {
    int set;
    bool is_default;
    char name[MAX_EVENT_NAME + 2]; /* the latest one, without its "=instant" or "=delta" */
};

const char *planned_name(int selected)
{
    const struct tally_event *const *events = plan.selection->events;

    for (int i = 0; i < plan.event_count; i++)
        if (events[plan.events[i].selected]->code == events[selected]->code)
            return plan.events[i].name;
    return NULL;
}

struct result planned_scale(int event, long long count, const struct share *shares)
{
    if (!plan.events[event].is_per_core_type)
        return shares->lost ? scale_shares(&(struct share){count, shares->running, shares->lost}, 1)
                            : (struct result){.value = count};
    struct core_type_rule rule = plan.events[event].rule;
    if (rule.chosen && !(rule.chosen & shares_with_time(shares, plan.core_type_count)))
        return RESULT_OF_UNUSED_CORES;
    struct result result = scale_shares_except(shares, plan.core_type_count, rule.lacking);
    long long whole = 0;
    for (int i = 0; i < plan.core_type_count; i++)
        whole = wrapping_sum(whole, shares[i].count);
    if (whole < 0)
        result.value = wrapping_difference(0, result.value);
    result.value = result.missed && whole ? scale_count(count, result.value, llabs(whole)) : count;
    return result;
}

static int create_empty_set(void)
{
    int set = PAPI_NULL, status = api_library_init();

    if (status == PAPI_OK)
        status = PAPI_create_eventset(&set);
    if (status == PAPI_OK && plan.multiplexes)
        PAPI_set_multiplex(set);
    if (status == PAPI_OK) {
        library_lock();
        handle_lookup(set)->options.is_aside = true;
        handle_lookup(set)->options.granularity = plan.counts_process ? PAPI_GRN_PROC : 0;
        handle_lookup(set)->options.inherits = plan.counts_children;
        library_unlock();
    }
    return status == PAPI_OK ? set : status;
}

void plan_widen_scope(int granularity)
{
    int location = granularity >= PAPI_GRN_SYS ? PAPI_LOCATION_UNCORE : TALLY_LOCATION_PROCESS;

    for (int i = 0; i < plan.event_count; i++)
        if (plan.events[i].location == PAPI_LOCATION_CORE)
            plan.events[i].location = location;
}

static BULKY char first_failure[CAUSE_SIZE];
static atomic_bool has_failure;

void plan_note_failure(void)
{
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;

    if (atomic_flag_test_and_set(&is_taken))
        return;
    TEXT_COPY(first_failure, error_noted());
    has_failure = true;
}

const char *plan_first_failure(void)
{
    return has_failure ? first_failure : "";
}

static int is_planned(void *unused, int selected)
{
    (void)unused;
    for (int i = 0; i < plan.event_count; i++)
        if (plan.events[i].selected == selected)
            return true;
    return false;
}

int plan_create_set(void)
{
    struct tally_fill_options options = {
        .size = sizeof options, .flags = TALLY_FILL_NO_MULTIPLEX, .wants = is_planned};
    int set = create_empty_set();
    int status = set < 0 ? set : tally_selection_fill(plan.selection, set, &options);

    if (status != PAPI_OK && set >= 0)
        api_discard_set(set);
    return status == PAPI_OK ? set : status;
}

static bool has_suffix(const char *name, const char *suffix)
{
    const char *equals = strrchr(name, '=');

    return equals && text_equal(equals, suffix);
}

static const char *without_suffix(void *context, const char *name)
{
    struct trial *trial = context;
    bool is_instant = has_suffix(name, "=instant");

    if (!is_instant && !has_suffix(name, "=delta"))
        return name;
    size_t size = (size_t)(strrchr(name, '=') - name) + 1;
    text_copy(trial->name, size < sizeof trial->name ? size : sizeof trial->name, name);
    if (!is_instant || user_event_find(trial->name) || !metric_built_in(trial->name).text)
        return trial->name;
    notice_write((const char *[]){"tally: regions leave out a metric: ", trial->name,
                                  ": only an event can be instant", NULL});
    return NULL;
}

static void leave_out(const struct trial *trial, int selected, int status, const char *cause)
{
    int metric = plan.selection->events[selected]->metric;
    bool could_multiplex = status == PAPI_ECNFLCT && !PAPI_get_multiplex(trial->set);

    if (!trial->is_default)
        notice_write((const char *[]){"tally: regions leave out ",
                                      metric < 0 ? "an event" : "a metric: ",
                                      metric < 0 ? "" : plan.selection->metrics[metric]->name, ": ",
                                      cause, could_multiplex ? " (PAPI_MULTIPLEX=1)" : NULL, NULL});
}

/* A region's value is the difference of two readings, which must mean something. */
static int check_event(int code)
{
    const struct native *native = native_of(code);

    if (plan.event_count == MAX_REGION_EVENTS)
        return FAILF(PAPI_ECOUNT, "regions count at most %d events", MAX_REGION_EVENTS);
    if (native && native_refresh(native) == PAPI_OK && native->event.kind & TALLY_VALUE_IS_POINTER)
        return FAIL(PAPI_EINVAL, "it reads as a pointer, which a report cannot hold");
    return PAPI_OK;
}

static int wants_event(void *context, int selected)
{
    const struct trial *trial = context;
    const struct tally_event *event = plan.selection->events[selected];

    /* Without instructions there is no PMU, and the cycles would be an estimate. */
    if (trial->is_default)
        return event->code != PAPI_TOT_CYC || plan.event_count;
    int status = event->reason || planned_name(selected) ? PAPI_OK : check_event(event->code);
    if (status != PAPI_OK) {
        error_note_formatted("%s: %s", event->symbol, error_noted());
        leave_out(trial, selected, status, error_noted());
    }
    return status == PAPI_OK;
}

static void take_event(void *context, int selected, int position, const char *cause)
{
    const struct trial *trial = context;

    if (position < 0)
        leave_out(trial, selected, position, cause);
    if (position != plan.event_count)
        return;
    const struct definition *definition = &handle_lookup(trial->set)->entries[position].definition;
    struct planned_event *event = &plan.events[plan.event_count++];
    unsigned core_types = definition_core_types(definition);

    event->name = selected_event(plan.selection, selected)->lookup;
    TEXT_COPY(event->units, definition_units(definition));
    event->selected = selected;
    event->component = component_at(event_component(definition->code))->name;
    event->is_instant = has_suffix(plan.selection->events[selected]->name, "=instant");
    event->is_estimate = definition->is_estimate;
    event->is_per_core_type = core_types != 0;
    event->rule = definition_core_type_rule(definition);
    event->location = definition_location(definition);
    event->is_beyond_cpu = event->location != PAPI_LOCATION_CORE;
    event->kind = definition_kind(definition);
    plan.has_instants |= event->is_instant;
    if (core_type_count(core_types) > plan.core_type_count)
        plan.core_type_count = core_type_count(core_types);
}

/* Does nothing once an earlier list has given an event. */
static int try_list(struct trial *trial, const char *list)
{
    bool may_multiplex = !trial->is_default && environment_flag("PAPI_MULTIPLEX", true);
    struct tally_resolve_options resolve = {
        .size = sizeof resolve,
        .flags = may_multiplex || plan.multiplexes ? TALLY_RESOLVE_USUAL : 0,
        .translate = without_suffix,
        .context = trial};
    struct tally_fill_options fill = {.size = sizeof fill,
                                      .flags = may_multiplex ? 0 : TALLY_FILL_NO_MULTIPLEX,
                                      .wants = wants_event,
                                      .placed = take_event,
                                      .context = trial};

    if (plan.event_count)
        return PAPI_OK;
    tally_selection_free(plan.selection);
    int status = tally_resolve(list, &resolve, &plan.selection);
    return status == PAPI_OK ? tally_selection_fill(plan.selection, trial->set, &fill) : status;
}

static int choose_events(int set)
{
    const char *list = getenv("PAPI_EVENTS");
    bool has_list = list && list[strspn(list, EVENT_SEPARATORS)];
    bool is_too_long = has_list && strnlen(list, MAX_LIST_LENGTH) == MAX_LIST_LENGTH;
    struct trial trial = {.set = set};
    int status = has_list && !is_too_long ? try_list(&trial, list) : PAPI_OK;

    if (plan.event_count)
        return PAPI_OK;
    trial.is_default = true;
    try_list(&trial, "PAPI_TOT_INS,PAPI_TOT_CYC");
    /* Software events cost a system call in each read, so they serve only where there is no PMU. */
    try_list(&trial, "perf::TASK-CLOCK,perf::PAGE-FAULTS,perf::CONTEXT-SWITCHES");
    if (status == PAPI_ENOMEM)
        return FAIL(status, "memory ran out, so regions count the default events");
    if (is_too_long)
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

static void read_scope(void)
{
    char buffer[32];
    const char *scope = environment_text("TALLY_REGION_SCOPE", buffer, sizeof buffer);

    plan.counts_process = scope && text_equal(scope, "process");
    plan.counts_children = scope && text_equal(scope, "children");
    if (scope && !plan.counts_process && !plan.counts_children && !text_equal(scope, "thread"))
        notice_write(
            (const char *[]){"tally: TALLY_REGION_SCOPE is thread, process or children, not \"",
                             scope, "\"; regions count their own thread", NULL});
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

void plan_load_components(void)
{
    const int saved_errno = errno;
    const char *list = getenv("PAPI_EVENTS");

    if (user_events_are_named())
        api_library_init();
    if (list && strnlen(list, MAX_LIST_LENGTH) < MAX_LIST_LENGTH)
        selection_load_components(list);
    errno = saved_errno;
}

int plan_make(void)
{
    char threads[16];

    plan.multiplexes = environment_flag("PAPI_MULTIPLEX", false);
    plan.core_type_count = 1;
    plan.prints_report = environment_flag("PAPI_REPORT", false);
    plan.is_verbose = environment_flag("PAPI_HL_VERBOSE", false);
    const char *multiple = environment_text("PAPI_HL_THREAD_MULTIPLE", threads, sizeof threads);
    plan.merges_threads = multiple && strcmp(multiple, "1") != 0;
    read_scope();
    plan.has_checkpoints = environment_flag("TALLY_CHECKPOINTS", true);
    find_parent_folder();

    int set = create_empty_set();
    if (set < 0)
        return FAILF(set, "regions are only timed: %s", error_last_cause());
    int status = choose_events(set);
    plan.multiplexes = PAPI_get_multiplex(set);
    api_discard_set(set);
    for (int i = 0; plan.is_verbose && i < plan.event_count; i++)
        printf("tally: regions count %s\n", plan.events[i].name);
    return status;
}
