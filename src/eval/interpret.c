/* One worker's interpret phase: claim work, gather it into batches, and run them. */
#include "eval/state.h"

#include "exec/results.h"

/* Writing a batch's code and running it cold costs more than it saves on fewer instructions times
 * rows than this. */
enum { LEAST_NATIVE_WORK = 1 << 19 };

/* Instructions times rows between looks at the clock: about a tenth of a second of the slowest
 * operators, and more than a usual batch does on a segment. */
enum { TILED_WORK_BETWEEN_CHECKS = 1 << 26, SCALAR_WORK_BETWEEN_CHECKS = 1 << 22 };

/* A rectangle of the work. */
typedef struct {
    Engine *engine;
    WorkerState *local;
    Range programs; /* in schedule.order */
    Range segments;
    uint64_t rows;                /* in those segments */
    uint32_t rows_between_checks; /* for the batch in hand: whole tiles */
} Claim;

void engine_plan_trace(Engine *engine, WorkerState *local, uint32_t slot) {
    Entry *entry = &engine->current.entries[slot];
    trace_plan(&entry->trace, &engine->rules, entry->code, entry->length, &local->arena,
               local->traced + engine->limits.instructions, &local->work);
}

void engine_record_loss(Engine *engine, WorkerState *local, uint32_t slot, double sum) {
    const size_t count =
        is_packed(engine) ? engine->columns->cases * engine->scoring.width : engine->columns->rows;
    double loss = finite_or_worst(sum < 0 ? NAN : sum / (double)count);
    engine->current.losses[slot] = loss;
    if (!engine->abandoned) /* or else read_out may have given up */
        memo_store(&engine->memo, engine->current.entries[slot].key, loss, engine->rules.generation,
                   &local->work);
}

/* `used` instructions at the end of local->traced belong to earlier jobs of the batch. */
static Job make_job(const Claim *claim, uint32_t slot, uint32_t used) {
    Engine *engine = claim->engine;
    WorkerState *local = claim->local;
    const Entry *entry = &engine->current.entries[slot];
    if (!engine->rules.points) {
        local->work.executed += entry->effective_length * claim->rows;
        return (Job){entry->effective, entry->effective_length, slot};
    }
    if (!engine->schedule.by_rows)
        engine_plan_trace(engine, local, slot);
    TracedCode traced = trace_write(&entry->trace, &engine->rules, entry->code, entry->length,
                                    local->traced + engine->limits.instructions - used);
    uint32_t executed = traced.length - traced.restores - traced.saves;
    local->work.executed += executed * claim->rows;
    local->work.saved_by_traces += (entry->effective_length - executed) * claim->rows;
    if (entry->varied) {
        local->work.varied_nominal += entry->length * claim->rows;
        local->work.varied_saved_by_traces += (entry->effective_length - executed) * claim->rows;
    }
    local->work.snapshot_bytes_saved += traced.saves * claim->rows * sizeof(float);
    local->work.snapshot_bytes_restored += traced.restores * claim->rows * sizeof(float);
    return (Job){traced.code, traced.length, slot};
}

static uint32_t gather_jobs(const Claim *claim, uint32_t first) {
    const uint32_t *order = claim->engine->schedule.order;
    uint32_t count = 0, most = MIN(BATCH_JOBS, claim->programs.end - first);
    const Mode *mode = &claim->engine->now;
    uint32_t room = mode->cache.sharing || backend_table[mode->config.backend].compiles
                        ? LARGE_BATCH_INSTRUCTIONS
                        : BATCH_INSTRUCTIONS;
    for (uint32_t used = 0; count < most && used < room; count++) {
        claim->local->jobs[count] = make_job(claim, order[first + count], used);
        used += claim->local->jobs[count].length;
    }
    return count;
}

bool engine_abandons(Engine *engine) {
    if (engine_must_stop(engine))
        engine->abandoned = true;
    return engine->abandoned;
}

/* Adds up the lanes in order, and empties them. */
static double drain(Tally *tally) {
    double sum = 0;
    for (int lane = 0; lane < LOSS_LANES; lane++)
        sum += tally->lanes[lane];
    *tally = (Tally){0};
    return sum;
}

/* Returns false if it was given up part of the way, with the tallies incomplete. */
static bool run_segment(const Claim *claim, Execution *execution, size_t segment) {
    const Batch *batch = &execution->batch;
    const size_t end = MIN((segment + 1) * SEGMENT_ROWS, batch->columns->rows);
    for (size_t row = segment * SEGMENT_ROWS; row < end; row += claim->rows_between_checks) {
        if (engine_abandons(claim->engine))
            return false;
        const size_t rows = MIN(claim->rows_between_checks, end - row);
        if (batch->alarms) {
            speculation_run(claim->local->speculation, execution, row, rows);
        } else {
            execution->backend->run(execution->workspace, batch, row, rows);
            credit_sharing(execution, rows);
        }
    }
    return true;
}

/* The batch's jobs are those of schedule.order from `first`. */
static void run_batch(const Claim *claim, Execution execution, uint32_t first) {
    const Batch *batch = &execution.batch;
    Engine *engine = claim->engine;
    WorkerState *local = claim->local;
    const Schedule *schedule = &engine->schedule;
    memset(local->sums, 0, batch->count * sizeof *local->sums);
    for (size_t segment = claim->segments.begin; segment < claim->segments.end; segment++) {
        if (!run_segment(claim, &execution, segment)) {
            memset(batch->tallies, 0, batch->count * sizeof *batch->tallies);
            return;
        }
        for (size_t job = 0; job < batch->count; job++) {
            double sum = drain(&batch->tallies[job]);
            local->sums[job] += sum;
            if (schedule->by_rows)
                schedule->partials[(first + job) * engine->segments + segment] = sum;
        }
    }
    for (uint32_t job = 0; !schedule->by_rows && job < batch->count; job++)
        engine_record_loss(engine, local, batch->jobs[job].slot, local->sums[job]);
}

/* A batch whose shared values do not fit the arena is halved, down to one program on its own. */
static void compile_and_run(const Claim *claim, Batch batch, uint32_t first) {
    WorkerState *local = claim->local;
    const int kind = claim->engine->now.config.backend;
    const Backend *backend = backend_for(&claim->engine->settings, kind);
    void *workspace = local->workspaces[kind];
    for (uint32_t left = batch.count; left && !claim->engine->abandoned;) {
        causal_part(batch.clock, PART_COMPILE);
        uint64_t start = monotonic_now();
        Compiled compiled = backend->compile(workspace, &batch);
        uint64_t ready = monotonic_now();
        local->compile_nanoseconds += ready - start;
        if (compiled.shared_bytes > batch.shared_bytes) {
            batch.shared_bytes = batch.count > 1 ? batch.shared_bytes : 0;
            batch.count = batch.count > 1 ? batch.count / 2 : left;
            continue;
        }
        local->work.arena_bytes = MAX(local->work.arena_bytes, compiled.shared_bytes);
        causal_part(batch.clock, PART_EXECUTE);
        run_batch(claim, (Execution){backend, workspace, batch, compiled, &local->work}, first);
        local->run_nanoseconds += monotonic_now() - ready;
        first += batch.count;
        batch.jobs += batch.count;
        left -= batch.count;
        batch.count = MIN(batch.count, left);
    }
}

/* Stored traces need every register that a relative may read, so they rule speculation out. */
static Batch speculate(const Claim *claim, Batch batch) {
    const Engine *engine = claim->engine;
    WorkerState *local = claim->local;
    if (!local->speculation || engine->rules.points ||
        !backend_table[engine->now.config.backend].tiled)
        return batch;
    if (engine->now.config.speculating)
        local->met_conditions |= speculation_begin(local->speculation, &batch,
                                                   (size_t)claim->segments.begin * SEGMENT_ROWS);
    else if (batch.columns->rows >= LEAST_SPECULATION_ROWS)
        local->met_conditions |= has_conditions(&batch);
    return batch;
}

/* Long programs run on few rows at a time, and on a shorter tile if need be, so that a deadline
 * holds. */
static Batch limit_rows(Claim *claim, Batch batch) {
    uint32_t instructions = 1;
    for (uint32_t job = 0; job < batch.count; job++)
        instructions += batch.jobs[job].length;
    const uint32_t work = backend_table[claim->engine->now.config.backend].tiled
                              ? TILED_WORK_BETWEEN_CHECKS
                              : SCALAR_WORK_BETWEEN_CHECKS;
    const uint32_t rows = roundup(work / instructions + 1, ROW_GRAIN);
    batch.tile = MIN(batch.tile, rows);
    claim->rows_between_checks = roundup(rows, batch.tile);
    return batch;
}

void interpret_claims(Engine *engine, Worker *worker) {
    const Schedule *schedule = &engine->schedule;
    WorkerState *local = &engine->locals[worker->index];
    Claim claim = {engine, local, {0, schedule->pending}, {0, engine->segments}};
    Batch batch = {.scoring = &engine->scoring,
                   .columns = &engine->columns[worker->index],
                   .jobs = local->jobs,
                   .tallies = local->tallies,
                   .tile = MIN(engine_tile(engine, &engine->now), engine->columns->stride),
                   .outputs = engine->outputs,
                   .errors = engine->errors,
                   .shared = local->memory,
                   .shared_bytes = engine->now.cache.sharing ? engine->arena_bytes : 0};
    local->compile_nanoseconds = local->run_nanoseconds = 0;
    local->met_conditions = false;
    Range *claimed = schedule->by_rows ? &claim.segments : &claim.programs;
    while (!engine_abandons(engine) &&
           pool_claim(worker, schedule->grain, claimed, &local->work.steals)) {
        claim.rows = MIN((size_t)claim.segments.end * SEGMENT_ROWS, batch.columns->rows) -
                     (size_t)claim.segments.begin * SEGMENT_ROWS;
        if (engine->controller.free_backend)
            batch.least_native_steps = LEAST_NATIVE_WORK / claim.rows;
        for (uint32_t first = claim.programs.begin;
             first < claim.programs.end && !engine->abandoned; first += batch.count) {
            batch.clock = causal_sample(worker->clock, PHASE_INTERPRET);
            causal_part(batch.clock, PART_COMPILE);
            batch.count = gather_jobs(&claim, first);
            causal_advance(worker->clock, batch.count * claim.rows);
            compile_and_run(&claim, speculate(&claim, limit_rows(&claim, batch)), first);
        }
    }
}
