/* Backward liveness analysis. It runs for every offspring, so only conditions make it branch. */
#include "program/liveness.h"

#include "base/common.h"
#include "operators/table.h"

RegisterSet registers_first(unsigned count) {
    RegisterSet set = {0};
    for (unsigned index = 0; index < count; index++)
        registers_add(&set, index);
    return set;
}

/* `effective` is all ones or all zeros. With `words` a constant 1, here and below, the live set
 * stays in a machine register. */
ALWAYS_INLINE lineal_instruction *keep_if(uint64_t effective, const lineal_instruction *instruction,
                                          unsigned words, RegisterSet *live,
                                          lineal_instruction *kept) {
    for (int k = 0; k < 2; k++) {
        uint32_t index = instruction->operands[k].index;
        uint64_t reads = (uint64_t)(instruction->kinds[k] == LINEAL_REGISTER) << index % 64;
        live->words[index / 64 % words] |= reads & effective;
    }
    kept[-1] = *instruction;
    return (lineal_instruction *)((char *)kept - (effective & sizeof *kept));
}

ALWAYS_INLINE uint32_t sweep(const lineal_instruction *code, uint32_t length, unsigned words,
                             RegisterSet *live_registers, lineal_instruction *end) {
    RegisterSet live = *live_registers;
    lineal_instruction *kept = end;
    const lineal_instruction *at = code + length;
    while (at > code && is_condition(at[-1].op))
        at--;
    while (at > code) {
        const lineal_instruction *assignment = --at;
        uint64_t *word = &live.words[assignment->destination / 64 % words];
        uint64_t written = *word & (uint64_t)1 << assignment->destination % 64;
        uint64_t effective = -(uint64_t)(written != 0);
        if (at == code || !is_condition(at[-1].op)) {
            *word ^= written;
            kept = keep_if(effective, assignment, words, &live, kept);
            continue;
        }
        /* The old value may survive a guard, and the conditions matter if the assignment does. */
        kept = keep_if(effective, assignment, words, &live, kept);
        while (at > code && is_condition(at[-1].op))
            kept = keep_if(effective, --at, words, &live, kept);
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
