#include "decode.h"

#include "perf/encoding.h"
#include "streams.h"
#include "throttling.h"

struct raw_sample {
    __u64 id, ip;
    __s32 pid, tid;
    __u64 time, stream_id;
    __s32 cpu, padding;
    __u64 rest[]; /* the period, the call chain and the stack, if they were asked for */
};

/* The end of every record but a sample. */
struct raw_trailer {
    __s32 pid, tid;
    __u64 time, stream_id;
    __s32 cpu, padding;
    __u64 id;
};

struct raw_mapping {
    __s32 pid, tid;
    __u64 start, length, offset;
    __u32 device_major, device_minor;
    __u64 inode, generation;
    __u32 protection, flags;
    char path[];
};

struct raw_name {
    __s32 pid, tid;
    char text[];
};

struct raw_task {
    __s32 pid, parent_pid, tid, parent_tid;
};

struct raw_loss {
    __u64 id, records;
};

struct raw_throttle {
    __u64 time, id, stream_id;
};

/* Squeezes out the markers that the kernel puts before each privilege level's addresses. */
static void decode_chain(__u64 *chain, __u64 length, struct tally_record *record)
{
    bool is_in_kernel = false;

    record->as.sample.chain = (const unsigned long long *)chain;
    for (__u64 i = 0; i < length; i++) {
        if (chain[i] >= (__u64)PERF_CONTEXT_MAX) {
            is_in_kernel = chain[i] == (__u64)PERF_CONTEXT_KERNEL;
            continue;
        }
        chain[record->as.sample.depth++] = chain[i];
        record->as.sample.kernel_depth += is_in_kernel;
    }
}

static void decode_stack(const __u64 *rest, __u64 mask, struct tally_record *record)
{
    if (*rest++ != PERF_SAMPLE_REGS_ABI_64)
        return;
    record->as.sample.registers = (const unsigned long long *)rest;
    rest += __builtin_popcountll(mask);
    record->as.sample.stack = rest + 1;
    /* The room for it comes first, and how much of that was filled comes last. */
    record->as.sample.stack_size = *rest ? (int)rest[1 + *rest / sizeof *rest] : 0;
}

static struct stream *decode_sample(const struct sampler *sampler, struct perf_event_header *raw,
                                    struct tally_record *record)
{
    struct raw_sample *sample = (void *)(raw + 1);
    struct stream *stream = stream_with_id(sampler, sample->id);
    int mode = raw->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    __u64 *rest = sample->rest;

    if (!stream)
        return NULL;
    const struct sampled_event *event = &sampler->events[stream->event];
    *record = (struct tally_record){
        .kind = TALLY_RECORD_SAMPLE,
        .pid = sample->pid,
        .tid = sample->tid,
        .cpu = sample->cpu,
        .time = sample->time,
        .as.sample = {.ip = sample->ip,
                      .domain = mode == PERF_RECORD_MISC_USER     ? PAPI_DOM_USER
                                : mode == PERF_RECORD_MISC_KERNEL ? PAPI_DOM_KERNEL
                                                                  : PAPI_DOM_OTHER}};
    if (event->attr.sample_type & PERF_SAMPLE_PERIOD)
        record->as.sample.period = *rest++;
    /* A clock goes on reporting the period with which it was opened or inherited. */
    if (!(event->attr.sample_type & PERF_SAMPLE_PERIOD) ||
        (perf_is_clock(&event->attr) && sample->stream_id == stream->id))
        record->as.sample.period = throttling_period_at(event, sample->time);
    if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
        decode_chain(rest + 1, *rest, record);
        rest += 1 + *rest;
    }
    if (event->attr.sample_type & PERF_SAMPLE_STACK_USER)
        decode_stack(rest, event->attr.sample_regs_user, record);
    return stream;
}

static void decode_mapping(const struct raw_mapping *mapping, struct tally_record *record)
{
    record->kind = TALLY_RECORD_MAPPING;
    record->as.mapping.start = mapping->start;
    record->as.mapping.length = mapping->length;
    record->as.mapping.offset = mapping->offset;
    record->as.mapping.inode = mapping->inode;
    record->as.mapping.path = mapping->path;
    record->as.mapping.device_major = mapping->device_major;
    record->as.mapping.device_minor = mapping->device_minor;
    record->as.mapping.protection = mapping->protection;
    record->as.mapping.flags = mapping->flags;
}

static bool decode_body(const struct perf_event_header *raw, struct tally_record *record)
{
    const void *body = raw + 1;
    const struct raw_name *name = body;
    const struct raw_task *task = body;

    switch (raw->type) {
    case PERF_RECORD_MMAP2:
        decode_mapping(body, record);
        return true;
    case PERF_RECORD_COMM:
        record->kind = TALLY_RECORD_NAME;
        record->pid = name->pid;
        record->tid = name->tid;
        record->as.name.text = name->text;
        record->as.name.is_exec = (raw->misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
        return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        record->kind = raw->type == PERF_RECORD_FORK ? TALLY_RECORD_FORK : TALLY_RECORD_EXIT;
        record->pid = task->pid;
        record->tid = task->tid;
        record->as.parent.pid = task->parent_pid;
        record->as.parent.tid = task->parent_tid;
        return true;
    case PERF_RECORD_LOST:
        record->kind = TALLY_RECORD_LOSS;
        record->as.loss.records = ((const struct raw_loss *)body)->records;
        return true;
    case PERF_RECORD_LOST_SAMPLES:
        record->kind = TALLY_RECORD_LOSS;
        record->as.loss.records = *(const __u64 *)body;
        return true;
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        record->kind =
            raw->type == PERF_RECORD_THROTTLE ? TALLY_RECORD_THROTTLE : TALLY_RECORD_UNTHROTTLE;
        record->as.throttle.stream = ((const struct raw_throttle *)body)->stream_id;
        return true;
    default:
        return false;
    }
}

static struct stream *decode_other(const struct sampler *sampler,
                                   const struct perf_event_header *raw, struct tally_record *record)
{
    if (raw->size < sizeof *raw + sizeof(struct raw_trailer))
        return NULL;
    const struct raw_trailer *trailer =
        (const void *)((const char *)raw + raw->size - sizeof *trailer);
    *record = (struct tally_record){
        .pid = trailer->pid, .tid = trailer->tid, .cpu = trailer->cpu, .time = trailer->time};
    return decode_body(raw, record) ? stream_with_id(sampler, trailer->id) : NULL;
}

struct stream *decode_record(const struct sampler *sampler, struct perf_event_header *raw,
                             struct tally_record *record)
{
    struct stream *stream = raw->type == PERF_RECORD_SAMPLE ? decode_sample(sampler, raw, record)
                                                            : decode_other(sampler, raw, record);

    if (stream) {
        record->size = sizeof *record;
        record->event = stream->event;
    }
    return stream;
}
