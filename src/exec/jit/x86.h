/* Encoding the few x86-64 instructions that native code uses.
 *
 *   AVX-512  | 62 | R X B R' 0 0 map | W source 1 prefix | z L'L 0 V' mask | opcode | ModRM |
 *   AVX2     | C4 | R X B map        | W source L prefix |                   opcode | ModRM |
 *
 * Register bits outside ModRM are stored inverted. An offset follows, always of 32 bits. */
#pragma once

#include "base/common.h"
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Code is written for the first of the vectors that a loop interleaves, and x86_repeat derives the
 * others. For each byte since `start`, `changes` holds what the next vector adds to it. */
enum { LONGEST_REPEAT = 64 };

/* Up to LONGEST_REPEAT bytes past `at` may be written too. */
typedef struct {
    uint8_t *at;
    bool wide;            /* AVX-512, and not AVX2 */
    const uint8_t *start; /* NULL unless a repeat is open */
    uint8_t *changes;
    unsigned vectors; /* that are interleaved */
} Assembler;

/* The first few vector registers serve all vectors. The others come in aligned groups. */
enum { SCRATCH_REGISTERS = 4 };

typedef enum {
    RAX = 0,
    RCX = 1,
    RDX = 2,
    RSI = 6,
    RDI = 7,
    R8 = 8,
    R9 = 9,
    R10 = 10,
    R11 = 11
} General;

/* A vector register, or memory at a general register plus an offset. */
typedef struct {
    uint8_t number;
    bool in_memory;
    uint8_t stride; /* bytes to the next vector; the offset's low byte must have room for them */
    int32_t offset;
} Source;

static inline Source x86_register(unsigned number) {
    return (Source){number, false, 0, 0};
}

static inline Source x86_memory(General base, int32_t offset) {
    return (Source){base, true, 0, offset};
}

/* An EXTENDED opcode goes on where ModRM would name the result. */
enum { EXTENDED = 0x20000, EXTENSION_SHIFT = 20 };
enum { MAP_0F = 0x100, MAP_0F38 = 0x200, MAP_0F3A = 0x300, PREFIX_66 = 0x1000, DOUBLES = 0x10000 };

typedef enum {
    X86_LOAD = MAP_0F | 0x10,
    X86_STORE = MAP_0F | 0x11,
    X86_SQRT = MAP_0F | 0x51,
    X86_ADD = MAP_0F | 0x58,
    X86_MUL = MAP_0F | 0x59,
    X86_WIDEN = MAP_0F | 0x5a,
    X86_SUB = MAP_0F | 0x5c,
    X86_MIN = MAP_0F | 0x5d,
    X86_DIV = MAP_0F | 0x5e,
    X86_MAX = MAP_0F | 0x5f,
    X86_COMPARE = MAP_0F | 0xc2,
    X86_AND = PREFIX_66 | MAP_0F | 0xdb,
    X86_OR = PREFIX_66 | MAP_0F | 0xeb,
    X86_XOR = PREFIX_66 | MAP_0F | 0xef,
    X86_ADD_INTEGERS = PREFIX_66 | MAP_0F | 0xfe,
    X86_SHIFT_LEFT = 6 << EXTENSION_SHIFT | EXTENDED | PREFIX_66 | MAP_0F | 0x72,
    X86_SHIFT_RIGHT = 2 << EXTENSION_SHIFT | EXTENDED | PREFIX_66 | MAP_0F | 0x72,
    X86_TEST_SIGNS = PREFIX_66 | MAP_0F38 | 0x0e,
    X86_MULTIPLY_THEN_ADD = PREFIX_66 | MAP_0F38 | 0xa8, /* to = to a + b */
    X86_ADD_PRODUCT = PREFIX_66 | MAP_0F38 | 0xb8,       /* to += a b */
    X86_BROADCAST = PREFIX_66 | MAP_0F38 | 0x18,
    X86_BLEND_BY_MASK = PREFIX_66 | MAP_0F38 | 0x65,
    X86_BLEND_BY_VECTOR = PREFIX_66 | MAP_0F3A | 0x4a,
    X86_ADD_DOUBLES = DOUBLES | PREFIX_66 | X86_ADD,
    X86_MUL_DOUBLES = DOUBLES | PREFIX_66 | X86_MUL,
    X86_SUB_DOUBLES = DOUBLES | PREFIX_66 | X86_SUB
} Opcode;

/* The first two are false for a NaN. NEGATED turns either into its opposite. */
typedef enum { IS_EQUAL = 0x00, IS_LESS = 0x11, NEGATED = 0x04 } Predicate;

enum { UNMASKED = 0, MASK_K1 = 1, ZERO_THE_REST = 0x80 };

ALWAYS_INLINE void x86_bytes(Assembler *assembler, uint64_t bytes, size_t count) {
    memcpy(assembler->at, &bytes, sizeof bytes);
    assembler->at += count;
}

ALWAYS_INLINE void x86_note_changes(const Assembler *assembler, unsigned to, unsigned a, Source b) {
    uint64_t source = a >= SCRATCH_REGISTERS ? 0xf8 : 0;
    uint64_t modrm =
        (to >= SCRATCH_REGISTERS) << 3 | (!b.in_memory & (b.number >= SCRATCH_REGISTERS));
    uint64_t changes[2] = {source << 16 | (modrm | (uint64_t)b.stride << 8)
                                              << (assembler->wide ? 40 : 32)};
    uint8_t *at = assembler->changes + (assembler->at - assembler->start);
    memcpy(at, &changes[0], sizeof changes[0]);
    memcpy(at + sizeof changes[0], &changes[1], sizeof changes[1]);
}

ALWAYS_INLINE void x86_open_repeat(Assembler *assembler) {
    assert(assembler->at);
    assembler->start = assembler->at;
}

/* Writes what followed x86_open_repeat again, so that there is one for each vector. */
ALWAYS_INLINE void x86_repeat(Assembler *assembler) {
    uint8_t __attribute__((vector_size(LONGEST_REPEAT))) code, changes;
    const size_t length = (size_t)(assembler->at - assembler->start);
    assert(length <= LONGEST_REPEAT);
    memcpy(&code, assembler->start, sizeof code);
    memcpy(&changes, assembler->changes, sizeof changes);
    for (unsigned vector = 1; vector < assembler->vectors; vector++, assembler->at += length) {
        code += changes;
        memcpy(assembler->at, &code, sizeof code);
    }
    assembler->start = NULL;
}

/* to = a op b. An instruction with one source takes 0 for `a`, and a store reads `to`. */
ALWAYS_INLINE void x86_masked(Assembler *assembler, Opcode opcode, unsigned to, unsigned a,
                              Source b, unsigned masking) {
    const uint64_t map = opcode >> 8 & 3, prefix = opcode >> 12 & 3, source = ~a & 15;
    const uint64_t high = (~to & 8) << 4 | (~b.number & 16U) << 2 | (~b.number & 8U) << 2 | map;
    const uint64_t modrm = 0xc0 - 0x40 * b.in_memory + ((to & 7) << 3 | (b.number & 7));
    const uint64_t tail = (opcode & 0xff) | modrm << 8;
    if (assembler->start)
        x86_note_changes(assembler, opcode & EXTENDED ? 0 : to, a, b);
    if (assembler->wide)
        x86_bytes(assembler,
                  0x62 | (high | (~to & 16)) << 8 |
                      ((opcode & DOUBLES ? 0x84 : 4) | source << 3 | prefix) << 16 |
                      (uint64_t)(0x40 | (~a & 16) >> 1 | masking) << 24 | tail << 32,
                  6);
    else
        x86_bytes(assembler, 0xc4 | high << 8 | (4 | source << 3 | prefix) << 16 | tail << 24, 5);
    x86_bytes(assembler, (uint32_t)b.offset, b.in_memory * sizeof b.offset);
}

ALWAYS_INLINE void x86_vector(Assembler *assembler, Opcode opcode, unsigned to, unsigned a,
                              Source b) {
    x86_masked(assembler, opcode, to, a, b, UNMASKED);
}

ALWAYS_INLINE void x86_shift(Assembler *assembler, Opcode opcode, unsigned to, unsigned from,
                             unsigned count) {
    x86_vector(assembler, opcode, opcode >> EXTENSION_SHIFT, to, x86_register(from));
    x86_bytes(assembler, count, 1);
}

/* The outcome of a comparison is in k1, or for AVX2 in this vector register. */
enum { OUTCOME = 3 };

ALWAYS_INLINE void x86_compare(Assembler *assembler, Predicate predicate, unsigned a, Source b) {
    x86_vector(assembler, X86_COMPARE, assembler->wide ? MASK_K1 : OUTCOME, a, b);
    x86_bytes(assembler, predicate, 1);
}

/* to = outcome ? chosen : otherwise */
ALWAYS_INLINE void x86_choose(Assembler *assembler, unsigned to, Source chosen,
                              unsigned otherwise) {
    if (assembler->wide) {
        x86_masked(assembler, X86_BLEND_BY_MASK, to, otherwise, chosen, MASK_K1);
    } else {
        x86_vector(assembler, X86_BLEND_BY_VECTOR, to, otherwise, chosen);
        x86_bytes(assembler, OUTCOME << 4, 1);
    }
}

/* to = outcome ? chosen : 0 */
ALWAYS_INLINE void x86_choose_or_zero(Assembler *assembler, unsigned to, Source chosen) {
    if (assembler->wide)
        x86_masked(assembler, X86_LOAD, to, 0, chosen, MASK_K1 | ZERO_THE_REST);
    else
        x86_vector(assembler, X86_AND, to, OUTCOME, chosen);
}

/* For a jump IF_ZERO, which is taken if the outcome holds in no lane. */
ALWAYS_INLINE void x86_test_outcome(Assembler *assembler) {
    if (assembler->wide)
        x86_bytes(assembler, 0xc998f8c5, 4);
    else
        x86_vector(assembler, X86_TEST_SIGNS, OUTCOME, 0, x86_register(OUTCOME));
}

ALWAYS_INLINE void x86_set(Assembler *assembler, General to, uint64_t value) {
    x86_bytes(assembler, 0xb848 | to >> 3 | (to & 7) << 8, 2);
    x86_bytes(assembler, value, 8);
}

/* to = base + offset, for what 32 bits cannot reach. */
ALWAYS_INLINE void x86_reach(Assembler *assembler, General to, General base, uint64_t offset) {
    x86_set(assembler, to, offset);
    x86_bytes(assembler, 0xc00148 | (base & 8) >> 1 | to >> 3 | ((base & 7) << 3 | (to & 7)) << 16,
              3);
}

typedef enum { X86_INCREASE = 0, X86_DECREASE = 5, X86_COMPARE_WITH = 7 } Arithmetic;

ALWAYS_INLINE void x86_general(Assembler *assembler, Arithmetic arithmetic, General target,
                               uint32_t value) {
    x86_bytes(assembler, 0xc08148 | target >> 3 | (arithmetic << 3 | (target & 7)) << 16, 3);
    x86_bytes(assembler, value, 4);
}

typedef enum { X86_PUSH = 0x50, X86_POP = 0x58 } Stacking;

ALWAYS_INLINE void x86_stack(Assembler *assembler, Stacking stacking, General target) {
    x86_bytes(assembler, 0x41, target >> 3);
    x86_bytes(assembler, stacking | (target & 7), 1);
}

/* Through RAX. */
ALWAYS_INLINE void x86_call(Assembler *assembler, uint64_t function) {
    x86_set(assembler, RAX, function);
    x86_bytes(assembler, 0xd0ff, 2);
}

typedef enum { ALWAYS = 0xe9, IF_ZERO = 0x840f, IF_LESS = 0x8c0f, IF_GREATER = 0x8f0f } Jump;

/* Returns the end of the jump, for x86_set_target. */
ALWAYS_INLINE uint8_t *x86_jump(Assembler *assembler, Jump jump) {
    x86_bytes(assembler, jump, jump == ALWAYS ? 5 : 6);
    return assembler->at;
}

static inline void x86_set_target(uint8_t *jump, const uint8_t *target) {
    int32_t distance = (int32_t)(target - jump);
    memcpy(jump - sizeof distance, &distance, sizeof distance);
}

/* endbr64, which a function called through a pointer needs where branch tracking is enforced. */
ALWAYS_INLINE void x86_enter(Assembler *assembler) {
    x86_bytes(assembler, 0xfa1e0ff3, 4);
}

ALWAYS_INLINE void x86_return(Assembler *assembler) {
    x86_bytes(assembler, 0xc3, 1);
}
