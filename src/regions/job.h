/* Which run this process belongs to. docs/regions.md has the rules. */
#ifndef TALLY_REGIONS_JOB_H
#define TALLY_REGIONS_JOB_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* It begins the key of a run to which no launcher gave an id. */
#define UNNAMED_PREFIX "unnamed-"

enum { JOB_NAME_SIZE = 128 };

/* The key, the tree and the date hold only what may stand in a file's name. */
struct job {
    char key[JOB_NAME_SIZE];  /* the same in all processes of a run */
    char tree[JOB_NAME_SIZE]; /* when the first process of this one's family began, and its pid */
    char date[32];            /* the first of those two */
    bool is_named;
    long rank, size;   /* -1 if no launcher gave them */
    int64_t start_ns;  /* no report of this rank and run is older; by CLOCK_REALTIME */
    int64_t loaded_ns; /* when the library was loaded or, in a forked child, the fork */
    char host[256], command[1024];
};

extern HIDDEN struct job job;

/* By the first region call. A forked child belongs to the same. */
void job_identify(void);

#endif
