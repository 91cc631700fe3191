/* A set of items that begin with their keys, and that never move. A zeroed table is empty. */
#ifndef TALLY_COMMAND_PROFILE_TABLE_H
#define TALLY_COMMAND_PROFILE_TABLE_H

#include <stddef.h>

struct table {
    struct htab *index;
    void **items; /* in order of arrival */
    size_t count;
};

/* Keys are compared as bytes, so they must have no padding. NULL if no item has the key. */
void *table_find(const struct table *table, const void *key, size_t key_size);

/* The item with that key. A new one is zero after its key. */
void *table_get(struct table *table, const void *key, size_t key_size, size_t item_size)
    __attribute__((returns_nonnull));

/* The table's one copy of the text, whose address can thus be part of a key. */
const char *table_text(struct table *table, const char *text) __attribute__((returns_nonnull));

void table_free(struct table *table);

#endif
