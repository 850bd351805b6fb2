/* Lowering programs to steps. A register is only a name for the place of its current value. */
#include "exec/ir/plan.h"

#include "exec/ir/bounds.h"
#include "exec/ir/share.h"
#include "program/instruction.h"

/* An operand's place is places[(index & mask) + offset] + index * scale, with the three numbers
 * looked up by its kind. Kinds are as good as random, so a branch would cost far more. */
enum { FEATURE_BASE = LINEAL_MAX_REGISTERS, CONSTANT_BASE };

typedef struct {
    uint32_t mask, offset;
    uint64_t scale;
} Addressing;

typedef struct {
    Addressing by_kind[LINEAL_CONSTANT + 1];
    Place places[CONSTANT_BASE + 1];
} Names;

typedef struct {
    const Batch *batch;
    Names *names;
    Step *steps;
    Sharing *sharing;
    uint8_t *kinds;
    uint32_t count, job, sampled_guards;
    uint32_t shared; /* instructions whose step was there already */
    Place tiles;
    size_t tile_bytes;
} Lowering;

static inline Place constant_place(lineal_operand operand) {
    return (Place)operand.index << 32 | PLACE_CONSTANT;
}

static inline Place operand_place(const Names *names, const lineal_instruction *instruction,
                                  int which) {
    const Addressing *addressing = &names->by_kind[instruction->kinds[which]];
    uint32_t index = instruction->operands[which].index;
    return names->places[(index & addressing->mask) + addressing->offset] +
           index * addressing->scale;
}

static inline Step make_step(unsigned op, Place a, Place b, Place condition) {
    uint32_t form = (a & PLACE_CONSTANT) / PLACE_CONSTANT * CONSTANT_A |
                    (b & PLACE_CONSTANT) / PLACE_CONSTANT * CONSTANT_B;
    return (Step){.code = op * FORMS + form, .a = a, .b = b, .condition = condition};
}

/* Adds a step, and returns where its value is: in tile number `tile`, unless the batch shares. That
 * is a constant in all of these functions, so each way compiles to its own loop. */
ALWAYS_INLINE Place emit(Lowering *lowering, bool shares, uint32_t tile, Step step) {
    step.to = lowering->tiles + tile * lowering->tile_bytes;
    if (shares) {
        uint32_t number = share_find(lowering->sharing, lowering->steps, &step, lowering->count);
        step.to = step_place(number);
        if (number != lowering->count)
            return step.to;
    }
    lowering->steps[lowering->count++] = step;
    return step.to;
}

/* The step of an instruction itself, as against those that only join values up. */
ALWAYS_INLINE Place emit_counted(Lowering *lowering, bool shares, uint32_t tile, Step step) {
    uint32_t before = lowering->count;
    Place place = emit(lowering, shares, tile, step);
    lowering->shared += lowering->count == before;
    return place;
}

#define NOTHING ((Place)PLACE_CONSTANT)

static void emit_check(Lowering *lowering, Place guard, bool expected, uint32_t alarm) {
    Place value = constant_place((lineal_operand){.constant = expected});
    Step *step = &lowering->steps[lowering->count++];
    *step = make_step(STEP_EXPECT, guard, value, NOTHING);
    step->job = alarm;
    step->to = NOTHING;
}

/* If-conversion: both arms of a guarded assignment are computed, and a select picks by row. */
ALWAYS_INLINE void lower_code(Lowering *lowering, bool shares, const Job *job) {
    const uint32_t extra = lowering->batch->scoring->registers;
    const bool shortened = choose_shortcuts(lowering->batch, job, lowering->kinds);
    Place guard = NOTHING;
    for (const lineal_instruction *at = job->code, *end = at + job->length; at < end; at++) {
        Place *place = &lowering->names->places[at->destination];
        Step step = make_step(shortened ? lowering->kinds[at - job->code] : at->op,
                              operand_place(lowering->names, at, 0),
                              operand_place(lowering->names, at, 1), NOTHING);
        if (operator_has(at->op, OPERATOR_ASSIGNS) && guard == NOTHING) {
            *place = emit_counted(lowering, shares, at->destination, step);
        } else if (at->op == OP_RESTORE) {
            *place = (Place)instruction_column(at) | PLACE_COLUMN;
        } else if (at->op == OP_SAVE) {
            step = make_step(LINEAL_COPY, *place, NOTHING, NOTHING);
            step.to = (Place)instruction_column(at) | PLACE_COLUMN;
            lowering->steps[lowering->count++] = step;
        } else if (guard == NOTHING) {
            guard = emit_counted(lowering, shares, extra + TILE_CONDITION, step);
        } else if (is_condition(at->op)) {
            Place also = emit_counted(lowering, shares, extra + TILE_SPARE, step);
            guard = emit(lowering, shares, extra + TILE_CONDITION,
                         make_step(LINEAL_MUL, guard, also, NOTHING));
        } else if (at->op == OP_EXPECT_FALSE || at->op == OP_EXPECT_TRUE) {
            emit_check(lowering, guard, at->op == OP_EXPECT_TRUE, lowering->job);
            guard = NOTHING;
        } else {
            if (lowering->batch->sampling) {
                emit_check(lowering, guard, false, 2 * lowering->sampled_guards);
                emit_check(lowering, guard, true, 2 * lowering->sampled_guards++ + 1);
            }
            Place value = emit_counted(lowering, shares, extra + TILE_SPARE, step);
            *place = emit(lowering, shares, at->destination,
                          make_step(STEP_SELECT, value, *place, guard));
            guard = NOTHING;
        }
    }
}

ALWAYS_INLINE void lower_job(Lowering *lowering, bool shares, uint32_t index, Place *outputs) {
    const Scoring *scoring = lowering->batch->scoring;
    for (uint32_t r = 0; r < scoring->registers; r++)
        lowering->names->places[r] =
            constant_place((lineal_operand){.constant = scoring->initial[r]});
    lowering->job = index;
    lower_code(lowering, shares, &lowering->batch->jobs[index]);
    for (uint32_t output = 0; output < scoring->width; output++) {
        Place *place = &lowering->names->places[scoring->outputs[output]];
        if (*place & PLACE_CONSTANT)
            *place = emit(lowering, shares, scoring->outputs[output],
                          make_step(LINEAL_COPY, *place, NOTHING, NOTHING));
        outputs[output] = *place;
    }
    lowering->steps[lowering->count++] =
        (Step){STEP_FINISH * FORMS, index, NOTHING, NOTHING, NOTHING, NOTHING};
}

static Place packed_place(Place place) {
    return place & PLACE_CONSTANT ? constant_place((lineal_operand){
                                        .constant = packed_constant(place_constant(place))})
                                  : place;
}

/* A pass of its own, which numeric programs are spared. */
static void pack_steps(Plan *plan) {
    for (Step *step = plan->steps; step < plan->steps + plan->count; step++) {
        if (step->code / FORMS == LINEAL_NOT)
            step->b = constant_place((lineal_operand){.constant = 1});
        step->code = bit_operator(step->code / FORMS) * FORMS + step->code % FORMS;
        step->a = packed_place(step->a);
        step->b = packed_place(step->b);
    }
}

ALWAYS_INLINE uint32_t lower_batch(Plan *plan, const Batch *batch, bool shares) {
    Names names = {
        .by_kind = {[LINEAL_REGISTER] = {UINT32_MAX, 0, 0},
                    [LINEAL_FEATURE] = {0, FEATURE_BASE, batch->columns->stride * sizeof(float)},
                    [LINEAL_CONSTANT] = {0, CONSTANT_BASE, (uint64_t)1 << 32}},
        .places = {[FEATURE_BASE] = (Place)batch->columns->values | PLACE_COLUMN,
                   [CONSTANT_BASE] = PLACE_CONSTANT}};
    Lowering lowering = {.batch = batch,
                         .names = &names,
                         .steps = plan->steps,
                         .sharing = plan->sharing,
                         .kinds = plan->kinds,
                         .tiles = (Place)plan->tiles,
                         .tile_bytes = batch->tile * sizeof(float)};
    for (uint32_t index = 0; index < batch->count; index++) {
        if (index + 1 < batch->count)
            prefetch_code(batch->jobs[index + 1].code, batch->jobs[index + 1].length);
        lower_job(&lowering, shares, index, plan->outputs + (size_t)index * batch->scoring->width);
    }
    plan->count = lowering.count;
    if (batch->columns->cases)
        pack_steps(plan);
    return lowering.shared;
}

Compiled plan_compile(void *workspace, const Batch *batch) {
    Plan *plan = workspace;
    assert(batch->tile % ROW_GRAIN == 0 && batch->tile <= SEGMENT_ROWS);
    if (!batch->shared_bytes) {
        lower_batch(plan, batch, false);
        return (Compiled){0};
    }
    share_begin(plan->sharing);
    uint32_t shared = lower_batch(plan, batch, true);
    return (Compiled){shared, share_assign_tiles(plan, batch)};
}

/* Each instruction gives at most three steps, each output one, and each job one to finish. */
size_t plan_most_steps(BatchLimits limits) {
    return 3 * (size_t)limits.instructions + (size_t)limits.jobs * (limits.width + 1);
}

void *plan_open(BatchLimits limits, Region *region, int node) {
    const size_t steps = plan_most_steps(limits);
    Plan *plan = region_take(region, node, 1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->steps = region_take(region, node, steps + 1, sizeof *plan->steps);
    plan->outputs =
        region_take(region, node, (size_t)limits.jobs * limits.width, sizeof *plan->outputs);
    plan->tiles =
        region_take(region, node, limits.registers + EXTRA_TILES, SEGMENT_ROWS * sizeof(float));
    plan->kinds = region_take(region, node, limits.instructions, sizeof *plan->kinds);
    plan->sharing = share_open(steps, region, node);
    return region->failed ? NULL : plan;
}
