/* Which registers matter at a point of a program, and so which instructions are introns. */
#pragma once

#include <lineal/program.h>
#include <stdbool.h>

enum { REGISTER_WORDS = LINEAL_MAX_REGISTERS / 64 };

typedef struct {
    uint64_t words[REGISTER_WORDS];
} RegisterSet;

static inline void registers_add(RegisterSet *set, unsigned index) {
    set->words[index / 64] |= (uint64_t)1 << index % 64;
}

static inline void registers_remove(RegisterSet *set, unsigned index) {
    set->words[index / 64] &= ~((uint64_t)1 << index % 64);
}

static inline bool registers_have(const RegisterSet *set, unsigned index) {
    return set->words[index / 64] >> index % 64 & 1;
}

static inline bool registers_cover(const RegisterSet *set, const RegisterSet *subset) {
    uint64_t missing = 0;
    for (int word = 0; word < REGISTER_WORDS; word++)
        missing |= subset->words[word] & ~set->words[word];
    return !missing;
}

/* Registers 0 to count - 1. */
RegisterSet registers_first(unsigned count);

/* Copies the effective instructions of canonical `code` so that they end at `end`, and returns how
 * many there are; the `length` places before `end` may all be written. `live_registers` goes in as
 * those needed after the code and comes out as those needed before it. */
uint32_t keep_effective(const lineal_instruction *code, uint32_t length, unsigned registers,
                        RegisterSet *live_registers, lineal_instruction *end);
