/* One term of a program as an expression tree, which is easier to vary. */
#pragma once

#include "expression/expression.h"
#include "fit/terms.h"
#include "search/language.h"

enum { MOST_WORKING_REGISTERS = 4 };
enum { TREE_FEATURE = OPERATOR_COUNT, TREE_CONSTANT };

/* A condition is a < b ? c : d, or the same with >. */
typedef struct {
    uint8_t op, children[4];
    lineal_operand leaf;
} TreeNode;

typedef uint8_t TreeNodeId;

/* Room for two terms, and for what a mutation adds. */
typedef struct {
    uint32_t count;
    TreeNode nodes[256];
} Tree;

static inline TreeNodeId tree_add(Tree *tree, TreeNode node) {
    assert(tree->count < COUNT_OF(tree->nodes));
    tree->nodes[tree->count] = node;
    return (TreeNodeId)tree->count++;
}

/* Adds the nodes of a block of up to LONGEST_TERM instructions, and returns their root. */
TreeNodeId tree_read(Tree *tree, Program block);

/* Writes the block for term number `term`. Returns its length, or 0 if it would be longer than
 * LONGEST_TERM or need more registers. */
uint32_t tree_write(const Tree *tree, TreeNodeId root, const Language *language, uint32_t term,
                    lineal_instruction *code);

/* On one row of the language's table. */
float tree_value(const Tree *tree, TreeNodeId root, const Language *language, size_t row);
