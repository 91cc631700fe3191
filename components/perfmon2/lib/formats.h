/* Sampling formats and their buffers. */
#ifndef TALLY_PERFMON2_LIB_FORMATS_H
#define TALLY_PERFMON2_LIB_FORMATS_H

#include "context.h"

extern HIDDEN const struct pfm_smpl_fmt pfm2_default_format;

/* Close the buffer after a failure too. */
int pfm2_open_buffer(struct pfm_context *context, const char *name, void *argument, size_t size);

/* A forked child shares the memory with its parent, and so must not call the format. */
void pfm2_close_buffer(struct sample_buffer *buffer, bool in_forked_child);

void pfm2_unlock_formats_after_fork(void);

#endif
