/* The x86-64 code of a fragment: one loop over a tile, in the registers that allocator.h picks. */
#include "exec/jit/fragment.h"

#include "exec/jit/allocator.h"
#include "exec/jit/operations.h"
#include "exec/results.h"

enum { FIXED_FLOATS = FIXED_VECTORS * FIXED_BYTES / sizeof(float) };

/* AVX-512 has 32 registers and AVX2 16. With `wide` a constant in all that follows, each compiles
 * to straight code. */
#define VECTORS(wide) ((wide) ? 4U : 2U)
#define GROUPS(wide) ((wide) ? 7U : 6U)
#define VECTOR_BYTES(wide) ((wide) ? 64 : 32)
#define PASS_BYTES(wide) (VECTORS(wide) * VECTOR_BYTES(wide))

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

ALWAYS_INLINE void store(Assembler *assembler, const Compiler *compiler, unsigned from,
                         Place place) {
    const Source to = locate(assembler, compiler, place, RAX);
    x86_open_repeat(assembler);
    x86_vector(assembler, X86_STORE, from, 0, to);
    x86_repeat(assembler, VECTORS(assembler->wide));
}

ALWAYS_INLINE Source fetch(Assembler *assembler, Compiler *compiler, Place place, unsigned group,
                           unsigned scratch) {
    if (group)
        return x86_register(first_register(assembler, group));
    if (!(place & PLACE_CONSTANT))
        return locate(assembler, compiler, place, (General[]){RAX, R10, R11}[scratch]);
    size_t index = FIXED_FLOATS + compiler->constant_count++;
    compiler->constants[index] = place_constant(place);
    x86_vector(assembler, X86_BROADCAST, scratch, 0,
               x86_memory(CONSTANTS, (int32_t)(index * sizeof(float))));
    return x86_register(scratch);
}

ALWAYS_INLINE void write_step(Assembler *assembler, Compiler *compiler, const Step *step,
                              Allocation allocation) {
    const unsigned op = step->code / FORMS, *groups = allocation.groups;
    const unsigned to = first_register(assembler, groups[USE_RESULT]);
    if (allocation.spill)
        store(assembler, compiler, to, allocation.spill);
    Source a = fetch(assembler, compiler, step->a, groups[USE_A], SCRATCH_A), b = a, condition = a;
    if (operator_table[op].operands != 1)
        b = fetch(assembler, compiler, step->b, groups[USE_B], SCRATCH_B);
    if (op == STEP_SELECT)
        condition = fetch(assembler, compiler, step->condition, groups[USE_CONDITION], SCRATCH_C);
    Opcode opcode = machine_code[op];
    if (op == LINEAL_DIV && step->b & PLACE_CONSTANT && place_constant(step->b) != 0)
        opcode = X86_DIV;

    x86_open_repeat(assembler);
    const unsigned first = in_register(assembler, a, SCRATCH_A);
    if (opcode == BY_CASE)
        emit_operation(assembler, op, to, first, b, condition);
    else
        x86_vector(assembler, opcode, to, first, b);
    x86_repeat(assembler, VECTORS(assembler->wide));
    if (allocation.store)
        store(assembler, compiler, to, step->to);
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
    x86_set_target(skip, assembler->at);
}

ALWAYS_INLINE void write_loop(Compiler *compiler, bool wide, uint32_t begin, uint32_t end,
                              Place output) {
    uint8_t changes[2 * LONGEST_REPEAT] = {0};
    Assembler assembler = {compiler->at, wide, NULL, changes};
    Allocator allocator = {compiler->numbering, compiler->group_of, end, (2U << GROUPS(wide)) - 2};
    const Step *steps = compiler->plan->steps;
    x86_enter(&assembler);
    const uint8_t *loop = assembler.at;
    for (uint32_t i = begin; i < end; i++)
        write_step(&assembler, compiler, &steps[i],
                   allocate(&allocator, GROUPS(wide), &steps[i], &compiler->uses[i]));
    if (output)
        write_loss(&assembler, compiler, output);
    x86_general(&assembler, X86_INCREASE, TILES, PASS_BYTES(wide));
    x86_general(&assembler, X86_INCREASE, COLUMNS, PASS_BYTES(wide));
    x86_general(&assembler, X86_DECREASE, BYTES_LEFT, PASS_BYTES(wide));
    x86_set_target(x86_jump(&assembler, IF_GREATER), loop);
    x86_return(&assembler);
    compiler->at = assembler.at;
}

void fragment_write(Compiler *compiler, uint32_t begin, uint32_t end, Place output) {
    assert(begin < end && end - begin <= LONGEST_FRAGMENT);
    if (compiler->wide)
        write_loop(compiler, true, begin, end, output);
    else
        write_loop(compiler, false, begin, end, output);
}

uint32_t fragment_rows(const Compiler *compiler) {
    return PASS_BYTES(compiler->wide) / sizeof(float);
}

float *constants_open(size_t steps, Region *region, int node) {
    static const uint64_t bits[FIXED_VECTORS] = {[ONES] = 0x3f8000003f800000,
                                                 [SIGNS] = 0x8000000080000000,
                                                 [MAGNITUDES] = 0x7fffffff7fffffff,
                                                 [DOUBLE_MAGNITUDES] = INT64_MAX,
                                                 [ALL_BITS] = UINT64_MAX};
    uint64_t *pairs = region_take(region, node, FIXED_FLOATS / 2 + steps, sizeof *pairs);
    for (size_t pair = 0; pairs && pair < FIXED_FLOATS / 2; pair++)
        pairs[pair] = bits[pair * sizeof *pairs / FIXED_BYTES];
    return (float *)pairs;
}
