#include "profile_table.h"

#include "../common/heap.h"

#include <libiberty/hashtab.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* An item follows its entry in the same block. */
struct entry {
    const void *key;
    uint32_t key_size;
    hashval_t hash;
};

static hashval_t hash_of(const void *entry)
{
    return ((const struct entry *)entry)->hash;
}

static int have_same_key(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;

    return a->hash == b->hash && a->key_size == b->key_size &&
           memcmp(a->key, b->key, a->key_size) == 0;
}

static struct entry entry_for(const void *key, size_t key_size)
{
    return (struct entry){key, (uint32_t)key_size, iterative_hash(key, key_size, 0)};
}

void *table_find(const struct table *table, const void *key, size_t key_size)
{
    struct entry wanted = entry_for(key, key_size);
    struct entry *found =
        table->index ? htab_find_with_hash(table->index, &wanted, wanted.hash) : NULL;

    return found ? found + 1 : NULL;
}

void *table_get(struct table *table, const void *key, size_t key_size, size_t item_size)
{
    struct entry wanted = entry_for(key, key_size);

    if (!table->index)
        table->index = must_have(htab_create_alloc(1, hash_of, have_same_key, free, calloc, free));
    void **slot = must_have(htab_find_slot_with_hash(table->index, &wanted, wanted.hash, INSERT));
    if (!*slot) {
        struct entry *entry = allocate(1, sizeof *entry + item_size);
        *entry = wanted;
        entry->key = memcpy(entry + 1, key, key_size);
        table->items = room_for_next(table->items, table->count, sizeof *table->items);
        table->items[table->count++] = entry + 1;
        *slot = entry;
    }
    return (struct entry *)*slot + 1;
}

const char *table_text(struct table *table, const char *text)
{
    size_t size = strlen(text) + 1;

    return table_get(table, text, size, size);
}

void table_free(struct table *table)
{
    if (table->index)
        htab_delete(table->index);
    free(table->items);
    *table = (struct table){0};
}
