/* The files to merge, with those of a rank side by side, so that one rank is held at a time. */
#ifndef TALLY_COMMAND_REPORT_INPUTS_H
#define TALLY_COMMAND_REPORT_INPUTS_H

#include <sys/types.h>

#define REPORT_FOLDER "papi_hl_output"

struct input {
    char *path;
    long rank;
    dev_t device;
    ino_t inode; /* 0 if the file is missing */
};

struct inputs {
    struct input *files;
    size_t count, rank_count;
};

/* Adds a file, or the files of a folder. Returns NULL, or why a folder gave none. */
const char *inputs_add(struct inputs *inputs, const char *path);

/* Drops repeats, numbers the files that have no rank, and sorts. */
void inputs_arrange(struct inputs *inputs);

void inputs_free(struct inputs *inputs);

#endif
