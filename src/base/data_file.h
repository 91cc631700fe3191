#ifndef TALLY_BASE_DATA_FILE_H
#define TALLY_BASE_DATA_FILE_H

/*
 * A file of data/ as the script `embed` compiles it in. The text begins with a line end and has no
 * comments. An array of these ends with a NULL name.
 */
struct data_file {
    const char *name, *text;
};

#endif
