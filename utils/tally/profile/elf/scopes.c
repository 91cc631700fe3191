/* Source lines and inlined functions, from DWARF. */
#include "elf_image.h"

#include "utils/common/heap.h"

#include <dwarf.h>
#include <stdlib.h>

enum { DEEPEST_NESTING = 256 };

struct unit_inlines {
    const void *unit;
    bool is_filled;
    struct scopes scopes;
};

/* The linker moves the code that it has dropped to address 0. */
static void add_ranges(struct scopes *scopes, Dwarf_Die *die)
{
    Dwarf_Addr base, start, end;

    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start && start < end) {
            scopes->sorted = room_for_next(scopes->sorted, scopes->count, sizeof *scopes->sorted);
            scopes->sorted[scopes->count] = (struct scope){start, end, *die, scopes->count, NULL};
            scopes->count++;
        }
}

static int outer_first(const void *first, const void *second)
{
    const struct scope *a = first, *b = second;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->end != b->end ? (a->end > b->end ? -1 : 1)
                            : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

static void link_scopes(struct scopes *scopes)
{
    if (scopes->count)
        qsort(scopes->sorted, scopes->count, sizeof *scopes->sorted, outer_first);
    for (size_t i = 1; i < scopes->count; i++) {
        const struct scope *outer = &scopes->sorted[i - 1];
        while (outer && outer->end <= scopes->sorted[i].start)
            outer = outer->outer;
        scopes->sorted[i].outer = outer;
    }
}

/* From that scope outwards, the first that has the address. */
static const struct scope *around(const struct scope *scope, uint64_t address)
{
    while (scope && scope->end <= address)
        scope = scope->outer;
    return scope;
}

static const struct scope *innermost_at(const struct scopes *scopes, uint64_t address)
{
    size_t below = 0, above = scopes->count;

    while (below < above) {
        size_t middle = below + (above - below) / 2;
        if (scopes->sorted[middle].start <= address)
            below = middle + 1;
        else
            above = middle;
    }
    return around(below ? &scopes->sorted[below - 1] : NULL, address);
}

/* libdw's own look-up needs .debug_aranges, which clang does not write. It stores DWARF's address.
 */
static bool find_unit(struct image *image, uint64_t offset, uint64_t *address, Dwarf_Die *unit)
{
    struct image_symbols *symbols = find_address(image, offset, address);

    if (!symbols)
        return false;
    if (!symbols->has_units) {
        for (Dwarf_Die *each = NULL;
             (each = dwfl_module_nextcu(symbols->module, each, &symbols->dwarf_bias));)
            add_ranges(&symbols->units, each);
        link_scopes(&symbols->units);
        symbols->has_units = true;
    }
    const struct scope *found = innermost_at(&symbols->units, *address -= symbols->dwarf_bias);
    if (found)
        *unit = found->die;
    return found;
}

char *source_line_at(struct image *image, uint64_t offset)
{
    uint64_t address;
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    int number;
    Dwarf_Line *line =
        find_unit(image, offset, &address, &unit) ? dwarf_getsrc_die(&unit, address) : NULL;
    const char *source = line ? dwarf_linesrc(line, NULL, NULL) : NULL;

    if (!source || dwarf_lineno(line, &number) != 0)
        return NULL;
    const char *folder =
        *source == '/' ? NULL : dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    return folder && *folder == '/' ? formatted("%s/%s:%d", folder, source, number)
                                    : formatted("%s:%d", source, number);
}

/* dwarf_getscopes would walk the unit anew for each address. */
static void list_inlines(struct scopes *scopes, Dwarf_Die *unit)
{
    Dwarf_Die path[DEEPEST_NESTING];

    for (int depth = dwarf_child(unit, path) == 0; depth > 0;) {
        Dwarf_Die *die = &path[depth - 1];
        if (dwarf_tag(die) == DW_TAG_inlined_subroutine)
            add_ranges(scopes, die);
        if (depth < DEEPEST_NESTING && dwarf_child(die, &path[depth]) == 0)
            depth++;
        else
            while (depth > 0 && dwarf_siblingof(&path[depth - 1], &path[depth - 1]) != 0)
                depth--;
    }
    link_scopes(scopes);
}

size_t inlined_names_at(struct image *image, uint64_t offset, char **names, size_t most)
{
    uint64_t address;
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    size_t count = 0;

    if (!find_unit(image, offset, &address, &unit))
        return 0;
    struct unit_inlines *inlines =
        hash_get(&image->symbols->inlines, &unit.addr, sizeof unit.addr, sizeof *inlines);
    if (!inlines->is_filled)
        list_inlines(&inlines->scopes, &unit);
    inlines->is_filled = true;
    for (const struct scope *scope = innermost_at(&inlines->scopes, address); scope && count < most;
         scope = around(scope->outer, address)) {
        Dwarf_Die die = scope->die;
        const char *name =
            dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute));
        if (name || (name = dwarf_diename(&die)))
            names[count++] = readable_name(name);
    }
    return count;
}

void free_scopes(struct image_symbols *symbols)
{
    for (size_t i = 0; i < symbols->inlines.count; i++)
        free(((struct unit_inlines *)symbols->inlines.items[i])->scopes.sorted);
    hash_free(&symbols->inlines);
    free(symbols->units.sorted);
}
