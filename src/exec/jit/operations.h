/* The registers of a fragment, and the machine instructions of a recipe's operations. */
#pragma once

#include "exec/jit/recipe.h"

/* What a Fragment's arguments are in. The first two move along the rows. */
#define TILES RDI
#define COLUMNS RSI
#define CONSTANTS RDX
#define BYTES_LEFT RCX
#define TALLY R8
#define ALARM R9

/* The fourth is OUTCOME. */
enum { SCRATCH_A, SCRATCH_B, SCRATCH_C };

ALWAYS_INLINE int32_t vector_bytes(const Assembler *assembler) {
    return assembler->wide ? 64 : 32;
}

/* AVX-512 has 32 registers and AVX2 16. */
ALWAYS_INLINE unsigned group_count(const Assembler *assembler) {
    return ((assembler->wide ? 32 : 16) - SCRATCH_REGISTERS) / assembler->vectors;
}

ALWAYS_INLINE unsigned first_register(const Assembler *assembler, unsigned group) {
    return SCRATCH_REGISTERS + (group - 1) * assembler->vectors;
}

/* One instruction with one source, for every vector. */
ALWAYS_INLINE void write_move(Assembler *assembler, Opcode opcode, unsigned first, Source other) {
    x86_open_repeat(assembler);
    x86_vector(assembler, opcode, first, 0, other);
    x86_repeat(assembler);
}

ALWAYS_INLINE bool is_register(Source source, unsigned number) {
    return !source.in_memory && source.number == number;
}

ALWAYS_INLINE unsigned in_register(Assembler *assembler, Source source, unsigned scratch) {
    if (!source.in_memory)
        return source.number;
    x86_vector(assembler, X86_LOAD, scratch, 0, source);
    return scratch;
}

/* One vector of any operation but a product's sum or a test. `sources` says where each node is.
 * `to` may be an operand's register, so it is written last. */
ALWAYS_INLINE void write_operation(Assembler *assembler, const RecipeNode *node, unsigned to,
                                   const Source *sources) {
    const unsigned a = in_register(assembler, sources[node->operands[0]], OUTCOME);
    if (node->count == 2) {
        x86_vector(assembler, node->opcode, to, a, sources[node->operands[1]]);
    } else if (node->opcode & EXTENDED) {
        x86_shift(assembler, node->opcode, to, a, node->immediate);
    } else if (node->count == 1) {
        x86_vector(assembler, node->opcode, to, 0, x86_register(a));
    } else {
        const Source chosen = sources[node->operands[2]];
        x86_compare(assembler, node->immediate, a, sources[node->operands[1]]);
        if (node->count == 3)
            x86_choose_or_zero(assembler, to, chosen);
        else
            x86_choose(assembler, to, chosen,
                       in_register(assembler, sources[node->operands[3]], SCRATCH_C));
    }
}
