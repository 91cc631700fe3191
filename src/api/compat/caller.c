#include "api/compat/caller.h"

#include "base/text.h"
#include "core/library.h"

#include <link.h>
#include <stdint.h>

enum { MAX_DECLARATIONS = 32 };

/* A loaded program or library. */
struct object {
    uintptr_t address;
    uintptr_t identity;
    int linked_version;
};

static struct {
    uintptr_t identity;
    int version;
} declarations[MAX_DECLARATIONS];
static int last_declared = PAPI_VER_CURRENT;

static int version_in_soname(const char *soname)
{
    const char *minor = text_after(soname, "libpapi.so.7.");

    return minor && *minor >= '0' && *minor <= '3' ? PAPI_VERSION_NUMBER(7, *minor - '0', 0, 0) : 0;
}

static int linked_version(const struct dl_phdr_info *info, const ElfW(Dyn) * dynamic)
{
    uintptr_t strings = 0;
    int version = 0;

    for (const ElfW(Dyn) *entry = dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
    /* Some loaders relocate the section in place, and some do not. */
    if (strings < info->dlpi_addr)
        strings += info->dlpi_addr;
    for (const ElfW(Dyn) *entry = dynamic; entry->d_tag != DT_NULL && !version; entry++)
        if (entry->d_tag == DT_NEEDED)
            version = version_in_soname((const char *)(strings + entry->d_un.d_val));
    return version;
}

/* The address alone would not do: after a dlclose, the next library is often loaded there. */
static uintptr_t identity_of(const struct dl_phdr_info *info)
{
    uintptr_t hash = (uintptr_t)info->dlpi_phdr;

    for (const char *at = info->dlpi_name; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    return hash;
}

static int inspect(struct dl_phdr_info *info, size_t size, void *context)
{
    struct object *object = context;
    uintptr_t dynamic = 0;

    (void)size;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && object->address - start < segment->p_memsz)
            object->identity = identity_of(info);
        if (segment->p_type == PT_DYNAMIC)
            dynamic = start;
    }
    if (object->identity && dynamic)
        object->linked_version = linked_version(info, (const ElfW(Dyn) *)dynamic);
    return object->identity != 0;
}

/* Under the library's lock, which a fork waits for: a child would find the loader's still held. */
static struct object object_at(const void *address)
{
    struct object object = {.address = (uintptr_t)address};

    dl_iterate_phdr(inspect, &object);
    return object;
}

/* The object's own place, or a free one, or failing that the last. */
static int place_for(const struct object *object)
{
    int place = 0;

    while (place < MAX_DECLARATIONS - 1 && declarations[place].version &&
           declarations[place].identity != object->identity)
        place++;
    return place;
}

void caller_declare(const void *address, int version)
{
    library_lock();
    struct object object = object_at(address);
    int place = place_for(&object);
    declarations[place].identity = object.identity;
    declarations[place].version = last_declared = version;
    library_unlock();
}

int caller_version(const void *address)
{
    library_lock();
    struct object object = object_at(address);
    int place = place_for(&object);
    int version = declarations[place].identity == object.identity ? declarations[place].version : 0;
    if (!version)
        version = object.linked_version ? object.linked_version : last_declared;
    library_unlock();
    return version;
}
