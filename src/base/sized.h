/* Public structures begin with their size, and grow only at their end. */
#ifndef TALLY_BASE_SIZED_H
#define TALLY_BASE_SIZED_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/*
 * Copies a caller's structure of any size into one of today's. Fields that an older one lacks
 * become zero. Returns false if a newer one has set a field that is unknown here.
 */
static inline bool sized_copy(void *to, unsigned size, const void *from)
{
    unsigned given = *(const unsigned *)from;

    memset(to, 0, size);
    memcpy(to, from, given < size ? given : size);
    *(unsigned *)to = size;
    for (size_t i = size; i < given; i++)
        if (((const char *)from)[i])
            return false;
    return true;
}

#endif
