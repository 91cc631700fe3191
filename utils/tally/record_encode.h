/* The bytes of perf.data: its records, and the sections that follow them. */
#ifndef TALLY_COMMAND_RECORD_ENCODE_H
#define TALLY_COMMAND_RECORD_ENCODE_H

#include "perf_data.h"
#include "record_plan.h"

#include <stdint.h>
#include <tally.h>

struct bytes {
    char *data;
    size_t size, capacity;
};

/* Exits if memory runs out. */
void bytes_append(struct bytes *bytes, const void *data, size_t size);

/* An event's id in the file. */
static inline uint64_t recorded_id(int event)
{
    return (uint64_t)event + 1;
}

uint64_t recorded_sample_type(const struct record_plan *plan);

void encode_record(struct bytes *bytes, uint64_t sample_type, const struct tally_record *record);
void encode_end_of_round(struct bytes *bytes);

/* Appends the features, which are to lie at that offset in the file. Returns their bits. */
uint64_t encode_features(struct bytes *bytes, uint64_t offset, const struct record_plan *plan,
                         const struct perf_event_attr *attrs);

#endif
