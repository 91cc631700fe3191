/* The fields of the kernel's records. These calls fail the file if a record is damaged. */
#ifndef TALLY_PROFILE_RECORDS_H
#define TALLY_PROFILE_RECORDS_H

#include "file.h"

/* What a thread had in user mode. It has no registers if the sample does not tell. */
struct user_stack {
    uint64_t register_mask;
    struct cursor registers, bytes;
};

/* In a recording without times, a record's position in the file serves as its time. */
struct recorded_sample {
    size_t event;
    uint32_t pid, tid, cpu;
    uint64_t time, address, period;
    bool is_in_kernel;
    struct cursor chain;  /* addresses and context markers, leaf first */
    struct cursor counts; /* that a group's leader carries: for each, a value and an id first */
    size_t count_size;
    struct user_stack stack;
};

enum change_kind {
    CHANGE_NONE,
    CHANGE_MAP,
    CHANGE_NAME,
    CHANGE_EXEC,
    CHANGE_FORK,
    CHANGE_THROTTLE,
    CHANGE_UNTHROTTLE,
    CHANGE_LOST_RECORDS,
    CHANGE_LOST_SAMPLES,
    CHANGE_COVERAGE
};

/* Any record that is not a sample. */
struct change {
    enum change_kind kind;
    uint64_t time, position;
    uint32_t pid, tid;
    const char *text; /* a path or a name, owned by the file */
    union {
        struct {
            uint64_t start, length, offset;
            struct build_id build_id;
        } map;
        struct {
            uint32_t pid, tid;
        } parent;
        struct {
            size_t event;
            uint64_t stream;
        } throttle;
        struct {
            size_t event;
            uint64_t enabled, running;
        } coverage;
        uint64_t lost;
    };
};

struct record_layout {
    bool has_times;
    int id_from_start, id_from_end; /* in words, in samples and in the rest; -1 for one event */
};

bool find_record_layout(struct perf_file *file, struct record_layout *layout);
bool parse_sample(struct perf_file *file, const struct record_layout *layout,
                  struct raw_record *record, struct recorded_sample *sample);
bool parse_change(struct perf_file *file, const struct record_layout *layout,
                  struct raw_record *record, struct change *change);

#endif
