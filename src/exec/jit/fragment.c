/* The x86-64 code of a fragment: one loop over a tile, in the registers that allocator.h picks. */
#include "exec/jit/fragment.h"

#include "exec/jit/allocator.h"
#include "exec/jit/operations.h"
#include "exec/results.h"

enum { WIDEST_PASS_BYTES = 256 };

ALWAYS_INLINE int32_t pass_bytes(const Assembler *assembler) {
    return (int32_t)assembler->vectors * vector_bytes(assembler);
}

/* A place that is far away is reached through `pointer`. */
ALWAYS_INLINE Source locate(Assembler *assembler, const Compiler *compiler, Place place,
                            General pointer) {
    const bool column = place & PLACE_COLUMN;
    uint64_t offset = place - (column ? (Place)compiler->batch->columns->values | PLACE_COLUMN
                                      : compiler->numbering.first);
    Source source = {column ? COLUMNS : TILES, true, vector_bytes(assembler), (int32_t)offset};
    if (offset <= INT32_MAX - WIDEST_PASS_BYTES)
        return source;
    x86_reach(assembler, pointer, source.number, offset);
    return (Source){pointer, true, source.stride, 0};
}

ALWAYS_INLINE void store(Assembler *assembler, const Compiler *compiler, unsigned from,
                         Place place) {
    write_move(assembler, X86_STORE, from, locate(assembler, compiler, place, RAX));
}

ALWAYS_INLINE Source fetch(Assembler *assembler, Compiler *compiler, Place place, unsigned group,
                           unsigned scratch) {
    if (group)
        return x86_register(first_register(assembler, group));
    if (!(place & PLACE_CONSTANT))
        return locate(assembler, compiler, place, (General[]){RAX, R10, R11}[scratch]);
    size_t index = sizeof(Constants) / sizeof(float) + compiler->constant_count++;
    compiler->constants[index] = place_constant(place);
    x86_vector(assembler, X86_BROADCAST, scratch, 0,
               x86_memory(CONSTANTS, (int32_t)(index * sizeof(float))));
    return x86_register(scratch);
}

ALWAYS_INLINE void write_chain(Assembler *assembler, Compiler *compiler, const Step *step,
                               Allocation allocation) {
    unsigned op = step->code / FORMS;
    if (op == LINEAL_DIV && step->b & PLACE_CONSTANT && place_constant(step->b) != 0)
        op = STEP_quotient;
    const Recipe recipe = compiler->code->recipes[op];
    const unsigned to = first_register(assembler, allocation.groups[USE_RESULT]);
    const Place places[INPUTS] = {step->a, step->b, step->condition};
    Source sources[MOST_NODES];
    if (allocation.spill)
        store(assembler, compiler, to, allocation.spill);
#pragma GCC unroll 3
    for (unsigned k = 0; k < INPUTS; k++)
        sources[k] = recipe.reads >> k & 1
                         ? fetch(assembler, compiler, places[k], allocation.groups[k], k)
                         : x86_register(k);
    x86_open_repeat(assembler);
#pragma GCC unroll 3
    for (unsigned k = 0; k < INPUTS; k++)
        if (recipe.reads_in_registers >> k & 1)
            sources[k] = x86_register(in_register(assembler, sources[k], k));
    for (unsigned i = INPUTS; i < recipe.count; i++) {
        const RecipeNode *node = &recipe.nodes[i];
        sources[i] = node->count ? x86_register(SCRATCH_C) : x86_memory(CONSTANTS, node->offset);
        if (node->count)
            write_operation(assembler, node, i + 1 == recipe.count ? to : SCRATCH_C, sources);
    }
    if (op == STEP_EXPECT) {
        x86_vector(assembler, X86_OR, to, to, x86_memory(ALARM, 0));
        x86_vector(assembler, X86_STORE, to, 0, x86_memory(ALARM, 0));
    }
    x86_repeat(assembler);
    if (allocation.store)
        store(assembler, compiler, to, step->to);
}

/* Moves the values in these groups to `refuges` while there are any, and then to their tiles. */
ALWAYS_INLINE void vacate(Assembler *assembler, const Compiler *compiler, Allocator *allocator,
                          uint32_t groups, uint32_t refuges) {
    for (groups &= ~allocator->free; groups; groups &= groups - 1, refuges &= refuges - 1) {
        const unsigned group = __builtin_ctz(groups), from = first_register(assembler, group);
        if (refuges) {
            relocate(allocator, group, __builtin_ctz(refuges));
            write_move(assembler, X86_LOAD, first_register(assembler, __builtin_ctz(refuges)),
                       x86_register(from));
            continue;
        }
        const Place spill = evict(allocator, group);
        if (spill)
            store(assembler, compiler, from, spill);
    }
}

ALWAYS_INLINE void write_stencil(Assembler *assembler, Compiler *compiler, Allocator *allocator,
                                 const Step *step, const Uses *uses) {
    const Stencil *stencil = &compiler->stencils[step->code / FORMS];
    const unsigned last = group_count(assembler), to = first_register(assembler, last);
    const uint32_t refuges = allocator->free & ~stencil->groups;
    const Allocation operands = read_operands(allocator, step, uses);
    vacate(assembler, compiler, allocator, stencil->groups, refuges);
    const Source a = fetch(assembler, compiler, step->a, operands.groups[USE_A], SCRATCH_A);
    if (compiler->code->recipes[step->code / FORMS].reads >> USE_B & 1) {
        const Source b = fetch(assembler, compiler, step->b, operands.groups[USE_B], SCRATCH_B);
        x86_open_repeat(assembler); /* each may be where the other belongs */
        x86_vector(assembler, X86_LOAD, SCRATCH_C, 0, b);
        x86_vector(assembler, X86_LOAD, to, 0, a);
        x86_vector(assembler, X86_LOAD, to - assembler->vectors, 0, x86_register(SCRATCH_C));
        x86_repeat(assembler);
    } else if (!is_register(a, to)) {
        write_move(assembler, X86_LOAD, to, a);
    }
    memcpy(assembler->at, stencil->code, stencil->bytes);
    assembler->at += stencil->bytes;
    if (keep_result(allocator, step->to, last, uses))
        store(assembler, compiler, to, step->to);
}

/* The sums of vector/losses.h, in the same order. */
ALWAYS_INLINE void write_loss(Assembler *assembler, const Compiler *compiler, Place output) {
    const int32_t half = vector_bytes(assembler) / 2, block = LOSS_LANES * sizeof(float);
    x86_general(assembler, X86_COMPARE_WITH, BYTES_LEFT, pass_bytes(assembler));
    uint8_t *skip = x86_jump(assembler, IF_LESS);
    const Source outputs = locate(assembler, compiler, output, RAX);
    const Source targets = locate(
        assembler, compiler, (Place)column_targets(compiler->batch->columns) | PLACE_COLUMN, R10);
    for (int32_t part = 0; part < block; part += half) {
        x86_vector(assembler, X86_LOAD, SCRATCH_C, 0, x86_memory(TALLY, 2 * part));
        for (int32_t at = part; at < pass_bytes(assembler); at += block) {
            x86_vector(assembler, X86_WIDEN, SCRATCH_A, 0,
                       x86_memory(outputs.number, outputs.offset + at));
            x86_vector(assembler, X86_WIDEN, SCRATCH_B, 0,
                       x86_memory(targets.number, targets.offset + at));
            x86_vector(assembler, X86_SUB_DOUBLES, SCRATCH_A, SCRATCH_A, x86_register(SCRATCH_B));
            if (compiler->batch->scoring->loss == LOSS_SQUARED)
                x86_vector(assembler, X86_MUL_DOUBLES, SCRATCH_A, SCRATCH_A,
                           x86_register(SCRATCH_A));
            else
                x86_vector(assembler, X86_AND, SCRATCH_A, SCRATCH_A,
                           x86_memory(CONSTANTS, offsetof(Constants, whole[DOUBLE_MAGNITUDES])));
            x86_vector(assembler, X86_ADD_DOUBLES, SCRATCH_C, SCRATCH_C, x86_register(SCRATCH_A));
        }
        x86_vector(assembler, X86_STORE, SCRATCH_C, 0, x86_memory(TALLY, 2 * part));
    }
    x86_set_target(skip, assembler->at);
}

/* With `wide` and `vectors` constants in all that it calls, each compiles to straight code. */
ALWAYS_INLINE uint32_t write_loop(Compiler *compiler, bool wide, unsigned vectors, uint32_t begin,
                                  uint32_t end, Place output) {
    uint8_t changes[2 * LONGEST_REPEAT] = {0};
    Assembler assembler = {compiler->at, wide, NULL, changes, vectors};
    const unsigned groups = group_count(&assembler);
    Allocator allocator = {compiler->numbering, compiler->group_of, end, (2U << groups) - 2};
    const Step *steps = compiler->plan->steps;
    x86_enter(&assembler);
    const uint8_t *loop = assembler.at;
    for (uint32_t i = begin; i < end; i++)
        if (vectors == STENCIL_VECTORS && compiler->stencils[steps[i].code / FORMS].code)
            write_stencil(&assembler, compiler, &allocator, &steps[i], &compiler->uses[i]);
        else
            write_chain(&assembler, compiler, &steps[i],
                        allocate(&allocator, groups, &steps[i], &compiler->uses[i]));
    if (output)
        write_loss(&assembler, compiler, output);
    x86_general(&assembler, X86_INCREASE, TILES, pass_bytes(&assembler));
    x86_general(&assembler, X86_INCREASE, COLUMNS, pass_bytes(&assembler));
    x86_general(&assembler, X86_DECREASE, BYTES_LEFT, pass_bytes(&assembler));
    x86_set_target(x86_jump(&assembler, IF_GREATER), loop);
    x86_return(&assembler);
    compiler->at = assembler.at;
    return pass_bytes(&assembler) / sizeof(float);
}

/* Without stencils, AVX2 does better with six values in its registers than with three. */
uint32_t fragment_write(Compiler *compiler, Extent extent, Place output) {
    assert(extent.begin < extent.end);
    if (compiler->wide)
        return write_loop(compiler, true, STENCIL_VECTORS, extent.begin, extent.end, output);
    if (extent.stencil_bytes)
        return write_loop(compiler, false, STENCIL_VECTORS, extent.begin, extent.end, output);
    return write_loop(compiler, false, 2, extent.begin, extent.end, output);
}
