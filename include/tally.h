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
 * Gives the cause of the calling thread's last error in words. The text has the remedy if there is
 * one, and is valid until the thread's next error. Returns the text; "" if there was no error.
 */
const char *tally_last_error(void);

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
    TALLY_RECORD_EXIT = 9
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
        } event;
        struct {
            unsigned long long ip;
            unsigned long long period;       /* how many events this sample stands for */
            const unsigned long long *chain; /* innermost first, beginning with ip */
            int depth, kernel_depth;         /* the first kernel_depth addresses are the kernel's */
            int domain;                      /* of ip: PAPI_DOM_USER, _KERNEL or _OTHER */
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
    TALLY_SAMPLE_FROM_EXEC = 4    /* begin at the attached thread's next exec, and not at once */
};

struct tally_sampler_options {
    unsigned size; /* sizeof(struct tally_sampler_options) */
    unsigned flags;
    tally_format *format;
    void *context;
    const unsigned long long *periods; /* events between samples, for each event; may be NULL */
    unsigned frequency;    /* samples a second, for events whose period is 0; 0 means 1000 */
    unsigned buffer_pages; /* of each buffer, a power of two; 0 means 512 KiB */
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
 * format called it.
 */
int tally_sampler_close(struct tally_sampler *sampler);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
