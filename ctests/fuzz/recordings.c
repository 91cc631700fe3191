/* A recording, and the views of what was read from it. */
#include "fuzz/support/fuzz.h"

#include "../../utils/common/heap.h"
#include "../../utils/tally/profile_views.h"

/* These stand in for libdw, so that no path that the fuzzer makes up is opened. */
char *function_name_at(struct image *image, uint64_t offset)
{
    (void)image;
    return offset & 1 ? NULL : formatted("f%d", (int)(offset >> 4 & 7));
}

char *source_line_at(struct image *image, uint64_t offset)
{
    return function_name_at(image, offset >> 1);
}

void unload_symbols(struct image *image)
{
    (void)image;
}

static void check_that_rows_add_up(const struct event_profile *event, enum view_kind kind)
{
    struct view view;
    uint64_t weight = 0;

    view_build(&view, event, kind, SIZE_MAX);
    for (size_t i = 0; i < view.rows.count; i++) {
        const struct view_row *row = view.rows.items[i];
        weight += row->self.weight;
        REQUIRE(row->total_weight <= event->all.weight);
    }
    REQUIRE(weight == event->all.weight);
    view_free(&view);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    FILE *stream = fmemopen((void *)bytes, size, "r");
    struct profile profile;

    if (!stream)
        return 0;
    if (profile_read(&profile, stream))
        for (size_t i = 0; i < profile.file.event_count; i++)
            for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
                check_that_rows_add_up(&profile.events[i], kind);
    else
        REQUIRE(profile.file.error);
    profile_free(&profile);
    fclose(stream);
    return 0;
}
