/* The records of perf record -z. */
#include "file.h"

#include "utils/common/heap.h"

#include <zstd.h>

/* NOLINTNEXTLINE(readability-non-const-parameter): zstd writes there */
size_t inflate_some(struct perf_file *file, uint8_t *room, size_t size)
{
    ZSTD_inBuffer in = {file->packed.next, file->packed.left, 0};
    ZSTD_outBuffer out = {room, size, 0};

    if (!file->packed.next)
        return 0;
    if (!file->inflater)
        ZSTD_initDStream(file->inflater = must_have(ZSTD_createDStream()));
    do {
        size_t result = ZSTD_decompressStream(file->inflater, &out, &in);
        if (ZSTD_isError(result))
            return perf_file_fail(file, "its compressed records are damaged (%s)",
                                  ZSTD_getErrorName(result));
    } while (!out.pos && in.pos < in.size);
    take_bytes(&file->packed, in.pos);
    /* zstd objects to many calls that find nothing to do. */
    file->packed.next = out.pos ? file->packed.next : NULL;
    return out.pos;
}

void inflate_end(struct perf_file *file)
{
    ZSTD_freeDStream(file->inflater);
    file->inflater = NULL;
}
