/* The ranks of a job that share a folder: who this one is, and what its files are called. */
#ifndef TALLY_RANKS_H
#define TALLY_RANKS_H

#include <stdbool.h>

/* Each is -1 if no launcher tells it. */
struct launched {
    int rank, size;
};

struct launched launched_as(void);

/* Whether other ranks run beside this one. */
bool is_one_of_several(void);

const char *own_host(void);

/*
 * A new string, with %r, %h and %p filled in. Unless the ranks are meant to share the file, a name
 * that would not be this rank's alone gets the rank before its suffix.
 */
char *own_file_name(const char *pattern, bool is_shared);

/* Of the files that are merged. It begins as zeros. */
struct census {
    int count, size;
    bool is_mixed;
};

void census_add(struct census *census, struct launched file);

/* A new sentence with no full stop, unless they are all the files of one job. */
char *census_doubt(const struct census *census);

#endif
