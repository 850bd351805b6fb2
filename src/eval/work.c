/* Adding up what the workers did. */
#include "eval/state.h"

void work_add(lineal_work *total, const lineal_work *part) {
    for (int phase = 0; phase < PHASE_AND_PART_COUNT; phase++)
        *phase_seconds(total, phase) += *phase_seconds(part, phase);
    total->screened += part->screened;
    total->fitted += part->fitted;
    total->products_computed += part->products_computed;
    total->products_inherited += part->products_inherited;
    total->wait += part->wait;
    total->other += part->other;
    total->migrate += part->migrate;
    total->serial += part->serial;
    for (size_t at = offsetof(lineal_work, nominal); at <= offsetof(lineal_work, trials);
         at += sizeof(uint64_t)) /* the counts lie together */
        *(uint64_t *)((char *)total + at) += *(const uint64_t *)((const char *)part + at);
}

const lineal_work *engine_work(Engine *engine) {
    const causal_profiler *profiler = pool_profiler(engine->pool);
    engine->total = (lineal_work){.wait = causal_seconds(profiler, -1, CAUSAL_WAIT),
                                  .other = causal_seconds(profiler, -1, CAUSAL_OTHER),
                                  .serial = pool_serial_seconds(engine->pool),
                                  .trials = engine->controller.trials,
                                  .memo_bytes = engine->memo.count * sizeof(MemoEntry)};
    for (int phase = 0; phase < PHASE_AND_PART_COUNT; phase++)
        *phase_seconds(&engine->total, phase) = causal_seconds(profiler, -1, phase);
    for (uint32_t index = 0; index < pool_size(engine->pool); index++)
        work_add(&engine->total, &engine->locals[index].settled);
    return &engine->total;
}

void engine_restart_accounts(Engine *engine, uint64_t generation) {
    for (uint32_t index = 0; index < pool_size(engine->pool); index++)
        engine->locals[index].work = engine->locals[index].settled = (lineal_work){0};
    for (size_t stage = 0; stage < engine->stage_count; stage++)
        engine->stages[stage].first += generation;
}
