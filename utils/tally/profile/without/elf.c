/* Stands in for ../elf in a build without libdw: a place is known by its image. */
#include "utils/tally/profile/symbols.h"

void add_debug_folder(const char *folder)
{
    (void)folder;
}

char *function_name_at(struct image *image, uint64_t offset)
{
    (void)image;
    (void)offset;
    return NULL;
}

char *source_line_at(struct image *image, uint64_t offset)
{
    (void)image;
    (void)offset;
    return NULL;
}

size_t inlined_names_at(struct image *image, uint64_t offset, char **names, size_t most)
{
    (void)image;
    (void)offset;
    (void)names;
    (void)most;
    return 0;
}

struct build_id build_id_of(const char *path)
{
    (void)path;
    return (struct build_id){0};
}

enum step step_by_table(struct image *image, uint64_t offset, struct frame_state *state)
{
    (void)image;
    (void)offset;
    (void)state;
    return NO_RULE;
}

void unload_symbols(struct image *image)
{
    (void)image;
}
