/* The event sets of one run of tally stat. */
#include "stat.h"

#include "base/text.h"
#include "utils/common/heap.h"
#include "utils/common/program.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/target.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NOT_IN_SET = -1 };

/* An event set on one target. Several may add up to one part of the results. */
struct probe {
    int set; /* PAPI_NULL once closed */
    int id;
    size_t part;
    int *positions; /* of each event in the set */
    enum target_kind kind;
    bool is_for_shared; /* it has the events that belong to no one core or socket */
};

static bool may_use_rusage(const struct stat_options *options)
{
    return stat_counts_command(options) && !options->interval_ms && !options->per_thread;
}

/* An event that cannot follow the command may still be among the statistics of wait4. */
static void give_up_on(struct stat_results *results, struct stat_event *event, const char *reason)
{
    event->is_from_rusage = event->statistic && may_use_rusage(results->options);
    if (!event->is_from_rusage) {
        stat_reject_event(event, reason);
        return;
    }
    stat_add_note(results, "what no counter could follow comes from wait4's rusage, which "
                           "covers the command and the children that it waited for");
}

static bool is_wanted(const struct stat_event *event)
{
    return !event->reason && !event->is_from_rusage && !event->is_from_command;
}

/* An event that threads share is counted with the first of them alone. */
static bool is_counted_elsewhere(const struct stat_counters *counters, const struct probe *probe,
                                 const struct stat_event *event)
{
    if (event->selected->location == PAPI_LOCATION_CORE)
        return probe->is_for_shared;
    if (counters->results->options->per_core || counters->results->options->per_socket)
        return !probe->is_for_shared;
    return event->selected->location == PAPI_LOCATION_CPU ? !counters->begins_process
                                                          : probe != counters->probes;
}

/* These two serve the newest probe, while the library fills its set. */
static void note_position(void *context, int event, int position, const char *cause)
{
    struct stat_counters *counters = context;
    struct probe *probe = &counters->probes[counters->probe_count - 1];

    if (position >= 0)
        probe->positions[event] = position;
    else if (probe->kind != ON_THREAD || !thread_has_ended(probe->id))
        give_up_on(counters->results, &counters->results->events[event], cause);
}

static int wants_event(void *context, int index)
{
    const struct stat_counters *counters = context;
    const struct probe *probe = &counters->probes[counters->probe_count - 1];
    const struct stat_event *event = &counters->results->events[index];

    probe->positions[index] = NOT_IN_SET;
    if (!is_wanted(event) || is_counted_elsewhere(counters, probe, event))
        return false;
    /* Presets are often missing, and after a failed add the set opens everything anew. */
    bool asks_first = probe == counters->probes && IS_PRESET(event->selected->code);
    int status = asks_first ? PAPI_query_event(event->selected->code) : PAPI_OK;
    if (status != PAPI_OK)
        note_position(context, index, status, failure_cause(status));
    return status == PAPI_OK;
}

static size_t part_for(struct stat_results *results, int id)
{
    /* The system may give an ended thread's id to another. */
    if (!results->options->per_thread)
        for (size_t i = 0; i < results->part_count; i++)
            if (results->parts[i].id == id)
                return i;
    return stat_add_part(results, id);
}

/* NULL for a thread that has just ended. */
static struct probe *add_probe(struct stat_counters *counters, enum target_kind kind, int id)
{
    struct stat_results *results = counters->results;
    int set = create_set();
    int status = choose_domain(set, results->options->user_only ? PAPI_DOM_USER : PAPI_DOM_ALL);

    if (status == PAPI_OK)
        status = aim_set(set, kind, id);
    if (status == PAPI_OK && counters->cgroup_fd >= 0)
        status = tally_attach_cgroup(set, counters->cgroup_fd);
    if (status != PAPI_OK && kind == ON_THREAD && thread_has_ended(id)) {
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
        .part = part_for(results, results->options->per_thread ? id
                                  : kind == ON_CPU             ? stat_place_of(results->options, id)
                                                               : WHOLE_TARGET),
        .positions = allocate(results->event_count, sizeof *probe->positions),
        .kind = kind,
        .is_for_shared = kind == ON_ALL_CPUS && counters->probe_count > 1,
    };
    struct tally_fill_options fill = {
        .size = sizeof fill, .wants = wants_event, .placed = note_position, .context = counters};
    require(tally_selection_fill(results->selection, set, &fill), "cannot count");
    if (PAPI_num_events(set) == 0)
        PAPI_destroy_eventset(&probe->set);
    counters->begins_process = false;
    return probe;
}

static void add_each_thread(struct stat_counters *counters, pid_t pid)
{
    struct id_list tids = threads_of(pid);

    if (!tids.count)
        err(EXIT_FAILURE, "cannot list the threads of process %d", (int)pid);
    for (size_t i = 0; i < tids.count; i++)
        add_probe(counters, ON_THREAD, tids.each[i]);
    free(tids.each);
    stat_add_note(counters->results,
                  "only the threads that existed at the start are counted, and no children");
}

/* Only events that are not the threads' own still need an event set. */
static void use_rusage(struct stat_counters *counters, pid_t command)
{
    struct stat_results *results = counters->results;

    for (size_t i = 0; i < results->event_count; i++) {
        struct stat_event *event = &results->events[i];

        if (!is_wanted(event) || event->selected->location != PAPI_LOCATION_CORE)
            continue;
        int status = PAPI_query_event(event->selected->code);
        give_up_on(results, event,
                   status == PAPI_OK ? "the timer backend cannot follow a command with this event"
                                     : failure_cause(status));
    }
    add_probe(counters, ON_THREAD, command);
}

static void require_some_event(const struct stat_counters *counters)
{
    const struct stat_results *results = counters->results;

    if (!counters->results->part_count)
        errx(EXIT_FAILURE, "the process has ended");
    for (size_t i = 0; i < results->event_count; i++)
        if (!results->events[i].reason)
            return;
    for (size_t i = 0; i < results->event_count; i++)
        warnx("%s: %s", printable(results->events[i].selected->name),
              printable(results->events[i].reason));
    errx(EXIT_FAILURE, "no event can be counted");
}

static void aim_at_command(struct stat_counters *counters, pid_t command, bool can_inherit)
{
    const struct stat_options *options = counters->results->options;

    if (options->per_thread)
        add_probe(counters, ON_THREAD, command);
    else if (can_inherit)
        add_probe(counters, ON_COMMAND, command);
    else if (may_use_rusage(options))
        use_rusage(counters, command);
    else
        add_each_thread(counters, command);
}

struct stat_counters stat_counters_open(struct stat_results *results, pid_t command)
{
    const struct stat_options *options = results->options;
    const PAPI_component_info_t *backend = require_backend();
    struct stat_counters counters = {.results = results,
                                     .cgroup_fd =
                                         options->cgroup ? open_cgroup(options->cgroup) : -1,
                                     .begins_process = true};
    const bool is_by_place = options->per_core || options->per_socket;

    if (options->cpus.count && !(backend->available_granularities & PAPI_GRN_SYS))
        errx(EXIT_FAILURE, "the %s backend cannot count whole CPUs; see 'tally doctor'",
             backend->name);
    if (options->user_only && strcmp(backend->name, "timer") == 0)
        stat_add_note(results, "the timer backend cannot leave out kernel mode");
    if (!options->user_only && !(backend->available_domains & PAPI_DOM_KERNEL))
        stat_add_note(results, "kernel mode is left out: it needs kernel.perf_event_paranoid "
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
    if (options->all_cpus && !options->per_cpu && !is_by_place)
        add_probe(&counters, ON_ALL_CPUS, WHOLE_TARGET);
    else
        for (size_t i = 0; i < options->cpus.count; i++)
            add_probe(&counters, ON_CPU, options->cpus.each[i]);
    if (is_by_place)
        add_probe(&counters, ON_ALL_CPUS, WHOLE_TARGET);
    require_some_event(&counters);
    return counters;
}

static void name_thread(struct stat_results *results, const struct probe *probe)
{
    char *name = results->options->per_thread ? task_file(probe->id, "comm") : NULL;

    if (name)
        TEXT_COPY(results->parts[probe->part].name, name);
    free(name);
}

static void start_probe(struct stat_results *results, const struct probe *probe)
{
    if (probe->set == PAPI_NULL)
        return;
    name_thread(results, probe);
    require(PAPI_start(probe->set), "cannot start counting");
}

void stat_counters_start(struct stat_counters *counters)
{
    for (size_t i = 0; i < counters->probe_count; i++)
        start_probe(counters->results, &counters->probes[i]);
}

static const char *why_not_counted(const struct stat_event *event, const struct probe *probe)
{
    if (event->selected->location == PAPI_LOCATION_CPU)
        return "a process's I/O statistics go when its parent has waited for it; -I keeps those of "
               "the intervals before";
    if (text_after(event->selected->name, "cpu_") && strchr(event->selected->name, '/'))
        return "an event of one kind of core is counted only while the target runs on that kind, "
               "and has a counter there";
    if (text_after(event->selected->name, "infiniband:::"))
        return "a port's counter stands at its highest value, and must be reset";
    if (probe->kind == ON_THREAD && strcmp(require_backend()->name, "timer") == 0)
        return "the timer backend cannot read a thread that has ended";
    return PAPI_get_multiplex(probe->set)
               ? "the events took turns on the counters, and some had none; measure for longer"
               : "an event never had a counter: other programs hold them, or the kind of core that "
                 "the target ran on lacks it";
}

/* Whether the event is of a kind of core that this CPU is not, but another of the list is. */
static bool is_for_other_cpus(const char *name, int cpu, const struct id_list *cpus)
{
    char *path = formatted(PMU_FOLDER "/%.*s/cpus", (int)strcspn(name, "/"), name);
    struct id_list own = machine_cpu_list(path);
    bool has_other = false;

    for (size_t i = 0; !id_list_has(&own, cpu) && i < cpus->count; i++)
        has_other |= id_list_has(&own, cpus->each[i]);
    free(own.each);
    free(path);
    return has_other;
}

static void explain_gap(struct stat_results *results, const char *cause)
{
    stat_add_note(results, cause);
    if (!results->first_gap)
        results->first_gap = formatted("%s", cause);
}

static void read_probe(struct stat_results *results, struct probe *probe)
{
    if (probe->set == PAPI_NULL)
        return;
    size_t count = results->event_count;
    long long *values = allocate(count, sizeof *values);
    enum tally_quality *qualities = allocate(count, sizeof *qualities);
    double *coverage = allocate(count, sizeof *coverage);

    for (size_t i = 0; i < count; i++)
        qualities[i] = TALLY_NOT_COUNTED;
    int status = tally_accum(probe->set, values, qualities, coverage);
    if (status != PAPI_OK)
        explain_gap(results, failure_cause(status));
    for (size_t i = 0; i < count; i++) {
        int at = probe->positions[i];

        if (at == NOT_IN_SET)
            continue;
        if (qualities[at] == TALLY_NOT_COUNTED && probe->kind == ON_CPU &&
            !results->options->per_cpu &&
            is_for_other_cpus(results->events[i].selected->name, probe->id,
                              &results->options->cpus))
            continue;
        if (qualities[at] == TALLY_NOT_COUNTED && status == PAPI_OK)
            explain_gap(results, why_not_counted(&results->events[i], probe));
        stat_add_count(results, probe->part, i, values[at], qualities[at], coverage[at]);
    }
    name_thread(results, probe);
    free(values);
    free(qualities);
    free(coverage);
}

void stat_counters_read(struct stat_counters *counters)
{
    for (size_t i = 0; i < counters->probe_count; i++)
        read_probe(counters->results, &counters->probes[i]);
}

static long long nanoseconds_in(struct timeval time)
{
    return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

void stat_add_rusage(struct stat_results *results, const struct rusage *usage)
{
    const long long statistics[] = {
        [CPU_NS] = nanoseconds_in(usage->ru_utime) + nanoseconds_in(usage->ru_stime),
        [FAULTS] = usage->ru_minflt + usage->ru_majflt,
        [MINOR_FAULTS] = usage->ru_minflt,
        [MAJOR_FAULTS] = usage->ru_majflt,
        [SWITCHES] = usage->ru_nvcsw + usage->ru_nivcsw,
    };

    results->cpu_ns[0].values[results->elapsed_ns.count] = nanoseconds_in(usage->ru_utime);
    results->cpu_ns[1].values[results->elapsed_ns.count] = nanoseconds_in(usage->ru_stime);
    for (size_t i = 0; i < results->event_count; i++)
        if (results->events[i].is_from_rusage)
            stat_add_count(results, 0, i, statistics[results->events[i].statistic], TALLY_EXACT, 1);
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
    }
    free(counters->probes);
    if (counters->cgroup_fd >= 0)
        close(counters->cgroup_fd);
}

static struct probe *probe_of_thread(const struct stat_counters *counters, pid_t tid)
{
    for (size_t i = counters->probe_count; i-- > 0;)
        if (counters->probes[i].id == tid && counters->probes[i].set != PAPI_NULL)
            return &counters->probes[i];
    return NULL;
}

void stat_counters_add_thread(struct stat_counters *counters, pid_t tid)
{
    const struct probe *probe =
        probe_of_thread(counters, tid) ? NULL : add_probe(counters, ON_THREAD, tid);

    if (probe)
        start_probe(counters->results, probe);
}

void stat_counters_end_thread(struct stat_counters *counters, pid_t tid)
{
    struct probe *probe = probe_of_thread(counters, tid);

    if (!probe)
        return;
    read_probe(counters->results, probe);
    close_probe(probe);
}
