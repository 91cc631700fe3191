/* The parts of tally stat, which command.c puts together. */
#ifndef TALLY_STAT_STAT_H
#define TALLY_STAT_STAT_H

#include "utils/common/samples.h"
#include "utils/tally/output/table.h"
#include "utils/tally/proc.h"

#include <limits.h>
#include <sys/resource.h>
#include <tally.h>

/* options.c */
/* perf's events that are no counters. */
enum { DURATION_TIME, USER_TIME, SYSTEM_TIME, TIME_EVENT_COUNT };
extern const char *const time_event_names[TIME_EVENT_COUNT];

struct stat_options {
    char **command;         /* NULL if there is none */
    char *events, *metrics; /* lists; each may be NULL */
    struct id_list pids, cpus;
    bool user_only, all_cpus, per_thread, per_cpu, per_core, per_socket;
    bool csv, json, appends, shows_stamps;
    bool wants_time[TIME_EVENT_COUNT], wants_only_times;
    int interval_ms, interval_limit; /* 0 for none */
    int repeats;
    const char *output, *separator, *cgroup; /* each may be NULL */
    int log_fd;
};

/* Exits on a mistake. */
struct stat_options stat_parse_options(int argc, char **argv);

/* Whether the command is what is counted. Otherwise it only says for how long. */
static inline bool stat_counts_command(const struct stat_options *options)
{
    return !options->pids.count && !options->cpus.count;
}

/* names.c */

/* The events and metrics of the options, or else the default events. Exits on a mistake. */
struct tally_selection *stat_resolve(const struct stat_options *options);

/* Moves perf's time events from the list of events to wants_time. */
void stat_take_time_events(struct stat_options *options);

/* places.c */

/* The number of the rows that have a CPU's counts: its own, or its socket's or core's first CPU's.
 */
int stat_place_of(const struct stat_options *options, int cpu);

/* -1 if the kernel does not tell. */
int socket_of(int cpu);
int core_of(int cpu);

/* The open folder of a cgroup, which is named by its path in the hierarchy, or in full. Or exits.
 */
int open_cgroup(const char *name);

/* results.c */
enum { WHOLE_TARGET = -1, THREAD_NAME_SIZE = 64 };

/* The statistic of wait4 that says the same as an event. */
enum statistic { NO_STATISTIC, CPU_NS, FAULTS, MINOR_FAULTS, MAJOR_FAULTS, SWITCHES };

struct stat_event {
    const struct tally_event *selected;
    const char *label;  /* its name in the results */
    const char *reason; /* why it cannot be counted; NULL if it can */
    enum statistic statistic;
    bool is_from_rusage, is_from_command, is_instant;
};

struct stat_run {
    long long count;
    double real; /* in place of the count, for a software-defined event that is no whole number */
    bool is_counted;
};

struct stat_counts {
    struct stat_run *runs;
    int readings, uncounted_readings;
    enum quality worst;
    double coverage_sum;
    long long debt; /* what a count has fallen by; it comes off the next intervals */
    bool is_real;
};

struct stat_part {
    int id; /* a thread, a CPU or WHOLE_TARGET */
    char name[THREAD_NAME_SIZE];
    struct stat_counts *counts; /* one for each event */
};

struct stat_results {
    const struct stat_options *options;
    struct tally_selection *selection;
    struct stat_event *events; /* one for each of the selection's */
    struct stat_part *parts;
    size_t event_count, part_count;
    json_t *notes;
    struct samples elapsed_ns; /* its count is that of the finished runs */
    struct samples cpu_ns[2];  /* of the command, in user mode and in the kernel */
    long long interval_end_ns; /* since the start */
    bool has_counted;          /* anything at all, in any run or interval */
    char *first_gap;           /* why something was not, or NULL */
};

/* The value of an event or a figure, over all runs. */
struct stat_value {
    const char *name, *unit, *reason;
    bool has_value, is_whole_number, is_real, is_instant;
    enum quality quality;
    double coverage;
    double mean, deviation, min, max; /* in the unit; figures have only the first */
    long long count;                  /* the value, if it is a whole number */
    const struct tally_event *event;  /* NULL for a figure or a time */
};

/* Resolves the options' events and metrics. The library must have been started. */
struct stat_results stat_start_results(const struct stat_options *options);

/* Marks the event as one that cannot be counted. */
void stat_reject_event(struct stat_event *event, const char *reason);

/* Something that the reader of the results must know. Each is kept once. */
void stat_add_note(struct stat_results *results, const char *note);

/* Returns the part's index. */
size_t stat_add_part(struct stat_results *results, int id);

/* These add to the run in progress. A real value is the whole of it, in the first part. */
void stat_add_count(struct stat_results *results, size_t part, size_t event, long long count,
                    enum tally_quality quality, double coverage);
void stat_add_real(struct stat_results *results, size_t event, double value);

/* Before an interval is printed: a count that went down is 0, and owes the rest. */
void stat_settle_debts(struct stat_results *results);

/* Forgets the counts, for the next interval. */
void stat_clear_counts(struct stat_results *results);

struct stat_value stat_event_value(const struct stat_results *results, const struct stat_part *part,
                                   size_t event);

struct stat_value stat_time_value(const struct stat_results *results, int time_event);

/* False if the figure does not apply to this part. */
bool stat_figure_value(const struct stat_results *results, const struct stat_part *part,
                       const struct tally_figure *figure, struct stat_value *value);

/* counters.c */
struct stat_counters {
    struct stat_results *results;
    struct probe *probes;
    size_t probe_count;
    int cgroup_fd;       /* or -1 */
    bool begins_process; /* the next probe is the first on its process */
};

/* Exits if nothing can be counted. command is the waiting child, or 0. */
struct stat_counters stat_counters_open(struct stat_results *results, pid_t command);

void stat_counters_start(struct stat_counters *counters);

/* Adds what has happened since the last reading to the results. */
void stat_counters_read(struct stat_counters *counters);

/* Adds the events that only wait4 can tell. */
void stat_add_rusage(struct stat_results *results, const struct rusage *usage);

void stat_counters_close(struct stat_counters *counters);

/* Starts counting a thread in rows of its own, unless that is done already. */
void stat_counters_add_thread(struct stat_counters *counters, pid_t tid);

/* Takes an ending thread's last reading, and frees its descriptors. */
void stat_counters_end_thread(struct stat_counters *counters, pid_t tid);

/* sde.c */

/* Before the first command is prepared: asks for those in the options, through the environment. */
void stat_sde_request(const struct stat_options *options);

/* Marks such an event as one that the command reports, or rejects it. */
void stat_sde_mark(struct stat_event *event);

/* Adds what the run's processes have reported, and forgets it. */
void stat_sde_collect(struct stat_results *results);

/* wait.c */

/* Deadlines are in nanoseconds of CLOCK_MONOTONIC. */
#define NO_DEADLINE LLONG_MAX
#define NS_PER_MS 1000000LL

/*
 * An inherited counter gives only a sum. With this, each new thread and child of the command stops
 * at its birth, until stat_wait_for_command has given it counters of its own.
 */
void stat_trace_threads(pid_t command);

/* True if the command has ended, and false at the deadline. It is not reaped. */
bool stat_wait_for_command(struct stat_counters *counters, pid_t command, long long deadline_ns);

/* True after a signal, or if there are processes and all have ended. */
bool stat_wait_for_processes(const struct id_list *pids, long long deadline_ns);

/* output.c */

/* Exits if it cannot be opened. */
FILE *stat_open_output(const struct stat_options *options);

/* Call it once counting has begun, so that a run that never does leaves the earlier results. */
void stat_empty_output(FILE *stream, const struct stat_options *options);

/* Prints the whole, or one interval. False, with a message, if it could not be written. */
bool stat_print(FILE *stream, const struct stat_results *results, bool is_first);

#endif
