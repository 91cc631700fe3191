/* Finding the file that was mapped, and no other. */
#include "elf_image.h"

#include "utils/common/heap.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char *debug_path; /* NULL for libdw's default */

static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                         .section_address = dwfl_offline_section_address,
                                         .debuginfo_path = &debug_path};

void add_debug_folder(const char *folder)
{
    debug_path = formatted(":.debug:%s:/usr/lib/debug", folder);
}

/* Its section headers come last. */
static int copy_own_vdso(void)
{
    const ElfW(Ehdr) *header =
        (void *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */
    int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;

    if (fd < 0 ||
        pwrite(fd, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize, 0) > 0)
        return fd;
    close(fd);
    return -1;
}

/* A recording can name any path. Only regular files are opened, since a pipe would block and a
 * device might act. */
static int open_image(const char *path, const char **problem)
{
    struct stat status;
    int fd = -1;

    if (strcmp(path, VDSO_IMAGE) == 0) {
        fd = copy_own_vdso();
    } else if (stat(path, &status) == 0) {
        *problem = "it is not a regular file";
        if (!S_ISREG(status.st_mode))
            return -1;
        fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
    *problem = fd < 0 ? strerror(errno) : NULL;
    return fd;
}

static struct build_id id_in(Elf *elf)
{
    struct build_id id = {0};
    const void *bytes;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;

    /* Recorders cut a long id. */
    if (size > 0)
        memcpy(id.bytes, bytes,
               id.size = size < (ssize_t)sizeof id.bytes ? (uint32_t)size : sizeof id.bytes);
    return id;
}

struct build_id build_id_of(const char *path)
{
    int fd = open_image(path, &(const char *){NULL});

    if (fd < 0)
        return (struct build_id){0};
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    struct build_id id = id_in(elf);
    elf_end(elf);
    close(fd);
    return id;
}

/* Returns the problem, if there is one. */
static const char *load_from(struct image *image, const char *path)
{
    struct image_symbols *symbols = image->symbols;
    const struct build_id *wanted = &image->key.build_id;
    const char *problem;
    struct stat status;
    int fd = open_image(path, &problem);

    if (fd < 0)
        return problem;
    image->changed_at = fstat(fd, &status) == 0 ? status.st_mtime : 0;
    unsetenv("DEBUGINFOD_URLS"); /* libdw would ask those servers for debug files */
    dwfl_end(symbols->session);
    symbols->session = must_have(dwfl_begin(&callbacks));
    Dwfl_Module *module = dwfl_report_elf(symbols->session, path, path, fd, 0, true);
    if (!module) {
        close(fd);
        return dwfl_errmsg(-1);
    }
    dwfl_report_end(symbols->session, NULL, NULL);
    symbols->elf = dwfl_module_getelf(module, &symbols->bias);
    const struct build_id found = id_in(symbols->elf);
    /* Older recorders pad a short id with zeros. */
    if (wanted->size && memcmp(found.bytes, wanted->bytes, sizeof found.bytes) != 0)
        return "it has changed since the recording (its build id differs)";
    symbols->module = module;
    return NULL;
}

static void load(struct image *image)
{
    const char *path = image->key.path;

    image->symbols = allocate(1, sizeof *image->symbols);
    /* The kernel calls anonymous memory //anon. Only its id shows that a vDSO is this kernel's. */
    if (image->is_listed || (strcmp(path, VDSO_IMAGE) == 0 ? !image->key.build_id.size
                                                           : path[0] != '/' || path[1] == '/'))
        return;
    const char *problem = load_from(image, path);
    char *saved = problem ? saved_image_path(&image->key.build_id) : NULL;
    if (problem && (!image->other_path || load_from(image, image->other_path)) &&
        (!saved || load_from(image, saved)))
        image->problem = problem;
    free(saved);
}

struct image_symbols *find_address(struct image *image, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;

    if (!image->symbols)
        load(image);
    for (int i = 0; image->symbols->module && gelf_getphdr(image->symbols->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset >= segment.p_offset &&
            offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr + image->symbols->bias;
            return image->symbols;
        }
    return NULL;
}

void unload_symbols(struct image *image)
{
    struct image_symbols *symbols = image->symbols;

    if (!symbols)
        return;
    free_scopes(symbols);
    hash_free(&symbols->rules);
    hash_free(&symbols->rows);
    dwfl_end(symbols->session);
    free(symbols->functions.sorted);
    free(symbols);
}
