/* Boolean programs on packed columns, where the 32 bits of a value are as many rows. */
#pragma once

#include "exec/backend.h"

/* X(constant, kernel). These take the place of the logical operators. */
#define BIT_OPERATORS(X)                                                                           \
    X(OP_BIT_AND, bit_and)                                                                         \
    X(OP_BIT_OR, bit_or)                                                                           \
    X(OP_BIT_XOR, bit_xor)                                                                         \
    X(OP_BIT_NAND, bit_nand)                                                                       \
    X(OP_BIT_NOR, bit_nor)

#define BIT_CONSTANT(constant, kernel) constant,
enum { BEFORE_BIT_OPERATORS = OP_EXPECT_TRUE, BIT_OPERATORS(BIT_CONSTANT) AFTER_BIT_OPERATORS };

/* Any other code stays as it is. `not` becomes an `xor`, whose second operand must be made true. */
static inline unsigned bit_operator(unsigned op) {
    static const uint8_t codes[] = {
        [LINEAL_AND] = OP_BIT_AND, [LINEAL_OR] = OP_BIT_OR,     [LINEAL_XOR] = OP_BIT_XOR,
        [LINEAL_NOT] = OP_BIT_XOR, [LINEAL_NAND] = OP_BIT_NAND, [LINEAL_NOR] = OP_BIT_NOR};
    return op < COUNT_OF(codes) && codes[op] ? codes[op] : op;
}

static inline uint32_t bits_of(float value) {
    return (lineal_operand){.constant = value}.index;
}

static inline float with_bits(uint32_t bits) {
    return (lineal_operand){.index = bits}.constant;
}

/* A constant that is true is so on every row. */
static inline float packed_constant(float value) {
    return with_bits(value != 0 ? UINT32_MAX : 0);
}

/* The wrong bits of one output on one packed row. */
uint32_t bits_wrong(const Columns *columns, uint32_t output, size_t row, float value);

/* Unpacks one row of all outputs into the batch's `outputs` and `errors`. */
void bits_deliver(const Batch *batch, uint32_t slot, size_t row, const float *values);
