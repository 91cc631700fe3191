#include "symbol_table.h"

#include "utils/common/heap.h"

#include <stdlib.h>
#include <string.h>

void symbol_table_add(struct symbol_table *table, struct symbol symbol)
{
    table->sorted = room_for_next(table->sorted, table->count, sizeof symbol);
    table->sorted[table->count++] = symbol;
}

static int compare_symbols(const void *first, const void *second)
{
    const struct symbol *a = first, *b = second;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->rank != b->rank ? a->rank - b->rank : strcmp(b->name, a->name);
}

void symbol_table_sort(struct symbol_table *table)
{
    if (table->count)
        qsort(table->sorted, table->count, sizeof *table->sorted, compare_symbols);
}

const char *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    size_t below = 0, above = table->count;

    while (below < above) {
        size_t middle = below + (above - below) / 2;
        if (table->sorted[middle].start <= address)
            below = middle + 1;
        else
            above = middle;
    }
    return below && address < table->sorted[below - 1].end ? table->sorted[below - 1].name : NULL;
}
