/* The native back end. It takes the vector interpreter's plan, and replaces each run of steps that
 * have machine instructions by a call. Whatever is not replaced is still interpreted. */
#include "exec/jit/native.h"

#include "exec/jit/operations.h"
#include "exec/results.h"
#include "exec/vector/vector.h"

/* Several batches of ordinary programs. */
#define CODE_BYTES (4 * MIB)

enum { CODE_ALIGNMENT = 32 };

static uint32_t end_of_run(const Plan *plan, uint32_t begin) {
    uint32_t end = begin;
    while (end - begin < LONGEST_FRAGMENT && has_instructions(plan->steps[end].code / FORMS))
        end++;
    return end;
}

static bool has_room(const Native *native, const Compiler *compiler, size_t steps) {
    size_t used = (size_t)(compiler->assembler.at - native->pages.start);
    return used + steps * STEP_BYTES + FRAGMENT_BYTES <= native->pages.capacity;
}

/* The output whose loss a fragment tallies if `next` follows it, or 0. */
static Place fused_output(const Plan *plan, const Batch *batch, const Step *next) {
    if (next->code / FORMS != STEP_FINISH || !has_fast_loss(batch) || batch->scoring->classes)
        return 0;
    return plan->outputs[next->job];
}

static Step write_call(Compiler *compiler, uint32_t job, uint32_t begin, uint32_t end,
                       Place output) {
    compiler->assembler.at += -(uintptr_t)compiler->assembler.at % CODE_ALIGNMENT;
    Step call = {.code = STEP_CALL * FORMS,
                 .job = job,
                 .to = compiler->numbering.first,
                 .a = (Place)compiler->assembler.at,
                 .b = (Place)compiler->batch->columns->values | PLACE_COLUMN,
                 .condition = (Place)compiler->constants};
    fragment_write(compiler, begin, end, output);
    return call;
}

/* A lone step gains nothing, since its operands and its result are all in tiles. */
static void replace_runs(Native *native, Compiler *compiler) {
    Plan *plan = &native->plan;
    uint32_t kept = 0, job = 0;
    for (uint32_t begin = 0; begin < plan->count;) {
        uint32_t end = end_of_run(plan, begin);
        Place output = fused_output(plan, compiler->batch, &plan->steps[end]);
        if (end - begin < (output ? 1 : 2) || !has_room(native, compiler, end - begin)) {
            job += plan->steps[begin].code / FORMS == STEP_FINISH;
            plan->steps[kept++] = plan->steps[begin++];
            continue;
        }
        if (output)
            plan->steps[end].a = tallied_in_passes(fragment_rows(compiler));
        plan->steps[kept++] = write_call(compiler, job, begin, end, output);
        begin = end;
    }
    plan->count = kept;
}

static bool is_worth_code(const Plan *plan, const Batch *batch) {
    uint32_t steps = 0;
    for (uint32_t i = 0; i < plan->count && steps < batch->least_native_steps; i++)
        steps += has_instructions(plan->steps[i].code / FORMS);
    return steps >= batch->least_native_steps;
}

static Compiled compile(Native *native, const Batch *batch, bool wide) {
    Plan *plan = &native->plan;
    Compiled compiled = plan_compile(plan, batch);
    if (compiled.shared_bytes > batch->shared_bytes || !is_worth_code(plan, batch) ||
        !pages_unseal(&native->pages))
        return compiled;
    Compiler compiler = {.assembler = {native->pages.start, wide},
                         .plan = plan,
                         .batch = batch,
                         .uses = native->uses,
                         .numbering = numbering_for(plan, batch, compiled),
                         .homes = native->homes,
                         .constants = native->constants};
    find_uses(plan, batch->scoring->width, compiler.numbering, native->uses, native->tile_uses);
    replace_runs(native, &compiler);
    if (pages_seal(&native->pages, (size_t)(compiler.assembler.at - native->pages.start)))
        return compiled;
    return plan_compile(plan, batch);
}

static void *open_native(BatchLimits limits, Region *region, int node) {
    size_t steps = plan_most_steps(limits), tiles = steps + limits.registers + EXTRA_TILES + 1;
    Native *native = region_take(region, node, 1, sizeof *native);
    if (!native)
        return NULL;
    plan_take_memory(&native->plan, limits, region, node);
    native->pages = pages_take(region, node, CODE_BYTES);
    native->uses = region_take(region, node, steps, sizeof *native->uses);
    native->tile_uses = region_take(region, node, tiles, sizeof *native->tile_uses);
    native->homes = region_take(region, node, tiles, sizeof *native->homes);
    native->constants = constants_open(steps, region, node);
    return region->failed ? NULL : native;
}

#define NATIVE_BACKEND(isa, wide)                                                                  \
    static Compiled compile_##isa(void *native, const Batch *batch) {                              \
        return compile(native, batch, wide);                                                       \
    }                                                                                              \
    static void run_##isa(void *native, const Batch *batch, size_t first, size_t rows) {           \
        vector_##isa.run(native, batch, first, rows);                                              \
    }                                                                                              \
    const Backend native_##isa = {true, open_native, compile_##isa, run_##isa};

NATIVE_BACKEND(avx2, false)
NATIVE_BACKEND(avx512, true)
