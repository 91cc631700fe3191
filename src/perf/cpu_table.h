/* The tables of data/cpus and data/vendor for this machine's CPU. docs/presets.md has the formats.
 */
#ifndef TALLY_PERF_CPU_TABLE_H
#define TALLY_PERF_CPU_TABLE_H

#include "base/compiler.h"
#include "base/data_file.h"

enum { TABLE_LINE_SIZE = 1024 };

extern HIDDEN const struct data_file cpus_files[], vendor_files[];

/* A site's own tables, which win where they fit as well. Each array may be NULL, and must last. */
void cpu_tables_prefer(const struct data_file *cpus, const struct data_file *vendor);

/*
 * Finds the line "keyword key rest", in any letter case, here or in a table that this one includes.
 * Stores the line from the key on, and returns the rest within it; NULL if there is no such line.
 */
char *cpu_table_find(const char *keyword, const char *key, char line[TABLE_LINE_SIZE]);

/* The same in the tables of TALLY_DATA_PATH alone. */
char *cpu_table_find_sites(const char *keyword, const char *key, char line[TABLE_LINE_SIZE]);

/* Visits the keys of all lines with the keyword. */
void cpu_table_list(const char *keyword, void (*visit)(const char *key, void *context),
                    void *context);

/* The vendor's events. It is empty for a CPU that has no list. */
const struct data_file *cpu_table_of_vendor(void);

/* What follows the keyword in the next such line of a head, up to a line end, or NULL. */
const char *cpu_table_next_in_head(const char *head, const char *keyword);

/* How closely "KIND [FAMILY [MODEL | FIRST-LAST]...]" fits this CPU: 0 for not at all. */
int cpu_closeness(const char *text);

/* Whether a text has that form. Returns a PAPI code. */
int cpu_line_check(const char *text);

#endif
