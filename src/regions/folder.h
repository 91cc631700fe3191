/*
 * Gives each run a folder of its own. The latest to write has papi_hl_output, and moves the one
 * before it away, whole. Nothing here allocates memory, or looks at more than one other report.
 */
#ifndef TALLY_REGIONS_FOLDER_H
#define TALLY_REGIONS_FOLDER_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#define OUTPUT_FOLDER "papi_hl_output"

/* A report begins with this, its job's key, a blank and its tree. */
#define REPORT_START "{\n  \"tally_job\": \""

enum { REPORT_NAME_SIZE = 64 };

/* Where this process's report is. It begins as zeros. */
struct report_place {
    char folder[NAME_MAX + 1], name[REPORT_NAME_SIZE];
    ino_t inode; /* 0 while there is none */
};

/* Opens the run's folder, which may be locked until it is closed. Returns it, or -errno. */
int folder_open(const char *parent, struct report_place *place);

/* Renames a draft to the report, in place of this process's last one. Returns 0 or an errno value.
 */
int folder_publish(int folder, const char *draft, struct report_place *place);

unsigned folder_random_number(void);

#endif
