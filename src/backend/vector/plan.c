/* Lowering programs to steps. A register is only a name for the place of its current value. */
#include "backend/vector/plan.h"

/* Tiles after those of the registers. */
enum { TILE_CONDITION, TILE_SPARE, EXTRA_TILES };

typedef struct {
    const Batch *batch;
    Step *next;
    Place tiles, features;
    size_t tile_bytes, column_bytes;
    Place places[LINEAL_MAX_REGISTERS];
} Lowering;

static inline Place constant_place(lineal_operand operand) {
    return (Place)operand.index << 32 | PLACE_CONSTANT;
}

/* Selects without a branch, because operand kinds are as good as random. */
static inline Place operand_place(const Lowering *lowering, const lineal_instruction *instruction,
                                  int which) {
    lineal_operand operand = instruction->operands[which];
    const Place by_kind[] = {
        [LINEAL_REGISTER] = lowering->places[operand.index % LINEAL_MAX_REGISTERS],
        [LINEAL_FEATURE] = lowering->features + operand.index * lowering->column_bytes,
        [LINEAL_CONSTANT] = constant_place(operand)};
    return by_kind[instruction->kinds[which]];
}

static inline Step make_step(unsigned op, Place a, Place b, Place condition) {
    uint32_t form = (a & PLACE_CONSTANT) / PLACE_CONSTANT * CONSTANT_A |
                    (b & PLACE_CONSTANT) / PLACE_CONSTANT * CONSTANT_B;
    return (Step){.code = op * FORMS + form, .a = a, .b = b, .condition = condition};
}

/* Adds a step that writes to tile number `tile`, and returns where its value is. */
ALWAYS_INLINE Place emit(Lowering *lowering, uint32_t tile, Step step) {
    step.to = lowering->tiles + tile * lowering->tile_bytes;
    *lowering->next++ = step;
    return step.to;
}

#define NOTHING ((Place)PLACE_CONSTANT)

/* Both arms of a guarded assignment are computed, and a select picks one for each row. */
ALWAYS_INLINE void lower_code(Lowering *lowering, const Job *job) {
    const uint32_t extra = lowering->batch->scoring->registers;
    Place guard = NOTHING;
    for (const lineal_instruction *at = job->code; at < job->code + job->length; at++) {
        Place *place = &lowering->places[at->destination];
        Step step = make_step(at->op, operand_place(lowering, at, 0),
                              operand_place(lowering, at, 1), NOTHING);
        if (at->op < LINEAL_IF_LESS && guard == NOTHING) {
            *place = emit(lowering, at->destination, step);
        } else if (at->op == OP_RESTORE) {
            *place = (Place)instruction_column(at) | PLACE_COLUMN;
        } else if (at->op == OP_SAVE) {
            *lowering->next = make_step(LINEAL_COPY, *place, NOTHING, NOTHING);
            lowering->next++->to = (Place)instruction_column(at) | PLACE_COLUMN;
        } else if (guard == NOTHING) {
            guard = emit(lowering, extra + TILE_CONDITION, step);
        } else if (is_condition(at->op)) {
            Place also = emit(lowering, extra + TILE_SPARE, step);
            guard =
                emit(lowering, extra + TILE_CONDITION, make_step(LINEAL_MUL, guard, also, NOTHING));
        } else {
            Place value = emit(lowering, extra + TILE_SPARE, step);
            *place = emit(lowering, at->destination, make_step(STEP_SELECT, value, *place, guard));
            guard = NOTHING;
        }
    }
}

ALWAYS_INLINE void lower_job(Lowering *lowering, uint32_t index, Place *outputs) {
    const Scoring *scoring = lowering->batch->scoring;
    for (uint32_t r = 0; r < scoring->registers; r++)
        lowering->places[r] = constant_place((lineal_operand){.constant = scoring->initial[r]});
    lower_code(lowering, &lowering->batch->jobs[index]);
    for (uint32_t output = 0; output < scoring->width; output++) {
        Place *place = &lowering->places[scoring->outputs[output]];
        if (*place & PLACE_CONSTANT)
            *place = emit(lowering, scoring->outputs[output],
                          make_step(LINEAL_COPY, *place, NOTHING, NOTHING));
        outputs[output] = *place;
    }
    *lowering->next = make_step(STEP_FINISH, NOTHING, NOTHING, NOTHING);
    lowering->next->to = NOTHING;
    lowering->next++->job = index;
}

Compiled plan_compile(void *workspace, const Batch *batch) {
    Plan *plan = workspace;
    Lowering lowering = {.batch = batch,
                         .next = plan->steps,
                         .tiles = (Place)plan->tiles,
                         .features = (Place)batch->columns->values | PLACE_COLUMN,
                         .tile_bytes = batch->tile * sizeof(float),
                         .column_bytes = batch->columns->stride * sizeof(float)};
    for (uint32_t index = 0; index < batch->count; index++)
        lower_job(&lowering, index, plan->outputs + (size_t)index * batch->scoring->width);
    plan->count = (uint32_t)(lowering.next - plan->steps);
    return (Compiled){.fits = true};
}

void *plan_open(BatchLimits limits, Region *region, int node) {
    size_t outputs = (size_t)limits.jobs * limits.width;
    size_t steps = 2 * (size_t)limits.instructions + outputs + limits.jobs;
    Plan *plan = region_take(region, node, 1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->steps = region_take(region, node, steps, sizeof *plan->steps);
    plan->outputs = region_take(region, node, outputs, sizeof *plan->outputs);
    plan->tiles =
        region_take(region, node, limits.registers + EXTRA_TILES, SEGMENT_ROWS * sizeof(float));
    return region->failed ? NULL : plan;
}
