/* Scoring and screening under a readout. Terms are run one by one, and only those that are new. */
#include "eval/state.h"

#include "exec/results.h"

/* Generations from one marking to the next: it is serial, but waiting leaves the arenas cold. */
enum { EPOCH_GENERATIONS = 4 };

struct ReadoutWorker {
    GramFitter *fitter;
    TermArena arena;
    causal_thread *clock; /* from causal_sample, for the program at hand */
    Scoring scoring;      /* of a term on its own */
    Readout *spare;       /* for a program that the arena has no room for */
    float *columns;       /* one for each of its terms, and then for each candidate */
};

static TermShape shape_of(const Engine *engine) {
    return (TermShape){engine->scoring.width, gram_bytes(&engine->scoring),
                       engine->columns->stride};
}

size_t readouts_bytes_per_program(const Engine *engine) {
    return term_bytes_per_program(shape_of(engine));
}

double readouts_scratch_bytes(const Engine *engine) {
    const double columns = engine->scoring.width + SCREEN_WIDTH + engine->scoring.classes + 2;
    return columns * (double)engine->columns->stride * sizeof(float) * pool_size(engine->pool);
}

void readouts_open(Engine *engine, uint32_t programs) {
    const TermShape shape = shape_of(engine);
    Region *region = &engine->region;
    engine->others = region_take(region, ANY_NODE, programs, sizeof *engine->others);
    engine->epoch = 1;
    for (uint32_t index = 0; !region->failed && index < pool_size(engine->pool); index++) {
        WorkerState *local = &engine->locals[index];
        const int node = pool_worker(engine->pool, index)->node;
        if (!(local->readouts = region_take(region, node, 1, sizeof *local->readouts)))
            return;
        *local->readouts = (ReadoutWorker){
            .fitter = gram_open(&engine->settings, &engine->scoring, engine->policy,
                                &engine->columns[index], region, node),
            .arena = term_arena_over(local->memory, engine->arena_bytes, shape),
            .scoring = {.loss = LOSS_NONE,
                        .registers = engine->scoring.registers,
                        .own = engine->scoring.own},
            .spare = region_take(region, node, 1, readout_bytes(shape.width, shape.fit_bytes)),
            .columns = region_take(region, node, shape.width + SCREEN_WIDTH,
                                   shape.column_floats * sizeof(float))};
    }
}

void readouts_begin(Engine *engine) {
    if (engine->rules.generation % EPOCH_GENERATIONS)
        return;
    engine->epoch++;
    for (uint32_t slot = 0; slot < engine->previous.count; slot++)
        readout_keep(engine->previous.entries[slot].readout, engine->epoch);
    for (uint32_t other = 0; other < engine->most_programs; other++)
        readout_keep(engine->others[other], engine->epoch);
}

Readout *_Atomic *readout_of_parent(const Engine *engine, uint32_t parent) {
    const uint32_t count = engine->previous.count;
    return parent < count ? &engine->previous.entries[parent].readout
                          : &engine->others[(parent - count) % engine->most_programs];
}

/* Runs each term into its column, and centres that. Returns false if the generation is abandoned.
 */
static bool run_terms(Engine *engine, const Worker *worker, const Program *terms,
                      float *const *columns, uint32_t count, Spread *spreads) {
    WorkerState *local = &engine->locals[worker->index];
    causal_part(local->readouts->clock, PART_COMPILE);
    lineal_instruction *code = local->traced;
    for (uint32_t i = 0; i < count; code += local->jobs[i++].length) {
        memcpy(code, terms[i].code, terms[i].length * sizeof *code);
        code[terms[i].length] =
            column_instruction(OP_SAVE, code[terms[i].length - 1].destination, columns[i]);
        local->jobs[i] = (Job){code, terms[i].length + 1};
    }
    const Columns *rows = &engine->columns[worker->index];
    const Batch batch = {&local->readouts->scoring,
                         rows,
                         local->jobs,
                         local->tallies,
                         count,
                         MIN(engine_tile(engine, &engine->now), rows->stride)};
    const Backend *backend = backend_for(&engine->settings, engine->now.config.backend);
    void *workspace = local->workspaces[engine->now.config.backend];
    backend->compile(workspace, &batch);
    causal_part(local->readouts->clock, PART_EXECUTE);
    for (size_t row = 0; row < rows->rows; row += SEGMENT_ROWS) {
        if (row && engine_abandons(engine))
            return false;
        backend->run(workspace, &batch, row, MIN(SEGMENT_ROWS, rows->rows - row));
    }
    causal_part(local->readouts->clock, PART_READOUT);
    for (uint32_t i = 0; i < count; i++)
        spreads[i] = gram_centre(local->readouts->fitter, columns[i]);
    return true;
}

/* The terms of a program that its relative lacks. */
typedef struct {
    Program terms[MOST_TERMS];
    float *columns[MOST_TERMS];
    uint8_t registers[MOST_TERMS];
    uint32_t count, length, whole_length; /* the last is that of all the program's terms */
    bool stored;                          /* the arena had room for all */
} NewTerms;

/* The instructions in a program's terms, and those of them that had to run. */
typedef struct {
    uint32_t needed, run;
} InstructionCounts;

static void find_new_terms(const Engine *engine, WorkerState *local, Program program,
                           const Readout *relative, Readout *readout, NewTerms *new) {
    ReadoutWorker *own = local->readouts;
    Terms terms;
    terms_split(&terms, readout->width, program);
    new->whole_length = terms.length;
    for (uint32_t term = 0; term < readout->width; term++) {
        const Program block = terms.blocks[term];
        StoredTerm *stored = &readout->terms[term];
        *stored = (StoredTerm){block.length ? memo_key(block.code, block.length) : (MemoKey){0}};
        if (relative && memo_keys_equal(relative->terms[term].key, stored->key))
            stored->column = relative->terms[term].column;
        else if (block.length) {
            stored->column =
                new->stored ? arena_take(&own->arena.columns, engine->epoch, &local->work) : NULL;
            new->stored = stored->column;
            new->terms[new->count] = block;
            new->columns[new->count] = stored->column
                                           ? stored->column->values
                                           : own->columns + term * engine->columns->stride;
            new->registers[new->count++] = term;
            new->length += block.length;
        }
        ((Gram *)readout_fit(readout))->columns[term] =
            stored->column ? stored->column->values : NULL;
    }
}

/* Fits a program, taking what it can from a stored relative, which may be NULL. Unless the result
 * has a place, it lasts only until the worker's next call. NULL if the generation is abandoned. */
static Readout *fit_program(Engine *engine, const Worker *worker, Program program, MemoKey key,
                            const Readout *relative, InstructionCounts *counts) {
    WorkerState *local = &engine->locals[worker->index];
    ReadoutWorker *own = local->readouts;
    causal_part(own->clock, PART_READOUT);
    Snapshot *place =
        engine->arena_bytes ? arena_take(&own->arena.readouts, engine->epoch, &local->work) : NULL;
    Readout *readout = place ? (Readout *)place->values : own->spare;
    *readout = (Readout){key, place, engine->scoring.width};
    Gram *gram = readout_fit(readout);
    NewTerms new;
    new.count = new.length = 0;
    new.stored = place;
    find_new_terms(engine, local, program, relative, readout, &new);
    *counts = (InstructionCounts){new.whole_length, new.length};
    Spread spreads[MOST_TERMS];
    if (!run_terms(engine, worker, new.terms, new.columns, new.count, spreads))
        return NULL;
    for (uint32_t i = 0; i < new.count; i++) {
        gram->columns[new.registers[i]] = spreads[i].squares > 0 ? new.columns[i] : NULL;
        if (!(spreads[i].squares > 0))
            readout->terms[new.registers[i]].column = NULL;
    }
    gram_multiply(own->fitter, gram, relative ? readout_fit(relative) : NULL, &local->work);
    gram_score(own->fitter, gram);
    if (engine->policy.admits) {
        double weights[MOST_TERMS];
        gram_weights(own->fitter, gram, weights);
        if (!engine->policy.admits(engine->policy.context, worker->index, program, weights))
            gram->loss = INFINITY;
    }
    readout->place = new.stored ? place : NULL;
    local->work.fitted++;
    local->work.arena_bytes =
        MAX(local->work.arena_bytes,
            arena_bytes_used(&own->arena.readouts) + arena_bytes_used(&own->arena.columns));
    return readout;
}

static void score_program(Engine *engine, const Worker *worker, uint32_t slot) {
    WorkerState *local = &engine->locals[worker->index];
    Entry *entry = &engine->current.entries[slot];
    local->readouts->clock = causal_sample(worker->clock, PHASE_INTERPRET);
    const Program program = {entry->code, entry->length};
    InstructionCounts counts;
    Readout *readout = fit_program(engine, worker, program, memo_key(entry->code, entry->length),
                                   entry->readout, &counts);
    if (!readout)
        return;
    entry->readout = readout->place ? readout : NULL;
    local->work.executed += counts.run * engine->columns->rows;
    local->work.saved_by_traces += (counts.needed - counts.run) * engine->columns->rows;
    local->work.saved_by_introns +=
        (entry->effective_length - counts.needed) * engine->columns->rows;
    engine_record_loss(engine, local, slot, ((const Gram *)readout_fit(readout))->loss);
}

void readouts_score(Engine *engine, Worker *worker) {
    const Schedule *schedule = &engine->schedule;
    uint64_t *steals = &engine->locals[worker->index].work.steals;
    for (Range claimed; !engine->abandoned && pool_claim(worker, ONE_AT_A_TIME, &claimed, steals);)
        for (uint32_t i = claimed.begin; i < claimed.end && !engine_abandons(engine); i++)
            score_program(engine, worker, schedule->order[i]);
}

const Readout *engine_readout(Engine *engine, const Worker *worker, Program program,
                              uint32_t parent) {
    WorkerState *local = &engine->locals[worker->index];
    local->readouts->clock = causal_sample(worker->clock, PHASE_INTERPRET);
    causal_part(local->readouts->clock, PART_BREED);
    Readout *_Atomic *home = readout_of_parent(engine, parent), *readout = *home;
    const MemoKey key = memo_key(program.code, program.length);
    if (engine_abandons(engine))
        return NULL;
    if (readout && memo_keys_equal(readout->key, key))
        return readout;
    InstructionCounts counts;
    readout = fit_program(engine, worker, program, key, readout, &counts);
    causal_part(local->readouts->clock, PART_BREED);
    local->work.rolled_back += counts.run * engine->columns->rows;
    if (readout && readout->place)
        *home = readout;
    return readout;
}

bool engine_screen(Engine *engine, const Worker *worker, const Readout *readout,
                   const Program *terms, uint32_t count, double (*losses)[SCREEN_WIDTH]) {
    WorkerState *local = &engine->locals[worker->index];
    const ReadoutWorker *own = local->readouts;
    const Gram *gram = readout_fit(readout);
    const size_t rows = engine->columns->rows;
    float *columns[SCREEN_WIDTH] = {0};
    Spread spreads[SCREEN_WIDTH];
    for (uint32_t i = 0; i < count; i++) {
        columns[i] = own->columns + (readout->width + i) * engine->columns->stride;
        local->work.nominal += terms[i].length * rows;
        local->work.executed += terms[i].length * rows;
    }
    if (!run_terms(engine, worker, terms, columns, count, spreads))
        return false;
    for (uint32_t i = 0; i < count; i++)
        columns[i] = spreads[i].squares > 0 ? columns[i] : NULL;
    gram_screen(own->fitter, gram, (const float *const *)columns, spreads, count, losses);
    const double loss = gram->loss / (double)rows;
    for (uint32_t term = 0; term < readout->width; term++)
        for (uint32_t i = 0; i < SCREEN_WIDTH; i++)
            losses[term][i] = i < count && !columns[i] ? INFINITY : losses[term][i] * loss;
    local->work.screened += count;
    causal_part(own->clock, PART_BREED);
    return true;
}

double engine_readout_loss(const Engine *engine, const Readout *readout) {
    return ((const Gram *)readout_fit(readout))->loss / (double)engine->columns->rows;
}
