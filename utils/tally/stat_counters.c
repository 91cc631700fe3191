#include "stat_counters.h"

#include "../common/heap.h"
#include "../common/program.h"
#include "base/error.h"
#include "platform/files.h"
#include "platform/tasks.h"
#include "printable.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum probe_kind { ON_THREAD, ON_COMMAND, ON_PROCESS, ON_CPU, ON_ALL_CPUS };
enum { NOT_IN_SET = -1 };

/* An event set on one target. Several may add up to one part of the table. */
struct probe {
    int set; /* PAPI_NULL once closed */
    int id;
    size_t part;
    int *positions;      /* of each event in the set */
    long long *previous; /* the last reading that was counted */
    bool *had_gap;
};

static int aim(int set, enum probe_kind kind, int id, int levels)
{
    PAPI_option_t inherit = {.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}};
    PAPI_option_t cpu = {.cpu = {.eventset = set, .cpu_num = (unsigned)id}};
    PAPI_option_t domain = {.domain = {.eventset = set, .domain = levels}};
    PAPI_option_t spread = {
        .granularity = {.eventset = set,
                        .granularity = kind == ON_PROCESS ? PAPI_GRN_PROC : PAPI_GRN_SYS_CPU}};
    int status = PAPI_set_opt(PAPI_DOMAIN, &domain);

    if (status == PAPI_OK && kind != ON_ALL_CPUS)
        status = kind == ON_CPU ? PAPI_set_opt(PAPI_CPU_ATTACH, &cpu)
                                : PAPI_attach(set, (unsigned long)id);
    if (status == PAPI_OK && (kind == ON_PROCESS || kind == ON_ALL_CPUS))
        status = PAPI_set_opt(PAPI_GRANUL, &spread);
    if (status == PAPI_OK && (kind == ON_PROCESS || kind == ON_COMMAND))
        status = PAPI_set_opt(PAPI_INHERIT, &inherit);
    return status;
}

static int add_taking_turns_if_need_be(int set, int code)
{
    int status = PAPI_add_event(set, code);

    if ((status == PAPI_ECNFLCT || status == PAPI_ECOUNT) && !PAPI_get_multiplex(set) &&
        PAPI_set_multiplex(set) == PAPI_OK)
        status = PAPI_add_event(set, code);
    return status;
}

static bool may_use_rusage(const struct stat_options *options)
{
    return stat_counts_command(options) && !options->interval_ms && !options->per_thread;
}

/* An event that cannot follow the command may still be among the statistics of wait4. */
static void give_up_on(struct stat_table *table, struct stat_event *event, const char *reason)
{
    event->is_from_rusage = event->usage_kind != NO_USAGE_KIND && may_use_rusage(table->options);
    if (!event->is_from_rusage) {
        stat_reject_event(event, reason);
        return;
    }
    stat_add_note(table->plan, "what no counter could follow comes from wait4's rusage, which "
                               "covers the command and the children that it waited for");
}

static bool is_wanted(const struct stat_event *event)
{
    return !event->reason && !event->is_from_rusage && !event->is_from_command;
}

static bool has_ended(pid_t tid)
{
    char path[32], text[4096];

    snprintf(path, sizeof path, "/proc/%d/status", (int)tid);
    if (!file_read(path, text, sizeof text))
        return true;
    const char *state = file_field(text, "State");
    return state && (*state == 'Z' || *state == 'X');
}

/* An event that threads share is counted with the first of them alone. */
static bool is_counted_elsewhere(const struct stat_counters *counters, const struct probe *probe,
                                 const struct stat_event *event)
{
    if (event->location == PAPI_LOCATION_CORE)
        return false;
    return event->location == PAPI_LOCATION_CPU ? !counters->begins_process
                                                : probe != counters->probes;
}

static void fill(struct stat_counters *counters, struct probe *probe, enum probe_kind kind)
{
    struct stat_plan *plan = counters->table->plan;
    int size = 0;

    for (size_t i = 0; i < plan->event_count; i++) {
        struct stat_event *event = &plan->events[i];

        probe->positions[i] = NOT_IN_SET;
        if (!is_wanted(event) || is_counted_elsewhere(counters, probe, event))
            continue;
        for (size_t twin = 0; twin < i; twin++)
            if (plan->events[twin].code == event->code)
                probe->positions[i] = probe->positions[twin];
        if (probe->positions[i] != NOT_IN_SET)
            continue;
        /* Presets are often missing, and after a failed add the set opens everything anew. */
        bool asks_first = probe == counters->probes && IS_PRESET(event->code);
        int status = asks_first ? PAPI_query_event(event->code) : PAPI_OK;
        if (status == PAPI_OK)
            status = add_taking_turns_if_need_be(probe->set, event->code);
        if (status == PAPI_OK)
            probe->positions[i] = size++;
        else if (kind != ON_THREAD || !has_ended(probe->id))
            give_up_on(counters->table, event, failure_cause(status));
    }
    if (!size)
        PAPI_destroy_eventset(&probe->set);
}

static size_t part_for(struct stat_table *table, int id)
{
    /* The system may give an ended thread's id to another. */
    if (!table->options->per_thread)
        for (size_t i = 0; i < table->part_count; i++)
            if (table->parts[i].id == id)
                return i;
    return stat_table_add_part(table, id);
}

/* NULL for a thread that has just ended. */
static struct probe *add_probe(struct stat_counters *counters, enum probe_kind kind, int id)
{
    struct stat_table *table = counters->table;
    int set = create_set();
    int status = aim(set, kind, id, table->options->user_only ? PAPI_DOM_USER : PAPI_DOM_ALL);

    if (status != PAPI_OK && kind == ON_THREAD && has_ended(id)) {
        PAPI_destroy_eventset(&set);
        return NULL;
    }
    require(status, "cannot count");
    counters->probes =
        room_for_next(counters->probes, counters->probe_count, sizeof *counters->probes);
    struct probe *probe = &counters->probes[counters->probe_count++];

    *probe = (struct probe){
        .set = set,
        .id = id,
        .part = part_for(table, table->options->per_thread || table->options->per_cpu ? id : WHOLE),
        .positions = allocate(table->plan->event_count, sizeof *probe->positions),
        .previous = allocate(table->plan->event_count, sizeof *probe->previous),
        .had_gap = allocate(table->plan->event_count, sizeof *probe->had_gap),
    };
    fill(counters, probe, kind);
    counters->begins_process = false;
    return probe;
}

static void add_each_thread(struct stat_counters *counters, pid_t pid)
{
    struct number_list tids = {0};

    if (tasks_list_threads(pid, &tids) != PAPI_OK)
        errx(EXIT_FAILURE, "cannot count process %d: %s", (int)pid, error_noted());
    for (int i = 0; i < tids.count; i++)
        add_probe(counters, ON_THREAD, tids.each[i]);
    free(tids.each);
    stat_add_note(counters->table->plan,
                  "only the threads that existed at the start are counted, and no children");
}

/* Only events that are not the threads' own still need an event set. */
static void use_rusage(struct stat_counters *counters, pid_t command)
{
    struct stat_table *table = counters->table;

    for (size_t i = 0; i < table->plan->event_count; i++) {
        struct stat_event *event = &table->plan->events[i];

        if (!is_wanted(event) || event->location != PAPI_LOCATION_CORE)
            continue;
        int status = PAPI_query_event(event->code);
        give_up_on(table, event,
                   status == PAPI_OK ? "the timer backend cannot follow a command with this event"
                                     : failure_cause(status));
    }
    add_probe(counters, ON_THREAD, command);
}

static void require_some_event(const struct stat_counters *counters)
{
    const struct stat_plan *plan = counters->table->plan;

    if (!counters->table->part_count)
        errx(EXIT_FAILURE, "the process has ended");
    for (size_t i = 0; i < plan->event_count; i++)
        if (!plan->events[i].reason)
            return;
    for (size_t i = 0; i < plan->event_count; i++)
        warnx("%s: %s", printable(plan->events[i].name), printable(plan->events[i].reason));
    errx(EXIT_FAILURE, "no event can be counted");
}

static void aim_at_command(struct stat_counters *counters, pid_t command, bool can_inherit)
{
    const struct stat_options *options = counters->table->options;

    if (options->per_thread)
        add_probe(counters, ON_THREAD, command);
    else if (can_inherit)
        add_probe(counters, ON_COMMAND, command);
    else if (may_use_rusage(options))
        use_rusage(counters, command);
    else
        add_each_thread(counters, command);
}

struct stat_counters stat_counters_open(struct stat_table *table, pid_t command)
{
    const struct stat_options *options = table->options;
    const PAPI_component_info_t *backend = require_backend();
    struct stat_counters counters = {.table = table, .begins_process = true};

    if (options->cpus.count && !(backend->available_granularities & PAPI_GRN_SYS))
        errx(EXIT_FAILURE, "the %s backend cannot count whole CPUs; see 'tally doctor'",
             backend->name);
    if (options->user_only && strcmp(backend->name, "timer") == 0)
        stat_add_note(table->plan, "the timer backend cannot leave out kernel mode");
    if (!options->user_only && !(backend->available_domains & PAPI_DOM_KERNEL))
        stat_add_note(table->plan, "kernel mode is left out: it needs kernel.perf_event_paranoid "
                                   "1 or less, or CAP_PERFMON");
    if (stat_counts_command(options))
        aim_at_command(&counters, command, backend->inherit);
    for (size_t i = 0; i < options->pids.count; i++) {
        counters.begins_process = true;
        if (backend->inherit && !options->per_thread)
            add_probe(&counters, ON_PROCESS, options->pids.each[i]);
        else
            add_each_thread(&counters, options->pids.each[i]);
    }
    if (options->all_cpus && !options->per_cpu)
        add_probe(&counters, ON_ALL_CPUS, WHOLE);
    else
        for (size_t i = 0; i < options->cpus.count; i++)
            add_probe(&counters, ON_CPU, options->cpus.each[i]);
    require_some_event(&counters);
    return counters;
}

static void name_thread(struct stat_table *table, const struct probe *probe)
{
    char path[32], name[THREAD_NAME_SIZE];

    snprintf(path, sizeof path, "/proc/%d/comm", probe->id);
    if (!table->options->per_thread || !file_read(path, name, sizeof name) || !*name)
        return;
    name[strlen(name) - 1] = '\0'; /* the line's end */
    memcpy(table->parts[probe->part].name, name, sizeof name);
}

static void start_probe(struct stat_table *table, const struct probe *probe)
{
    if (probe->set == PAPI_NULL)
        return;
    name_thread(table, probe);
    require(PAPI_start(probe->set), "cannot start counting");
}

void stat_counters_start(struct stat_counters *counters)
{
    for (size_t i = 0; i < counters->probe_count; i++)
        start_probe(counters->table, &counters->probes[i]);
}

static void read_probe(struct stat_table *table, struct probe *probe)
{
    if (probe->set == PAPI_NULL)
        return;
    size_t count = table->plan->event_count;
    long long *values = allocate(count, sizeof *values);
    enum tally_quality *qualities = allocate(count, sizeof *qualities);
    double *coverage = allocate(count, sizeof *coverage);

    for (size_t i = 0; i < count; i++)
        qualities[i] = TALLY_NOT_COUNTED;
    int status = tally_read(probe->set, values, qualities, coverage);
    if (status != PAPI_OK)
        stat_add_note(table->plan, failure_cause(status));
    for (size_t i = 0; i < count; i++) {
        int at = probe->positions[i];

        if (at == NOT_IN_SET)
            continue;
        /* After a gap, the difference covers more than this interval. */
        bool is_counted = qualities[at] != TALLY_NOT_COUNTED;
        if (!is_counted && status == PAPI_OK &&
            table->plan->events[i].location == PAPI_LOCATION_CPU)
            stat_add_note(table->plan, "a process's I/O statistics go when its parent has waited "
                                       "for it; -I keeps those of the intervals before");
        stat_table_add(table, probe->part, i, is_counted ? values[at] - probe->previous[at] : 0,
                       is_counted && probe->had_gap[at] ? TALLY_ESTIMATED : qualities[at],
                       coverage[at]);
    }
    /* Differences lose nothing, but events that take turns need each interval scaled by itself. */
    bool resets = PAPI_get_multiplex(probe->set);
    if (resets)
        PAPI_reset(probe->set);
    for (size_t at = 0; !resets && at < count; at++) {
        probe->had_gap[at] = qualities[at] == TALLY_NOT_COUNTED;
        if (!probe->had_gap[at])
            probe->previous[at] = values[at];
    }
    name_thread(table, probe);
    free(values);
    free(qualities);
    free(coverage);
}

void stat_counters_read(struct stat_counters *counters)
{
    for (size_t i = 0; i < counters->probe_count; i++)
        read_probe(counters->table, &counters->probes[i]);
}

static long long nanoseconds_in(struct timeval time)
{
    return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

void stat_add_rusage(struct stat_table *table, const struct rusage *usage)
{
    const struct stat_plan *plan = table->plan;
    const long long statistics[USAGE_KINDS] = {
        [USAGE_CPU_NS] = nanoseconds_in(usage->ru_utime) + nanoseconds_in(usage->ru_stime),
        [USAGE_FAULTS] = usage->ru_minflt + usage->ru_majflt,
        [USAGE_MINOR_FAULTS] = usage->ru_minflt,
        [USAGE_MAJOR_FAULTS] = usage->ru_majflt,
        [USAGE_SWITCHES] = usage->ru_nvcsw + usage->ru_nivcsw,
    };

    for (size_t i = 0; i < plan->event_count; i++)
        if (plan->events[i].is_from_rusage)
            stat_table_add(table, 0, i, statistics[plan->events[i].usage_kind], TALLY_EXACT, 1);
}

static void close_probe(struct probe *probe)
{
    if (probe->set == PAPI_NULL)
        return;
    PAPI_stop(probe->set, NULL);
    discard_set(&probe->set);
}

void stat_counters_close(struct stat_counters *counters)
{
    for (size_t i = 0; i < counters->probe_count; i++) {
        close_probe(&counters->probes[i]);
        free(counters->probes[i].positions);
        free(counters->probes[i].previous);
        free(counters->probes[i].had_gap);
    }
    free(counters->probes);
}

static struct probe *probe_of_thread(const struct stat_counters *counters, pid_t tid)
{
    for (size_t i = counters->probe_count; i-- > 0;)
        if (counters->probes[i].id == tid && counters->probes[i].set != PAPI_NULL)
            return &counters->probes[i];
    return NULL;
}

void stat_counters_greet_thread(struct stat_counters *counters, pid_t tid)
{
    const struct probe *probe =
        probe_of_thread(counters, tid) ? NULL : add_probe(counters, ON_THREAD, tid);

    if (probe)
        start_probe(counters->table, probe);
}

void stat_counters_retire_thread(struct stat_counters *counters, pid_t tid)
{
    struct probe *probe = probe_of_thread(counters, tid);

    if (!probe)
        return;
    read_probe(counters->table, probe);
    close_probe(probe);
}
