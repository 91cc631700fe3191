/* Names and source lines for places in programs and libraries. */
#ifndef TALLY_COMMAND_PROFILE_SYMBOLS_H
#define TALLY_COMMAND_PROFILE_SYMBOLS_H

#include "profile_file.h"

struct image {
    struct image_key {
        const char *path; /* or a name in brackets, for what is no file */
        struct build_id build_id;
    } key;
    struct image_symbols *symbols; /* loaded at the first question */
    const char *problem;           /* why a file has no symbols */
};

/* Also looks for separate debug files there. Call it before any question. */
void add_debug_folder(const char *folder);

/* These take an offset in the image's file, and give a new string or NULL. */
char *function_name_at(struct image *image, uint64_t offset);
char *source_line_at(struct image *image, uint64_t offset);

void unload_symbols(struct image *image);

#endif
