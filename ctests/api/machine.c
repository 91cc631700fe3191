/* What the library says about the program, its libraries, its memory and the devices. */
#include "support/test.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHECK_WITHIN(address, start, end)                                                          \
    CHECK_RANGE((intptr_t)(address), (intptr_t)(start), (intptr_t)(end)-1)

TEST(the_process_is_described_only_after_init)
{
    void *handle;

    CHECK(!PAPI_get_executable_info());
    CHECK(!PAPI_get_shared_lib_info());
    CHECK_ERROR(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &handle), PAPI_ENOINIT);
}

TEST(the_executable_has_its_path_and_segments)
{
    static int initialized = 1, zeroed;
    PAPI_option_t option;
    char path[PATH_MAX];

    init_library();
    const PAPI_exe_info_t *info = PAPI_get_executable_info();
    CHECK(info);
    CHECK(realpath("/proc/self/exe", path));
    CHECK_TEXT(info->fullname, path);
    const PAPI_address_map_t *map = &info->address_info;
    CHECK_TEXT(map->name, strrchr(path, '/') + 1);
    CHECK_WITHIN(run_loop, map->text_start, map->text_end);
    CHECK_WITHIN(&initialized, map->data_start, map->data_end);
    CHECK_WITHIN(&zeroed, map->bss_start, map->bss_end);
    CHECK_OK(PAPI_get_opt(PAPI_EXEINFO, &option));
    CHECK(option.exe_info == info);
}

static const PAPI_address_map_t *loaded_library(const char *name)
{
    const PAPI_shlib_info_t *list = PAPI_get_shared_lib_info();

    CHECK(list);
    for (int i = 0; i < list->count; i++)
        if (strstr(list->map[i].name, name))
            return &list->map[i];
    return NULL;
}

TEST(shared_libraries_have_their_segments)
{
    init_library();
    const PAPI_address_map_t *map = loaded_library("/libpapi.so");
    CHECK(map);
    CHECK_EQ(access(map->name, R_OK), 0);
    CHECK_WITHIN(dlsym(RTLD_NEXT, "PAPI_start"), map->text_start, map->text_end);
    CHECK(map->data_start && map->data_start < map->data_end);
}

TEST(the_library_list_follows_dlopen_and_dlclose)
{
    init_library();
    if (loaded_library("/libresolv"))
        SKIP("libresolv is loaded already");
    int before = PAPI_get_shared_lib_info()->count;
    void *library = dlopen("libresolv.so.2", RTLD_NOW);
    if (!library)
        SKIP("there is no libresolv.so.2 to load");
    const PAPI_address_map_t *map = loaded_library("/libresolv");
    CHECK(map);
    CHECK_WITHIN(dlsym(library, "ns_get16"), map->text_start, map->text_end);
    CHECK_EQ(PAPI_get_shared_lib_info()->count, before + 1);
    CHECK_EQ(dlclose(library), 0);
    CHECK(!loaded_library("/libresolv"));
    CHECK_EQ(PAPI_get_shared_lib_info()->count, before);
}

static PAPI_dmem_info_t memory_now(void)
{
    PAPI_dmem_info_t info;

    CHECK_OK(PAPI_get_dmem_info(&info));
    return info;
}

TEST(memory_use_is_in_kibibytes_and_follows_a_mapping)
{
    /* The kernel sums resident pages lazily, CPU by CPU. */
    const long long kib = 32768, slack = kib / 4;

    if (sizeof(void *) == 4)
        skip_under_qemu_user("qemu-user maps all of a 32-bit address space beforehand");
    init_library();
    PAPI_dmem_info_t before = memory_now();
    char *memory =
        mmap(NULL, kib * 1024, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    PAPI_dmem_info_t mapped = memory_now();
    CHECK_RANGE(mapped.size - before.size, kib, kib + slack);
    CHECK_RANGE(mapped.heap - before.heap, kib, kib + slack);
    CHECK_RANGE(mapped.resident - before.resident, -slack, slack);

    memset(memory, 1, kib * 1024);
    /* ThreadSanitizer's shadow is four times as large. */
    CHECK_RANGE(memory_now().resident - before.resident, kib - slack,
                (has_thread_sanitizer() ? 5 * kib : kib) + slack);

    CHECK_EQ(munmap(memory, kib * 1024), 0);
    PAPI_dmem_info_t after = memory_now();
    CHECK_RANGE(after.size - before.size, 0, slack);
    CHECK_AT_LEAST(after.peak, mapped.size);
    CHECK_AT_LEAST(after.high_water_mark, kib - slack);
    CHECK_EQ(after.pagesize, sysconf(_SC_PAGESIZE));
    CHECK(after.text > 0 && after.library > 0 && after.stack > 0 && after.pte > 0);
    CHECK_ERROR(PAPI_get_dmem_info(NULL), PAPI_EINVAL);
}

static int class_number(void *class, PAPI_dev_type_attr_e attribute)
{
    int value;

    CHECK_OK(PAPI_get_dev_type_attr(class, attribute, &value));
    return value;
}

TEST(each_mask_yields_its_classes_and_starts_over)
{
    void *class;

    init_library();
    for (int mask = 1; mask <= PAPI_DEV_TYPE_ENUM__ALL; mask++) {
        int seen = 0;
        while (PAPI_enum_dev_type(mask, &class) == PAPI_OK)
            seen += 1 << class_number(class, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID);
        CHECK_EQ(seen, mask);
    }
}

/* Two sockets, each with two nodes of three cores with two threads. */
static void *synthetic_cpu(void)
{
    void *class;

    need_hwloc();
    setenv("HWLOC_SYNTHETIC",
           "pack:2 numa:2(memory=1073741824) l3:1(size=8388608) l2:3(size=1048576) "
           "l1d:1(size=49152) l1i:1(size=32768) core:1 pu:2",
           1);
    init_library();
    CHECK_OK(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, &class));
    return class;
}

static unsigned device_number(void *class, int id, PAPI_dev_attr_e attribute)
{
    unsigned value;

    CHECK_OK(PAPI_get_dev_attr(class, id, attribute, &value));
    return value;
}

TEST(one_cpu_device_covers_all_sockets)
{
    void *cpu = synthetic_cpu();

    CHECK_EQ(class_number(cpu, PAPI_DEV_TYPE_ATTR__INT_COUNT), 1);
    CHECK_EQ(device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT), 2);
    CHECK_EQ(device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_NUMA_COUNT), 4);
    CHECK_EQ(device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT), 6);
    CHECK_EQ(device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT), 24);
}

TEST(cache_attributes_follow_hwloc)
{
    static const unsigned sizes[] = {32768, 49152, 1048576, 8388608};
    void *cpu = synthetic_cpu();

    for (int i = 0; i < LENGTH(sizes); i++) {
        CHECK_EQ(device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE + i), sizes[i]);
        CHECK_EQ(device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_SIZE + i), 64);
        CHECK_EQ(device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_COUNT + i),
                 sizes[i] / 64);
    }
}

TEST(the_data_cache_comes_first)
{
    synthetic_cpu();
    const PAPI_mh_cache_info_t *caches = PAPI_get_hardware_info()->mem_hierarchy.level[0].cache;
    CHECK_EQ(caches[0].type, PAPI_MH_TYPE_DATA);
    CHECK_EQ(caches[1].type, PAPI_MH_TYPE_INST);
    CHECK_EQ(caches[2].type, PAPI_MH_TYPE_EMPTY);
}

TEST(numa_attributes_take_a_node_or_a_thread)
{
    void *cpu = synthetic_cpu();

    for (int node = 0; node < 4; node++) {
        CHECK_EQ(device_number(cpu, node, PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE), 1024);
        CHECK_EQ(device_number(cpu, node, PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA), 6);
    }
    for (int thread = 0; thread < 24; thread++)
        CHECK_EQ(device_number(cpu, thread, PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY), thread / 6);
}

TEST(the_cpu_device_agrees_with_the_hardware_record)
{
    const char *vendor, *name;
    void *cpu;

    init_library();
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    CHECK_OK(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__FIRST, &cpu));
    CHECK_OK(PAPI_get_dev_type_attr(cpu, PAPI_DEV_TYPE_ATTR__CHAR_NAME, &vendor));
    CHECK_OK(PAPI_get_dev_attr(cpu, 0, PAPI_DEV_ATTR__CPU_CHAR_NAME, &name));
    CHECK_TEXT(vendor, hardware->vendor_string);
    CHECK_TEXT(name, hardware->model_string);
    CHECK_EQ(class_number(cpu, PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID), hardware->vendor);
    CHECK_EQ(device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_FAMILY), hardware->cpuid_family);
    CHECK_EQ(device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_MODEL), hardware->cpuid_model);
    CHECK_EQ(device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_STEPPING), hardware->cpuid_stepping);
}

TEST(device_calls_refuse_what_does_not_exist)
{
    void *cpu = synthetic_cpu(), *gpu;
    unsigned value;

    CHECK_ERROR(PAPI_get_dev_attr(cpu, 1, PAPI_DEV_ATTR__CPU_UINT_FAMILY, &value), PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_dev_attr(cpu, 4, PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE, &value),
                PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_dev_attr(cpu, 24, PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY, &value),
                PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_dev_attr(cpu, -1, PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY, &value),
                PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_dev_attr(cpu, 0, PAPI_DEV_ATTR__CUDA_UINT_SM_COUNT, &value), PAPI_ENOSUPP);
    CHECK_ERROR(PAPI_get_dev_attr(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_FAMILY, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_dev_type_attr(&value, PAPI_DEV_TYPE_ATTR__INT_COUNT, &value), PAPI_EINVAL);
    CHECK_ERROR(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, NULL), PAPI_EINVAL);
    CHECK_OK(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CUDA, &gpu));
    CHECK_EQ(class_number(gpu, PAPI_DEV_TYPE_ATTR__INT_COUNT), 0);
    CHECK_ERROR(PAPI_get_dev_attr(gpu, 0, PAPI_DEV_ATTR__CUDA_UINT_SM_COUNT, &value), PAPI_EINVAL);
}
