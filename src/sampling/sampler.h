/* A sampler: an object beside an event set, with kernel events and rings of its own. */
#ifndef TALLY_SAMPLING_SAMPLER_H
#define TALLY_SAMPLING_SAMPLER_H

#include "perf/ring.h"

#include <poll.h>
#include <sys/types.h>
#include <tally.h>

struct sampled_event {
    struct perf_event_attr attr; /* with the period now in force */
    uint64_t former_period, changed_at;
    int throttles; /* at that period, since the last calm */
    uint64_t throttled_at;
};

/* One event, opened on one thread or CPU or on both. */
struct stream {
    uint64_t id;
    int fd, event, buffer;
    uint64_t last_period; /* of its latest sample */
};

/* The streams of one CPU share a ring; so do those that follow one thread to any CPU. */
struct buffer {
    struct perf_ring ring;
    int fd, cpu;
    pid_t tid;
    uint64_t announced_losses;
};

enum { BATCH_RECORDS = 256, LONGEST_RECORD = 1 << 16, BATCH_BYTES = 2 * LONGEST_RECORD };

struct batch {
    int count;
    size_t used;
    const struct tally_record *pointers[BATCH_RECORDS];
    struct tally_record records[BATCH_RECORDS];
    _Alignas(uint64_t) char bytes[BATCH_BYTES]; /* the kernel's records, for chains and names */
};

struct tally_sampler {
    struct tally_sampler_options options;
    pid_t process;
    struct sampled_event *events;
    struct stream *streams; /* in order of id */
    struct pollfd *polls;   /* one for each stream */
    struct buffer *buffers;
    int event_count, stream_count, buffer_count;
    bool has_announced_events, is_delivering;
    struct batch batch;
};

#endif
