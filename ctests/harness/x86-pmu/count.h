/* Part of the translator: makes each guest instruction add to its tallies. */
#include "tallies.h"

#define TALLY_AT(s, kind) offsetof(CPUX86State, pmu_tally[CPL(s) == 3][kind])

static void count_by(DisasContext *s, int kind, TCGv_i64 amount)
{
    TCGv_i64 sum = tcg_temp_new_i64();

    tcg_gen_ld_i64(sum, cpu_env, TALLY_AT(s, kind));
    tcg_gen_add_i64(sum, sum, amount);
    tcg_gen_st_i64(sum, cpu_env, TALLY_AT(s, kind));
    tcg_temp_free_i64(sum);
}

static void count(DisasContext *s, int kind)
{
    count_by(s, kind, tcg_constant_i64(1));
}

static void count_outcome(DisasContext *s, bool taken)
{
    if (taken) {
        count(s, T_TAKEN);
    }
    if (CPL(s) == 3) {
        gen_helper_pmu_branch(cpu_env, tcg_constant_i32(s->pc & 0xfff), tcg_constant_i32(taken));
    }
}

/* Overflows are noticed at the start of a block, so an interrupt skids as on real CPUs. */
static void count_check_deadline(DisasContext *s)
{
    TCGv_i64 steps = tcg_temp_new_i64(), deadline = tcg_temp_new_i64();
    TCGLabel *later = gen_new_label();

    tcg_gen_ld_i64(steps, cpu_env, TALLY_AT(s, T_STEP));
    tcg_gen_ld_i64(deadline, cpu_env, offsetof(CPUX86State, pmu_deadline[CPL(s) == 3]));
    tcg_gen_brcond_i64(TCG_COND_LTU, steps, deadline, later);
    gen_helper_pmu_deadline(cpu_env);
    gen_set_label(later);
    tcg_temp_free_i64(steps);
    tcg_temp_free_i64(deadline);
}

static int float_kind(int map, int opcode, int prefix, bool wide, bool w)
{
    static const int by_prefix[] = {SHAPE_PS4, SHAPE_PD2, SHAPE_SS, SHAPE_SD};
    int op, shape = by_prefix[prefix];

    if (map == 2 && opcode >= 0x96 && opcode <= 0xbf && (opcode & 15) >= 6) {
        op = OP_FMA;
        shape = ((opcode & 15) > 8 && (opcode & 1) ? SHAPE_SS : SHAPE_PS4) + w;
    } else if (map != 1) {
        return -1;
    } else
        switch (opcode) {
        case 0x51 ... 0x53:
            op = OP_SQRT;
            break;
        case 0x58:
            op = OP_ADD;
            break;
        case 0x59:
            op = OP_MUL;
            break;
        case 0x5c:
            op = OP_SUB;
            break;
        case 0x5e:
            op = OP_DIV;
            break;
        case 0x5d:
        case 0x5f:
            op = OP_MINMAX;
            break;
        case 0x7c:
        case 0x7d:
        case 0xd0:
            op = OP_ADD;
            shape = prefix == 1 ? SHAPE_PD2 : SHAPE_PS4;
            break;
        default:
            return -1;
        }
    return T_FLOAT + op * SHAPES + shape + (wide && shape >= SHAPE_PS4 ? 2 : 0);
}

/* The tally that the instruction just decoded adds to, beside steps, loads and stores; or -1. */
static int instruction_kind(CPUX86State *env, DisasContext *s, target_ulong pc)
{
    int prefix = s->prefix & PREFIX_REPNZ  ? 3
                 : s->prefix & PREFIX_REPZ ? 2
                                           : !!(s->prefix & PREFIX_DATA);
    int byte, map = 0;

#define NEXT() (pc < s->pc ? cpu_ldub_code(env, pc++) : 0)
    do {
        byte = NEXT();
    } while (byte && (strchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", byte) ||
                      (CODE64(s) && byte >> 4 == 4)));
    if (s->prefix & PREFIX_VEX) {
        map = byte == 0xc4 ? NEXT() & 31 : 1;
        (void)NEXT();
        byte = NEXT();
    } else if (byte == 0x0f) {
        map = 1;
        byte = NEXT();
    }
    switch (map << 8 | byte) {
    case 0x70 ... 0x7f:
    case 0x180 ... 0x18f:
        return T_COND;
    case 0xe9:
    case 0xeb:
        return T_JUMP;
    case 0xe8:
        return T_CALL;
    case 0xc2:
    case 0xc3:
        return T_RETURN;
    case 0xcf:
    case 0x105:
    case 0x107:
        return T_FAR;
    case 0xa4 ... 0xa7:
    case 0xaa ... 0xaf:
        return prefix >= 2 ? T_REPEAT : -1;
    case 0xff:
        byte = NEXT() >> 3 & 7;
        return byte == 2 ? T_CALL : byte == 4 ? T_JUMP : -1;
    default:
        return float_kind(map, byte, prefix, s->vex_l, s->vex_w);
    }
#undef NEXT
}

/* Moves the operations that were emitted after mark to just before place. */
static void move_before(TCGOp *mark, TCGOp *place)
{
    for (TCGOp *op; (op = QTAILQ_NEXT(mark, link));) {
        QTAILQ_REMOVE(&tcg_ctx->ops, op, link);
        QTAILQ_INSERT_BEFORE(place, op, link);
    }
}

/* Counts after an instruction, so that one which faults counts once; but before one that leaves. */
static void count_instruction(CPUX86State *env, DisasContext *s, TCGOp *start, target_ulong pc)
{
    TCGOp *first = QTAILQ_NEXT(start, link), *end = tcg_last_op(), *access[2] = {NULL, NULL};
    int kind = instruction_kind(env, s, pc);

    for (TCGOp *op = end; op != start; op = QTAILQ_PREV(op, link)) {
        if (op->opc == INDEX_op_qemu_ld_i32 || op->opc == INDEX_op_qemu_ld_i64) {
            access[0] = op;
        } else if (op->opc == INDEX_op_qemu_st_i32 || op->opc == INDEX_op_qemu_st_i64) {
            access[1] = op;
        }
    }
    for (int store = 0; store < 2; store++) {
        if (access[store] && CPL(s) == 3) {
            gen_helper_pmu_access(cpu_env, temp_tcgv_i64(arg_temp(access[store]->args[1])),
                                  tcg_constant_i32(store));
            move_before(end, access[store]);
        }
    }
    count(s, T_STEP);
    if (kind == T_REPEAT) {
        TCGv_i64 again = tcg_temp_new_i64();

        tcg_gen_setcondi_i64(TCG_COND_NE, again, cpu_regs[R_ECX], 0);
        count_by(s, T_REPEAT, again);
        tcg_temp_free_i64(again);
    } else {
        for (int store = 0; store < 2; store++) {
            if (access[store]) {
                count(s, T_LOAD + store);
            }
        }
        if (kind >= 0) {
            count(s, kind);
        }
    }
    if (first && s->base.is_jmp == DISAS_NORETURN) {
        move_before(end, first);
    }
}
