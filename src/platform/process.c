#include "platform/process.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/text.h"
#include "platform/files.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static PAPI_shlib_info_t libraries;

static void widen(vptr_t *start, vptr_t *end, uintptr_t from, uintptr_t to)
{
    if (from == to)
        return;
    if (!*start)
        *start = (vptr_t)from;
    *end = (vptr_t)to;
}

/* The loader lists segments in order of address. */
static void describe_segments(const struct dl_phdr_info *object, PAPI_address_map_t *map)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr, filled = start + segment->p_filesz;
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_flags & PF_X) {
            widen(&map->text_start, &map->text_end, start, filled);
        } else if (segment->p_flags & PF_W) {
            widen(&map->data_start, &map->data_end, start, filled);
            widen(&map->bss_start, &map->bss_end, filled, start + segment->p_memsz);
        }
    }
}

static int describe_program(struct dl_phdr_info *object, size_t size, void *map)
{
    (void)size;
    describe_segments(object, map);
    return 1;
}

PAPI_exe_info_t *process_executable(void)
{
    static BULKY PAPI_exe_info_t info;

    if (*info.fullname)
        return &info;
    if (readlink("/proc/self/exe", info.fullname, sizeof info.fullname - 1) < 0)
        TEXT_COPY(info.fullname, (const char *)getauxval(AT_EXECFN));
    TEXT_COPY(info.address_info.name, basename(info.fullname));
    dl_iterate_phdr(describe_program, &info.address_info);
    return &info;
}

static int append_library(struct dl_phdr_info *object, size_t size, void *context)
{
    PAPI_shlib_info_t *list = context;

    (void)size;
    /* The program has no name here, and the vDSO no file. */
    if (!strchr(object->dlpi_name, '/'))
        return 0;
    if (!(list->count & (list->count - 1))) {
        PAPI_address_map_t *grown =
            realloc(list->map, (size_t)(list->count ? 2 * list->count : 1) * sizeof *grown);
        if (!grown)
            return FAIL_NO_MEMORY();
        list->map = grown;
    }
    PAPI_address_map_t *map = memset(&list->map[list->count++], 0, sizeof *map);
    TEXT_COPY(map->name, object->dlpi_name);
    describe_segments(object, map);
    return 0;
}

PAPI_shlib_info_t *process_libraries(void)
{
    PAPI_shlib_info_t now = {0};
    int status = dl_iterate_phdr(append_library, &now);

    /* Another thread may still be reading the last list, so an equal one does not replace it. */
    bool is_same =
        now.count == libraries.count &&
        (!now.count || memcmp(now.map, libraries.map, (size_t)now.count * sizeof *now.map) == 0);
    if (status != 0 || is_same) {
        free(now.map);
        return status == 0 ? &libraries : NULL;
    }
    process_release();
    libraries = now;
    return &libraries;
}

void process_release(void)
{
    free(libraries.map);
    libraries = (PAPI_shlib_info_t){0};
}

static long long kibibytes(const char *status, const char *key)
{
    const char *value = file_field(status, key);

    return value ? strtoll(value, NULL, 10) : 0;
}

int process_memory(PAPI_dmem_info_t *info)
{
    char status[8192];

    if (!file_read("/proc/self/status", status, sizeof status))
        return FAIL(PAPI_ESYS, "/proc/self/status cannot be read");
    *info = (PAPI_dmem_info_t){
        .peak = kibibytes(status, "VmPeak"),
        .size = kibibytes(status, "VmSize"),
        .resident = kibibytes(status, "VmRSS"),
        .high_water_mark = kibibytes(status, "VmHWM"),
        .shared = wrapping_sum(kibibytes(status, "RssFile"), kibibytes(status, "RssShmem")),
        .text = kibibytes(status, "VmExe"),
        .library = kibibytes(status, "VmLib"),
        .heap = kibibytes(status, "VmData"),
        .locked = kibibytes(status, "VmLck"),
        .stack = kibibytes(status, "VmStk"),
        .pagesize = sysconf(_SC_PAGESIZE),
        .pte = kibibytes(status, "VmPTE"),
    };
    return PAPI_OK;
}

bool process_holds_constant(const void *address)
{
    const ElfW(Phdr) *headers = (const void *)getauxval(AT_PHDR);
    size_t count = getauxval(AT_PHNUM);
    uintptr_t bias = 0;

    /* PT_PHDR precedes every PT_LOAD. */
    for (size_t i = 0; i < count; i++) {
        if (headers[i].p_type == PT_PHDR)
            bias = (uintptr_t)headers - headers[i].p_vaddr;
        if (headers[i].p_type == PT_LOAD && !(headers[i].p_flags & PF_W) &&
            (uintptr_t)address - bias - headers[i].p_vaddr < headers[i].p_memsz)
            return true;
    }
    return false;
}

static int add_thread_locals(struct dl_phdr_info *object, size_t size, void *total)
{
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += object->dlpi_phdr[i].p_memsz + object->dlpi_phdr[i].p_align;
    return 0;
}

size_t process_thread_local_size(void)
{
    size_t total = 0;

    dl_iterate_phdr(add_thread_locals, &total);
    return total;
}
