/* Stands in for ../inflate.c in a build without libzstd. */
#include "utils/tally/profile/file.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): the real one writes there */
size_t inflate_some(struct perf_file *file, uint8_t *room, size_t size)
{
    (void)room;
    (void)size;
    return perf_file_fail(file,
                          "it is compressed, and this build lacks libzstd; record without -z");
}

void inflate_end(struct perf_file *file)
{
    (void)file;
}
