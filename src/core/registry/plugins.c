#include "core/registry/plugins.h"

#include "base/error.h"
#include "base/notice.h"
#include "base/sized.h"
#include "base/text.h"
#include "build_config.h"
#include "platform/files.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".so"

/* What came of loading. The first thread to finish publishes its own. */
struct outcome {
    int status;
    struct tally_component component;
    struct tally_sampling_ops sampling;
    char reason[CAUSE_SIZE];
};

struct plugin {
    struct tally_component unloaded;
    _Atomic(struct outcome *) outcome;
    char name[PAPI_MIN_STR_LEN];
    char path[];
};

struct plugins {
    int count;
    struct plugin *each[MAX_PLUGINS];
};

static _Atomic(struct plugins *) found;

static int is_shared_object(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');

    return entry->d_name[0] != '.' && suffix && strcmp(suffix, SUFFIX) == 0;
}

/* The first folder that has a name wins. Returns false for lack of memory. */
static bool add_file(struct plugins *plugins, const char *folder, char *file)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    size_t size = strlen(folder) + strlen(file) + 2;

    *strrchr(file, '.') = '\0';
    for (int i = 0; i < plugins->count; i++)
        if (text_equal(plugins->each[i]->name, file))
            return true;
    if (plugins->count == MAX_PLUGINS) {
        notice_once(&warned, "there are more than 32 plug-in components; the rest are left out");
        return true;
    }
    struct plugin *plugin = calloc(1, sizeof *plugin + size);
    if (!plugin)
        return false;
    snprintf(plugin->path, size, "%s/%s" SUFFIX, folder, file);
    TEXT_COPY(plugin->name, file);
    plugin->unloaded = (struct tally_component){TALLY_COMPONENT_HEAD, .name = plugin->name,
                                                .description = plugin->path};
    plugins->each[plugins->count++] = plugin;
    return true;
}

/* Returns false for lack of descriptors or memory, which may pass. A missing folder is empty. */
static bool add_folder(struct plugins *plugins, const char *given)
{
    /* The program may change its working directory before a plug-in is loaded. */
    char *folder = realpath(given, NULL);
    struct dirent **entries = NULL;
    int count = folder ? scandir(folder, &entries, is_shared_object, versionsort) : -1;
    bool is_whole = count >= 0 || file_failure(errno) == FILE_ABSENT;

    for (int i = 0; i < count; i++) {
        is_whole = is_whole && add_file(plugins, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return is_whole;
}

static bool add_users_folders(struct plugins *plugins)
{
    const char *setting = secure_getenv("TALLY_COMPONENT_PATH");
    char *list = strdup(setting ? setting : ""), *rest = list;
    bool is_whole = list;

    while (is_whole && rest)
        is_whole = add_folder(plugins, text_trim(strsep(&rest, ":")));
    free(list);
    return is_whole;
}

/* It lies beside the shared library, wherever that was moved. A static one has only its prefix. */
static bool add_installed_folder(struct plugins *plugins)
{
    char folder[PATH_MAX] = TALLY_LIBDIR;
    Dl_info file;
    void *self;

    if (dladdr1(&found, &file, &self, RTLD_DL_LINKMAP) && strstr(file.dli_fname, "/libpapi.so"))
        dlinfo(self, RTLD_DI_ORIGIN, folder);
    text_append(folder, sizeof folder, "/tally/components");
    return add_folder(plugins, folder);
}

void plugins_find(void)
{
    static struct plugins empty;
    struct plugins *none = NULL, *draft = found ? NULL : calloc(1, sizeof *draft);

    if (!draft)
        return;
    if (add_users_folders(draft) && add_installed_folder(draft) &&
        atomic_compare_exchange_strong(&found, &none, draft->count ? draft : &empty) &&
        draft->count)
        return;
    while (draft->count)
        free(draft->each[--draft->count]);
    free(draft);
}

int plugins_count(void)
{
    const struct plugins *plugins = found;

    return plugins ? plugins->count : 0;
}

/*
 * The loader maps a file without looking at its length, so one that was cut short would kill the
 * process. The section headers come last. Anything else that is wrong, dlopen reports.
 */
static int check_file(const char *path)
{
    ElfW(Ehdr) header;
    struct stat file;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0)
        return FAILF(file_failure(errno) < 0 ? PAPI_ENOMEM : PAPI_ESYS, "%s: %s", path,
                     strerror(errno));
    bool is_elf = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) &&
                  read(fd, &header, sizeof header) == sizeof header &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    close(fd);
    if (!is_elf)
        return FAILF(PAPI_ENOCMP, "%s is no shared object", path);
    if (header.e_ehsize == sizeof header &&
        header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize > (uint64_t)file.st_size)
        return FAILF(PAPI_ENOCMP, "%s is cut short; copy it again", path);
    return PAPI_OK;
}

/* What is wrong with a component, or NULL. */
static const char *fault_of(const struct tally_component *component)
{
    const struct tally_sampling_ops *ops = component->sampling;

    if (!component->version)
        return "its component does not begin with TALLY_COMPONENT_HEAD";
    if (!component->name || !component->resolve || !component->open)
        return "its component lacks name, resolve or open";
    if (component->backend_rank || component->claims)
        return "only a built-in component may set backend_rank or claims";
    if (ops && !(ops->open && ops->start && ops->drain && ops->stop && ops->close))
        return "its sampling table lacks its size or an operation";
    return NULL;
}

static int take_component(const struct plugin *plugin, const struct tally_component *given,
                          struct outcome *outcome)
{
    struct tally_component *component = &outcome->component;

    if (given->size && given->version > TALLY_COMPONENT_VERSION)
        return FAILF(PAPI_ENOSUPP,
                     "%s was built for version %u of tally_component.h, and this library has %d; "
                     "rebuild it, or upgrade Tally",
                     plugin->path, given->version, TALLY_COMPONENT_VERSION);
    bool is_known = sized_copy(component, sizeof *component, given);
    if (component->sampling) {
        is_known &= sized_copy(&outcome->sampling, sizeof outcome->sampling, component->sampling);
        component->sampling = &outcome->sampling;
    }
    if (!is_known)
        return FAILF(PAPI_ENOSUPP, "%s sets a field that is newer than this library", plugin->path);
    if (fault_of(component))
        return FAILF(PAPI_ENOCMP, "%s: %s", plugin->path, fault_of(component));
    if (!text_equal(component->name, plugin->name))
        return FAILF(PAPI_ENOCMP, "%s holds the component %s; rename it to %s" SUFFIX, plugin->path,
                     component->name, component->name);
    if (!component->description)
        component->description = plugin->path;
    return PAPI_OK;
}

static int open_plugin(const struct plugin *plugin, struct outcome *outcome)
{
    int status = check_file(plugin->path);

    if (status != PAPI_OK)
        return status;
    /* Calls are bound now, so that no symbol look-up lands inside a measurement. */
    void *library = dlopen(plugin->path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAILF(PAPI_ENOCMP, "%s cannot be loaded: %s", plugin->path, dlerror());
    union {
        void *address;
        const struct tally_component *(*call)(const struct tally_host *host);
    } entry = {dlsym(library, "tally_plugin")};
    const struct tally_component *given = entry.address ? entry.call(tally_host) : NULL;
    if (!given)
        return FAILF(PAPI_ENOCMP, "%s has no component; it needs a line with TALLY_PLUGIN",
                     plugin->path);
    return take_component(plugin, given, outcome);
}

void plugin_load(int number)
{
    struct plugin *plugin = found->each[number];
    struct outcome *none = NULL, *outcome = plugin->outcome ? NULL : calloc(1, sizeof *outcome);

    if (!outcome)
        return;
    outcome->status = open_plugin(plugin, outcome);
    if (outcome->status != PAPI_OK)
        TEXT_COPY(outcome->reason, error_noted());
    if (outcome->status == PAPI_ENOMEM ||
        !atomic_compare_exchange_strong(&plugin->outcome, &none, outcome))
        free(outcome);
}

const struct tally_component *plugin_component(int number)
{
    const struct outcome *outcome = found->each[number]->outcome;

    return outcome && outcome->status == PAPI_OK ? &outcome->component
                                                 : &found->each[number]->unloaded;
}

int plugin_check(int number)
{
    const struct outcome *outcome = found->each[number]->outcome;

    if (!outcome)
        return FAILF(PAPI_ENOMEM,
                     "%s could not be loaded just now, for lack of descriptors or memory",
                     found->each[number]->path);
    return outcome->status == PAPI_OK ? PAPI_OK : FAILF(outcome->status, "%s", outcome->reason);
}
