/*
 * What Tally offers beyond the PAPI interface.
 *
 * By default a call returns PAPI_OK or a negative error code. After an error, tally_last_error
 * gives the cause. No call changes errno. Only those that say so are safe in signal handlers.
 */
#ifndef TALLY_H
#define TALLY_H

#include "papi.h"

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/** How far a value can be trusted, best first. */
enum tally_quality {
    TALLY_EXACT = 0,      /* counted all the time */
    TALLY_SCALED = 1,     /* counted part of the time, and scaled up to the whole */
    TALLY_ESTIMATED = 2,  /* worked out from something else, such as cycles from CPU time */
    TALLY_NOT_COUNTED = 3 /* it got no counter or cannot be read; the value is 0 */
};

/**
 * Reads an event set, with the quality of each value. It is PAPI_read, and also stores each value's
 * coverage: the fraction of the time, 0 to 1, for which it was counted. qualities and coverage may
 * be NULL. An event that got no counter is no error here. One that cannot be read is, but all the
 * values and qualities are still stored. Safe in signal handlers and from other threads.
 * PAPI_ENOEVST: set is no handle of a set of this process. PAPI_ENOCMP: the set has had no event.
 */
PAPI_HOT_CALL int tally_read(int set, long long *values, enum tally_quality *qualities,
                             double *coverage);

/**
 * Adds to the values and resets the event set, with the quality of what was added. It is PAPI_accum
 * with the arguments and errors of tally_read. Each interval is scaled by its own times, and no
 * event is lost between two of them.
 */
int tally_accum(int set, long long *values, enum tally_quality *qualities, double *coverage);

/**
 * Makes some events of a multiplexed set take their turns together. Then their ratio holds however
 * the workload varies. They must be in the set, which may be multiplexed before or after the call.
 * Lists that share an event become one. PAPI_ECNFLCT: they do not fit on the counters at once, and
 * nothing was changed. PAPI_EINVAL: one is not in the set. PAPI_EISRUN: the set is running.
 */
int tally_keep_together(int set, const int *codes, int count);

/**
 * Gives the cause of the calling thread's last error in words. The text has the remedy if there is
 * one, and is valid until the thread's next error. Returns the text; "" if there was no error.
 */
const char *tally_last_error(void);

/**
 * Describes a component quickly. It is PAPI_get_component_info, but may leave out the PMUs' names
 * and the numbers of events, which take opening every event. Returns the description, or NULL.
 * PAPI_ENOCMP: there is no such component.
 */
const PAPI_component_info_t *tally_component_summary(int component);

/*
 * Events and metrics by name. tally_resolve turns a list of names into a selection: the events to
 * count, and the figures, which are formulas over those events. A selection never changes, so
 * threads may share it, and it can fill any number of event sets.
 *
 * Each structure begins with its size, and grows only at its end. Options that a program does not
 * know are 0. A selection owns all that it points to.
 */

struct tally_event {
    unsigned size;
    int code;               /* until PAPI_shutdown; PAPI_NULL with a reason, or if it is stored */
    const char *name;       /* as the list or its metric spells it */
    const char *symbol;     /* as PAPI_event_code_to_name does; "" if there is no code */
    const char *plain_name; /* with no "perf::", and the same for the kernel's synonyms */
    const char *reason;     /* why the name cannot be used here, or NULL */
    const char *unit;       /* "" for a plain count */
    double scale;           /* a count times this is in the unit */
    int location;           /* as in PAPI_event_info_t */
    int metric;             /* the position of the metric that brought it, or -1 */
    int is_gauge;           /* its value is the latest reading, and no count */
    const char *devices;    /* the GPUs or the like that it counts, between blanks; or "" */
};

struct tally_figure {
    unsigned size;
    int is_estimate; /* its events only stand in for what it names */
    const char *name, *unit, *formula;
    int is_usual; /* only TALLY_RESOLVE_USUAL brought it */
    int event_count;
    const int *events; /* the formula's events, as positions in the selection */
};

/** One that cannot be counted has no events or figures. An event of its name has the reason too. */
struct tally_metric {
    unsigned size;
    const char *name, *description;
    const char *note;   /* a caveat, or "" */
    const char *reason; /* why it cannot be counted here, or NULL */
    int event_count, figure_count;
    const int *events;              /* positions in the selection */
    const char *const *event_names; /* as its formulas spell them */
    const struct tally_figure *const *figures;
};

struct tally_selection {
    unsigned size;
    int event_count, metric_count, figure_count;
    const struct tally_event *const *events; /* in the order of the list */
    const struct tally_metric *const *metrics;
    const struct tally_figure *const *figures; /* of several with one name, only the first */
};

enum tally_resolve_flag {
    TALLY_RESOLVE_USUAL = 1,      /* also the usual figures, such as IPC, whose events are there */
    TALLY_RESOLVE_ALL_METRICS = 2 /* also every metric, available or not */
};

struct tally_resolve_options {
    unsigned size; /* sizeof(struct tally_resolve_options) */
    unsigned flags;
    const char *metrics; /* a second list, of metrics only */
    /* Your own figures, up to a NULL: name, unit and formula. One that lacks an event is left out.
     */
    const struct tally_figure *const *figures;
    /* Events that were counted elsewhere, up to a NULL. They come first, and are not looked up. */
    const char *const *stored_events;
    /* Gives the name to look up in place of one in the list, or NULL to leave that out. */
    const char *(*translate)(void *context, const char *name);
    void *context;
};

/**
 * Turns a list of events and metrics into a selection. Commas, semicolons or line ends separate the
 * names. A metric brings the first of its alternatives whose events all open here, and yields to a
 * user-defined event of its name. A path, such as ./my.txt, brings the metrics of that file. A
 * user-defined event that is no sum, such as a ratio, becomes a metric with one figure. An unknown
 * event or an unavailable metric is no error here: it has a reason. list and options may be NULL.
 * Stored events and your own figures need no PAPI_library_init. PAPI_ENOEVNT: options->metrics has
 * a name that is no metric, or a file with a mistake. PAPI_EINVAL: a formula or an argument is bad.
 * PAPI_ENOSUPP: an option is newer than the library.
 */
int tally_resolve(const char *list, const struct tally_resolve_options *options,
                  struct tally_selection **selection);

enum tally_fill_flag {
    TALLY_FILL_NO_MULTIPLEX = 1 /* refuse the events that do not fit the counters */
};

struct tally_fill_options {
    unsigned size; /* sizeof(struct tally_fill_options) */
    unsigned flags;
    /* Returns 0 to leave out the event at that position in the selection. */
    int (*wants)(void *context, int event);
    /* Gets each wanted event's position in the set, or else an error code and its cause. */
    void (*placed)(void *context, int event, int position, const char *cause);
    void *context;
};

/**
 * Adds the events of a selection to a stopped event set. Give the set its domain and scope first.
 * If the counters run out, the set is multiplexed, and each figure's events take their turns
 * together as far as they fit. An event that the set has already is not added again. options may be
 * NULL. Without options->placed, the first event that cannot be added ends the call with its error.
 * Fails as PAPI_add_named_event does. PAPI_ENOSUPP: an option is newer than the library.
 */
int tally_selection_fill(const struct tally_selection *selection, int set,
                         const struct tally_fill_options *options);

/**
 * Reads an event set, and computes each figure of a selection. elapsed_ns is the time since the set
 * was started or reset, for rates. A figure has the worst quality of its events. It is
 * TALLY_NOT_COUNTED and 0 if the set lacks one of them, or if it would divide by zero. qualities
 * may be NULL. Fails as tally_read does.
 */
int tally_selection_read(const struct tally_selection *selection, int set, long long elapsed_ns,
                         double *figures, enum tally_quality *qualities);

/**
 * Computes a figure of a selection from your own values. values has one for each of figure->events,
 * in the event's unit. terms may be NULL, or receives the dividend and the divisor of the formula's
 * last division: sum each of the two to combine threads or ranks. Returns the figure, or NaN unless
 * it is finite and the divisor is positive.
 */
double tally_figure_evaluate(const struct tally_figure *figure, const double *values,
                             double elapsed_ns, double *terms);

/** Frees a selection. It may be NULL. The sets that it filled are not affected. Returns nothing. */
void tally_selection_free(struct tally_selection *selection);

/*
 * Regions for tools that wrap a program, as "tally run" does. They nest with the program's own, and
 * PAPI_hl_region_end closes them.
 */

enum tally_region_kind {
    TALLY_REGION_PLAIN = 0,
    TALLY_REGION_PROCESS = 1,  /* all of a process's life */
    TALLY_REGION_MPI = 2,      /* one call */
    TALLY_REGION_PARALLEL = 3, /* one thread's work in a parallel region */
    TALLY_REGION_BARRIER = 4,  /* its wait within that, or at the end */
    TALLY_REGION_CAVEAT = 5    /* empty; it names something that hides waits, such as tasks */
};

/** What a tool adds up for one thread's call path. It lasts as long as the process. */
struct tally_region_sums {
    long long bytes;
    long long wait_ns; /* time that belongs to the region, but passed after its end */
};

/**
 * Opens a region of some kind on the calling thread. It is PAPI_hl_region_begin, but the name must
 * never change or be freed, and a region that is not plain may stay open at exit. Returns the call
 * path's sums, or NULL if the region is not recorded. End it in either case.
 */
PAPI_HOT_CALL struct tally_region_sums *tally_region_begin(const char *name,
                                                           enum tally_region_kind kind);

/**
 * Writes the region report now, as exit would. It is for a process that is about to end without its
 * exit handlers. Later regions are not recorded. Returns nothing.
 */
void tally_regions_finish(void);

/**
 * Ends the two threads that save partial reports, for a process that must have no others. The
 * report is then written only at exit. Returns nothing.
 */
void tally_regions_end_threads(void);

/**
 * Limits a stopped set that counts CPUs to the tasks of one cgroup, and of those below it. fd is
 * the cgroup's open folder, which must stay open as long as the set; -1 lifts the limit. PAPI_ECMP:
 * the set counts no CPU, or its component is not perf_event.
 */
int tally_attach_cgroup(int set, int fd);

/*
 * Sampling formats. A sampler gathers the samples of an event set in the kernel's buffers, with no
 * signal, and hands them in batches to a format: a function that stores them as it likes.
 *
 * Each structure begins with its size, and grows only at its end. Skip records of unknown kinds.
 */

enum tally_record_kind {
    TALLY_RECORD_EVENT = 1, /* how an event is sampled: first of all, and after each change */
    TALLY_RECORD_SAMPLE = 2,
    TALLY_RECORD_LOSS = 3,       /* records that did not fit in a buffer */
    TALLY_RECORD_THROTTLE = 4,   /* the kernel stopped the event, for too many interrupts */
    TALLY_RECORD_UNTHROTTLE = 5, /* it runs again */
    TALLY_RECORD_MAPPING = 6,    /* this kind and the next three need TALLY_SAMPLE_TASKS */
    TALLY_RECORD_NAME = 7,
    TALLY_RECORD_FORK = 8, /* a new thread or process */
    TALLY_RECORD_EXIT = 9,
    TALLY_RECORD_COVERAGE = 10 /* an event took turns: about once a second, and at the end */
};

struct tally_record {
    unsigned size;
    enum tally_record_kind kind;
    int event;               /* its position in the set */
    int pid, tid, cpu;       /* -1 where there is none */
    unsigned long long time; /* nanoseconds of CLOCK_MONOTONIC */
    union {
        struct {
            unsigned long long period, frequency; /* one of them is 0 */
            unsigned long long config;            /* with type, as for perf_event_open */
            unsigned type;
            int domain;
            int precision; /* precise_ip: 0, or how much of the modifier :ppp the CPU grants */
            unsigned long long register_mask; /* sample_regs_user, with TALLY_SAMPLE_USER_STACKS */
        } event;
        struct {
            unsigned long long ip;
            unsigned long long period;       /* how many events this sample stands for */
            const unsigned long long *chain; /* innermost first, beginning with ip */
            int depth, kernel_depth;         /* the first kernel_depth addresses are the kernel's */
            int domain;                      /* of ip: PAPI_DOM_USER, _KERNEL or _OTHER */
            /* With TALLY_SAMPLE_USER_STACKS; NULL if the thread has no 64-bit user mode. */
            int stack_size;
            const unsigned long long *registers; /* one for each bit of the event's mask */
            const void *stack;                   /* from the stack pointer up */
        } sample;
        struct {
            unsigned long long records;
        } loss;
        struct {
            unsigned long long stream; /* the same in a THROTTLE and its UNTHROTTLE */
        } throttle;
        struct {
            unsigned long long start, length, offset, inode;
            const char *path;
            unsigned device_major, device_minor;
            unsigned protection, flags; /* as for mmap */
        } mapping;
        struct {
            const char *text;
            int is_exec; /* the process's earlier mappings are gone */
        } name;
        struct {
            int pid, tid;
        } parent; /* of FORK and EXIT */
        struct {
            /* Nanoseconds since the start. Scale all its periods by enabled / running. */
            unsigned long long enabled, running;
        } coverage;
    } as;
};

/**
 * The records, and all they point to, last until it returns. They are in order of time for each
 * CPU, but not across CPUs. It must not drain or close its own sampler.
 */
typedef void tally_format(void *context, const struct tally_record *const *records, int count);

enum tally_sampler_flag {
    TALLY_SAMPLE_CALL_CHAINS = 1, /* by frame pointers */
    TALLY_SAMPLE_TASKS = 2,       /* new executable mappings, names, forks and exits */
    TALLY_SAMPLE_FROM_EXEC = 4,   /* begin at the attached thread's next exec, and not at once */
    TALLY_SAMPLE_USER_STACKS = 8  /* registers and stack, to unwind by; on x86-64 and arm64 */
};

struct tally_sampler_options {
    unsigned size; /* sizeof(struct tally_sampler_options) */
    unsigned flags;
    tally_format *format;
    void *context;
    const unsigned long long *periods; /* events between samples, for each event; may be NULL */
    unsigned frequency;    /* samples a second, for events whose period is 0; 0 means 1000 */
    unsigned buffer_pages; /* of each buffer, a power of two; 0 means 512 KiB */
    unsigned long long stack_size; /* the most bytes of a user stack; 0 means 8 KiB */
};

struct tally_sampler;

/**
 * Begins to sample the events of a stopped set, in its domain and scope. *sampler receives the
 * handle. The sampler has counters of its own, and does not need the set afterwards. A period that
 * stays throttled is lengthened. PAPI_ENOSUPP: the backend or the PMU cannot sample, or an option
 * is newer than the library. PAPI_EINVAL: an option is bad, or the set is empty. PAPI_ENOMEM: there
 * is too little memory, or locked memory, for the buffers.
 */
int tally_sampler_open(int set, const struct tally_sampler_options *options,
                       struct tally_sampler **sampler);

/**
 * Waits for samples, and gives them to the format. The wait ends when a buffer is half full, a
 * signal is handled or timeout_ms is over; -1 means no limit. Any thread may call it, one at a
 * time. Returns 1, or 0 once every sampled thread has ended, or a negative error code. PAPI_EISRUN:
 * the format called it. PAPI_EINVAL: the sampler belongs to the parent process. PAPI_ESYS: the
 * program has closed one of its descriptors.
 */
int tally_sampler_drain(struct tally_sampler *sampler, int timeout_ms);

/**
 * Stops and frees a sampler. The format first gets the last records and losses. PAPI_EISRUN: the
 * format called it. PAPI_ESYS: it is freed, but the program had closed one of its descriptors.
 */
int tally_sampler_close(struct tally_sampler *sampler);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
