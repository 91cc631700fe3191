#include "history.h"

#include "utils/common/heap.h"

#include <stdlib.h>

enum { PAGE_BITS = 12, PAGE_CACHE_BITS = 14 };

struct timeline {
    uint32_t task;
    size_t count;
    struct moment {
        uint64_t since;
        const void *value;
    } * moments;
};

struct page_cache_line {
    const struct memory *memory;
    uint64_t page;
    const struct mapping *mapping;
};

static void set_from(struct hash_table *timelines, uint32_t task, uint64_t time, const void *value)
{
    struct timeline *line = hash_get(timelines, &task, sizeof task, sizeof *line);

    line->moments = room_for_next(line->moments, line->count, sizeof *line->moments);
    line->moments[line->count++] = (struct moment){time, value};
}

static const void *value_at(const struct hash_table *timelines, uint32_t task, uint64_t time)
{
    const struct timeline *line = hash_find(timelines, &task, sizeof task);
    size_t past = 0, future = line ? line->count : 0;

    while (past < future) {
        size_t middle = past + (future - past) / 2;
        if (line->moments[middle].since <= time)
            past = middle + 1;
        else
            future = middle;
    }
    return past ? line->moments[past - 1].value : NULL;
}

const struct memory *memory_at(const struct history *history, uint32_t pid, uint64_t time)
{
    return value_at(&history->processes, pid, time);
}

const char *thread_name_at(const struct history *history, uint32_t tid, uint64_t time)
{
    return value_at(&history->threads, tid, time);
}

static void add_mapping(struct history *history, const struct change *change, struct image *image)
{
    struct memory memory = {{change->map.start, change->map.length, change->map.offset, image},
                            memory_at(history, change->pid, change->time)};

    set_from(&history->processes, change->pid, change->time,
             hash_get(&history->memories, &memory, sizeof memory, sizeof memory));
}

void history_add(struct history *history, const struct change *change, struct image *image)
{
    uint64_t time = change->time;

    if (change->kind == CHANGE_MAP)
        add_mapping(history, change, image);
    if (change->kind == CHANGE_EXEC)
        set_from(&history->processes, change->pid, time, NULL);
    if (change->kind == CHANGE_EXEC || change->kind == CHANGE_NAME)
        set_from(&history->threads, change->tid, time, change->text);
    if (change->kind == CHANGE_FORK) {
        set_from(&history->threads, change->tid, time,
                 thread_name_at(history, change->parent.tid, time));
        if (change->pid == change->tid && change->pid != change->parent.pid)
            set_from(&history->processes, change->pid, time,
                     memory_at(history, change->parent.pid, time));
    }
}

static bool covers(const struct mapping *mapping, uint64_t address)
{
    return address >= mapping->start && address - mapping->start < mapping->length;
}

const struct mapping *mapping_of(struct history *history, const struct memory *memory,
                                 uint64_t address)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t page = address >> PAGE_BITS;

    if (!history->page_cache)
        history->page_cache = allocate(1 << PAGE_CACHE_BITS, sizeof *history->page_cache);
    struct page_cache_line *line =
        &history->page_cache[(page ^ (uintptr_t)memory) * golden_ratio >> (64 - PAGE_CACHE_BITS)];
    if (line->memory == memory && line->page == page && line->mapping &&
        covers(line->mapping, address))
        return line->mapping;
    for (const struct memory *layer = memory; layer; layer = layer->before)
        if (covers(&layer->mapping, address)) {
            *line = (struct page_cache_line){memory, page, &layer->mapping};
            return &layer->mapping;
        }
    return NULL;
}

static void free_timelines(struct hash_table *timelines)
{
    for (size_t i = 0; i < timelines->count; i++)
        free(((struct timeline *)timelines->items[i])->moments);
    hash_free(timelines);
}

void history_free(struct history *history)
{
    free_timelines(&history->processes);
    free_timelines(&history->threads);
    hash_free(&history->memories);
    free(history->page_cache);
}
