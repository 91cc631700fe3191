/* A recording, and the views of what was read from it. */
#include "fuzz/support/fuzz.h"

#include "../../utils/common/heap.h"
#include "utils/tally/profile/report.h"

/* These stand in for libdw and the listings, so that no path that the fuzzer makes up is opened. */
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

size_t inlined_names_at(struct image *image, uint64_t offset, char **names, size_t most)
{
    return most && offset & 2 && (*names = function_name_at(image, offset >> 2));
}

enum step step_by_table(struct image *image, uint64_t offset, struct frame_state *state)
{
    (void)image;
    if (offset & 4)
        return NO_RULE;
    state->pc = read_stack(state, state->registers[DWARF_SP]);
    state->registers[DWARF_SP] += offset & 8;
    return offset & 16 ? TO_INTERRUPTED : TO_CALLER;
}

uint64_t kernel_address_now(struct image *kernel, uint64_t address, const char *anchor,
                            uint64_t anchor_then)
{
    (void)kernel;
    return *anchor ? address - anchor_then : 0;
}

char *find_jit_map(uint32_t pid)
{
    return pid & 1 ? formatted("map") : NULL;
}

char *listed_name_at(struct image *image, uint64_t address)
{
    return function_name_at(image, address);
}

void unload_listing(struct image *image)
{
    (void)image;
}

static void check_that_rows_add_up(const struct event_profile *event, enum view_kind kind)
{
    struct view view = {.kind = kind};
    uint64_t weight = 0;

    view_build(&view, event, SIZE_MAX);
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
    struct profile profile = {.options.from_ns = size % 8 == 3};

    if (!stream)
        return 0;
    if (profile_read(&profile, stream))
        for (size_t i = 0; i < profile.events.count; i++)
            for (enum view_kind kind = 0; kind < VIEW_KIND_COUNT; kind++)
                check_that_rows_add_up(event_at(&profile, i), kind);
    else
        REQUIRE(profile.error);
    profile_free(&profile);
    fclose(stream);
    return 0;
}
