/*
 * The interface of components, built in or loaded from a shared object. A component turns names
 * into events, and opens, toggles and reads groups of free-running counters. Baselines, formulas,
 * scaling and quality are the library's work. docs/components.md has an example.
 *
 * Functions return PAPI_OK, or a PAPI error code through TALLY_FAIL. The library holds its lock
 * around those of a component, and around a group's join, test_schedule and close. A group's other
 * functions must be safe in signal handlers and leave errno alone. None may call PAPI.
 *
 * A structure that begins with its size in bytes grows only at its end, and the library accepts
 * each older size. The others never change.
 */
#ifndef TALLY_COMPONENT_H
#define TALLY_COMPONENT_H

#include "tally.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It rises with each addition. A library loads the components of its own version and older ones. */
#define TALLY_COMPONENT_VERSION 2

/* What an event's 64 bits mean: a combination of these. With none of them, it is a count. */
enum {
    TALLY_VALUE_MAY_FALL = 1,
    TALLY_VALUE_IS_GAUGE = 2,  /* it is taken as it is, with no baseline, and is never summed */
    TALLY_VALUE_IS_REAL = 4,   /* the bits of a double */
    TALLY_VALUE_IS_POINTER = 8 /* a gauge that the caller gets as a copy in memory */
};

/* PAPI has no word for an event that all threads of a process share. */
enum { TALLY_LOCATION_PROCESS = PAPI_LOCATION_CPU };

/* Other components' events, between blanks. Their sum is multiplied by factor / 2^shift. */
struct tally_sum {
    const char *names;
    uint32_t factor, shift; /* the shift is 32 at most */
};

/* The library fills in size and name, and resolve fills in the rest. Texts must last. */
struct tally_native_event {
    unsigned size;
    /* TALLY_VALUE_ bits. One that is not 0 may change to another such, by an atomic store. */
    unsigned kind;
    char *name; /* resolve may correct its letter case, or point it to a lasting name */
    const char *description;
    const char *units;
    void *encoding; /* the component's own, from malloc; the library frees it */
    int location;   /* PAPI_LOCATION_...; the first means that it follows the set's scope */
    /* On a hybrid CPU, a bit for each kind of core. It is opened on each, in separate groups. */
    unsigned core_types;
    unsigned lacking_core_types; /* those among them that have no such event */
    bool chooses_core_type;      /* unless the target runs on one of those, it is not counted */
    bool has_no_interrupt;       /* on some kind of core, so its overflows are polled on all */
    bool needs_mask;             /* it heads a family, and only the members can be counted */
    bool names_cpu;              /* it counts on that CPU alone, and stands for all of a set's */
    /* For an event that is made of others: the ways to get it, up to one with no names. The first
     * that can be counted is taken. Its component opens it through the host's open_sum. */
    const struct tally_sum *sums;
    void *terms; /* the library's */
    /* Where a process may see only some of a machine's devices: the lasting names of those that it
     * counts, between blanks. Reports tell by them which ranks read the same. */
    const char *devices;
};

/* Who is counted besides a target's own thread. */
enum tally_reach {
    TALLY_REACH_THREAD,
    TALLY_REACH_NEW_THREADS, /* those that it starts from now on, and theirs */
    TALLY_REACH_DESCENDANTS, /* those, and new processes too */
    TALLY_REACH_PROCESS      /* all of its process; only for components that count processes */
};

/* Whose events are counted: a thread's, or everybody's on a CPU. The other number is -1. */
struct tally_target {
    unsigned size;
    pid_t tid; /* perf_event alone may get one below -1, which is -2 less a cgroup's descriptor */
    void *thread; /* the thread pointer of the target if it is the caller alone, else NULL */
    int cpu;
    unsigned pmu_type; /* one of several PMUs that share the event, or 0 */
    int core_type;     /* one of the event's core_types, if it has any */
    enum tally_reach reach;
    int domain;
    bool rotates; /* the library scales by the readings' times, so they must be kept */
};

/* An event that is to be opened. The event lasts as long as its groups; the request does not. */
struct tally_request {
    unsigned size;
    int signal; /* that the interrupt sends to the target. A real-time one is queued */
    const struct tally_native_event *event;
    uint64_t period;          /* a wish for an interrupt after so many events, or 0 */
    bool is_overflow_counter; /* it is opened only for its interrupts; see may_be_throttled */
    bool is_pinned;           /* and should keep its counter while the others take turns */
};

enum { TALLY_MAX_GROUP_SIZE = 32 };

/*
 * The free-running state of a group. It is laid out as the kernel's group record, so that read(2)
 * fills it directly. A group that always counts leaves both times alone.
 */
struct tally_reading {
    uint64_t size;    /* the kernel's number of values; other components may leave it */
    uint64_t enabled; /* nanoseconds for which the group wanted to count */
    uint64_t running; /* the part of them in which it did */
    uint64_t values[TALLY_MAX_GROUP_SIZE];
};

/* The head of a component's own record for one group: the events that one read gives. */
struct tally_counters {
    const struct tally_counters_ops *ops;
    bool is_summed;      /* a join that fails may leave it unable to grow */
    bool uses_pmu;       /* it competes with other groups for hardware counters */
    bool is_indivisible; /* its events share one counter, so they take their turn together */
    bool is_estimate;    /* it counts more or less than was asked for */
    bool counts_guesses; /* it keeps no times, but adds 1 to `enabled` when it must guess a value */
    bool is_void;        /* it stands for an event on a CPU of another kind, and counts nothing */
};

/* Results with a meaning of their own. */
enum {
    TALLY_COUNTERS_FOREIGN = 1, /* from join: the event needs another group */
    TALLY_COUNTERS_STALE = 2,   /* from read: they may be behind, as when the target is gone */
    TALLY_COUNTERS_LOST_INTERRUPT = 3, /* from disable: the program took a signal of the group's */
    TALLY_COUNTERS_AT_REST = 4,        /* from read: nothing changes until the guard page does */
    TALLY_COUNTERS_NOT_YET = PAPI_ENOEVNT, /* from read: no value, but these serve as a baseline */
    TALLY_COUNTERS_NO_TARGET = PAPI_EINVAL /* from open: the thread has ended */
};

struct perf_event_mmap_page;

/* A group fails as a whole, so events that can fail apart belong in groups of their own. */
struct tally_counters_ops {
    unsigned size;
    /* From any thread. Values come in the order in which the events joined. */
    int (*read)(struct tally_counters *counters, struct tally_reading *reading);
    /* In a forked child the group is still the parent's: release it without touching it. */
    void (*close)(struct tally_counters *counters, bool in_forked_child);

    /* The rest are optional. */

    /* Appends an event to a disabled group. PAPI_ECNFLCT if there is no room for it. */
    int (*join)(struct tally_counters *counters, const struct tally_request *request);
    /* For counters that do not always count. */
    int (*enable)(struct tally_counters *counters);
    int (*disable)(struct tally_counters *counters);
    /* At each new baseline, for a gauge that covers the time since then. */
    void (*rebase)(struct tally_counters *counters);
    /* A page through which the target itself can read a member, or NULL. */
    const struct perf_event_mmap_page *(*user_page)(struct tally_counters *counters, int member);
    /*
     * A page that the kernel rewrites whenever it schedules the target, or NULL. In between, the
     * members stand still, but for clocks in nanoseconds, whose bits this stores.
     */
    const struct perf_event_mmap_page *(*guard_page)(struct tally_counters *counters,
                                                     uint32_t *clocks);
    /* Tries the group on the caller's CPU. PAPI_ECNFLCT if it would never run. */
    int (*test_schedule)(struct tally_counters *counters);
    /* Before a start, or a region that finds it lost: lets a disabled group forget the loss. */
    void (*recover)(struct tally_counters *counters);
    /*
     * Before each start with overflow. Fails if the member has no interrupt. `done` events of its
     * period are behind, which a counter that stands still while it is disabled knows by itself.
     */
    int (*resume_period)(struct tally_counters *counters, int member, uint64_t done);
    /* With may_be_throttled: a number that changes if a member may have stood still since. */
    unsigned (*count_throttles)(struct tally_counters *counters);
    /* For a disabled overflow counter, whose readings hold its count and then its interrupts. */
    void (*double_period)(struct tally_counters *counters);
};

/* Each event is to be sampled on each target. The targets differ only in thread or CPU. */
struct tally_sampling_request {
    unsigned size;
    int event_count, target_count;
    const struct tally_native_event *const *events;
    const struct tally_target *const *targets;
    const struct tally_sampler_options *options; /* checked, and with the defaults filled in */
};

/* What stands behind tally_sampler_open. All are required; only open runs under the lock. */
struct tally_sampling_ops {
    unsigned size;
    /* Makes a stopped sampling session. The request does not last. */
    int (*open)(const struct tally_sampling_request *request, void **session);
    /* It is not called with TALLY_SAMPLE_FROM_EXEC. */
    int (*start)(void *session);
    /* Waits, gives the records to the options' format, and returns as tally_sampler_drain does. */
    int (*drain)(void *session, int timeout_ms);
    /* Stops, and gives the last records to the format. */
    int (*stop)(void *session);
    void (*close)(void *session, bool in_forked_child);
};

typedef void tally_name_visitor(const char *name, void *context);

/* Begin its initializer with TALLY_COMPONENT_HEAD. */
struct tally_component {
    unsigned size, version;
    const char *name; /* its events are called NAME:::EVENT */
    const char *description;

    /* Completes an event from its name, which has no blanks. PAPI_ENOEVNT if there is none. */
    int (*resolve)(struct tally_native_event *event);
    /* Opens a disabled group that holds one event. */
    int (*open)(const struct tally_request *request, const struct tally_target *target,
                struct tally_counters **counters);

    /* The rest are optional. */

    /* Visits the names of its events or, given one of them, those with each unit mask. */
    int (*list)(const char *parent, tally_name_visitor *visit, void *context);
    /* Whether it can work here. It runs at each need until it succeeds; a backend's, once an init.
     */
    int (*probe)(void);
    /* Loads a shared library, before the probe. Unlike the rest it runs without the library's
     * lock, on several threads at once, and at each need. Not for a backend. */
    void (*load)(void);
    /* Fills in the domains, counters and scopes that it offers. Without this, one that ignores
     * targets takes any set, and others take a set that counts one thread. */
    void (*describe)(PAPI_component_info_t *info);
    /* Fills in pmu_names. It is apart from describe since it may be slow. */
    void (*name_pmus)(PAPI_component_info_t *info);
    /* Brings an event's kind and description up to date. PAPI_ENOEVNT if it is absent. */
    int (*refresh)(struct tally_native_event *event);
    /* Passes on what PAPI_write gives, for events that can be set. */
    void (*write)(const struct tally_native_event *event, long long value);
    /* For TALLY_VALUE_IS_POINTER: makes the copy that the caller gets, or returns NULL. */
    void *(*copy_out)(const struct tally_native_event *event);
    const struct tally_sampling_ops *sampling;

    /* Only if it is built in: whether a name with no "NAME:::" is its own. */
    bool (*claims)(const char *name);
    /* Only if it is built in: of those with a rank, the highest that works is the CPU backend. */
    int backend_rank;

    bool ignores_targets;  /* it counts a process or the machine: one group serves any scope */
    bool counts_processes; /* for a backend; or else the library opens each thread */
    /* A counter that interrupts may stand still for a while. If there is room, the library counts
     * on one counter and takes the interrupts from another, its overflow counter. */
    bool may_be_throttled;
    bool starts_thread; /* it runs a thread of its own while it has groups */

    /* For nvml, which serves PAPI's device calls: how many there are, and as PAPI_get_dev_attr. */
    int (*count_devices)(void);
    int (*describe_device)(int id, PAPI_dev_attr_e attribute, void *value);
};

#define TALLY_COMPONENT_HEAD                                                                       \
    .size = sizeof(struct tally_component), .version = TALLY_COMPONENT_VERSION

enum { TALLY_PATH_SIZE = 4096 };

/* From the host's readers: the file does not exist, or may not be read. */
enum { TALLY_FILE_ABSENT = PAPI_ESYS };

/* The line has no end-of-line, and may be changed. Returns false to end the walk. */
typedef bool tally_line_visitor(char *line, void *context);

/* A file that stays open between reads. */
struct tally_file;

/* The library's own part in the process's I/O statistics. The first is always 0. */
enum tally_own_io {
    TALLY_OWN_NOTHING,
    TALLY_OWN_READ_CALLS,
    TALLY_OWN_READ_BYTES,
    TALLY_OWN_WRITE_CALLS,
    TALLY_OWN_WRITTEN_BYTES,
    TALLY_OWN_IO_KINDS
};

/* What the library does for components. All but notef, and those that say so, are safe in signal
 * handlers. */
struct tally_host {
    unsigned size;
    /* These note the cause of an error; see TALLY_FAIL. */
    void (*note)(const char *literal);
    __attribute__((format(printf, 1, 2))) void (*notef)(const char *format, ...);

    /* What follows the prefix, in any letter case and locale; NULL if the text begins otherwise. */
    const char *(*text_after)(const char *text, const char *prefix);
    /* Takes the decimal digits off the text's beginning. */
    uint64_t (*text_to_count)(const char **text);

    /* Writes a path of /proc or /sys under TALLY_FS_ROOT, by which a test supplies its own. */
    void (*system_path)(char rooted[TALLY_PATH_SIZE], const char *path);
    /*
     * The readers give PAPI_OK or an error with its cause. Any but TALLY_FILE_ABSENT means that
     * descriptors or memory have run out, so conclude nothing from it. They leave errno alone, and
     * the component io does not count their reads. One reads a file's beginning as a string; the
     * other visits each whole line, up to one of 2,048 bytes.
     */
    int (*read_file)(const char *path, char *buffer, size_t size);
    int (*read_lines)(const char *path, tally_line_visitor *visit, void *context);

    /*
     * For a file that cannot be opened at each read. The program may close the descriptor, and the
     * library then leaves it alone. keep_file and drop_file are for a group's open and close only.
     * reread_file reads the beginning as a string, or gives TALLY_COUNTERS_STALE if the file is
     * that of a process that is gone. With `notes_own_io`, it also tells what the library had read
     * and written by then, from some earlier moment on; without, `own_io` is zeroed or may be NULL.
     */
    int (*keep_file)(const char *path, bool notes_own_io, struct tally_file **file);
    int (*reread_file)(struct tally_file *file, char *buffer, size_t size,
                       uint64_t own_io[TALLY_OWN_IO_KINDS]);
    void (*drop_file)(struct tally_file *file);

    /* Whether a target's thread belongs to this process. It may change errno. */
    bool (*is_own_thread)(pid_t tid);
    /* Sends a request's signal to such a thread, when its period is over. */
    void (*interrupt)(pid_t tid, int signal);
    /* Gives a thread of the component's own an empty table of descriptors, so that its files and
     * the program's cannot be mistaken for each other. It is not for signal handlers. */
    void (*leave_descriptors)(void);
    /* A component's open, for an event with sums. */
    int (*open_sum)(const struct tally_request *request, const struct tally_target *target,
                    struct tally_counters **counters);
};

extern __attribute__((visibility("hidden"))) const struct tally_host *tally_host;

/* Each notes a cause, which tally_last_error gives to the user, and yields the code. */
#define TALLY_FAIL(code, literal) (tally_host->note(literal), (code))
#define TALLY_FAILF(code, ...) (tally_host->notef(__VA_ARGS__), (code))

/* What the library looks for in a shared object. */
__attribute__((visibility("default"))) const struct tally_component *
tally_plugin(const struct tally_host *host);

/* Makes a plug-in of a component. Write it once, after the component, with a semicolon. */
#define TALLY_PLUGIN(component)                                                                    \
    const struct tally_component *tally_plugin(const struct tally_host *host)                      \
    {                                                                                              \
        __atomic_store_n(&tally_host, host, __ATOMIC_RELAXED);                                     \
        return &(component);                                                                       \
    }                                                                                              \
    const struct tally_host *tally_host

#ifdef __cplusplus
}
#endif

#endif
