#include "hash_table.h"

#include "utils/common/heap.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* An item follows its entry in the same block, and begins with its key. */
struct hash_entry {
    _Alignas(uint64_t) struct hash_entry *next; /* in its bucket */
    uint32_t key_size, hash;
};

/* Multiplying carries each bit upwards only, so the top half is folded back for the next word. */
static uint64_t mix(uint64_t hash, uint64_t word)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);

    hash = (hash ^ word) * golden_ratio;
    return hash ^ hash >> 32;
}

static uint32_t hash_of(const char *key, size_t size)
{
    uint64_t hash = size, word;

    for (; size >= sizeof word; key += sizeof word, size -= sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = mix(hash, word);
    }
    word = 0;
    memcpy(&word, key, size);
    return (uint32_t)mix(hash, word);
}

static struct hash_entry **bucket_of(const struct hash_table *table, uint32_t hash)
{
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static void *find(const struct hash_table *table, const void *key, size_t key_size, uint32_t hash)
{
    if (!table->buckets)
        return NULL;
    for (struct hash_entry *entry = *bucket_of(table, hash); entry; entry = entry->next)
        if (entry->hash == hash && entry->key_size == key_size &&
            memcmp(entry + 1, key, key_size) == 0)
            return entry + 1;
    return NULL;
}

static void put_in_bucket(struct hash_table *table, struct hash_entry *entry)
{
    struct hash_entry **bucket = bucket_of(table, entry->hash);

    entry->next = *bucket;
    *bucket = entry;
}

static void double_buckets(struct hash_table *table)
{
    struct hash_entry **old = table->buckets;
    size_t old_count = table->bucket_count;

    table->bucket_count = old_count ? 2 * old_count : 4;
    table->buckets = allocate(table->bucket_count, sizeof(struct hash_entry *));
    for (size_t i = 0; i < old_count; i++)
        for (struct hash_entry *entry = old[i], *next; entry; entry = next) {
            next = entry->next;
            put_in_bucket(table, entry);
        }
    free(old);
}

void *hash_find(const struct hash_table *table, const void *key, size_t key_size)
{
    return find(table, key, key_size, hash_of(key, key_size));
}

void *hash_get(struct hash_table *table, const void *key, size_t key_size, size_t item_size)
{
    uint32_t hash = hash_of(key, key_size);
    void *item = find(table, key, key_size, hash);

    if (item)
        return item;
    if (table->count == table->bucket_count)
        double_buckets(table);
    struct hash_entry *entry = allocate(1, sizeof *entry + item_size);
    *entry = (struct hash_entry){.key_size = (uint32_t)key_size, .hash = hash};
    put_in_bucket(table, entry);
    table->items = room_for_next(table->items, table->count, sizeof *table->items);
    return table->items[table->count++] = memcpy(entry + 1, key, key_size);
}

const char *hash_text(struct hash_table *table, const char *text)
{
    size_t size = strlen(text) + 1;

    return hash_get(table, text, size, size);
}

void hash_free(struct hash_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free((struct hash_entry *)table->items[i] - 1);
    free(table->buckets);
    free(table->items);
    *table = (struct hash_table){0};
}
