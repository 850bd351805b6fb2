/* Stored execution traces. */
#include "cache/trace.h"

#include "exec/backend.h"

uint32_t cache_point(const lineal_instruction *code, uint32_t length, uint32_t points,
                     uint32_t point) {
    uint32_t position = (uint32_t)(((uint64_t)point * length + points / 2) / (points + 1));
    while (position && is_condition(code[position - 1].op))
        position--;
    return position;
}

uint32_t best_cache_points(double instructions, double registers, double copy_cost) {
    double sections = round(sqrt(instructions / (2 * copy_cost * registers)));
    return sections > 1 ? (uint32_t)MIN(sections, instructions) - 1 : 0;
}

Trace trace_inherit(const Trace *parent, uint32_t first_changed, uint64_t generation) {
    Snapshot *last = parent->last;
    while (last && last->position > first_changed)
        last = last->earlier;
    snapshot_keep(last, generation);
    return (Trace){last, last};
}

/* A walk from the end of a program towards its start. */
typedef struct {
    const TraceRules *rules;
    const lineal_instruction *code;
    uint32_t position;
    RegisterSet live_registers; /* at `position` */
} Walk;

static Walk walk_from_end(const TraceRules *rules, const lineal_instruction *code,
                          uint32_t length) {
    return (Walk){rules, code, length,
                  rules->skip_introns ? rules->outputs : registers_first(rules->registers)};
}

/* Copies what must run of the code passed so that it ends at `end`, and returns its start. */
static lineal_instruction *walk_back(Walk *walk, const Snapshot *to, lineal_instruction *end) {
    uint32_t position = to ? to->position : 0, length = walk->position - position;
    walk->position = position;
    if (walk->rules->skip_introns)
        return end - keep_effective(walk->code + position, length, walk->rules->registers,
                                    &walk->live_registers, end);
    return memcpy(end - length, walk->code + position, length * sizeof *end);
}

/* A register that was dead in an ancestor, and so not saved, may be live now. */
static Snapshot *find_resume(Snapshot *snapshot, Walk walk, lineal_instruction *scratch_end) {
    for (; snapshot; snapshot = snapshot->earlier) {
        walk_back(&walk, snapshot, scratch_end);
        if (registers_cover(&snapshot->held, &walk.live_registers))
            break;
    }
    return snapshot;
}

/* Insertions shift a program against its inherited snapshots, so a point too near the last of them
 * is left out. */
static void extend(Trace *trace, const TraceRules *rules, const lineal_instruction *code,
                   uint32_t length, Arena *arena, lineal_work *work) {
    uint32_t points =
        MIN(MIN(rules->points, MOST_SAVES / rules->registers), length ? length - 1 : 0);
    uint32_t covered = trace->resume ? trace->resume->position + length / (points + 1) / 2 : 0;
    for (uint32_t point = 1; point <= points; point++) {
        uint32_t position = cache_point(code, length, points, point);
        if (position <= covered)
            continue;
        Snapshot *snapshot = arena_take(arena, rules->generation, work);
        if (!snapshot)
            continue;
        snapshot->earlier = trace->last;
        snapshot->position = covered = position;
        trace->last = snapshot;
    }
}

void trace_plan(Trace *trace, const TraceRules *rules, const lineal_instruction *code,
                uint32_t length, Arena *arena, lineal_instruction *scratch, lineal_work *work) {
    Walk walk = walk_from_end(rules, code, length);
    trace->last = trace->resume = find_resume(trace->last, walk, scratch + length);
    work->trace_hits += trace->resume != NULL;
    extend(trace, rules, code, length, arena, work);
    for (Snapshot *snapshot = trace->last; snapshot != trace->resume;
         snapshot = snapshot->earlier) {
        walk_back(&walk, snapshot, scratch + length);
        snapshot->held = walk.live_registers;
    }
}

/* Puts a move of each live register before traced->code, and returns how many. */
static uint32_t prepend_moves(TracedCode *traced, unsigned op, const Snapshot *snapshot,
                              const Walk *walk) {
    const lineal_instruction *end = traced->code;
    for (unsigned r = 0; r < walk->rules->registers; r++)
        if (registers_have(&walk->live_registers, r))
            *--traced->code = column_instruction(op, r, snapshot->values + r * walk->rules->stride);
    return (uint32_t)(end - traced->code);
}

TracedCode trace_write(const Trace *trace, const TraceRules *rules, const lineal_instruction *code,
                       uint32_t length, lineal_instruction *end) {
    Walk walk = walk_from_end(rules, code, length);
    TracedCode traced = {.code = end};
    for (Snapshot *snapshot = trace->last; snapshot != trace->resume;
         snapshot = snapshot->earlier) {
        traced.code = walk_back(&walk, snapshot, traced.code);
        traced.saves += prepend_moves(&traced, OP_SAVE, snapshot, &walk);
    }
    traced.code = walk_back(&walk, trace->resume, traced.code);
    if (trace->resume)
        traced.restores = prepend_moves(&traced, OP_RESTORE, trace->resume, &walk);
    traced.length = (uint32_t)(end - traced.code);
    return traced;
}
