/* Names that come from a list: the kernel's kallsyms, and the map files of JIT compilers. */
#include "symbols.h"

#include "symbol_table.h"
#include "utils/common/heap.h"
#include "utils/tally/proc.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* kallsyms gives no sizes, and other code lies between the modules. */
enum { LONGEST_KERNEL_FUNCTION = 1 << 16 };

struct listing {
    struct symbol_table table;
    struct hash_table names;
    uint64_t text, stext, etext; /* of the kernel */
};

struct build_id running_kernel_id(void)
{
    struct build_id id = {0};
    uint8_t notes[4096];
    FILE *stream = fopen("/sys/kernel/notes", "re");
    struct cursor rest = {notes, stream ? fread(notes, 1, sizeof notes, stream) : 0, false};

    while (rest.left && !id.size) {
        uint64_t name_size = take_u32(&rest), size = take_u32(&rest), type = take_u32(&rest);
        struct cursor name = take_bytes(&rest, (name_size + 3) / 4 * 4);
        struct cursor value = take_bytes(&rest, (size + 3) / 4 * 4);
        if (type == NT_GNU_BUILD_ID && strcmp(text_at(&name), "GNU") == 0 &&
            size <= sizeof id.bytes)
            take_into(&value, id.bytes, id.size = (uint32_t)size);
    }
    if (stream)
        fclose(stream);
    return id;
}

/* "ADDRESS T name", and a module's name after a tab. */
static void take_kernel_line(struct listing *listing, uint64_t start, char *rest)
{
    if (!start || strlen(rest) < strlen(" T n") || !strchr("tw", tolower((unsigned char)rest[1])))
        return;
    char *name = rest + strlen(" T ");
    name[strcspn(name, "\t")] = '\0';
    uint64_t *mark = strcmp(name, "_text") == 0    ? &listing->text
                     : strcmp(name, "_stext") == 0 ? &listing->stext
                     : strcmp(name, "_etext") == 0 ? &listing->etext
                                                   : NULL;
    if (mark)
        *mark = start;
    symbol_table_add(&listing->table, (struct symbol){start, start + LONGEST_KERNEL_FUNCTION,
                                                      hash_text(&listing->names, name),
                                                      2 * !mark + (rest[1] == 'T')});
}

/* "ADDRESS SIZE name". Code may be compiled anew at the same address, so the last line wins. */
static void take_jit_line(struct listing *listing, uint64_t start, char *rest)
{
    uint64_t size = strtoull(rest, &rest, 16);

    rest += strspn(rest, " \t");
    if (size && *rest)
        symbol_table_add(&listing->table,
                         (struct symbol){start, start + size, hash_text(&listing->names, rest),
                                         (int)(listing->table.count & INT32_MAX)});
}

static struct listing *listing_of(struct image *image)
{
    if (image->listing)
        return image->listing;
    struct listing *listing = image->listing = allocate(1, sizeof *listing);
    const bool is_kernel = strcmp(image->key.path, KERNEL_IMAGE) == 0;
    const struct build_id own = is_kernel ? running_kernel_id() : image->key.build_id;
    char *line = NULL, *rest;
    size_t capacity = 0;

    if (memcmp(own.bytes, image->key.build_id.bytes, sizeof own.bytes) != 0) {
        image->problem = "it was recorded under another kernel";
        return listing;
    }
    FILE *stream = fopen(is_kernel ? "/proc/kallsyms" : image->key.path, "re");
    while (stream && getline(&line, &capacity, stream) > 0) {
        line[strcspn(line, "\r\n")] = '\0';
        uint64_t start = strtoull(line, &rest, 16);
        (is_kernel ? take_kernel_line : take_jit_line)(listing, start, rest);
    }
    if (stream)
        fclose(stream);
    free(line);
    symbol_table_sort(&listing->table);
    if (!listing->table.count)
        image->problem = is_kernel ? "kernel.kptr_restrict hides its addresses" : "it lists none";
    return listing;
}

uint64_t kernel_address_now(struct image *kernel, uint64_t address, const char *anchor,
                            uint64_t anchor_then)
{
    const struct listing *listing = listing_of(kernel);
    const uint64_t anchor_now = strcmp(anchor, "_stext") == 0 ? listing->stext : listing->text;

    if (!anchor_now || !anchor_then)
        return 0;
    address += anchor_now - anchor_then;
    /* Each boot moves the kernel as a whole, but the modules each by itself. */
    return anchor_now == anchor_then || (address >= anchor_now && address < listing->etext)
               ? address
               : 0;
}

char *listed_name_at(struct image *image, uint64_t address)
{
    const char *name = symbol_table_find(&listing_of(image)->table, address);

    return name ? formatted("%.*s", LONGEST_NAME, name) : NULL;
}

static bool is_file(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* In a container, a process has a /tmp of its own, and knows itself by the last of its pids. */
char *find_jit_map(uint32_t pid)
{
    char *path = formatted("/tmp/perf-%u.map", pid);

    if (is_file(path))
        return path;
    free(path);
    char *status = task_file((pid_t)pid, "status"), *end;
    unsigned long inner = pid;
    for (const char *at = status_field(status, "NSpid"); at && isdigit((unsigned char)*at);
         at = end + strspn(end, " \t"))
        inner = strtoul(at, &end, 10);
    free(status);
    if (is_file(path = formatted("/proc/%u/root/tmp/perf-%lu.map", pid, inner)))
        return path;
    free(path);
    return NULL;
}

char *saved_image_path(const struct build_id *id)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char digits[2 * sizeof id->bytes + 1];

    if (!id->size || !((cache && *cache) || home))
        return NULL;
    /* Older recorders pad a short id. */
    for (size_t i = 0; i < sizeof id->bytes; i++)
        snprintf(digits + 2 * i, sizeof "ff", "%02x", id->bytes[i]);
    return cache && *cache ? formatted("%s/tally/images/%s", cache, digits)
                           : formatted("%s/.cache/tally/images/%s", home, digits);
}

void unload_listing(struct image *image)
{
    if (!image->listing)
        return;
    hash_free(&image->listing->names);
    free(image->listing->table.sorted);
    free(image->listing);
}
