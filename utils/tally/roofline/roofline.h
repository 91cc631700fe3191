/* The parts of tally roofline, which command.c puts together. */
#ifndef TALLY_ROOFLINE_ROOFLINE_H
#define TALLY_ROOFLINE_ROOFLINE_H

#include "utils/tally/proc.h"

#include <stddef.h>

/* kernels.c */

/* Every buffer is a multiple of this, and aligned to it. */
enum { KERNEL_BLOCK = 1024 };

/* Does its work some times, and returns the operations or the bytes of that. */
typedef double kernel(char *buffer, size_t size, long passes);

/* With the widest vectors that this CPU has. */
struct kernels {
    const char *vectors;
    kernel *doubles, *singles; /* multiply and add, in registers */
    kernel *read;
    kernel *update; /* each byte moves twice, in and out */
};

struct kernels widest_kernels(void);

/* caches.c */
enum { MAX_CACHE_LEVELS = 4 };

struct cache {
    int level;
    size_t size;    /* of the first core's */
    size_t sharers; /* how many of the cores use that one */
};

/* One CPU of each core on which the process may run. */
struct id_list allowed_cores(void);

/* The data caches, from L1 outward. Returns how many. */
int find_caches(const struct id_list *cores, struct cache caches[MAX_CACHE_LEVELS]);

/* measure.c */

/* The best of several trials, per nanosecond, summed over a thread on each of the first cores. */
double measure_rate(kernel *work, size_t size, const int *cpus, size_t count, int milliseconds);

#endif
