/* Names for ranges of addresses. A zeroed table is empty. */
#ifndef TALLY_PROFILE_SYMBOL_TABLE_H
#define TALLY_PROFILE_SYMBOL_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct symbol {
    uint64_t start, end;
    const char *name;
    int rank; /* among aliases, the highest is shown */
};

struct symbol_table {
    struct symbol *sorted;
    size_t count;
};

/* Sort it after the last one. */
void symbol_table_add(struct symbol_table *table, struct symbol symbol);
void symbol_table_sort(struct symbol_table *table);

/* NULL if no symbol holds the address. */
const char *symbol_table_find(const struct symbol_table *table, uint64_t address);

#endif
