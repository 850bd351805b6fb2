/* Speculation: sampling guards, writing speculative versions, and rolling back. */
#include "exec/ir/speculation.h"

#include "program/liveness.h"

enum { SAMPLE_ROWS = 256 };

/* Compiling a program again costs about as much as rolling it back on this many rows. */
enum { ROWS_PER_COMPILE = 256 };

typedef struct {
    Job safe;
    uint32_t dropped; /* instructions */
    bool missed;
} Guess;

struct Speculation {
    const Backend *interpreter;
    void *workspace;
    Job *jobs;
    Guess *guesses; /* as `jobs` */
    Alarm *alarms;
    Tally *backup;
    lineal_instruction *draft;
    lineal_instruction *code_end; /* versions are written back from here, above the draft */
    size_t rolled_back_rows;      /* since the batch was compiled */
};

Speculation *speculation_open(const Backend *interpreter, BatchLimits limits, Region *region,
                              int node) {
    Speculation *speculation = region_take(region, node, 1, sizeof *speculation);
    if (!speculation)
        return NULL;
    size_t instructions = limits.instructions;
    *speculation =
        (Speculation){interpreter,
                      interpreter->open(limits, region, node),
                      region_take(region, node, limits.jobs, sizeof(Job)),
                      region_take(region, node, limits.jobs, sizeof(Guess)),
                      region_take(region, node, MAX(instructions, limits.jobs), sizeof(Alarm)),
                      region_take(region, node, limits.jobs, sizeof(Tally)),
                      region_take(region, node, 4 * instructions, sizeof(lineal_instruction))};
    if (speculation->draft)
        speculation->code_end = speculation->draft + 4 * instructions;
    return region->failed ? NULL : speculation;
}

static bool test_and_clear(Alarm *alarm) {
    uint32_t any = 0;
    for (size_t lane = 0; lane < COUNT_OF(alarm->lanes); lane++)
        any |= alarm->lanes[lane];
    *alarm = (Alarm){0};
    return any;
}

static void interpret(const Speculation *speculation, Batch batch, size_t first, size_t rows) {
    batch.shared_bytes = 0;
    speculation->interpreter->compile(speculation->workspace, &batch);
    speculation->interpreter->run(speculation->workspace, &batch, first, rows);
}

/* A check that replaces an assignment is an intron if that was. One that frees an assignment from
 * its guard must stay, so it writes the register past the last, which counts as an output. */
static uint32_t draft_version(const Job *job, uint32_t registers, Alarm **sampled,
                              lineal_instruction *draft) {
    uint32_t length = 0;
    for (uint32_t i = 0; i < job->length; i++) {
        lineal_instruction instruction = job->code[i];
        if (i && is_condition(job->code[i - 1].op) && !is_condition(instruction.op)) {
            bool passed = test_and_clear((*sampled)++), failed = test_and_clear((*sampled)++);
            if (!passed)
                instruction = column_instruction(OP_EXPECT_FALSE, instruction.destination, NULL);
            else if (!failed)
                draft[length++] = column_instruction(OP_EXPECT_TRUE, registers, NULL);
        }
        draft[length++] = instruction;
    }
    return length;
}

/* Writes the version before `*end`, and moves that back. Returns the instructions dropped. */
static uint32_t write_version(Speculation *speculation, const Scoring *scoring, Job *job,
                              Alarm **sampled, lineal_instruction **end) {
    uint32_t length = draft_version(job, scoring->registers, sampled, speculation->draft);
    RegisterSet live_registers = {0};
    registers_add(&live_registers, scoring->registers);
    for (uint32_t output = 0; output < scoring->width; output++)
        registers_add(&live_registers, scoring->outputs[output]);
    length =
        keep_effective(speculation->draft, length, scoring->registers + 1, &live_registers, *end);
    if (length >= job->length)
        return 0;
    uint32_t dropped = job->length;
    *job = (Job){*end -= length, length, job->slot};
    for (uint32_t i = 0; i < length; i++)
        dropped -= operator_has(job->code[i].op, OPERATOR_ASSIGNS | OPERATOR_GUARDS);
    return dropped;
}

bool has_conditions(const Batch *batch) {
    for (const Job *job = batch->jobs; job < batch->jobs + batch->count; job++)
        for (uint32_t i = 0; i < job->length; i++)
            if (is_condition(job->code[i].op))
                return true;
    return false;
}

bool speculation_begin(Speculation *speculation, Batch *batch, size_t first) {
    if (!has_conditions(batch) || batch->scoring->registers == LINEAL_MAX_REGISTERS)
        return false;
    Batch sample = *batch;
    sample.tallies = speculation->backup;
    sample.outputs = sample.errors = NULL;
    sample.alarms = speculation->alarms;
    sample.sampling = true;
    interpret(speculation, sample, first, MIN(SAMPLE_ROWS, batch->columns->rows - first));

    Alarm *sampled = speculation->alarms;
    lineal_instruction *end = speculation->code_end;
    bool any = false;
    for (uint32_t index = 0; index < batch->count; index++) {
        Job *job = &speculation->jobs[index];
        Guess *guess = &speculation->guesses[index];
        *guess = (Guess){*job = batch->jobs[index]};
        guess->dropped = write_version(speculation, batch->scoring, job, &sampled, &end);
        any = any || guess->dropped;
    }
    speculation->rolled_back_rows = 0;
    batch->jobs = any ? speculation->jobs : batch->jobs;
    batch->alarms = any ? speculation->alarms : NULL;
    return true;
}

/* Programs that have missed stop speculating. */
static void compile_again(Speculation *speculation, Execution *execution) {
    Batch *batch = &execution->batch;
    size_t offset = (size_t)(batch->jobs - speculation->jobs);
    for (size_t index = offset; index < offset + batch->count; index++)
        if (speculation->guesses[index].missed) {
            speculation->jobs[index] = speculation->guesses[index].safe;
            speculation->guesses[index].dropped = 0;
        }
    execution->compiled = execution->backend->compile(execution->workspace, batch);
    if (execution->compiled.shared_bytes > batch->shared_bytes) {
        batch->shared_bytes = 0;
        execution->compiled = execution->backend->compile(execution->workspace, batch);
    }
    speculation->rolled_back_rows = 0;
}

/* Registers start afresh in each tile and outputs are simply written again, so the tallies are all
 * the state that a rollback must restore. */
static void run_tile(Speculation *speculation, Execution *execution, size_t first, size_t rows) {
    const Batch *batch = &execution->batch;
    Guess *guesses = speculation->guesses + (batch->jobs - speculation->jobs);
    lineal_work *work = execution->work;
    memcpy(speculation->backup, batch->tallies, batch->count * sizeof(Tally));
    execution->backend->run(execution->workspace, batch, first, rows);
    credit_sharing(execution, rows);
    for (uint32_t job = 0; job < batch->count; job++) {
        if (!guesses[job].dropped)
            continue;
        work->speculated_tiles++;
        work->executed -= guesses[job].dropped * rows;
        work->saved_by_speculation += guesses[job].dropped * rows;
        if (!test_and_clear(&batch->alarms[job]))
            continue;
        work->speculation_misses++;
        work->rolled_back += guesses[job].safe.length * rows;
        speculation->rolled_back_rows += rows;
        guesses[job].missed = true;
        Batch safe = *batch;
        safe.jobs = &guesses[job].safe;
        safe.count = 1;
        safe.tallies += job;
        *safe.tallies = speculation->backup[job];
        interpret(speculation, safe, first, rows);
    }
    if (speculation->rolled_back_rows >= (size_t)ROWS_PER_COMPILE * batch->count)
        compile_again(speculation, execution);
}

void speculation_run(Speculation *speculation, Execution *execution, size_t first, size_t rows) {
    for (size_t done = 0; done < rows; done += execution->batch.tile)
        run_tile(speculation, execution, first + done, MIN(execution->batch.tile, rows - done));
}
