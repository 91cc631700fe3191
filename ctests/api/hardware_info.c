#include "support/test.h"

#include <stdlib.h>
#include <unistd.h>

static const PAPI_hw_info_t *hardware(void)
{
    init_library();
    const PAPI_hw_info_t *info = PAPI_get_hardware_info();
    CHECK(info);
    return info;
}

TEST(this_machine_is_described)
{
    const PAPI_hw_info_t *info = hardware();

    CHECK_EQ(info->totalcpus, sysconf(_SC_NPROCESSORS_ONLN));
    CHECK_AT_LEAST(info->sockets * info->cores * info->threads, info->totalcpus);
    CHECK_AT_LEAST(info->nnodes * info->ncpu, info->totalcpus);
    CHECK(*info->vendor_string && *info->model_string);
    CHECK_RANGE(info->clock_mhz, 100, 10000);
    CHECK_RANGE(info->cpu_min_mhz, 0, info->cpu_max_mhz);
}

TEST(emulated_machine_is_virtual)
{
    if (!getenv("PMU_VM"))
        SKIP("it needs the emulated machine");
    /* The x86 guest poses as a bare machine, or its kernel would run no watchdog. */
    CHECK_EQ(hardware()->virtualized != 0, !is_x86_guest());
}

TEST(topology_and_caches_follow_hwloc)
{
    need_hwloc();
    setenv("HWLOC_SYNTHETIC",
           "pack:2 numa:2 l3:1(size=8388608) l2:3(size=1048576) l1d:1(size=49152) "
           "l1i:1(size=32768) core:1 pu:2",
           1);
    const PAPI_hw_info_t *info = hardware();
    CHECK_EQ(info->totalcpus, 24);
    CHECK_EQ(info->sockets, 2);
    CHECK_EQ(info->nnodes, 4);
    CHECK_EQ(info->cores, 6);
    CHECK_EQ(info->threads, 2);
    CHECK_EQ(info->ncpu, 6);
    CHECK_EQ(info->mem_hierarchy.levels, 3);

    const PAPI_mh_level_t *levels = info->mem_hierarchy.level;
    for (int i = 0; i < 2; i++) {
        const PAPI_mh_cache_info_t *cache = &levels[0].cache[i];
        CHECK_EQ(cache->size, PAPI_MH_CACHE_TYPE(cache->type) == PAPI_MH_TYPE_DATA ? 49152 : 32768);
        CHECK_EQ(cache->num_lines * cache->line_size, cache->size);
    }
    CHECK(levels[0].cache[0].type != levels[0].cache[1].type);
    CHECK_EQ(levels[1].cache[0].size, 1048576);
    CHECK_EQ(PAPI_MH_CACHE_TYPE(levels[2].cache[0].type), PAPI_MH_TYPE_UNIFIED);
    CHECK_EQ(levels[2].cache[1].type, PAPI_MH_TYPE_EMPTY);
}
