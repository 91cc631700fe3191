/* A set of items that begin with their keys, and that never move. A zeroed table is empty. */
#ifndef TALLY_HASH_TABLE_H
#define TALLY_HASH_TABLE_H

#include <stddef.h>

struct hash_table {
    struct hash_entry **buckets;
    size_t bucket_count; /* a power of two, and never below the count */
    void **items;        /* in order of arrival */
    size_t count;
};

/* Keys are compared as bytes, so they must have no padding. NULL if no item has the key. */
void *hash_find(const struct hash_table *table, const void *key, size_t key_size);

/* The item with that key. A new one is zero after its key. */
void *hash_get(struct hash_table *table, const void *key, size_t key_size, size_t item_size)
    __attribute__((returns_nonnull));

/* The table's one copy of the text, whose address can thus be part of a key. */
const char *hash_text(struct hash_table *table, const char *text) __attribute__((returns_nonnull));

void hash_free(struct hash_table *table);

#endif
