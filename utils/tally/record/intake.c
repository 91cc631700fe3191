/*
 * Turns copies of stacks into call chains, so that the file stays small. That needs the mappings at
 * the time of the sample, which may still be in another CPU's buffer. So all records wait a round.
 */
#include "record.h"

#include "utils/common/heap.h"
#include "utils/tally/profile/symbols.h"
#include "utils/tally/profile/unwind.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_KERNEL_FRAMES = 512 };

struct held_record {
    struct tally_record record;
    struct image *image;
    size_t arrival;
    unsigned long long payload[]; /* what the record points to */
};

static void *append(char **end, const void *bytes, size_t size)
{
    void *start = *end;

    if (size)
        *end = mempcpy(start, bytes, size);
    return bytes ? start : NULL;
}

static size_t registers_size(void)
{
    return sizeof(uint64_t) * (size_t)__builtin_popcountll(USER_REGISTER_MASK);
}

static struct held_record *copy_of(const struct tally_record *record)
{
    const bool is_sample = record->kind == TALLY_RECORD_SAMPLE;
    const bool has_stack = is_sample && record->as.sample.registers;
    const char *text = record->kind == TALLY_RECORD_MAPPING ? record->as.mapping.path
                       : record->kind == TALLY_RECORD_NAME  ? record->as.name.text
                                                            : "";
    const size_t chain_size = is_sample ? (size_t)record->as.sample.depth * sizeof(uint64_t) : 0;
    const size_t stack_size = has_stack ? (size_t)record->as.sample.stack_size : 0;
    struct held_record *held = must_have(
        malloc(sizeof *held + chain_size + registers_size() + stack_size + strlen(text) + 1));
    struct tally_record *copy = &held->record;
    char *end = (char *)held->payload;

    *copy = *record;
    if (record->kind == TALLY_RECORD_MAPPING)
        copy->as.mapping.path = append(&end, text, strlen(text) + 1);
    if (record->kind == TALLY_RECORD_NAME)
        copy->as.name.text = append(&end, text, strlen(text) + 1);
    if (is_sample)
        copy->as.sample.chain = append(&end, record->as.sample.chain, chain_size);
    if (has_stack) {
        copy->as.sample.registers = append(&end, record->as.sample.registers, registers_size());
        copy->as.sample.stack = append(&end, record->as.sample.stack, stack_size);
    }
    return held;
}

void intake_take(void *context, const struct tally_record *const *records, int count)
{
    struct intake *intake = context;
    const struct record_plan *plan = intake->file->plan;

    for (int i = 0; i < count; i++) {
        const struct tally_record *record = records[i];
        struct image *image =
            record->kind == TALLY_RECORD_MAPPING ? image_of_mapping(record) : NULL;
        if (record->kind == TALLY_RECORD_SAMPLE && plan->cpus.count &&
            !id_list_has(&plan->cpus, record->cpu))
            continue;
        if (!plan->stack_size || record->kind == TALLY_RECORD_EVENT) {
            record_file_add(intake->file, record, image);
            continue;
        }
        if (intake->held_count == intake->held_room)
            intake->held =
                must_have(reallocarray(intake->held, intake->held_room = 2 * intake->held_room + 64,
                                       sizeof(struct held_record *)));
        struct held_record *held = intake->held[intake->held_count++] = copy_of(record);
        held->image = image;
        held->arrival = intake->arrivals++;
    }
}

/* The history needs no names here, only what they mean for a process's memory. */
static void note_change(struct history *history, const struct held_record *held)
{
    const struct tally_record *record = &held->record;
    struct change change = {
        .time = record->time, .pid = (uint32_t)record->pid, .tid = (uint32_t)record->tid};

    if (record->kind == TALLY_RECORD_MAPPING) {
        change.kind = CHANGE_MAP;
        change.map.start = record->as.mapping.start;
        change.map.length = record->as.mapping.length;
        change.map.offset = record->as.mapping.offset;
    } else if (record->kind == TALLY_RECORD_NAME && record->as.name.is_exec) {
        change.kind = CHANGE_EXEC;
    } else if (record->kind == TALLY_RECORD_FORK && record->pid == record->tid) {
        change.kind = CHANGE_FORK;
        change.parent.pid = (uint32_t)record->as.parent.pid;
    }
    history_add(history, &change, held->image);
}

static void add_with_callers(struct intake *intake, struct tally_record *record)
{
    static struct call_chain unwound;
    static unsigned long long chain[MOST_KERNEL_FRAMES + MOST_FRAMES];
    const unsigned long long *given = record->as.sample.chain;
    const int kernel_depth = record->as.sample.kernel_depth,
              kept = kernel_depth < MOST_KERNEL_FRAMES ? kernel_depth : MOST_KERNEL_FRAMES;
    const struct user_stack stack = {
        USER_REGISTER_MASK,
        {(const uint8_t *)record->as.sample.registers, registers_size(), false},
        {record->as.sample.stack, (size_t)record->as.sample.stack_size, false}};

    unwind_stack(
        &intake->history, memory_at(&intake->history, (uint32_t)record->pid, record->time), stack,
        (struct cursor){(const uint8_t *)(given + kernel_depth),
                        (size_t)(record->as.sample.depth - kernel_depth) * sizeof *given, false},
        &unwound);
    /* With less than was asked for, the stack had ended, or its pages were not there yet. */
    intake->cut_stacks +=
        unwound.is_cut && stack.bytes.left + sizeof *given >= intake->file->plan->stack_size / 2;
    /* A precise sample's address is earlier than that in its registers. */
    if (!kernel_depth && record->as.sample.domain == PAPI_DOM_USER)
        unwound.addresses[0] = record->as.sample.ip;
    memcpy(chain, given, (size_t)kept * sizeof *chain);
    memcpy(chain + kept, unwound.addresses, unwound.depth * sizeof *chain);
    record->as.sample.chain = chain;
    record->as.sample.kernel_depth = kept;
    record->as.sample.depth = kept + (int)unwound.depth;
    record_file_add(intake->file, record, NULL);
}

static int earlier_first(const void *first, const void *second)
{
    const struct held_record *a = *(struct held_record *const *)first,
                             *b = *(struct held_record *const *)second;

    if (a->record.time != b->record.time)
        return a->record.time < b->record.time ? -1 : 1;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

void intake_release(struct intake *intake, uint64_t until_ns)
{
    size_t done = 0;

    if (!intake->held_count)
        return;
    qsort(intake->held, intake->held_count, sizeof(struct held_record *), earlier_first);
    for (; done < intake->held_count && intake->held[done]->record.time <= until_ns; done++) {
        struct held_record *held = intake->held[done];
        note_change(&intake->history, held);
        if (held->record.kind == TALLY_RECORD_SAMPLE && held->record.as.sample.registers)
            add_with_callers(intake, &held->record);
        else
            record_file_add(intake->file, &held->record, held->image);
        free(held);
    }
    intake->held_count -= done;
    memmove(intake->held, intake->held + done, intake->held_count * sizeof(struct held_record *));
}

void intake_free(struct intake *intake)
{
    history_free(&intake->history);
    free(intake->held);
}
