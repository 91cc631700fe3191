/* Allocations that exit if memory runs out. */
#ifndef TALLY_UTILS_HEAP_H
#define TALLY_UTILS_HEAP_H

#include <stddef.h>

_Noreturn void out_of_memory(void);

/* Returns its argument, the result of an allocation. */
void *must_have(void *memory) __attribute__((returns_nonnull));

/* Zeroed memory. The count may be 0. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* Makes room for item number count, in an array that has only ever grown by this call. */
void *room_for_next(void *array, size_t count, size_t item_size) __attribute__((returns_nonnull));

char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#endif
