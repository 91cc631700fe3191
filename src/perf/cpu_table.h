/* The table in data/cpus for this machine's CPU. docs/presets.md has the format. */
#ifndef TALLY_PERF_CPU_TABLE_H
#define TALLY_PERF_CPU_TABLE_H

#include "base/data_file.h"

enum { TABLE_LINE_SIZE = 1024 };

extern const struct data_file cpus_files[];

/*
 * Finds the line "keyword key rest", in any letter case, here or in a table that this one includes.
 * Stores the line from the key on, and returns the rest within it; NULL if there is no such line.
 */
char *cpu_table_find(const char *keyword, const char *key, char line[TABLE_LINE_SIZE]);

/* Visits the keys of all lines with the keyword. */
void cpu_table_list(const char *keyword, void (*visit)(const char *key, void *context),
                    void *context);

#endif
