/* The variation of plain LGP. A change leaves all before its start alone. Under the thesis's preset
 * that start is uniform, as the model of trace caching assumes. */
#include "search/linear/variation.h"

#include "program/instruction.h"
#include "program/liveness.h"
#include "search/tunables.h"

static void draw_operand(const Language *language, Random *random, lineal_instruction *into,
                         int which) {
    /* As in classic LGP, a plain instruction always reads a register, so it works on earlier ones.
     */
    bool must_be_register = language->plain && into->kinds[!which] != LINEAL_REGISTER;
    uint32_t odds = random_below(random, must_be_register ? REGISTER_ODDS : 16);
    unsigned kind =
        (odds >= REGISTER_ODDS) + (odds >= REGISTER_ODDS + FEATURE_ODDS && !language->boolean);
    const uint32_t bounds[] = {language->registers, language->features,
                               2 * CONSTANT_HUNDREDTHS + 1};
    uint32_t drawn = random_below(random, bounds[kind]);
    into->kinds[which] = kind;
    into->operands[which].index = drawn;
    if (kind == LINEAL_CONSTANT)
        into->operands[which].constant = (float)((int)drawn - CONSTANT_HUNDREDTHS) / 100;
}

static lineal_instruction draw_instruction(const Language *language, Random *random) {
    lineal_instruction instruction = {.destination = random_below(random, language->registers)};
    instruction.op = draw_operator(language, random);
    int first = (int)random_below(random, 2);
    draw_operand(language, random, &instruction, first);
    draw_operand(language, random, &instruction, !first);
    instruction_make_canonical(&instruction);
    return instruction;
}

/* Changes one part: the operator, the destination or an operand. */
static void mutate_part(const Language *language, Random *random, lineal_instruction *instruction) {
    int operands = operator_table[instruction->op].operands;
    int part = (int)random_below(random, operands + 2);
    if (part == operands) {
        instruction->op = draw_operator(language, random);
        if (operands == 1)
            draw_operand(language, random, instruction, 1);
    } else if (part > operands) {
        instruction->destination = random_below(random, language->registers);
    } else if (instruction->kinds[part] == LINEAL_CONSTANT && random_below(random, 4)) {
        nudge(random, &instruction->operands[part].constant);
    } else {
        draw_operand(language, random, instruction, part);
    }
    instruction_make_canonical(instruction);
}

static lineal_instruction micro_mutate(const Language *language, Random *random,
                                       const lineal_instruction *original) {
    lineal_instruction mutant = *original;
    for (int i = 0; i < ATTEMPTS && instructions_equal(&mutant, original); i++)
        mutate_part(language, random, &mutant);
    return mutant;
}

/* The child is the parent with `cut` instructions from `start` replaced by `segment`. */
static uint32_t splice(Program parent, uint32_t start, uint32_t cut, Program segment,
                       lineal_instruction *child) {
    uint32_t rest = parent.length - start - cut;
    memcpy(child, parent.code, start * sizeof *child);
    memcpy(child + start, segment.code, segment.length * sizeof *child);
    memcpy(child + start + segment.length, parent.code + start + cut, rest * sizeof *child);
    return start + segment.length + rest;
}

uint32_t vary_randomly(const Language *language, Random *random, lineal_instruction *child) {
    uint32_t length = random_between(random, language->shortest, language->longest);
    for (uint32_t i = 0; i < length; i++)
        child[i] = draw_instruction(language, random);
    return length;
}

uint32_t vary_by_crossover(const Language *language, Random *random, Program parent, Program mate,
                           lineal_instruction *child) {
    uint32_t start = random_below(random, parent.length);
    uint32_t cut = random_between(random, 1, parent.length - start), kept = parent.length - cut;
    uint32_t taken =
        random_between(random, language->shortest > kept ? language->shortest - kept : 1,
                       MIN(mate.length, language->longest - kept));
    Program segment = {mate.code + random_between(random, 0, mate.length - taken), taken};
    uint32_t length = splice(parent, start, cut, segment, child);
    /* Close relatives often swap like for like, which would waste the offspring. */
    if (instructions_equal(&child[start], &parent.code[start]))
        child[start] = micro_mutate(language, random, &parent.code[start]);
    return length;
}

/* Draws a position after which some register is needed, and one such register. Few are needed early
 * in a program that is mostly introns, and the outputs always are at its end. */
static uint32_t draw_live_register(const Language *language, Random *random, Program parent,
                                   uint32_t *position, lineal_instruction *scratch) {
    for (*position = 1;;) {
        *position = random_between(random, *position, parent.length);
        RegisterSet live_registers = registers_first(language->outputs);
        keep_effective(parent.code + *position, parent.length - *position, language->registers,
                       &live_registers, scratch + parent.length);
        uint32_t first = random_below(random, language->registers);
        for (uint32_t i = 0; i < language->registers; i++)
            if (registers_have(&live_registers, (first + i) % language->registers))
                return (first + i) % language->registers;
    }
}

/* Inserts a step that works on a value on its way to the output. A full program gives up some
 * earlier instruction for it. Without this, introns soak up nearly all mutations. */
static uint32_t extend_effective_code(const Language *language, Random *random, Program parent,
                                      lineal_instruction *child) {
    uint32_t position;
    lineal_instruction step = draw_instruction(language, random);
    step.destination = draw_live_register(language, random, parent, &position, child);
    uint32_t which = random_below(random, operator_table[step.op].operands);
    step.kinds[which] = LINEAL_REGISTER;
    step.operands[which].index = step.destination;
    instruction_make_canonical(&step);
    if (parent.length < language->longest)
        return splice(parent, position, 0, (Program){&step, 1}, child);
    uint32_t dropped = random_below(random, position);
    memcpy(child, parent.code, parent.length * sizeof *child);
    memmove(child + dropped, child + dropped + 1, (position - dropped - 1) * sizeof *child);
    child[position - 1] = step;
    return parent.length;
}

uint32_t vary_by_mutation(const Language *language, Random *random, Program parent,
                          lineal_instruction *child) {
    enum { INSERT, DELETE, REPLACE, MACRO_KINDS };
    if (!language->plain && random_below(random, 2))
        return extend_effective_code(language, random, parent, child);
    uint32_t start = random_below(random, parent.length);
    uint32_t kind = random_below(random, 2 * MACRO_KINDS);
    lineal_instruction mutant = kind < MACRO_KINDS
                                    ? draw_instruction(language, random)
                                    : micro_mutate(language, random, &parent.code[start]);
    bool inserts = kind == INSERT && parent.length < language->longest;
    bool deletes = kind == DELETE && parent.length > language->shortest;
    return splice(parent, start, !inserts, (Program){&mutant, !deletes}, child);
}
