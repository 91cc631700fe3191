/* The bytes of perf.data: its records, and the sections that follow them. */
#include "record.h"

#include "base/compiler.h"
#include "utils/common/heap.h"
#include "utils/tally/ranks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { ALIGNMENT = 8, LONGEST_CHAIN = 8000, LONGEST_TEXT = 4095 };

void bytes_append(struct bytes *bytes, const void *data, size_t size)
{
    if (!size)
        return;
    if (size > bytes->capacity - bytes->size) {
        bytes->capacity = 2 * (bytes->size + size);
        bytes->data = must_have(realloc(bytes->data, bytes->capacity));
    }
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
}

static void put32(struct bytes *bytes, uint32_t value)
{
    bytes_append(bytes, &value, sizeof value);
}

static void put64(struct bytes *bytes, uint64_t value)
{
    bytes_append(bytes, &value, sizeof value);
}

static void put_pair(struct bytes *bytes, int first, int second)
{
    put32(bytes, (uint32_t)first);
    put32(bytes, (uint32_t)second);
}

static size_t padded_length(const char *text)
{
    return (strnlen(text, LONGEST_TEXT) / ALIGNMENT + 1) * ALIGNMENT;
}

static void put_text(struct bytes *bytes, const char *text)
{
    static const char zeros[ALIGNMENT];
    size_t length = strnlen(text, LONGEST_TEXT);

    bytes_append(bytes, text, length);
    bytes_append(bytes, zeros, padded_length(text) - length);
}

uint64_t recorded_sample_type(const struct record_plan *plan)
{
    return PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
           (plan->wants_chains ? PERF_SAMPLE_CALLCHAIN : 0U) |
           (plan->wants_cpus ? PERF_SAMPLE_CPU : 0U) |
           (plan->event_count > 1 ? PERF_SAMPLE_IDENTIFIER : 0U);
}

static void put_chain(struct bytes *bytes, const struct tally_record *record)
{
    int depth = record->as.sample.depth < LONGEST_CHAIN ? record->as.sample.depth : LONGEST_CHAIN;
    int kernel_depth = record->as.sample.kernel_depth;
    int markers = (kernel_depth > 0) + (depth > kernel_depth);

    put64(bytes, (uint64_t)depth + (uint64_t)markers);
    for (int i = 0; i < depth; i++) {
        if (i == kernel_depth)
            put64(bytes, (uint64_t)PERF_CONTEXT_USER);
        else if (i == 0)
            put64(bytes, (uint64_t)PERF_CONTEXT_KERNEL);
        put64(bytes, record->as.sample.chain[i]);
    }
}

static void put_sample(struct bytes *bytes, uint64_t sample_type, const struct tally_record *record)
{
    if (sample_type & PERF_SAMPLE_IDENTIFIER)
        put64(bytes, recorded_id(record->event));
    put64(bytes, record->as.sample.ip);
    put_pair(bytes, record->pid, record->tid);
    put64(bytes, record->time);
    if (sample_type & PERF_SAMPLE_CPU)
        put_pair(bytes, record->cpu, 0);
    put64(bytes, record->as.sample.period);
    if (sample_type & PERF_SAMPLE_CALLCHAIN)
        put_chain(bytes, record);
}

static void put_mapping(struct bytes *bytes, const struct tally_record *record,
                        const struct build_id *id)
{
    put_pair(bytes, record->pid, record->tid);
    put64(bytes, record->as.mapping.start);
    put64(bytes, record->as.mapping.length);
    put64(bytes, record->as.mapping.offset);
    if (id) {
        bytes_append(bytes, (uint8_t[4]){(uint8_t)id->size}, 4);
        bytes_append(bytes, id->bytes, sizeof id->bytes);
    } else {
        put32(bytes, record->as.mapping.device_major);
        put32(bytes, record->as.mapping.device_minor);
        put64(bytes, record->as.mapping.inode);
        put64(bytes, 0); /* the inode's generation */
    }
    put32(bytes, record->as.mapping.protection);
    put32(bytes, record->as.mapping.flags);
    put_text(bytes, record->as.mapping.path);
}

static struct perf_event_header header_of(uint32_t type, uint16_t misc)
{
    return (struct perf_event_header){.type = type, .misc = misc};
}

/* The header's type is 0 for a kind that the file has no record for. */
static struct perf_event_header put_body(struct bytes *bytes, uint64_t sample_type,
                                         const struct tally_record *record,
                                         const struct build_id *id)
{
    switch (record->kind) {
    case TALLY_RECORD_SAMPLE:
        put_sample(bytes, sample_type, record);
        return header_of(PERF_RECORD_SAMPLE,
                         record->as.sample.domain == PAPI_DOM_USER     ? PERF_RECORD_MISC_USER
                         : record->as.sample.domain == PAPI_DOM_KERNEL ? PERF_RECORD_MISC_KERNEL
                                                                       : 0);
    case TALLY_RECORD_MAPPING:
        put_mapping(bytes, record, id);
        return header_of(PERF_RECORD_MMAP2,
                         (record->pid < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) |
                             (id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0));
    case TALLY_RECORD_NAME:
        put_pair(bytes, record->pid, record->tid);
        put_text(bytes, record->as.name.text);
        return header_of(PERF_RECORD_COMM,
                         record->as.name.is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
    case TALLY_RECORD_FORK:
    case TALLY_RECORD_EXIT:
        put_pair(bytes, record->pid, record->as.parent.pid);
        put_pair(bytes, record->tid, record->as.parent.tid);
        put64(bytes, record->time);
        return header_of(record->kind == TALLY_RECORD_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT,
                         0);
    case TALLY_RECORD_LOSS:
        put64(bytes, recorded_id(record->event));
        put64(bytes, record->as.loss.records);
        return header_of(PERF_RECORD_LOST, 0);
    case TALLY_RECORD_THROTTLE:
    case TALLY_RECORD_UNTHROTTLE:
        put64(bytes, record->time);
        put64(bytes, recorded_id(record->event));
        put64(bytes, record->as.throttle.stream);
        return header_of(record->kind == TALLY_RECORD_THROTTLE ? PERF_RECORD_THROTTLE
                                                               : PERF_RECORD_UNTHROTTLE,
                         0);
    case TALLY_RECORD_COVERAGE:
        put_pair(bytes, ALL_TASKS, ALL_TASKS);
        put64(bytes, 0); /* the count, which readers get from the samples */
        put64(bytes, record->as.coverage.enabled);
        put64(bytes, record->as.coverage.running);
        put64(bytes, recorded_id(record->event));
        return header_of(PERF_RECORD_READ, 0);
    default:
        return header_of(0, 0);
    }
}

void encode_record(struct bytes *bytes, uint64_t sample_type, const struct tally_record *record,
                   const struct build_id *id)
{
    size_t start = bytes->size;

    put64(bytes, 0); /* room for the header */
    struct perf_event_header header = put_body(bytes, sample_type, record, id);
    if (!header.type) {
        bytes->size = start;
        return;
    }
    if (header.type != PERF_RECORD_SAMPLE) {
        put_pair(bytes, record->pid, record->tid);
        put64(bytes, record->time);
        if (sample_type & PERF_SAMPLE_CPU)
            put_pair(bytes, record->cpu < 0 ? 0 : record->cpu, 0);
        if (sample_type & PERF_SAMPLE_IDENTIFIER)
            put64(bytes, recorded_id(record->event));
    }
    header.size = (uint16_t)(bytes->size - start);
    memcpy(bytes->data + start, &header, sizeof header);
}

void encode_end_of_round(struct bytes *bytes)
{
    struct perf_event_header header = {.type = RECORD_FINISHED_ROUND, .size = sizeof header};

    bytes_append(bytes, &header, sizeof header);
}

static void put_string(struct bytes *bytes, const char *text)
{
    put32(bytes, (uint32_t)padded_length(text));
    put_text(bytes, text);
}

static void put_event_descriptions(struct bytes *bytes, const struct record_plan *plan,
                                   const struct perf_event_attr *attrs)
{
    put_pair(bytes, plan->event_count, sizeof *attrs);
    for (int i = 0; i < plan->event_count; i++) {
        bytes_append(bytes, &attrs[i], sizeof *attrs);
        put32(bytes, 1); /* the number of its ids */
        put_string(bytes, *plan->events[i].label ? plan->events[i].label : plan->events[i].name);
        put64(bytes, recorded_id(i));
    }
}

static void put_tallys(struct bytes *bytes, const struct record_plan *plan)
{
    put_pair(bytes, launched_as().rank, launched_as().size);
    for (int i = 0; i < plan->event_count; i++) {
        put_string(bytes, plan->events[i].preset);
        put32(bytes, plan->events[i].factor);
    }
}

uint64_t encode_features(struct bytes *bytes, uint64_t offset, const struct record_plan *plan,
                         const struct perf_event_attr *attrs)
{
    static const enum feature features[] = {FEATURE_HOSTNAME, FEATURE_OSRELEASE,  FEATURE_ARCH,
                                            FEATURE_NRCPUS,   FEATURE_EVENT_DESC, FEATURE_TALLY};
    static struct utsname system;
    static int cpus, online_cpus;
    struct file_section sections[LENGTH_OF(features)] = {{0}};
    size_t table = bytes->size;
    uint64_t bits = 0;

    if (!cpus) {
        uname(&system);
        cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
        online_cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    }
    bytes_append(bytes, sections, sizeof sections);
    for (int i = 0; i < LENGTH_OF(features); i++) {
        size_t start = bytes->size;
        if (features[i] == FEATURE_EVENT_DESC)
            put_event_descriptions(bytes, plan, attrs);
        else if (features[i] == FEATURE_TALLY)
            put_tallys(bytes, plan);
        else if (features[i] == FEATURE_NRCPUS)
            put_pair(bytes, cpus, online_cpus);
        else
            put_string(bytes, features[i] == FEATURE_HOSTNAME    ? system.nodename
                              : features[i] == FEATURE_OSRELEASE ? system.release
                                                                 : system.machine);
        sections[i] = (struct file_section){offset + start - table, bytes->size - start};
        bits |= features[i] < 64 ? UINT64_C(1) << features[i] : 0;
    }
    memcpy(bytes->data + table, sections, sizeof sections);
    return bits;
}
