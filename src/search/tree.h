/* One term of a program as an expression tree, which is easier to vary.
 *
 * Under a readout a program is a row of blocks. Each computes one term in the working registers,
 * which follow the terms' own, and ends with its only write to that term's register. */
#pragma once

#include "search/variation.h"

enum { LONGEST_TERM = 32, MOST_WORKING_REGISTERS = 4 };
enum { TREE_FEATURE = OPERATOR_COUNT, TREE_CONSTANT };

/* A condition is a < b ? c : d, or the same with >. */
typedef struct {
    uint8_t op, children[4];
    lineal_operand leaf;
} Branch;

typedef uint8_t BranchId;

/* Room for two terms, and for what a mutation adds. */
typedef struct {
    uint32_t count;
    Branch branches[256];
} Tree;

static inline int branch_arity(unsigned op) {
    return op >= OPERATOR_COUNT ? 0 : is_condition(op) ? 4 : operator_table[op].operands;
}

static inline BranchId tree_add(Tree *tree, Branch branch) {
    tree->branches[tree->count] = branch;
    return (BranchId)tree->count++;
}

/* Adds the branches of a block of up to LONGEST_TERM instructions, and returns their root. */
BranchId tree_read(Tree *tree, Program block);

/* Writes the block for term number `term`. Returns its length, or 0 if it would be longer than
 * LONGEST_TERM or need more registers. */
uint32_t tree_write(const Tree *tree, BranchId root, const Language *language, uint32_t term,
                    lineal_instruction *code);

/* On one row of the language's table. */
float tree_value(const Tree *tree, BranchId root, const Language *language, size_t row);
