/* perf_event's side of a sampler: kernel events and rings of its own, beside an event set. */
#ifndef TALLY_PERF_EVENT_SAMPLING_SAMPLER_H
#define TALLY_PERF_EVENT_SAMPLING_SAMPLER_H

#include "perf/group.h"
#include "perf/ring.h"

#include <poll.h>
#include <sys/types.h>
#include <tally_component.h>

struct sampled_event {
    struct perf_event_attr attr; /* with the period now in force */
    uint64_t former_period, changed_at;
    int throttles; /* at that period, since the last calm */
    uint64_t throttled_at;
    unsigned core_types; /* on which it is wanted; 0 unless it takes a counter of the core */
    bool has_lost_time;
};

/* One event, opened on one thread or CPU or on both. */
struct stream {
    uint64_t id;
    int fd, event, buffer, core_type;
    uint64_t last_period; /* of its latest sample */
};

/* The streams of one CPU share a ring; so do those that follow one thread to any CPU. */
struct buffer {
    struct perf_ring ring;
    int fd, cpu;
    pid_t tid;
    uint64_t announced_losses;
    bool was_full; /* when its last records were taken */
};

/* The time that one target spends on one kind of core. */
struct clock {
    struct perf_group group;
    int core_type;
};

enum { BATCH_RECORDS = 256, LONGEST_RECORD = 1 << 16, BATCH_BYTES = 2 * LONGEST_RECORD };

struct batch {
    int count;
    size_t used;
    const struct tally_record *pointers[BATCH_RECORDS];
    struct tally_record records[BATCH_RECORDS];
    _Alignas(uint64_t) char bytes[BATCH_BYTES]; /* the kernel's records, for chains and names */
};

struct sampler {
    struct tally_sampler_options options;
    struct sampled_event *events;
    struct stream *streams; /* in order of id */
    struct pollfd *polls;   /* one for each stream */
    struct buffer *buffers;
    struct clock *clocks; /* none if no event takes a counter */
    int event_count, stream_count, buffer_count, clock_count;
    int64_t next_coverage_ns;
    bool has_announced_events;
    struct batch batch;
};

extern const struct tally_sampling_ops perf_sampling;

#endif
