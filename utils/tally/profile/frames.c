/* From a sample's addresses to the places and functions of its stack. */
#include "reader.h"

#include "utils/common/heap.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = UINT16_MAX / sizeof(uint64_t) + 1 + MOST_FRAMES, MOST_INLINED = 64 };

struct jit_map {
    uint32_t pid;
    bool was_sought;
    struct image *image; /* NULL if the process has none */
};

static struct image *image_named(struct profile *profile, const char *path, struct build_id id)
{
    struct image_key key = {hash_text(&profile->texts, path), id};

    return hash_get(&profile->images, &key, sizeof key, sizeof(struct image));
}

const struct function *function_named(struct profile *profile, const struct image *image,
                                      const char *name, bool is_inlined)
{
    struct function_key key = {image, name, is_inlined};

    return hash_get(&profile->functions, &key, sizeof key, sizeof(struct function));
}

/* Takes over the name. */
static const struct function *function_taking(struct profile *profile, const struct image *image,
                                              char *name, bool is_inlined)
{
    const struct function *function =
        function_named(profile, image, hash_text(&profile->texts, name), is_inlined);

    free(name);
    return function;
}

static const struct place *place_in(struct reader *reader, struct image *image, uint64_t offset)
{
    struct profile *profile = reader->profile;
    struct place_key key = {image, offset};
    struct place *place = hash_get(&profile->places, &key, sizeof key, sizeof *place);
    const char *path = image->key.path;
    char *names[MOST_INLINED];

    if (place->function)
        return place;
    char *name = (image->is_listed ? listed_name_at : function_name_at)(image, offset);
    if (!name)
        name = *path == '[' ? formatted("%s", path) : formatted("[%s]", basename(path));
    place->function = function_taking(profile, image, name, false);
    place->inlined_count =
        reader->wants_inlined ? inlined_names_at(image, offset, names, MOST_INLINED) : 0;
    if (place->inlined_count)
        place->inlined = allocate(place->inlined_count, sizeof(const struct function *));
    for (size_t i = 0; i < place->inlined_count; i++)
        place->inlined[i] = function_taking(profile, image, names[i], true);
    return place;
}

void frames_begin(struct reader *reader)
{
    const unsigned choice = reader->profile->options.inlined;

    reader->kernel = image_named(reader->profile, KERNEL_IMAGE, (struct build_id){0});
    reader->unknown = image_named(reader->profile, UNKNOWN_IMAGE, (struct build_id){0});
    reader->stack = allocate(MAX_DEPTH, sizeof(const struct place *));
    reader->unwound = allocate(1, sizeof *reader->unwound);
    reader->wants_inlined = choice == INLINED_ALWAYS;
    for (size_t i = 0; choice == INLINED_IN_CHAINS && i < reader->file.event_count; i++)
        reader->wants_inlined |=
            (reader->file.events[i].attr.sample_type & PERF_SAMPLE_CALLCHAIN) != 0;
}

void frames_end(struct reader *reader)
{
    hash_free(&reader->jit_maps);
    free(reader->stack);
    free(reader->unwound);
}

static bool may_be_jit_code(const char *path)
{
    static const char *const beginnings[] = {"//anon",         "/memfd:", "/dev/zero",
                                             "/anon_hugepage", "[anon",   "[heap]"};

    for (size_t i = 0; i < sizeof beginnings / sizeof *beginnings; i++)
        if (strncmp(path, beginnings[i], strlen(beginnings[i])) == 0)
            return true;
    return false;
}

static struct image *jit_image_of(struct reader *reader, uint32_t pid)
{
    struct jit_map *map = hash_get(&reader->jit_maps, &pid, sizeof pid, sizeof *map);
    char *path = map->was_sought ? NULL : find_jit_map(pid);

    map->was_sought = true;
    if (path) {
        map->image = image_named(reader->profile, path, (struct build_id){0});
        map->image->is_listed = true;
    }
    free(path);
    return map->image;
}

void add_mapping_of(struct reader *reader, struct change change)
{
    struct image *image = may_be_jit_code(change.text) ? jit_image_of(reader, change.pid) : NULL;
    const bool is_kernel = strncmp(change.text, KERNEL_MAPPING, strlen(KERNEL_MAPPING)) == 0;

    /* Without its id, there is no telling whether the kernel is this one. */
    if (is_kernel && change.map.build_id.size) {
        reader->kernel = image_named(reader->profile, KERNEL_IMAGE, change.map.build_id);
        reader->kernel->is_listed = true;
        reader->anchor = change.text + strlen(KERNEL_MAPPING);
        reader->anchor_address = change.map.offset;
    }
    /* perf leaves the ids out with -z, -B and in a pipe. */
    reader->lacks_kernel_id |= is_kernel && !change.map.build_id.size &&
                               reader->file.events->attr.read_format != COVERAGE_FORMAT;
    if (image)
        change.map.offset = change.map.start;
    else
        image = image_named(reader->profile, change.text, change.map.build_id);
    /* A process in a container may still run. Its pid may also be another's by now. */
    if (!image->other_path && image->key.build_id.size && *change.text == '/')
        image->other_path = formatted("/proc/%u/root%s", change.pid, change.text);
    history_add(&reader->history, &change, image);
}

static const struct place *locate(struct reader *reader, const struct memory *memory,
                                  uint64_t address, bool is_in_kernel)
{
    if (is_in_kernel && reader->lacks_kernel_id)
        reader->kernel->problem =
            "the recording has no build id for it; record with --buildid-mmap";
    if (is_in_kernel)
        return place_in(reader, reader->kernel,
                        reader->anchor ? kernel_address_now(reader->kernel, address, reader->anchor,
                                                            reader->anchor_address)
                                       : 0);
    const struct mapping *mapping = mapping_of(&reader->history, memory, address);
    return mapping ? place_in(reader, mapping->image, address - mapping->start + mapping->offset)
                   : place_in(reader, reader->unknown, 0);
}

/* A run of frames with no names is one. */
static void push(struct reader *reader, const struct place *place)
{
    const struct function *function = place->function;
    const bool is_nameless =
        (place->key.image == reader->kernel || place->key.image == reader->unknown) &&
        *function->key.name == '[';

    if (!is_nameless || function != reader->stack[reader->depth - 1]->function)
        reader->stack[reader->depth++] = place;
}

/* A return address is looked up one byte back: after a call that never returns, it may lie in the
 * next function. With a stack to unwind, this stops at the user's part of the chain, and returns
 * it. */
static struct cursor push_chain(struct reader *reader, const struct memory *memory,
                                const struct recorded_sample *sample, bool unwinds)
{
    bool is_in_kernel = sample->is_in_kernel, is_first = true, is_return_address = false;
    struct cursor chain = sample->chain;

    while (chain.left && (is_in_kernel || !unwinds)) {
        uint64_t address = take_u64(&chain);

        if (address >= (uint64_t)PERF_CONTEXT_MAX) {
            is_in_kernel = address != (uint64_t)PERF_CONTEXT_USER &&
                           address != (uint64_t)PERF_CONTEXT_GUEST_USER;
            is_return_address = false;
            continue;
        }
        if (!is_first || address != sample->address)
            push(reader, locate(reader, memory, address - is_return_address, is_in_kernel));
        is_first = false;
        is_return_address = true;
    }
    return chain;
}

void find_stack(struct reader *reader, const struct recorded_sample *sample)
{
    const struct memory *memory = memory_at(&reader->history, sample->pid, sample->time);
    const bool unwinds = USER_REGISTER_MASK != 0 && sample->stack.registers.left;
    struct call_chain *unwound = reader->unwound;

    reader->stack[0] = locate(reader, memory, sample->address, sample->is_in_kernel);
    reader->depth = 1;
    struct cursor rest = push_chain(reader, memory, sample, unwinds);
    if (!unwinds)
        return;
    unwind_stack(&reader->history, memory, sample->stack, rest, unwound);
    reader->profile->cut_stacks += unwound->is_cut;
    for (size_t i = !sample->is_in_kernel; i < unwound->depth; i++)
        push(reader, locate(reader, memory, unwound->addresses[i] - (i > 0), false));
}
