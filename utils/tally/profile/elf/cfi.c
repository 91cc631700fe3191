/*
 * One step of unwinding, by an image's call frame information. libdw reads the tables. Its own
 * unwinder would do that anew for each frame of each sample, so the rules are kept and run here.
 */
#include "elf_image.h"

#include "base/compiler.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPERATIONS = 256, END_OF_RULE = 0, FRAME_ADDRESS = -1 };

/* An END_OF_RULE has the register that its rule gives, or FRAME_ADDRESS, which comes first. */
struct operation {
    uint64_t atom, number, number2;
};

/* Most rows of the tables say the same as many others, so all of this is the key. */
struct rules {
    int return_register, count;
    int is_signal_frame, is_outermost;
    struct operation operations[];
};

struct known_rules {
    uint64_t offset;
    const struct rules *rules; /* NULL if there are none */
};

static bool add_rule(struct rules *rules, int target, const Dwarf_Op *operations, size_t count)
{
    if (count >= (size_t)(MOST_OPERATIONS - rules->count))
        return false;
    for (size_t i = 0; i < count; i++)
        rules->operations[rules->count++] =
            (struct operation){operations[i].atom, operations[i].number, operations[i].number2};
    rules->operations[rules->count++] = (struct operation){END_OF_RULE, (uint64_t)target, 0};
    return true;
}

static bool take_rules(Dwarf_Frame *frame, struct rules *rules)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    bool is_signal_frame;

    *rules = (struct rules){dwarf_frame_info(frame, NULL, NULL, &is_signal_frame), 0, 0, 0};
    rules->is_signal_frame = is_signal_frame;
    if (rules->return_register < 0 || rules->return_register >= DWARF_REGISTER_COUNT ||
        dwarf_frame_cfa(frame, &operations, &count) != 0 || !count ||
        !add_rule(rules, FRAME_ADDRESS, operations, count))
        return false;
    for (int i = 0; i < DWARF_REGISTER_COUNT; i++) {
        if (dwarf_frame_register(frame, i, room, &operations, &count) != 0 ||
            (count && !add_rule(rules, i, operations, count)))
            return false;
        /* With no operations, a pointer means "undefined", and NULL "unchanged". */
        rules->is_outermost |= i == rules->return_register && !count && operations;
    }
    return true;
}

static const struct rules *find_rules(struct image_symbols *symbols, uint64_t address)
{
    static union {
        struct rules rules;
        char room[sizeof(struct rules) + MOST_OPERATIONS * sizeof(struct operation)];
    } draft;
    Dwarf_Frame *frame;
    Dwarf_Addr bias;
    Dwarf_CFI *tables = dwfl_module_eh_cfi(symbols->module, &bias);

    if (!tables || dwarf_cfi_addrframe(tables, address - bias, &frame) != 0) {
        tables = dwfl_module_dwarf_cfi(symbols->module, &bias);
        if (!tables || dwarf_cfi_addrframe(tables, address - bias, &frame) != 0)
            return NULL;
    }
    bool has_rules = take_rules(frame, &draft.rules);
    size_t size = sizeof draft.rules + (size_t)draft.rules.count * sizeof(struct operation);
    free(frame);
    return has_rules ? hash_get(&symbols->rows, &draft, size, size) : NULL;
}

/* The stack machine of DWARF's expressions, as far as compilers and the C library use it here. */
struct machine {
    uint64_t values[16], frame_address;
    int depth;
    bool is_value; /* the result, and not the address of it */
};

static uint64_t register_of(const struct frame_state *state, uint64_t number)
{
    return number < DWARF_REGISTER_COUNT ? state->registers[number] : 0;
}

static bool push_operand(struct machine *machine, const struct operation *operation,
                         const struct frame_state *state)
{
    const uint64_t atom = operation->atom;
    uint64_t *next = &machine->values[machine->depth];

    if (atom == DW_OP_call_frame_cfa)
        *next = machine->frame_address;
    else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        *next = atom - DW_OP_lit0;
    else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        *next = operation->number;
    else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        *next = register_of(state, atom - DW_OP_breg0) + operation->number;
    else if (atom == DW_OP_bregx || atom == DW_OP_regx)
        *next =
            register_of(state, operation->number) + (atom == DW_OP_bregx ? operation->number2 : 0);
    else
        return false;
    machine->is_value |= atom == DW_OP_regx;
    machine->depth++;
    return true;
}

static bool combine(uint64_t atom, uint64_t *left, uint64_t right)
{
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left <<= right % 64;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

static bool execute(struct machine *machine, const struct operation *operation,
                    struct frame_state *state)
{
    if (machine->depth < LENGTH_OF(machine->values) && push_operand(machine, operation, state))
        return true;
    if (!machine->depth)
        return false;
    uint64_t *top = &machine->values[machine->depth - 1];
    if (operation->atom == DW_OP_plus_uconst)
        *top += operation->number;
    else if (operation->atom == DW_OP_deref)
        *top = read_stack(state, *top);
    else if (operation->atom == DW_OP_stack_value)
        machine->is_value = true;
    else if (operation->atom == DW_OP_drop)
        machine->depth--;
    else
        return --machine->depth && combine(operation->atom, top - 1, *top);
    return true;
}

static bool follow(const struct rules *rules, struct frame_state *state)
{
    uint64_t callers[DWARF_REGISTER_COUNT];
    struct machine machine = {0};

    memcpy(callers, state->registers, sizeof callers);
    for (const struct operation *at = rules->operations; at < rules->operations + rules->count;
         at++) {
        if (at->atom != END_OF_RULE ? !execute(&machine, at, state) : !machine.depth)
            return false;
        if (at->atom != END_OF_RULE)
            continue;
        const uint64_t result = machine.values[machine.depth - 1];
        if (at->number == (uint64_t)FRAME_ADDRESS)
            callers[DWARF_SP] = machine.frame_address = result;
        /* An epilogue keeps the rules of registers that it has popped, and which are right now. */
        else if (machine.is_value || result >= state->stack_start ||
                 (int)at->number == rules->return_register)
            callers[at->number] = machine.is_value ? result : read_stack(state, result);
        machine.depth = 0;
        machine.is_value = false;
    }
    memcpy(state->registers, callers, sizeof callers);
    state->pc = callers[rules->return_register];
    return true;
}

enum step step_by_table(struct image *image, uint64_t offset, struct frame_state *state)
{
    struct known_rules *known =
        image->symbols ? hash_find(&image->symbols->rules, &offset, sizeof offset) : NULL;
    uint64_t address;

    if (!known) {
        if (!find_address(image, offset, &address))
            return NO_RULE;
        known = hash_get(&image->symbols->rules, &offset, sizeof offset, sizeof *known);
        known->rules = find_rules(image->symbols, address);
    }
    if (known->rules && known->rules->is_outermost)
        return OUTERMOST;
    if (!known->rules || !follow(known->rules, state))
        return NO_RULE;
    return known->rules->is_signal_frame ? TO_INTERRUPTED : TO_CALLER;
}
