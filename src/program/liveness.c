/* Backward liveness analysis. It runs for every offspring, so it has no branch on the code. */
#include "program/liveness.h"

#include "base/common.h"
#include "program/operators.h"

RegisterSet registers_first(unsigned count) {
    RegisterSet set = {0};
    for (unsigned index = 0; index < count; index++)
        registers_add(&set, index);
    return set;
}

/* With `words` a constant 1, the live set stays in a machine register. */
ALWAYS_INLINE uint32_t sweep(const lineal_instruction *code, uint32_t length, unsigned words,
                             RegisterSet *live_registers, lineal_instruction *end) {
    RegisterSet live = *live_registers;
    lineal_instruction *kept = end;
    uint64_t effective = 0; /* an `if` is as effective as the assignment that it guards */
    for (uint32_t i = length; i--;) {
        const lineal_instruction *instruction = &code[i];
        uint64_t assigns = !is_condition(instruction->op);
        uint64_t unguarded = !(i && is_condition(code[i - 1].op));
        uint64_t *word = &live.words[instruction->destination / 64 % words];
        unsigned bit = instruction->destination % 64;

        effective = (*word >> bit & assigns) | (effective & ~assigns);
        *word &= ~((assigns & unguarded) << bit);
        for (int k = 0; k < 2; k++) {
            uint32_t index = instruction->operands[k].index;
            uint64_t reads = (uint64_t)(instruction->kinds[k] == LINEAL_REGISTER) << index % 64;
            live.words[index / 64 % words] |= reads & -effective;
        }
        kept[-1] = *instruction;
        kept -= effective;
    }
    *live_registers = live;
    return (uint32_t)(end - kept);
}

uint32_t keep_effective(const lineal_instruction *code, uint32_t length, unsigned registers,
                        RegisterSet *live_registers, lineal_instruction *end) {
    if (registers <= 64)
        return sweep(code, length, 1, live_registers, end);
    return sweep(code, length, REGISTER_WORDS, live_registers, end);
}
