/* Instructions: checking, comparing, reading and writing them. */
#pragma once

#include "operators/table.h"
#include <stdbool.h>
#include <string.h>

typedef struct {
    const lineal_instruction *code;
    uint32_t length;
} Program;

/* Empty, with room for so many; NULL without memory. */
lineal_programs *programs_new(size_t count, size_t instructions);

/* Inside the library every instruction is canonical: unused fields have fixed values and no
 * constant is denormal. Instructions that mean the same then have the same bytes. */
void instruction_make_canonical(lineal_instruction *instruction);

/* Fails with LINEAL_BAD_DATA unless the instruction is safe to run within these bounds. */
lineal_status instruction_check(const lineal_instruction *instruction, size_t features,
                                size_t registers, const Extensions *own, lineal_error *error);

/* Checks a program and writes its canonical form. Raises `registers_used` to cover it. */
lineal_status program_import(const lineal_instruction *code, size_t length, size_t features,
                             size_t registers, const Extensions *own, lineal_instruction *canonical,
                             size_t *registers_used, lineal_error *error);

static inline bool instructions_equal(const lineal_instruction *a, const lineal_instruction *b) {
    return !memcmp((const char *)a, (const char *)b, sizeof *a);
}

/* The index of the first difference, or `length` if there is none. */
static inline uint32_t first_changed(const lineal_instruction *a, const lineal_instruction *b,
                                     uint32_t length) {
    uint32_t index = 0;
    while (index < length && instructions_equal(a + index, b + index))
        index++;
    return index;
}

/* Asks for the start of a program that is needed next. The processor follows on by itself. */
static inline void prefetch_code(const lineal_instruction *code, uint32_t length) {
    enum { LINE_BYTES = 64, MOST_BYTES = 2048 };
    for (size_t offset = 0; offset < length * sizeof *code && offset < MOST_BYTES;
         offset += LINE_BYTES)
        __builtin_prefetch((const char *)code + offset);
}

/* `line` holds one instruction and no comment. Bounds are left to instruction_check. */
lineal_status instruction_parse(const char *line, const Extensions *own,
                                lineal_instruction *instruction, lineal_error *error);

/* As lineal_instruction_format. */
int instruction_format(const lineal_instruction *instruction, const Extensions *own, char *text,
                       size_t size);
