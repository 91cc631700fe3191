/* The sampling format that writes perf.data. The file is valid at every moment. */
#ifndef TALLY_COMMAND_RECORD_FILE_H
#define TALLY_COMMAND_RECORD_FILE_H

#include "record_encode.h"

struct record_file {
    const char *path;
    const struct record_plan *plan;
    bool is_from_timer;
    int fd;
    char *draft; /* where it is written while an earlier file has its place */
    int error;   /* the errno that cut the recording short, or 0 */
    struct perf_event_attr attrs[MAX_RECORDED_EVENTS]; /* with the first periods */
    unsigned long long last_periods[MAX_RECORDED_EVENTS];
    uint64_t data_size;
    struct bytes pending;
    bool round_has_records;
    unsigned long long samples, losses, throttles; /* of what is in the file */
};

/* Needs the first three members, and the rest zero. */
void record_file_create(struct record_file *file);

/* An earlier file becomes PATH.old only now, so that a run that never begins leaves it alone. */
void record_file_take_place(struct record_file *file);
void record_file_give_up(struct record_file *file);

/* The context is the file. */
tally_format record_file_take;

/* Writes out all it took. Call it after each pass over the buffers, for readers to sort by. */
void record_file_end_round(struct record_file *file);

void record_file_close(struct record_file *file);

#endif
