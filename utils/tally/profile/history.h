/* What each process had mapped, and what each thread was called, at any time of a recording. */
#ifndef TALLY_PROFILE_HISTORY_H
#define TALLY_PROFILE_HISTORY_H

#include "records.h"

struct mapping {
    uint64_t start, length, offset;
    struct image *image;
};

/* A process's memory at one time: its newest mapping, over the memory as it was before. */
struct memory {
    struct mapping mapping;
    const struct memory *before;
};

struct history {
    struct hash_table processes, threads, memories;
    struct page_cache_line *page_cache;
};

/* Changes must come in order of time. The image is that of a CHANGE_MAP. */
void history_add(struct history *history, const struct change *change, struct image *image);

/* These give NULL for what the recording does not tell. */
const struct memory *memory_at(const struct history *history, uint32_t pid, uint64_t time);
const char *thread_name_at(const struct history *history, uint32_t tid, uint64_t time);
const struct mapping *mapping_of(struct history *history, const struct memory *memory,
                                 uint64_t address);

void history_free(struct history *history);

#endif
