#ifndef TALLY_BASE_DATA_FILE_H
#define TALLY_BASE_DATA_FILE_H

#include <stddef.h>

/*
 * A file of data/ as the script `embed` compiles it in: single blanks, no comments, and a line end
 * before the first line too. An array of these ends with a NULL name.
 */
struct data_file {
    const char *name;
    const char *head; /* the lines before the first empty one. All heads lie side by side */
    const char *text; /* the whole file */
    size_t size;      /* of the text, without the terminator */
};

#endif
