/* Each step's kernel as a list of machine operations, recorded from operators/kernels.h. */
#pragma once

#include "exec/ir/plan.h"
#include "exec/jit/x86.h"

/* A recipe's first nodes are the step's a, b and condition. */
enum { INPUTS = 3, MOST_NODES = 160 };

/* What an operation does is told by its opcode. These stand for more than one instruction:
 *
 *   X86_BROADCAST     the constant at `offset`, which an operation fetches when it needs it
 *   X86_ADD_PRODUCT   0 times 1, plus 2
 *   X86_COMPARE       2 where the predicate holds of 0 and 1, and otherwise 3, or zero if none
 *   X86_TEST_SIGNS    leaves the step to the interpreter if any of 0 is above 1; 2 is its input
 *
 * Operands 0 and 3 must be in registers. */
typedef struct {
    Opcode opcode;
    uint8_t count, operands[4]; /* earlier nodes */
    uint8_t immediate;          /* a predicate, or how far to shift */
    uint16_t offset;            /* in Constants */
} RecipeNode;

/* In a chain each operation reads no result but the one before it, so one scratch register holds
 * them all. Any other recipe becomes a Stencil. */
typedef struct {
    const RecipeNode *nodes;
    uint8_t count; /* 0 if the step has no machine code; the last node is its result */
    uint8_t reads, reads_in_registers; /* a bit for each input */
    bool is_chain;
} Recipe;

/* What CONSTANTS points to. The constants of the batch's programs follow it. */
enum { MOST_SPILLS = 48, MOST_WHOLE = 16, MOST_SINGLE = 256, WIDEST_LANES = 16 };
typedef struct {
    uint32_t whole[MOST_WHOLE][WIDEST_LANES]; /* for chains, in every lane */
    uint32_t single[MOST_SINGLE];
    uint32_t spills[MOST_SPILLS][4 * WIDEST_LANES];
} Constants;

/* The first of Constants.whole, which the absolute loss needs. */
enum { DOUBLE_MAGNITUDES };

/* Call it once, before anything else. `recipes` has room for each kind of step. */
void recipes_record(Recipe *recipes, Constants *constants);
