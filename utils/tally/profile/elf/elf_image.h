/* What the files that use libdw share. */
#ifndef TALLY_PROFILE_ELF_IMAGE_H
#define TALLY_PROFILE_ELF_IMAGE_H

#include "utils/tally/profile/symbol_table.h"
#include "utils/tally/profile/symbols.h"

#include <elfutils/libdwfl.h>

/* Ranges of addresses, each of which lies wholly in another, or apart from it. */
struct scopes {
    struct scope {
        uint64_t start, end;
        Dwarf_Die die;
        size_t arrival;
        const struct scope *outer;
    } * sorted;
    size_t count;
};

/* Each part is filled at the first question that needs it. */
struct image_symbols {
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the image cannot be used */
    Elf *elf;
    GElf_Addr bias;
    bool has_functions, has_units;
    struct symbol_table functions;
    struct scopes units;
    Dwarf_Addr dwarf_bias;
    struct hash_table inlines;     /* for each unit, its scopes */
    struct hash_table rules, rows; /* of the unwind tables: by offset, and by the row's start */
};

/* image.c turns an offset in the file into libdwfl's address. NULL if the image does not have it.
 */
struct image_symbols *find_address(struct image *image, uint64_t offset, uint64_t *address);

/* names.c gives a new string. */
char *readable_name(const char *symbol);

/* nameless.c names code that has no symbol. Each gives a new string, or NULL. */
char *plt_name_at(const struct image_symbols *symbols, uint64_t address);
char *table_name_at(const struct image *image, uint64_t address);

void free_scopes(struct image_symbols *symbols);

#endif
