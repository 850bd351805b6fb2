/* Analysing a program as it joins a generation: its introns, its memo entry, its parent's trace. */
#include "eval/state.h"

#include "program/instruction.h"

/* What a loss and the bookkeeping of one program cost, in instructions. */
enum { PROGRAM_OVERHEAD = 4 };

static void find_effective(const TraceRules *rules, Entry *entry, lineal_instruction *spare) {
    entry->effective = entry->code;
    entry->effective_length = entry->length;
    if (!rules->skip_introns)
        return;
    RegisterSet live_registers = rules->outputs;
    lineal_instruction *end = spare + entry->length;
    entry->effective_length =
        keep_effective(entry->code, entry->length, rules->registers, &live_registers, end);
    entry->effective = end - entry->effective_length;
}

/* The parent is asked first, because the table may have dropped a long-lived elite. */
static bool look_up_loss(Engine *engine, Entry *entry, int32_t parent, double *loss) {
    if (!engine->settings.memo)
        return false;
    entry->key = memo_key(entry->effective, entry->effective_length);
    if (engine->outputs || engine->errors)
        return false;
    if (parent >= 0 && memo_keys_equal(engine->previous.entries[parent].key, entry->key)) {
        *loss = engine->previous.losses[parent];
        return true;
    }
    const Readout *readout = entry->readout;
    if (readout && memo_keys_equal(readout->key, entry->key)) {
        *loss = engine_readout_loss(engine, readout);
        return true;
    }
    return memo_find(&engine->memo, entry->key, loss);
}

static Trace inherit(const Engine *engine, Entry *entry, int32_t parent) {
    entry->varied = false;
    if (parent < 0 || !engine->rules.points)
        return (Trace){0};
    const Entry *from = &engine->previous.entries[parent];
    uint32_t changed = first_changed(entry->code, from->code, MIN(entry->length, from->length));
    entry->varied = changed < MAX(entry->length, from->length);
    return trace_inherit(&from->trace, changed, engine->rules.generation);
}

static uint32_t estimate_cost(const Entry *entry) {
    uint64_t left = entry->effective_length;
    if (entry->trace.resume && entry->length)
        left = left * (entry->length - entry->trace.resume->position) / entry->length;
    return (uint32_t)left + PROGRAM_OVERHEAD;
}

void engine_admit(Engine *engine, const Worker *worker, uint32_t slot,
                  const lineal_instruction *code, uint32_t length, lineal_instruction *spare,
                  int32_t parent) {
    assert(slot < engine->current.count && length <= engine->most_length);
    engine->current.losses[slot] = INFINITY;
    Entry *entry = &engine->current.entries[slot];
    if (engine->has_readout)
        atomic_init(&entry->readout, parent < 0 ? NULL : *readout_of_parent(engine, parent));
    if ((uint32_t)parent >= engine->previous.count)
        parent = -1;
    entry->code = code;
    entry->length = length;
    find_effective(&engine->rules, entry, spare);
    entry->trace = inherit(engine, entry, parent);
    bool known = look_up_loss(engine, entry, parent, &engine->current.losses[slot]);
    engine->schedule.parents[slot] = parent;
    engine->schedule.costs[slot] = known ? 0 : estimate_cost(entry);

    lineal_work *work = &engine->locals[worker->index].work;
    uint64_t rows = engine->columns->rows;
    work->programs++;
    work->nominal += length * rows;
    work->saved_by_introns += (length - entry->effective_length) * rows;
    work->memo_hits += known;
    work->saved_by_memo += known ? entry->effective_length * rows : 0;
}
