/* A run of steps as one loop over a tile. Each value lives in a group of vector registers, one for
 * each of the vectors that a pass interleaves, or else in the tile that the plan gave it. */
#include "exec/jit/fragment.h"

#include "exec/jit/operations.h"
#include "exec/results.h"

enum { MOST_GROUPS = 7, FIXED_FLOATS = FIXED_VECTORS * FIXED_BYTES / sizeof(float) };

/* AVX-512 has 32 registers and AVX2 16. With `wide` a constant in all that follows, each compiles
 * to straight code. */
#define VECTORS(wide) ((wide) ? 4U : 2U)
#define GROUPS(wide) ((wide) ? 7U : 6U)
#define VECTOR_BYTES(wide) ((wide) ? 64 : 32)
#define PASS_BYTES(wide) (VECTORS(wide) * VECTOR_BYTES(wide))

typedef struct {
    Place place;
    uint32_t next; /* the step that reads it */
    bool stored;   /* its tile holds it too */
} Group;

typedef struct {
    Compiler *compiler;
    uint32_t end;
    uint32_t free;                 /* a bit for each group */
    Group groups[1 + MOST_GROUPS]; /* from 1, since a home of 0 is none */
} Writer;

ALWAYS_INLINE unsigned first_register(const Assembler *assembler, unsigned group) {
    return SCRATCH_REGISTERS + (group - 1) * VECTORS(assembler->wide);
}

/* A place that is far away is reached through `pointer`. */
ALWAYS_INLINE Source locate(Assembler *assembler, const Compiler *compiler, Place place,
                            General pointer) {
    const bool column = place & PLACE_COLUMN;
    uint64_t offset = place - (column ? (Place)compiler->batch->columns->values | PLACE_COLUMN
                                      : compiler->numbering.first);
    Source source = {column ? COLUMNS : TILES, true, VECTOR_BYTES(assembler->wide),
                     (int32_t)offset};
    if (offset <= INT32_MAX - PASS_BYTES(true))
        return source;
    x86_reach(assembler, pointer, source.number, offset);
    return (Source){pointer, true, source.stride, 0};
}

ALWAYS_INLINE void store(Assembler *assembler, const Compiler *compiler, unsigned group,
                         Place place) {
    const Source to = locate(assembler, compiler, place, RAX);
    x86_open_repeat(assembler);
    x86_vector(assembler, X86_STORE, first_register(assembler, group), 0, to);
    x86_repeat(assembler, VECTORS(assembler->wide));
}

ALWAYS_INLINE uint8_t *home_of(const Writer *writer, Place place) {
    return &writer->compiler->homes[tile_number(writer->compiler->numbering, place)];
}

/* Moves out the value that is needed last. Never an operand of this step: those are needed now. */
ALWAYS_INLINE void spill(Assembler *assembler, Writer *writer) {
    unsigned victim = 1;
    for (unsigned group = 2; group <= GROUPS(assembler->wide); group++)
        if (writer->groups[group].next > writer->groups[victim].next)
            victim = group;
    if (!writer->groups[victim].stored)
        store(assembler, writer->compiler, victim, writer->groups[victim].place);
    *home_of(writer, writer->groups[victim].place) = 0;
    writer->free |= 1U << victim;
}

ALWAYS_INLINE Source fetch(Assembler *assembler, Writer *writer, Place place, unsigned home,
                           unsigned scratch) {
    Compiler *compiler = writer->compiler;
    if (home)
        return x86_register(first_register(assembler, home));
    if (!(place & PLACE_CONSTANT))
        return locate(assembler, compiler, place, (General[]){RAX, R10, R11}[scratch]);
    size_t index = FIXED_FLOATS + compiler->constant_count++;
    compiler->constants[index] = place_constant(place);
    x86_vector(assembler, X86_BROADCAST, scratch, 0,
               x86_memory(CONSTANTS, (int32_t)(index * sizeof(float))));
    return x86_register(scratch);
}

/* Frees the groups of operands that the fragment does not read again, and takes one for the result.
 */
ALWAYS_INLINE unsigned hand_over(Assembler *assembler, Writer *writer, const Place *places,
                                 unsigned *homes, const Uses *uses) {
    uint32_t dying = 0;
    for (int k = 0; k < USE_RESULT; k++) {
        homes[k] = *home_of(writer, places[k]);
        dying |= (uint32_t)(uses->next[k] >= writer->end) << homes[k];
    }
    writer->free |= dying & ~1U;
    if (!writer->free)
        spill(assembler, writer);
    for (int k = 0; k < USE_RESULT; k++) {
        writer->groups[homes[k]].next = uses->next[k];
        *home_of(writer, places[k]) = homes[k] & -(unsigned)(uses->next[k] < writer->end);
    }
    return __builtin_ctz(writer->free);
}

/* A value that is needed after the fragment is stored at once. */
ALWAYS_INLINE void keep_result(Assembler *assembler, Writer *writer, Place place, unsigned group,
                               const Uses *uses) {
    const bool column = place & PLACE_COLUMN;
    const bool stored = column || uses->last_of_result >= writer->end;
    const bool needed = !column & (uses->next[USE_RESULT] < writer->end);
    if (stored)
        store(assembler, writer->compiler, group, place);
    writer->groups[group] = (Group){place, uses->next[USE_RESULT], stored};
    writer->free ^= (uint32_t)needed << group;
    *home_of(writer, place) = group & -(unsigned)needed;
}

ALWAYS_INLINE void write_step(Assembler *assembler, Writer *writer, const Step *step,
                              const Uses *uses) {
    const unsigned op = step->code / FORMS;
    unsigned homes[USE_RESULT];
    const unsigned group =
        hand_over(assembler, writer, (Place[]){step->a, step->b, step->condition}, homes, uses);
    const unsigned to = first_register(assembler, group);
    Source a = fetch(assembler, writer, step->a, homes[USE_A], SCRATCH_A), b = a, condition = a;
    if (op >= OPERATOR_COUNT || operator_table[op].operands == 2)
        b = fetch(assembler, writer, step->b, homes[USE_B], SCRATCH_B);
    if (op == STEP_SELECT)
        condition = fetch(assembler, writer, step->condition, homes[USE_CONDITION], SCRATCH_C);
    Opcode sole = sole_instruction(op);
    if (op == LINEAL_DIV && step->b & PLACE_CONSTANT && place_constant(step->b) != 0)
        sole = X86_DIV;

    x86_open_repeat(assembler);
    const unsigned first = in_register(assembler, a, SCRATCH_A);
    if (sole)
        x86_vector(assembler, sole, to, first, b);
    else
        emit_operation(assembler, op, to, first, b, condition);
    x86_repeat(assembler, VECTORS(assembler->wide));
    if (op != STEP_EXPECT)
        keep_result(assembler, writer, step->to, group, uses);
}

/* The sums of vector/losses.h, in the same order. */
ALWAYS_INLINE void write_loss(Assembler *assembler, const Compiler *compiler, Place output) {
    const int32_t half = VECTOR_BYTES(assembler->wide) / 2, block = LOSS_LANES * sizeof(float);
    x86_general(assembler, X86_COMPARE_WITH, BYTES_LEFT, PASS_BYTES(assembler->wide));
    uint8_t *skip = x86_jump(assembler, IF_LESS);
    const Source outputs = locate(assembler, compiler, output, RAX);
    const Source targets = locate(
        assembler, compiler, (Place)column_targets(compiler->batch->columns) | PLACE_COLUMN, R10);
    for (int32_t part = 0; part < block; part += half) {
        x86_vector(assembler, X86_LOAD, SCRATCH_C, 0, x86_memory(TALLY, 2 * part));
        for (int32_t at = part; at < (int32_t)PASS_BYTES(assembler->wide); at += block) {
            x86_vector(assembler, X86_WIDEN, SCRATCH_A, 0,
                       x86_memory(outputs.number, outputs.offset + at));
            x86_vector(assembler, X86_WIDEN, SCRATCH_B, 0,
                       x86_memory(targets.number, targets.offset + at));
            x86_vector(assembler, X86_SUB_DOUBLES, SCRATCH_A, SCRATCH_A, x86_register(SCRATCH_B));
            if (compiler->batch->scoring->loss == LOSS_SQUARED)
                x86_vector(assembler, X86_MUL_DOUBLES, SCRATCH_A, SCRATCH_A,
                           x86_register(SCRATCH_A));
            else
                x86_vector(assembler, X86_AND, SCRATCH_A, SCRATCH_A, fixed(DOUBLE_MAGNITUDES));
            x86_vector(assembler, X86_ADD_DOUBLES, SCRATCH_C, SCRATCH_C, x86_register(SCRATCH_A));
        }
        x86_vector(assembler, X86_STORE, SCRATCH_C, 0, x86_memory(TALLY, 2 * part));
    }
    x86_aim(skip, assembler->at);
}

ALWAYS_INLINE void write_loop(Compiler *compiler, bool wide, uint32_t begin, uint32_t end,
                              Place output) {
    uint8_t changes[2 * LONGEST_REPEAT] = {0};
    Assembler assembler = {compiler->assembler.at, wide, NULL, changes};
    Writer writer = {compiler, end, (2U << GROUPS(wide)) - 2};
    x86_enter(&assembler);
    const uint8_t *loop = assembler.at;
    for (uint32_t i = begin; i < end; i++)
        write_step(&assembler, &writer, &compiler->plan->steps[i], &compiler->uses[i]);
    if (output)
        write_loss(&assembler, compiler, output);
    x86_general(&assembler, X86_INCREASE, TILES, PASS_BYTES(wide));
    x86_general(&assembler, X86_INCREASE, COLUMNS, PASS_BYTES(wide));
    x86_general(&assembler, X86_DECREASE, BYTES_LEFT, PASS_BYTES(wide));
    x86_aim(x86_jump(&assembler, IF_GREATER), loop);
    x86_return(&assembler);
    compiler->assembler.at = assembler.at;
}

void fragment_write(Compiler *compiler, uint32_t begin, uint32_t end, Place output) {
    if (compiler->assembler.wide)
        write_loop(compiler, true, begin, end, output);
    else
        write_loop(compiler, false, begin, end, output);
}

uint32_t fragment_rows(const Compiler *compiler) {
    return PASS_BYTES(compiler->assembler.wide) / sizeof(float);
}

float *constants_open(size_t steps, Region *region, int node) {
    static const uint64_t bits[FIXED_VECTORS] = {[ONES] = 0x3f8000003f800000,
                                                 [SIGNS] = 0x8000000080000000,
                                                 [MAGNITUDES] = 0x7fffffff7fffffff,
                                                 [DOUBLE_MAGNITUDES] = INT64_MAX};
    uint64_t *pairs = region_take(region, node, FIXED_FLOATS / 2 + steps, sizeof *pairs);
    for (size_t pair = 0; pairs && pair < FIXED_FLOATS / 2; pair++)
        pairs[pair] = bits[pair * sizeof *pairs / FIXED_BYTES];
    return (float *)pairs;
}
