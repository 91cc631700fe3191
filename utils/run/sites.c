/* The names of parallel regions: each is called after the function that holds it. */
#include "base/fortran_symbol.h"
#include "build_config.h"
#include "run.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#if BUILT_WITH_LIBDW
#include <elfutils/libdwfl.h>
#endif

enum { BUCKET_COUNT = 1024, NAME_SIZE = 1024 };

/* Sites are only added, at the front, so looking one up takes no lock. */
static _Atomic(const struct site *) buckets[BUCKET_COUNT];
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

#if BUILT_WITH_LIBDW
/* The dynamic linker knows only exported functions, and an outlined one is local. */
static void find_in_symbol_table(const struct link_map *module, const void *address, char *name)
{
    /* Only by build id on this machine: the standard search may ask a server. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    Dwfl *session = dwfl_begin(&callbacks);
    const char *path = *module->l_name ? module->l_name : "/proc/self/exe";
    Dwfl_Module *image =
        session ? dwfl_report_elf(session, path, path, -1, module->l_addr, true) : NULL;
    GElf_Off offset;
    GElf_Sym symbol;

    dwfl_report_end(session, NULL, NULL);
    const char *found =
        image ? dwfl_module_addrinfo(image, (uintptr_t)address, &offset, &symbol, NULL, NULL, NULL)
              : NULL;
    if (found && offset < symbol.st_size)
        snprintf(name, NAME_SIZE, "%s", found);
    dwfl_end(session);
}
#endif

static void find_symbol(const void *address, char *name)
{
    struct link_map *module;
    Dl_info place;

    if (!dladdr1(address, &place, (void **)&module, RTLD_DL_LINKMAP)) {
        snprintf(name, NAME_SIZE, "%p", address);
        return;
    }
    if (place.dli_sname)
        snprintf(name, NAME_SIZE, "%s", place.dli_sname);
    else
        snprintf(name, NAME_SIZE, "%s+%#tx", basename(place.dli_fname),
                 (const char *)address - (const char *)place.dli_fbase);
#if BUILT_WITH_LIBDW
    find_in_symbol_table(module, address, name);
#endif
}

/* A C++ program has the demangler. The parameters go, since they can fill a screen. */
static void demangle(char *name, const void *address)
{
    void *found = strncmp(name, "_Z", 2) == 0 ? next_symbol("__cxa_demangle", address) : NULL;
    char *(*demangler)(const char *, char *, size_t *, int *);

    memcpy(&demangler, &found, sizeof demangler);
    char *plain = found ? demangler(name, NULL, NULL, NULL) : NULL;
    char *end = plain ? strrchr(plain, ')') : NULL;
    for (int depth = 1; end && end > plain && depth;) {
        end--;
        depth += (*end == ')') - (*end == '(');
    }
    if (plain)
        snprintf(name, NAME_SIZE, "%.*s", end && end > plain ? (int)(end - plain) : NAME_SIZE,
                 plain);
    free(plain);
    fortran_demangle(name);
}

static bool is_taken(const char *work_name)
{
    for (int i = 0; i < BUCKET_COUNT; i++)
        for (const struct site *site = buckets[i]; site; site = site->next)
            if (strcmp(site->work_name, work_name) == 0)
                return true;
    return false;
}

/* GCC numbers a function's outlined parts. Otherwise they are numbered as they first run. */
static bool name_site(struct site *site)
{
    static const char outlined[] = "._omp_fn.";
    char function[NAME_SIZE], name[NAME_SIZE + 32], number[16] = "";

    find_symbol(site->address, function);
    const char *part = strstr(function, outlined);
    long position = part ? strtol(part + strlen(outlined), NULL, 10) + 1 : 1;
    /* Compilers also mark their copies of a function, as in "solve.constprop.0". */
    if (!strchr(function, '+') && strchr(function + 1, '.'))
        *strchr(function + 1, '.') = '\0';
    demangle(function, site->address);
    do {
        if (position > 1)
            snprintf(number, sizeof number, " %d", (int)position);
        snprintf(name, sizeof name, "%s [omp%s]", function, number);
    } while (position++ < INT32_MAX && is_taken(name));
    site->work_name = strdup(name);
    snprintf(name, sizeof name, "%s [omp%s wait]", function, number);
    site->wait_name = strdup(name);
    return site->work_name && site->wait_name;
}

static struct site *find(const struct site *site, const void *address)
{
    while (site && site->address != address)
        site = site->next;
    return (struct site *)site;
}

static NOINLINE struct site *add(_Atomic(const struct site *) *bucket, const void *address)
{
    int saved_errno = errno;

    pthread_mutex_lock(&adding);
    struct site *site = find(*bucket, address);
    if (!site && (site = calloc(1, sizeof *site))) {
        site->address = address;
        site->next = *bucket;
        if (name_site(site)) {
            *bucket = site;
        } else {
            free(site->work_name);
            free(site->wait_name);
            free(site);
            site = NULL;
        }
    }
    pthread_mutex_unlock(&adding);
    errno = saved_errno;
    return site;
}

struct site *site_at(const void *address)
{
    _Atomic(const struct site *) *bucket = &buckets[(uintptr_t)address / 16 % BUCKET_COUNT];
    struct site *site = find(*bucket, address);

    return site ? site : add(bucket, address);
}
