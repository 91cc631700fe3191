/* The perf.data container: its header, its events and the sequence of its records. */
#ifndef TALLY_PROFILE_FILE_H
#define TALLY_PROFILE_FILE_H

#include "utils/tally/hash_table.h"
#include "utils/tally/perf_data.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MAGIC_SIZE = 8 };

struct recorded_event {
    struct perf_event_attr attr;
    const char *name;   /* NULL if the file has none */
    const char *preset; /* that it is a term of, or NULL */
    uint64_t factor;
};

/* Bytes that are taken from the front. Taking too many gives zeros, and sets is_overrun. */
struct cursor {
    const uint8_t *next;
    size_t left;
    bool is_overrun;
};

struct perf_file {
    FILE *stream;
    uint64_t size, data_start, data_end, position;
    struct recorded_event *events;
    size_t event_count;
    struct hash_table *texts, event_ids, build_ids;
    int rank, rank_count; /* -1 if it does not say */
    bool is_cut;          /* something is missing at the end */
    bool has_no_end;      /* the file ends within the records */
    char *error;          /* the first reason to give up */
    uint8_t *record_body;

    /* Compressed records are one stream, which is cut up anywhere. */
    void *inflater;
    struct cursor packed, unpacked;
    uint8_t *unpacked_room;
    uint64_t unpacked_size; /* so far; it keeps the positions of those records apart */
};

struct raw_record {
    struct perf_event_header header;
    uint64_t position;
    struct cursor body; /* valid until the next record is read */
};

struct cursor take_bytes(struct cursor *cursor, uint64_t size);
void take_into(struct cursor *cursor, void *value, size_t size);
uint64_t take_u64(struct cursor *cursor);
uint32_t take_u32(struct cursor *cursor);

/* The text that the bytes start with. Without a terminator it is "", and they are overrun. */
const char *text_at(struct cursor *cursor);

/* Also true for the kinds of perf.data that are refused. */
bool is_perf_magic(const char magic[MAGIC_SIZE]);

/* The stream must be able to seek. Names go into the texts. Call perf_file_free whatever the
 * result. */
bool perf_file_open(struct perf_file *file, FILE *stream, struct hash_table *texts);
void perf_file_free(struct perf_file *file);

void perf_file_rewind(struct perf_file *file);

/* False at the end, at a cut, or once there is an error. */
bool perf_file_next(struct perf_file *file, struct raw_record *record);

/* Keeps the first error. Returns false. */
bool perf_file_fail(struct perf_file *file, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

bool perf_file_event_of(const struct perf_file *file, uint64_t id, size_t *event);

/* features.c */

bool is_wanted_feature(uint64_t feature);
void parse_feature(struct perf_file *file, uint64_t feature, struct cursor bytes);
bool parse_build_id(struct perf_file *file, uint16_t misc, struct cursor entry);
struct build_id perf_file_build_id(struct perf_file *file, const char *path);

/* inflate.c */

/* Takes from the packed bytes. Returns how many it stored: 0 once it needs more, or has failed. */
size_t inflate_some(struct perf_file *file, uint8_t *room, size_t size);
void inflate_end(struct perf_file *file);

#endif
