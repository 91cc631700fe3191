/* What the parts of profile_read share, while one file is read. */
#ifndef TALLY_PROFILE_READER_H
#define TALLY_PROFILE_READER_H

#include "profile.h"
#include "unwind.h"

#define UNKNOWN_IMAGE "[unknown]"

/* Where the samples of one of the file's events go. */
struct route {
    struct event_profile *event, *preset; /* the second may be NULL */
    double missed;
};

struct reader {
    struct profile *profile;
    struct perf_file file;
    struct record_layout layout;
    struct history history;
    struct route *routes;
    int rank;
    bool wants_inlined, lacks_kernel_id;
    uint64_t from_ns, to_ns;
    struct hash_table last_counts, jit_maps;
    struct image *kernel, *unknown;
    const char *anchor; /* a symbol of the kernel, and its address */
    uint64_t anchor_address;
    const struct place **stack; /* of the current sample, leaf first */
    size_t depth;
    struct call_chain *unwound;
};

/* events.c */
void route_events(struct reader *reader);

/* frames.c */
void frames_begin(struct reader *reader);
void frames_end(struct reader *reader);
void add_mapping_of(struct reader *reader, struct change change);
void find_stack(struct reader *reader, const struct recorded_sample *sample);
const struct function *function_named(struct profile *profile, const struct image *image,
                                      const char *name, bool is_inlined);

#endif
