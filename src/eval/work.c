/* Adding up what the workers did. */
#include "eval/engine.h"

void work_add(lineal_work *total, const lineal_work *part) {
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        *phase_seconds(total, phase) += *phase_seconds(part, phase);
    total->wait += part->wait;
    total->other += part->other;
    total->migrate += part->migrate;
    total->serial += part->serial;
    total->trials += part->trials;
    total->memo_bytes += part->memo_bytes;
    total->nominal += part->nominal;
    total->executed += part->executed;
    total->saved_by_introns += part->saved_by_introns;
    total->saved_by_memo += part->saved_by_memo;
    total->saved_by_traces += part->saved_by_traces;
    total->saved_by_sharing += part->saved_by_sharing;
    total->saved_by_speculation += part->saved_by_speculation;
    total->rolled_back += part->rolled_back;
    total->speculated_tiles += part->speculated_tiles;
    total->speculation_misses += part->speculation_misses;
    total->varied_nominal += part->varied_nominal;
    total->varied_saved_by_traces += part->varied_saved_by_traces;
    total->programs += part->programs;
    total->memo_hits += part->memo_hits;
    total->memo_evictions += part->memo_evictions;
    total->trace_hits += part->trace_hits;
    total->snapshots_stored += part->snapshots_stored;
    total->snapshots_evicted += part->snapshots_evicted;
    total->snapshots_declined += part->snapshots_declined;
    total->snapshot_bytes_saved += part->snapshot_bytes_saved;
    total->snapshot_bytes_restored += part->snapshot_bytes_restored;
    total->arena_bytes += part->arena_bytes;
    total->steals += part->steals;
}

const lineal_work *engine_work(Engine *engine) {
    const causal_profiler *profiler = pool_profiler(engine->pool);
    engine->total = (lineal_work){.wait = causal_seconds(profiler, -1, CAUSAL_WAIT),
                                  .other = causal_seconds(profiler, -1, CAUSAL_OTHER),
                                  .serial = pool_serial_seconds(engine->pool),
                                  .trials = engine->controller.trials,
                                  .memo_bytes = engine->memo.count * sizeof(MemoEntry)};
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        *phase_seconds(&engine->total, phase) = causal_seconds(profiler, -1, phase);
    for (uint32_t index = 0; index < pool_size(engine->pool); index++)
        work_add(&engine->total, &engine->desks[index].settled);
    return &engine->total;
}
