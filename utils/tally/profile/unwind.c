#include "unwind.h"

#include "symbols.h"

#include <string.h>

uint64_t read_stack(struct frame_state *state, uint64_t address)
{
    const uint64_t offset = address - state->stack_start;
    uint64_t value = 0;

    if (offset < state->stack.left && state->stack.left - offset >= sizeof value)
        memcpy(&value, state->stack.next + offset, sizeof value);
    else
        state->has_left_stack = true;
    return value;
}

/* Of the kernel's register with that number, or -1. */
static int dwarf_number(int number)
{
#ifdef __x86_64__
    static const int first[] = {0, 3, 2, 1, 4, 5, 6, 7, 16};

    return number <= USER_PC ? first[number] : number >= 16 && number < 24 ? number - 8 : -1;
#else
    return number < DWARF_REGISTER_COUNT ? number : -1;
#endif
}

static void load_state(struct frame_state *state, struct user_stack stack)
{
    for (int i = 0; i < MOST_USER_REGISTERS; i++) {
        const uint64_t value = stack.register_mask >> i & 1 ? take_u64(&stack.registers) : 0;
        if (dwarf_number(i) >= 0)
            state->registers[dwarf_number(i)] = value;
        if (i == USER_PC)
            state->pc = value;
    }
    state->stack = stack.bytes;
    state->stack_start = state->registers[DWARF_SP];
}

/* For code with no tables, such as a JIT compiler's. On arm64, a stub has not saved its caller. */
static enum step step_by_frame_pointer(struct frame_state *state, bool is_stub)
{
    enum { LINK_REGISTER = 30 };
    const uint64_t frame = state->registers[DWARF_FP];

    if (is_stub && (int)DWARF_REGISTER_COUNT > LINK_REGISTER) {
        state->pc = state->registers[LINK_REGISTER];
        return TO_CALLER;
    }
    if (frame < state->registers[DWARF_SP] || frame - state->stack_start >= state->stack.left)
        return NO_RULE;
    state->registers[DWARF_FP] = read_stack(state, frame);
    state->pc = read_stack(state, frame + sizeof frame);
    state->registers[DWARF_SP] = frame + 2 * sizeof frame;
    return TO_CALLER;
}

/* The other chain joins ours where it has had our last address as often as we have. */
static void go_on_with(struct history *history, const struct memory *memory, struct cursor other,
                       struct call_chain *chain)
{
    const uint64_t last = chain->addresses[chain->depth - 1];
    size_t repeats = 0;

    for (size_t i = 0; i < chain->depth; i++)
        repeats += chain->addresses[i] == last;
    while (repeats && other.left)
        repeats -= take_u64(&other) == last;
    for (uint64_t address; chain->depth < MOST_FRAMES && other.left &&
                           mapping_of(history, memory, address = take_u64(&other));) {
        chain->addresses[chain->depth++] = address;
        chain->is_cut = false;
    }
}

void unwind_stack(struct history *history, const struct memory *memory, struct user_stack stack,
                  struct cursor by_frame_pointers, struct call_chain *chain)
{
    /* The bits above are a signature on arm64, with pointer authentication. */
    const uint64_t address_bits = DWARF_SP == 31 ? (UINT64_C(1) << 48) - 1 : UINT64_MAX;
    struct frame_state state = {0};
    enum step step = TO_CALLER;

    load_state(&state, stack);
    chain->addresses[0] = state.pc;
    chain->depth = 1;
    for (uint64_t place = state.pc; chain->depth < MOST_FRAMES;) {
        const struct mapping *mapping = mapping_of(history, memory, place);
        const uint64_t pointer = state.registers[DWARF_SP];
        step = mapping
                   ? step_by_table(mapping->image, place - mapping->start + mapping->offset, &state)
                   : NO_RULE;
        if (step == NO_RULE && mapping && !state.has_left_stack)
            step = step_by_frame_pointer(&state, chain->depth == 1 &&
                                                     *mapping->image->key.path == '/' &&
                                                     mapping->image->key.build_id.size);
        state.pc &= address_bits;
        if (step == NO_RULE || step == OUTERMOST || !mapping_of(history, memory, state.pc) ||
            (step == TO_CALLER && chain->depth > 1 && state.registers[DWARF_SP] <= pointer))
            break;
        /* Readers look a return address up one byte back, which an interrupted one must make up
         * for. */
        chain->addresses[chain->depth++] = state.pc + (step == TO_INTERRUPTED);
        place = chain->addresses[chain->depth - 1] - 1;
    }
    chain->is_cut = step != OUTERMOST && (state.has_left_stack || chain->depth == MOST_FRAMES);
    if (step != OUTERMOST)
        go_on_with(history, memory, by_frame_pointers, chain);
}
