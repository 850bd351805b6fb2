/* What an experiment may ask of an engine. */
#include "eval/inspect.h"

#include "eval/state.h"

void engine_follow(Engine *engine, const Engine *leader) {
    engine->frozen = true;
    engine->next.cache = leader->advice;
}

void engine_retract(Engine *engine, const Worker *worker) {
    engine->locals[worker->index].work = engine->locals[worker->index].settled;
}

/* Each batch reads its features and the target once. */
bool engine_column_reads(const Engine *engine, double *reads, double *columns) {
    uint32_t batch = 1, used = 0, *seen = calloc(engine->columns->features, sizeof *seen);
    if (!seen)
        return false;
    *reads = engine->schedule.pending > 0;
    *columns = 1;
    for (uint32_t i = 0; i < engine->schedule.pending; i++) {
        const Entry *entry = &engine->current.entries[engine->schedule.order[i]];
        if (used >= (engine->now.cache.sharing ? LARGE_BATCH_INSTRUCTIONS : BATCH_INSTRUCTIONS)) {
            batch++;
            ++*reads;
            used = 0;
        }
        used += entry->effective_length;
        for (uint32_t operand = 0; operand < 2 * entry->effective_length; operand++) {
            const lineal_instruction *instruction = &entry->effective[operand / 2];
            if (instruction->kinds[operand % 2] != LINEAL_FEATURE)
                continue;
            uint32_t *last_batch = &seen[instruction->operands[operand % 2].index];
            *columns += !*last_batch;
            *reads += *last_batch != batch;
            *last_batch = batch;
        }
    }
    free(seen);
    return true;
}

uint64_t engine_stamp(const Engine *engine) {
    return engine->rules.generation;
}

const Arena *engine_arena(const Engine *engine, uint32_t worker) {
    return &engine->locals[worker].arena;
}

const Trace *engine_trace(const Engine *engine, uint32_t slot) {
    assert(slot < engine->current.count);
    return &engine->current.entries[slot].trace;
}
