/* The cycles of pointers that the cache and TLB kernels follow. */
#ifndef TALLY_COMMAND_VALIDATE_CHASE_H
#define TALLY_COMMAND_VALIDATE_CHASE_H

#include "validate_kernels.h"

struct chase {
    char *memory;
    size_t size;
};

/* Lays the kernel's cycle, if it needs one, and sets chase_position. Returns NULL, or why not. */
const char *lay_chase(const struct kernel *kernel, struct chase *chase);

void free_chase(struct chase *chase);

#endif
