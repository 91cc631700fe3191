/* The files that components keep open: see keep_file in tally_component.h. */
#ifndef TALLY_CORE_REGISTRY_KEPT_FILES_H
#define TALLY_CORE_REGISTRY_KEPT_FILES_H

#include "core/registry/component.h"

int kept_file_open(const char *path, bool notes_own_io, struct tally_file **opened);
int kept_file_read(struct tally_file *file, char *buffer, size_t size,
                   uint64_t own_io[TALLY_OWN_IO_KINDS]);
void kept_file_close(struct tally_file *file);

#endif
