/* The cycles of pointers that the cache and TLB kernels follow. */
#include "validate.h"

#include <papi.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_BYTES = 1 << 30, USUAL_LINE = 64, PAGES_WITHIN_TLB = 8 };

struct shape {
    size_t nodes; /* a power of two */
    size_t stride;
    size_t skew; /* moves each node within its stride, to spread pages over the cache's sets */
};

static const PAPI_mh_cache_info_t *data_cache(int level)
{
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();

    if (!hardware || level < 1 || level > hardware->mem_hierarchy.levels)
        return NULL;
    const PAPI_mh_cache_info_t *cache = hardware->mem_hierarchy.level[level - 1].cache;
    return (cache->type & PAPI_MH_TYPE_DATA) && cache->size > 0 ? cache : NULL;
}

static struct shape cache_shape(const struct kernel *kernel, const PAPI_mh_cache_info_t *cache)
{
    const PAPI_mh_cache_info_t *inner = data_cache(kernel->cache_level - 1);
    /* Every other line, since prefetchers fetch lines in pairs. */
    struct shape shape = {1, 2 * (size_t)(cache->line_size > 0 ? cache->line_size : USUAL_LINE), 0};
    size_t least = (size_t)cache->size * 4;

    if (!kernel->overflows) {
        least = (size_t)cache->size / 8;
        /* Other cores may share the cache, so the chase is only just too large for the level
         * before. */
        if (inner && least > (size_t)inner->size * 2)
            least = (size_t)inner->size * 2;
    }
    while (shape.nodes * shape.stride < least)
        shape.nodes *= 2;
    return shape;
}

static struct shape tlb_shape(const struct kernel *kernel)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    /* Some TLBs merge neighbouring small pages into one entry. */
    size_t beyond = page <= 4096 ? 32768 : 8192;

    return (struct shape){kernel->overflows ? beyond : PAGES_WITHIN_TLB, page, USUAL_LINE};
}

static void **node_at(char *memory, const struct shape *shape, size_t index)
{
    return (void **)(memory + index * shape->stride + index * shape->skew % shape->stride);
}

const char *lay_chase(const struct kernel *kernel, struct chase *chase)
{
    *chase = (struct chase){0};
    if (kernel->kind != CACHE_CHASE && kernel->kind != TLB_CHASE)
        return NULL;
    const PAPI_mh_cache_info_t *cache = data_cache(kernel->cache_level);
    if (kernel->kind == CACHE_CHASE && !cache)
        return "the cache's size is unknown";
    struct shape shape = cache ? cache_shape(kernel, cache) : tlb_shape(kernel);
    size_t size = shape.nodes * shape.stride;
    if (size > MAX_BYTES ||
        size / (size_t)sysconf(_SC_PAGESIZE) > (size_t)sysconf(_SC_PHYS_PAGES) / 2)
        return "it needs more than 1 GiB, or half of the memory";
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return "there is not enough memory";
    /* Page walks add cache misses, and huge pages hide TLB misses. */
    madvise(memory, size, cache ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    /* A linear congruence of full period visits every node, with no constant stride. */
    for (size_t i = 0; i < shape.nodes; i++)
        *node_at(memory, &shape, i) =
            node_at(memory, &shape, (i * 1664525 + 1013904223) & (shape.nodes - 1));
    chase_position = memory;
    *chase = (struct chase){memory, size};
    return NULL;
}

void free_chase(struct chase *chase)
{
    if (chase->memory)
        munmap(chase->memory, chase->size);
}
