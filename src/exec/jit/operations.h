/* The machine instructions of each step, lane for lane the operators of operators/kernels.h. */
#pragma once

#include "exec/ir/plan.h"
#include "exec/jit/x86.h"

/* What a Fragment's arguments are in. The first two move along the rows. */
#define TILES RDI
#define COLUMNS RSI
#define CONSTANTS RDX
#define BYTES_LEFT RCX
#define TALLY R8
#define ALARM R9

/* The fourth is OUTCOME. */
enum { SCRATCH_A, SCRATCH_B, SCRATCH_C };

/* The constants start with a whole vector of each of these. */
typedef enum { ZEROS, ONES, SIGNS, MAGNITUDES, DOUBLE_MAGNITUDES, ALL_BITS, FIXED_VECTORS } Fixed;
enum { FIXED_BYTES = 64 };

static inline Source fixed(Fixed which) {
    return x86_memory(CONSTANTS, (int32_t)which * FIXED_BYTES);
}

/* A step's one instruction, or BY_CASE if emit_operation writes it. A step that is not listed runs
 * in the interpreter's loop, which costs nothing beside a call of SLEEF or of the caller. */
#define BY_CASE ((Opcode)1)
static const Opcode machine_code[STEP_COUNT] = {
    [LINEAL_ADD] = X86_ADD,     [LINEAL_SUB] = X86_SUB,        [LINEAL_MUL] = X86_MUL,
    [LINEAL_MIN] = X86_MIN,     [LINEAL_MAX] = X86_MAX,        [LINEAL_DIV] = BY_CASE,
    [LINEAL_AQ] = BY_CASE,      [LINEAL_ABS] = BY_CASE,        [LINEAL_NEG] = BY_CASE,
    [LINEAL_SQUARE] = BY_CASE,  [LINEAL_SQRT] = BY_CASE,       [LINEAL_COPY] = BY_CASE,
    [LINEAL_IF_LESS] = BY_CASE, [LINEAL_IF_GREATER] = BY_CASE, [STEP_SELECT] = BY_CASE,
    [STEP_EXPECT] = BY_CASE,    [OP_BIT_AND] = X86_AND,        [OP_BIT_OR] = X86_OR,
    [OP_BIT_XOR] = X86_XOR,     [OP_BIT_NAND] = BY_CASE,       [OP_BIT_NOR] = BY_CASE};

ALWAYS_INLINE unsigned in_register(Assembler *assembler, Source source, unsigned scratch) {
    if (!source.in_memory)
        return source.number;
    x86_vector(assembler, X86_LOAD, scratch, 0, source);
    return scratch;
}

/* One vector of a step. `to` may be an operand's register, so it is written last. */
ALWAYS_INLINE void emit_operation(Assembler *assembler, unsigned op, unsigned to, unsigned a,
                                  Source b, Source condition) {
    const Source c = x86_register(SCRATCH_C);
    switch (op) {
    case LINEAL_DIV:
        b = x86_register(in_register(assembler, b, SCRATCH_B));
        x86_compare(assembler, IS_EQUAL, b.number, fixed(ZEROS));
        x86_vector(assembler, X86_DIV, SCRATCH_C, a, b);
        x86_choose(assembler, to, fixed(ONES), SCRATCH_C);
        break;
    case LINEAL_AQ:
        b = x86_register(in_register(assembler, b, SCRATCH_B));
        x86_vector(assembler, X86_MUL, SCRATCH_C, b.number, b);
        x86_vector(assembler, X86_ADD, SCRATCH_C, SCRATCH_C, fixed(ONES));
        x86_vector(assembler, X86_SQRT, SCRATCH_C, 0, c);
        x86_vector(assembler, X86_DIV, to, a, c);
        break;
    case LINEAL_ABS:
        x86_vector(assembler, X86_AND, to, a, fixed(MAGNITUDES));
        break;
    case LINEAL_NEG:
        x86_vector(assembler, X86_XOR, to, a, fixed(SIGNS));
        break;
    case LINEAL_SQUARE:
        x86_vector(assembler, X86_MUL, to, a, x86_register(a));
        break;
    case LINEAL_SQRT:
        x86_vector(assembler, X86_AND, SCRATCH_C, a, fixed(MAGNITUDES));
        x86_vector(assembler, X86_SQRT, to, 0, c);
        break;
    case LINEAL_IF_LESS:
    case LINEAL_IF_GREATER:
        x86_compare(assembler, op == LINEAL_IF_LESS ? IS_LESS : IS_GREATER, a, b);
        x86_choose_or_zero(assembler, to, fixed(ONES));
        break;
    case OP_BIT_NAND:
    case OP_BIT_NOR:
        x86_vector(assembler, op == OP_BIT_NAND ? X86_AND : X86_OR, SCRATCH_C, a, b);
        x86_vector(assembler, X86_XOR, to, SCRATCH_C, fixed(ALL_BITS));
        break;
    case STEP_SELECT:
        x86_compare(assembler, IS_EQUAL, in_register(assembler, condition, SCRATCH_C),
                    fixed(ZEROS));
        x86_choose(assembler, to, b, a);
        break;
    case STEP_EXPECT:
        x86_vector(assembler, X86_XOR, SCRATCH_C, a, b);
        x86_vector(assembler, X86_OR, SCRATCH_C, SCRATCH_C, x86_memory(ALARM, 0));
        x86_vector(assembler, X86_STORE, SCRATCH_C, 0, x86_memory(ALARM, 0));
        break;
    default:
        assert(op == LINEAL_COPY);
        x86_vector(assembler, X86_LOAD, to, 0, x86_register(a));
    }
}
