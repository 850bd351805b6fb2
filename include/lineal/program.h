/* Instructions, and the text form of programs. */
#ifndef LINEAL_PROGRAM_H
#define LINEAL_PROGRAM_H

#include "settings.h"
#include <stddef.h>
#include <stdint.h>

enum { LINEAL_MAX_REGISTERS = 256, LINEAL_MAX_LENGTH = 100000 };

/* All in float32, with denormals flushed to zero. */
typedef enum lineal_operator {
    LINEAL_ADD,        /* a + b */
    LINEAL_SUB,        /* a - b */
    LINEAL_MUL,        /* a * b */
    LINEAL_DIV,        /* a / b, or 1 if b is 0 */
    LINEAL_AQ,         /* a / sqrt(1 + b * b) */
    LINEAL_MIN,        /* a < b ? a : b */
    LINEAL_MAX,        /* a > b ? a : b */
    LINEAL_ABS,        /* |a| */
    LINEAL_NEG,        /* -a */
    LINEAL_SQUARE,     /* a * a */
    LINEAL_SQRT,       /* sqrt |a| */
    LINEAL_EXP,        /* e to the a */
    LINEAL_LOG,        /* log |a|, or 0 if a is 0 */
    LINEAL_SIN,        /* sin a */
    LINEAL_COS,        /* cos a */
    LINEAL_TANH,       /* tanh a */
    LINEAL_POW,        /* |a| to the b, or 1 if a is 0 and b is negative */
    LINEAL_COPY,       /* a */
    LINEAL_IF_LESS,    /* unless a < b, skip the next assignment */
    LINEAL_IF_GREATER, /* unless a > b, skip the next assignment */
    LINEAL_ASIN,       /* arcsine of a, which is first brought within -1 to 1 */

    /* These take all but 0 as true, and give 1 or 0. */
    LINEAL_AND,
    LINEAL_OR,
    LINEAL_XOR,
    LINEAL_NOT,
    LINEAL_NAND,
    LINEAL_NOR,

    LINEAL_ATAN /* arctangent of a */
} lineal_operator;

/* Such as "add" or "if_less"; NULL for a number that is no lineal_operator. */
LINEAL_API const char *lineal_operator_name(int op);

typedef enum lineal_operand_kind {
    LINEAL_REGISTER,
    LINEAL_FEATURE,
    LINEAL_CONSTANT
} lineal_operand_kind;

typedef union lineal_operand {
    uint32_t index; /* from 0: the text's r[1] and f1 */
    float constant; /* finite */
} lineal_operand;

/*  byte 0     1            2         3         4 to 7       8 to 11
 *     | op | destination | kinds[0] | kinds[1] | operands[0] | operands[1] |
 * Fields that an operator does not use are ignored. */
typedef struct lineal_instruction {
    uint8_t op;          /* a lineal_operator, or one of the caller's own */
    uint8_t destination; /* a register, from 0 */
    uint8_t kinds[2];    /* each a lineal_operand_kind */
    lineal_operand operands[2];
} lineal_instruction;

/* Programs read from text. Program p is instructions[offsets[p]] up to instructions[offsets[p +
 * 1]], the packing that lineal_evaluate takes. */
typedef struct lineal_programs {
    size_t count;
    lineal_instruction *instructions;
    size_t *offsets;
} lineal_programs;

/* Reads a file of programs, "-" being standard input, that use at most `features` features. The
 * settings give the registers and the caller's own operators. Fails with LINEAL_SYSTEM or
 * LINEAL_BAD_DATA. */
LINEAL_API lineal_status lineal_programs_read(const char *path, size_t features,
                                              const lineal_settings *settings,
                                              lineal_programs **programs, lineal_error *error);

/* The same for a string. */
LINEAL_API lineal_status lineal_programs_parse(const char *text, size_t features,
                                               const lineal_settings *settings,
                                               lineal_programs **programs, lineal_error *error);
LINEAL_API void lineal_programs_destroy(lineal_programs *programs);

/* Writes one line of program text, without a newline, that reads back exactly. Returns its length
 * as snprintf does, or -1 for an unknown operator. */
LINEAL_API int lineal_instruction_format(const lineal_instruction *instruction,
                                         const lineal_settings *settings, char *text, size_t size);

#endif
