/* The native back end. It takes the vector interpreter's plan, and replaces each run of steps that
 * have machine instructions by a call. Whatever is not replaced is still interpreted. */
#include "exec/jit/fragment.h"

#include "exec/results.h"
#include <stdatomic.h>

/* Several batches of ordinary programs. */
#define CODE_BYTES (4 * MIB)

enum { CODE_ALIGNMENT = 32 };

/* A function is one long chain of results, which only the loop's next pass can overlap. With two in
 * a loop, that pass is further ahead than the processor looks. */
static Extent extent_from(const Compiler *compiler, uint32_t begin) {
    Extent extent = {begin, begin};
    for (; extent.end - begin < LONGEST_FRAGMENT; extent.end++) {
        const Stencil *stencil =
            &compiler->stencils[compiler->plan->steps[extent.end].code / FORMS];
        if (!stencil->operations || (stencil->bytes && extent.stencil_bytes))
            break;
        extent.stencil_bytes += stencil->bytes;
    }
    return extent;
}

static bool has_room(const Compiler *compiler, Extent extent) {
    size_t used = (size_t)(compiler->at - compiler->pages.writable);
    return used + (extent.end - extent.begin) * STEP_BYTES + extent.stencil_bytes +
               FRAGMENT_BYTES <=
           compiler->pages.capacity;
}

/* The output whose loss a fragment tallies if `next` follows it, or 0. */
static Place fused_output(const Plan *plan, const Batch *batch, const Step *next) {
    if (next->code / FORMS != STEP_FINISH || !has_fast_loss(batch) || batch->scoring->classes)
        return 0;
    return plan->outputs[next->job];
}

static Step write_call(Compiler *compiler, uint32_t job, Extent extent, Place output) {
    compiler->at += -(uintptr_t)compiler->at % CODE_ALIGNMENT;
    Step call = {.code = STEP_CALL * FORMS,
                 .job = job,
                 .to = compiler->numbering.first,
                 .a = (Place)pages_executable(&compiler->pages, compiler->at),
                 .b = (Place)compiler->batch->columns->values | PLACE_COLUMN,
                 .condition = (Place)compiler->constants};
    const uint32_t pass_rows = fragment_write(compiler, extent, output);
    if (output)
        compiler->plan->steps[extent.end].a = tallied_in_passes(pass_rows);
    return call;
}

/* A lone step gains nothing, since its operands and its result are all in tiles. */
static void replace_runs(Compiler *compiler) {
    Plan *plan = compiler->plan;
    uint32_t kept = 0, job = 0;
    for (uint32_t begin = 0; begin < plan->count;) {
        const Extent extent = extent_from(compiler, begin);
        Place output = fused_output(plan, compiler->batch, &plan->steps[extent.end]);
        if (extent.end - begin < (output ? 1 : 2) || !has_room(compiler, extent)) {
            job += plan->steps[begin].code / FORMS == STEP_FINISH;
            plan->steps[kept++] = plan->steps[begin++];
            continue;
        }
        plan->steps[kept++] = write_call(compiler, job, extent, output);
        begin = extent.end;
    }
    plan->count = kept;
}

static bool is_worth_code(const Compiler *compiler, const Batch *batch) {
    const Plan *plan = compiler->plan;
    uint32_t steps = 0;
    for (uint32_t i = 0; i < plan->count && steps < batch->least_native_steps; i++)
        steps += compiler->stencils[plan->steps[i].code / FORMS].operations != 0;
    return steps >= batch->least_native_steps;
}

static Compiled compile(void *workspace, const Batch *batch) {
    Compiler *compiler = workspace;
    Plan *plan = compiler->plan;
    Compiled compiled = plan_compile(plan, batch);
    if (compiled.shared_bytes > batch->shared_bytes || !is_worth_code(compiler, batch) ||
        !pages_ready(&compiler->pages))
        return compiled;
    compiler->batch = batch;
    compiler->numbering = numbering_for(plan, batch, compiled);
    compiler->at = compiler->pages.writable;
    compiler->constant_count = 0;
    find_uses(plan, batch->scoring->width, compiler->numbering, compiler->uses,
              compiler->tile_uses);
    replace_runs(compiler);
    /* x86 drops stale instructions by physical address, once the stores have reached the cache. */
    atomic_thread_fence(memory_order_seq_cst);
    return compiled;
}

static Compiler *open_compiler(bool wide, BatchLimits limits, Region *region, int node) {
    size_t steps = plan_most_steps(limits), tiles = steps + limits.registers + EXTRA_TILES + 1;
    Compiler *compiler = region_take(region, node, 1, sizeof *compiler);
    if (!compiler)
        return NULL;
    compiler->plan = plan_open(limits, region, node);
    compiler->pages = pages_take(region, CODE_BYTES);
    compiler->uses = region_take(region, node, steps, sizeof *compiler->uses);
    compiler->tile_uses = region_take(region, node, tiles, sizeof *compiler->tile_uses);
    compiler->group_of = region_take(region, node, tiles, sizeof *compiler->group_of);
    compiler->constants =
        region_take(region, node, sizeof(Constants) / sizeof(float) + 2 * steps, sizeof(float));
    if (region->failed)
        return NULL;
    compiler->wide = wide;
    compiler->code = step_code();
    compiler->stencils = compiler->code->stencils[wide];
    memcpy(compiler->constants, &compiler->code->constants, offsetof(Constants, spills));
    return compiler;
}

static void run(void *workspace, const Batch *batch, size_t first, size_t rows) {
    const Compiler *compiler = workspace;
    (compiler->wide ? vector_avx512 : vector_avx2).run(compiler->plan, batch, first, rows);
}

#define NATIVE_BACKEND(isa, wide)                                                                  \
    static void *open_##isa(BatchLimits limits, Region *region, int node) {                        \
        return open_compiler(wide, limits, region, node);                                          \
    }                                                                                              \
    const Backend native_##isa = {open_##isa, compile, run};

NATIVE_BACKEND(avx2, false)
NATIVE_BACKEND(avx512, true)
