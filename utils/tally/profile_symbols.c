#include "profile_symbols.h"

#include "../common/heap.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <libiberty/demangle.h>

struct symbol {
    uint64_t start, end;
    const char *name;
    int rank; /* among aliases, the highest is shown */
};

struct image_symbols {
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the image cannot be used */
    struct symbol *sorted;
    size_t count;
};

static char *debug_path; /* NULL for libdw's default */

static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                         .section_address = dwfl_offline_section_address,
                                         .debuginfo_path = &debug_path};

void add_debug_folder(const char *folder)
{
    debug_path = formatted(":.debug:%s:/usr/lib/debug", folder);
}

static int compare_symbols(const void *first, const void *second)
{
    const struct symbol *a = first, *b = second;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->rank != b->rank ? a->rank - b->rank : strcmp(b->name, a->name);
}

/* Prefers a name with a size, then one without leading underscores, then an exported one. */
static int rank_of(const GElf_Sym *symbol, const char *name)
{
    return 4 * (symbol->st_size != 0) + 2 * (*name != '_') +
           (GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
}

static void list_functions(struct image_symbols *symbols)
{
    int count = dwfl_module_getsymtab(symbols->module);

    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start, bias;
        GElf_Word index;
        GElf_Shdr section;
        Elf *elf;
        const char *name =
            dwfl_module_getsym_info(symbols->module, i, &symbol, &start, &index, &elf, &bias);

        /* Arm marks kinds of code with $x and $d. */
        if (!name || !*name || *name == '$' || !gelf_getshdr(elf_getscn(elf, index), &section) ||
            !(section.sh_flags & SHF_EXECINSTR) || GELF_ST_TYPE(symbol.st_info) == STT_SECTION ||
            (GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE && !symbol.st_size))
            continue;
        /* A function without a size lasts until the next one, or the end of its section. */
        uint64_t end =
            symbol.st_size ? start + symbol.st_size : section.sh_addr + bias + section.sh_size;
        symbols->sorted = room_for_next(symbols->sorted, symbols->count, sizeof *symbols->sorted);
        symbols->sorted[symbols->count++] =
            (struct symbol){start, end, name, rank_of(&symbol, name)};
    }
    if (symbols->count)
        qsort(symbols->sorted, symbols->count, sizeof *symbols->sorted, compare_symbols);
}

static bool has_build_id(Dwfl_Module *module, const struct build_id *recorded)
{
    const unsigned char *bytes;
    GElf_Addr address;
    int size = dwfl_module_build_id(module, &bytes, &address);

    /* Recorders cut a long id, and older ones pad a short one. */
    return size > 0 && memcmp(bytes, recorded->bytes,
                              (size_t)size < recorded->size ? (size_t)size : recorded->size) == 0;
}

/* Returns the problem, if there is one. */
static const char *load(struct image_symbols *symbols, const struct image_key *key)
{
    struct stat status;

    /* A recording can name anything, and to open a device or a pipe has effects. */
    if (stat(key->path, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";
    int descriptor = open(key->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return strerror(errno);
    unsetenv("DEBUGINFOD_URLS"); /* libdw would ask those servers for debug files */
    symbols->session = must_have(dwfl_begin(&callbacks));
    Dwfl_Module *module =
        dwfl_report_elf(symbols->session, key->path, key->path, descriptor, 0, true);
    if (!module) {
        close(descriptor);
        return dwfl_errmsg(-1);
    }
    dwfl_report_end(symbols->session, NULL, NULL);
    if (key->build_id.size && !has_build_id(module, &key->build_id))
        return "it has changed since the recording (its build id differs)";
    symbols->module = module;
    list_functions(symbols);
    return symbols->count ? NULL : "it is stripped, and no debug file was found";
}

static bool find_address(struct image *image, uint64_t offset, uint64_t *address)
{
    const char *path = image->key.path;
    GElf_Addr bias;
    GElf_Phdr segment;

    if (!image->symbols) {
        image->symbols = allocate(1, sizeof *image->symbols);
        if (path[0] == '/' && path[1] != '/') /* the kernel calls anonymous memory //anon */
            image->problem = load(image->symbols, &image->key);
    }
    Elf *elf = image->symbols->module ? dwfl_module_getelf(image->symbols->module, &bias) : NULL;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset >= segment.p_offset &&
            offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr + bias;
            return true;
        }
    return false;
}

/* gfortran calls a module's procedure __MODULE_MOD_PROCEDURE. */
static char *fortran_name(const char *name)
{
    const char *separator = strncmp(name, "__", 2) == 0 ? strstr(name + 2, "_MOD_") : NULL;

    return separator ? formatted("%.*s::%s", (int)(separator - name - 2), name + 2,
                                 separator + strlen("_MOD_"))
                     : NULL;
}

static char *readable_name(const char *symbol)
{
    char *unversioned = must_have(strndup(symbol, strcspn(symbol, "@")));
    char *name = cplus_demangle(unversioned, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);

    if (!name)
        name = fortran_name(unversioned);
    if (!name)
        return unversioned;
    free(unversioned);
    return name;
}

/* dwfl_module_addrname would go through all symbols for each address. */
char *function_name_at(struct image *image, uint64_t offset)
{
    uint64_t address;

    if (!find_address(image, offset, &address))
        return NULL;
    const struct symbol *sorted = image->symbols->sorted;
    size_t below = 0, above = image->symbols->count;
    while (below < above) {
        size_t middle = below + (above - below) / 2;
        if (sorted[middle].start <= address)
            below = middle + 1;
        else
            above = middle;
    }
    return below && address < sorted[below - 1].end ? readable_name(sorted[below - 1].name) : NULL;
}

static Dwarf_Line *line_at(Dwfl_Module *module, uint64_t address)
{
    Dwarf_Addr bias;
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, &bias);

    if (unit && dwarf_haspc(unit, address - bias) > 0)
        return dwarf_getsrc_die(unit, address - bias);
    /* That look-up needs .debug_aranges, which clang does not write. */
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));)
        if (dwarf_haspc(unit, address - bias) > 0)
            return dwarf_getsrc_die(unit, address - bias);
    return NULL;
}

char *source_line_at(struct image *image, uint64_t offset)
{
    uint64_t address;
    int number;

    if (!find_address(image, offset, &address))
        return NULL;
    Dwarf_Line *line = line_at(image->symbols->module, address);
    const char *source = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    return source && dwarf_lineno(line, &number) == 0 ? formatted("%s:%d", source, number) : NULL;
}

void unload_symbols(struct image *image)
{
    if (!image->symbols)
        return;
    dwfl_end(image->symbols->session);
    free(image->symbols->sorted);
    free(image->symbols);
}
