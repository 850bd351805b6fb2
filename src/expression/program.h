/* Between programs and expressions. */
#pragma once

#include "expression/expression.h"
#include "program/instruction.h"

/* Runs canonical code on nodes. `registers` holds one for each, and is left with the results.
 * `constant` gives the node for a constant of the code; with NULL it is just that value. */
typedef NodeId ConstantReader(Expression *expression, const float *constant, const void *context);
void expression_read(Expression *expression, Program program, NodeId *registers,
                     ConstantReader *constant, const void *context);

/* Takes a constant for the short decimal or the simple fraction that it stands for. */
ConstantReader read_as_written;

/* Where compiled code goes. */
typedef struct {
    lineal_instruction *code;
    uint32_t room;
    uint32_t first_output;               /* register; the others follow it */
    uint32_t first_working, end_working; /* registers for all else */
    bool without_squares;                /* they become products */
    bool repeats; /* cheap values are computed for each use, to spare registers */
    /* Nodes are computed as they were made, which suits a graph of any depth. Otherwise it goes
     * depth first, so that equal trees give equal code in few registers. */
    bool in_order;
} Compilation;

/* `order` is that of the roots, and is used up. Returns the length, or 0 if the room or the
 * registers do not suffice, or a constant passes float32. */
uint32_t expression_compile(Expression *expression, NodeList order, const NodeId *roots,
                            uint32_t count, const Compilation *compilation);
