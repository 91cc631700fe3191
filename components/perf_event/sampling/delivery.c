#include "delivery.h"

#include "base/notice.h"
#include "coverage.h"
#include "decode.h"
#include "perf/sampled_event.h"
#include "platform/clock.h"
#include "throttling.h"

static void flush(struct sampler *sampler)
{
    struct batch *batch = &sampler->batch;

    for (int i = 0; i < batch->count; i++)
        batch->pointers[i] = &batch->records[i];
    if (batch->count)
        sampler->options.format(sampler->options.context, batch->pointers, batch->count);
    batch->count = 0;
    batch->used = 0;
}

static struct tally_record *free_record(struct sampler *sampler)
{
    struct batch *batch = &sampler->batch;

    if (batch->count == BATCH_RECORDS || batch->used > BATCH_BYTES - LONGEST_RECORD)
        flush(sampler);
    return &batch->records[batch->count];
}

/* A record that is the library's own, and not the kernel's. */
static struct tally_record *add_record(struct sampler *sampler, enum tally_record_kind kind)
{
    struct tally_record *record = free_record(sampler);

    *record = (struct tally_record){.size = sizeof *record,
                                    .kind = kind,
                                    .pid = -1,
                                    .tid = -1,
                                    .cpu = -1,
                                    .time = (uint64_t)clock_ns(CLOCK_MONOTONIC)};
    sampler->batch.count++;
    return record;
}

static void announce_event(struct sampler *sampler, int index)
{
    const struct perf_event_attr *attr = &sampler->events[index].attr;
    struct tally_record *record = add_record(sampler, TALLY_RECORD_EVENT);

    record->event = index;
    record->as.event.period = attr->freq ? 0 : attr->sample_period;
    record->as.event.frequency = attr->freq ? attr->sample_freq : 0;
    record->as.event.config = attr->config;
    record->as.event.type = attr->type;
    record->as.event.precision = attr->precise_ip;
    record->as.event.register_mask = attr->sample_regs_user;
    record->as.event.domain = (attr->exclude_user ? 0 : PAPI_DOM_USER) |
                              (attr->exclude_kernel ? 0 : PAPI_DOM_KERNEL) |
                              (attr->exclude_hv ? 0 : PAPI_DOM_SUPERVISOR);
}

/* Takes one ring's worth at most, since a format that is sampled itself may keep refilling it. */
static void empty_buffer(struct sampler *sampler, struct buffer *buffer)
{
    struct batch *batch = &sampler->batch;

    for (size_t taken = 0; taken < buffer->ring.size;) {
        struct tally_record *record = free_record(sampler);
        struct perf_event_header *raw = (void *)(batch->bytes + batch->used);
        if (!perf_ring_take(&buffer->ring, raw, LONGEST_RECORD))
            return;
        taken += raw->size;
        buffer->was_full = taken + raw->size >= buffer->ring.size;
        struct stream *stream = decode_record(sampler, raw, record);
        if (!stream)
            continue;
        batch->count++;
        batch->used += raw->size;
        if (raw->type == PERF_RECORD_SAMPLE)
            stream->last_period = record->as.sample.period;
        else if (raw->type == PERF_RECORD_THROTTLE)
            throttling_note(&sampler->events[stream->event], stream, record->time);
        else if (raw->type == PERF_RECORD_LOST)
            buffer->announced_losses += record->as.loss.records;
    }
}

/* The kernel announces a loss only with the next record, which at the end never comes. */
static void announce_last_losses(struct sampler *sampler)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;

    for (int i = 0; i < sampler->stream_count; i++) {
        const struct stream *stream = &sampler->streams[i];
        struct buffer *buffer = &sampler->buffers[stream->buffer];
        struct sampled_totals totals;
        perf_sampled_read(stream->fd, stream->id, &totals);
        if (buffer->was_full && !totals.has_losses)
            notice_once(&warned, "a buffer of samples was full at the end, and before Linux 6.0 "
                                 "the kernel does not say how many more were lost");
        uint64_t losses = totals.losses;
        uint64_t known = losses < buffer->announced_losses ? losses : buffer->announced_losses;
        buffer->announced_losses -= known;
        if (losses == known)
            continue;
        struct tally_record *record = add_record(sampler, TALLY_RECORD_LOSS);
        record->event = stream->event;
        record->cpu = buffer->cpu;
        record->as.loss.records = losses - known;
    }
}

/* Not only at the end, which a process that is killed never reaches. */
static void announce_coverage(struct sampler *sampler, bool is_last)
{
    int64_t now = clock_ns(CLOCK_MONOTONIC), times[MAX_CORE_TYPES] = {0}, enabled, running;

    if (!is_last && now < sampler->next_coverage_ns)
        return;
    sampler->next_coverage_ns = now + NS_PER_SECOND;
    if (!coverage_read_clocks(sampler, times))
        return;
    for (int i = 0; i < sampler->event_count; i++) {
        struct sampled_event *event = &sampler->events[i];
        if (!event->core_types)
            continue;
        coverage_of_event(sampler, i, times, &enabled, &running);
        event->has_lost_time |= running < enabled;
        if (!event->has_lost_time)
            continue;
        struct tally_record *record = add_record(sampler, TALLY_RECORD_COVERAGE);
        record->event = i;
        record->as.coverage.enabled = (unsigned long long)enabled;
        record->as.coverage.running = (unsigned long long)running;
    }
}

void deliver_records(struct sampler *sampler, bool is_last)
{
    for (int i = 0; i < sampler->event_count && !sampler->has_announced_events; i++)
        announce_event(sampler, i);
    sampler->has_announced_events = true;
    for (int i = 0; i < sampler->buffer_count; i++)
        empty_buffer(sampler, &sampler->buffers[i]);
    for (int i = 0; i < sampler->event_count && !is_last; i++)
        if (throttling_relieve(sampler, i))
            announce_event(sampler, i);
    if (is_last)
        announce_last_losses(sampler);
    announce_coverage(sampler, is_last);
    flush(sampler);
}
