/* What the names of file_events.c and the reading of file_groups.c share. */
#ifndef TALLY_COMMON_FILE_GROUPS_H
#define TALLY_COMMON_FILE_GROUPS_H

#include "file_events.h"

/* An event's encoding. Of the model's texts only the units and the key last. */
struct file_source {
    struct file_event model;
    bool is_recorded; /* the file is under TALLY_FS_ROOT, so the kernel does not know its device */
    char description[PAPI_2MAX_STR_LEN], path[];
};

/* Whether the file gives a number now. It is not for a process's file. */
int file_source_check(const struct file_source *source);

#endif
