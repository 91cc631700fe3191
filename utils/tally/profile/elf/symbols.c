/* An image's functions, from its symbol table. */
#include "elf_image.h"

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
        symbol_table_add(&symbols->functions,
                         (struct symbol){start, end, name, rank_of(&symbol, name)});
    }
    symbol_table_sort(&symbols->functions);
    symbols->has_functions = true;
}

/* dwfl_module_addrname would go through all symbols for each address. */
char *function_name_at(struct image *image, uint64_t offset)
{
    uint64_t address;
    struct image_symbols *symbols = find_address(image, offset, &address);

    if (!symbols)
        return NULL;
    if (!symbols->has_functions)
        list_functions(symbols);
    if (!symbols->functions.count)
        image->problem = "it is stripped, and no debug file was found";
    const char *symbol = symbol_table_find(&symbols->functions, address);
    char *name = symbol ? readable_name(symbol) : plt_name_at(symbols, address);
    return name ? name : table_name_at(image, address);
}
