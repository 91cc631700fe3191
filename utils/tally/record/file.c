/* The sampling format that writes perf.data. The file is valid at every moment. */
#include "record.h"

#include "utils/common/heap.h"
#include "utils/tally/profile/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_PENDING_BYTES = 1 << 20 };

struct file_attr {
    struct perf_event_attr attr;
    struct file_section ids;
};

/* The header is followed by the ids, the attrs, the data and the features. */
static uint64_t data_offset(const struct record_file *file)
{
    return sizeof(struct file_header) +
           (size_t)file->plan->event_count * (sizeof(uint64_t) + sizeof(struct file_attr));
}

/* Returns how much was written, and keeps the first error. */
static size_t write_at(struct record_file *file, const struct bytes *bytes, uint64_t offset)
{
    size_t done = 0;

    while (done < bytes->size) {
        ssize_t length =
            pwrite(file->fd, bytes->data + done, bytes->size - done, (off_t)(offset + done));
        if (length > 0) {
            done += (size_t)length;
        } else if (length == 0 || errno != EINTR) {
            file->error = file->error ? file->error : length ? errno : ENOSPC;
            break;
        }
    }
    return done;
}

static void write_header(struct record_file *file, uint64_t features)
{
    size_t count = (size_t)file->plan->event_count;
    struct file_header header = {
        .magic = FILE_MAGIC,
        .size = sizeof header,
        .attr_entry_size = sizeof(struct file_attr),
        .attrs = {sizeof header + count * sizeof(uint64_t), count * sizeof(struct file_attr)},
        .data = {data_offset(file), file->data_size},
        .features = {features, [FEATURE_TALLY / 64] = (uint64_t)(features != 0)
                                                      << FEATURE_TALLY % 64}};
    struct bytes bytes = {0};

    bytes_append(&bytes, &header, sizeof header);
    for (size_t i = 0; i < count; i++)
        bytes_append(&bytes, &(uint64_t){recorded_id((int)i)}, sizeof(uint64_t));
    for (size_t i = 0; i < count; i++) {
        struct file_attr entry = {file->attrs[i],
                                  {sizeof header + i * sizeof(uint64_t), sizeof(uint64_t)}};
        bytes_append(&bytes, &entry, sizeof entry);
    }
    write_at(file, &bytes, 0);
    free(bytes.data);
}

/* Adds to the file's totals those pending records that end within the first `limit` bytes. */
static void accept_records(struct record_file *file, size_t limit)
{
    struct perf_event_header header;

    for (size_t at = 0; at + sizeof header <= limit; at += header.size) {
        const char *record = file->pending.data + at;
        uint64_t losses = 0;
        memcpy(&header, record, sizeof header);
        if (at + header.size > limit)
            break;
        if (header.type == PERF_RECORD_LOST)
            memcpy(&losses, record + sizeof header + sizeof(uint64_t), sizeof losses);
        file->losses += losses;
        file->samples += header.type == PERF_RECORD_SAMPLE;
        file->throttles += header.type == PERF_RECORD_THROTTLE;
        file->data_size += header.size;
    }
}

/* The feature sections follow the data, so new records overwrite them. The header lists none until
 * they have been written again. */
static void flush(struct record_file *file)
{
    struct bytes features = {0};

    write_header(file, 0);
    size_t written = write_at(file, &file->pending, data_offset(file) + file->data_size);
    if (file->error) {
        /* The disk is full: drop the last records to make room for the features, which hold the
         * events' names. */
        encode_features(&features, 0, file->plan, file->attrs);
        written = written > features.size ? written - features.size : 0;
        features.size = 0;
    }
    accept_records(file, written);
    file->pending.size = 0;

    uint64_t end = data_offset(file) + file->data_size;
    uint64_t bits = encode_features(&features, end, file->plan, file->attrs);
    write_header(file, write_at(file, &features, end) == features.size ? bits : 0);
    free(features.data);
}

/* Mode 0600, since a recording reveals addresses. O_NONBLOCK refuses a FIFO that would hang the
 * open. */
static int open_output(struct record_file *file)
{
    struct stat status;

    if (lstat(file->path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size) {
        file->draft = formatted("%s.XXXXXX", file->path);
        int fd = mkostemp(file->draft, O_CLOEXEC);
        if (fd >= 0 || (errno != EACCES && errno != ENAMETOOLONG))
            return fd;
        /* The file itself may be writable, though no other can be made in its folder. */
        free(file->draft);
        file->draft = NULL;
    }
    return open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0600);
}

void record_file_take_place(struct record_file *file)
{
    if (!file->draft)
        return;
    char *old_path = formatted("%s.old", file->path);
    rename(file->path, old_path);
    free(old_path);
    if (rename(file->draft, file->path) != 0)
        file->path = file->draft;
}

void record_file_give_up(struct record_file *file)
{
    if (file->draft && file->fd >= 0)
        unlink(file->draft);
}

void record_file_create(struct record_file *file)
{
    for (int i = 0; i < file->plan->event_count; i++)
        file->attrs[i] = (struct perf_event_attr){.size = sizeof *file->attrs,
                                                  .sample_type = recorded_sample_type(file->plan),
                                                  .read_format = COVERAGE_FORMAT,
                                                  .sample_id_all = 1,
                                                  .inherit = !file->plan->wants_all_cpus,
                                                  .mmap = i == 0,
                                                  .mmap2 = i == 0,
                                                  .comm = i == 0,
                                                  .comm_exec = i == 0,
                                                  .task = i == 0,
                                                  .use_clockid = 1,
                                                  .clockid = CLOCK_MONOTONIC,
                                                  .sig_data = file->is_from_timer ? TIMER_MARK : 0};
    file->fd = open_output(file);
    if (file->fd < 0)
        file->error = errno;
    /* Readers take a file with no data for a damaged one. */
    file->round_has_records = true;
}

static void note_event(struct record_file *file, const struct tally_record *record)
{
    struct perf_event_attr *attr = &file->attrs[record->event];

    file->last_periods[record->event] = record->as.event.period;
    if (attr->sample_period)
        return;
    attr->type = record->as.event.type;
    attr->config = record->as.event.config;
    attr->precise_ip = (unsigned)record->as.event.precision & 3;
    attr->freq = record->as.event.frequency != 0;
    attr->sample_period = attr->freq ? record->as.event.frequency : record->as.event.period;
    attr->exclude_user = !(record->as.event.domain & PAPI_DOM_USER);
    attr->exclude_kernel = !(record->as.event.domain & PAPI_DOM_KERNEL);
    attr->exclude_hv = !(record->as.event.domain & PAPI_DOM_SUPERVISOR);
}

void record_file_add(struct record_file *file, const struct tally_record *record,
                     const struct image *image)
{
    if (file->error)
        return;
    if (record->kind == TALLY_RECORD_EVENT)
        note_event(file, record);
    else
        encode_record(&file->pending, file->attrs[0].sample_type, record,
                      image && image->key.build_id.size ? &image->key.build_id : NULL);
    file->took_turns |= record->kind == TALLY_RECORD_COVERAGE;
    file->round_has_records = true;
    if (file->pending.size >= MOST_PENDING_BYTES)
        flush(file);
}

void record_file_end_round(struct record_file *file)
{
    if (file->error || !file->round_has_records)
        return;
    encode_end_of_round(&file->pending);
    flush(file);
    file->round_has_records = false;
}

void record_file_close(struct record_file *file)
{
    record_file_end_round(file);
    if (file->fd >= 0 && close(file->fd) != 0 && !file->error)
        file->error = errno;
    free(file->pending.data);
}
