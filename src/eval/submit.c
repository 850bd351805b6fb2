/* Scoring a population from outside: check it, copy it, and hand it to the engine. */
#include "eval/evaluator.h"

#include "base/error.h"
#include "program/instruction.h"

typedef struct {
    lineal_evaluator *evaluator;
    const lineal_instruction *instructions;
    const size_t *offsets;
    const int32_t *parents;
    uint32_t count, longest;
    lineal_status status;
    lineal_error *error;
    uint64_t began_at;
} Call;

lineal_status evaluator_check_population(const lineal_evaluator *evaluator,
                                         const lineal_instruction *instructions,
                                         const size_t *offsets, size_t count, uint32_t *longest,
                                         lineal_error *error) {
    REQUIRE(evaluator, error);
    TRY(pool_check(evaluator->engine->pool, error));
    if (count > MAX_POPULATION)
        return FAIL(error, LINEAL_BAD_DATA, "%zu programs are more than the limit of %d", count,
                    MAX_POPULATION);
    if (count)
        REQUIRE(offsets, error);
    *longest = 0;
    for (size_t p = 0; p < count; p++) {
        size_t length = offsets[p + 1] - offsets[p];
        if (offsets[p + 1] < offsets[p])
            return FAIL(error, LINEAL_BAD_DATA, "offsets[%zu] is below offsets[%zu]", p + 1, p);
        if (length > LINEAL_MAX_LENGTH)
            return FAIL(error, LINEAL_BAD_DATA,
                        "program %zu has %zu instructions, and the limit is %d", p + 1, length,
                        LINEAL_MAX_LENGTH);
        *longest = MAX(*longest, length);
    }
    if (*longest)
        REQUIRE(instructions, error);
    return LINEAL_OK;
}

/* Grows by doubling, so that a population that creeps up allocates only now and then. */
static lineal_status make_room(Submission *submission, size_t instructions, lineal_error *error) {
    if (submission->code && instructions <= submission->capacity)
        return LINEAL_OK;
    size_t capacity = MAX(instructions + 1, 2 * submission->capacity);
    lineal_instruction *code = calloc(2 * capacity, sizeof *code);
    if (!code)
        return OUT_OF_MEMORY(error);
    free(submission->code);
    *submission = (Submission){code, code + capacity, capacity};
    return LINEAL_OK;
}

static uint32_t grown(uint32_t needed, uint32_t capacity) {
    return needed <= capacity ? capacity : MAX(needed, 2 * capacity);
}

static lineal_status check_boolean(const lineal_instruction *code, size_t length,
                                   const Extensions *own, lineal_error *error) {
    for (size_t i = 0; i < length; i++)
        if (!is_boolean(code[i].op))
            return FAIL(error, LINEAL_BAD_DATA,
                        "instruction %zu: the loss 'hamming' takes and, or, xor, not, nand, nor "
                        "and copy, but not %s",
                        i + 1, operator_name(code[i].op, own));
    return LINEAL_OK;
}

lineal_status evaluator_import(const lineal_evaluator *evaluator, const lineal_instruction *code,
                               size_t length, lineal_instruction *canonical, size_t *registers_used,
                               lineal_error *error) {
    const lineal_settings *settings = &evaluator->engine->settings;
    TRY(program_import(code, length, evaluator->table->features,
                       settings->registers == AUTO ? LINEAL_MAX_REGISTERS
                                                   : (size_t)settings->registers,
                       &settings->own, canonical, registers_used, error));
    return is_packed(evaluator->engine) ? check_boolean(canonical, length, &settings->own, error)
                                        : LINEAL_OK;
}

/* Copies into the buffer of the population before last, which nothing needs any more. */
static void import_share(const Call *call, Range share, WorkerState *local) {
    lineal_evaluator *evaluator = call->evaluator;
    local->registers_named = 1;
    local->refusal.status = LINEAL_OK;
    for (uint32_t p = share.begin; p < share.end; p++)
        if (evaluator_import(evaluator, call->instructions + call->offsets[p],
                             call->offsets[p + 1] - call->offsets[p],
                             evaluator->previous.code + (call->offsets[p] - call->offsets[0]),
                             &local->registers_named, &local->refusal)) {
            error_prefix(&local->refusal, "program %u, ", p + 1);
            return;
        }
}

static void accept(Worker *worker, void *context) {
    causal_phase(worker->clock, CAUSAL_OTHER);
    Call *call = context;
    lineal_evaluator *evaluator = call->evaluator;
    Engine *engine = evaluator->engine;
    size_t registers = MAX(engine->settings.registers, 1);
    for (uint32_t index = 0; index < pool_active(engine->pool); index++) {
        const WorkerState *local = &engine->locals[index];
        if (local->refusal.status) {
            call->status = FAIL(call->error, LINEAL_BAD_DATA, "%s", local->refusal.message);
            return;
        }
        registers = MAX(registers, local->registers_named);
    }
    for (uint32_t output = 0; output < engine->scoring.width; output++)
        registers = MAX(registers, engine->scoring.outputs[output] + 1U);
    call->status =
        engine_reserve(engine, grown(call->count, engine->most_programs),
                       grown(call->longest, engine->most_length), registers, call->error);
    if (call->status)
        return;
    Submission accepted = evaluator->previous;
    evaluator->previous = evaluator->current;
    evaluator->current = accepted;
    engine_begin(engine, call->count);
    engine->began_at = call->began_at; /* checking is part of what a configuration costs */
}

static void evaluate(Worker *worker, void *context) {
    Call *call = context;
    lineal_evaluator *evaluator = call->evaluator;
    Range share = pool_share(worker, call->count);
    causal_phase(worker->clock, PHASE_COPY);
    import_share(call, share, &evaluator->engine->locals[worker->index]);
    pool_sync(worker, accept, call);
    if (call->status)
        return;
    causal_phase(worker->clock, PHASE_COPY);
    for (uint32_t p = share.begin; p < share.end; p++) {
        size_t start = call->offsets[p] - call->offsets[0];
        engine_admit(evaluator->engine, worker, p, evaluator->current.code + start,
                     (uint32_t)(call->offsets[p + 1] - call->offsets[p]),
                     evaluator->current.spare + start, call->parents ? call->parents[p] : -1);
    }
    engine_score(evaluator->engine, worker);
}

lineal_status lineal_evaluate(lineal_evaluator *evaluator, const lineal_instruction *instructions,
                              const size_t *offsets, size_t count, const int32_t *parents,
                              double *losses, float *outputs, float *errors, lineal_error *error) {
    Call call = {evaluator, instructions, offsets, parents, (uint32_t)count, 0, LINEAL_OK, error};
    TRY(evaluator_check_population(evaluator, instructions, offsets, count, &call.longest, error));
    if (!count)
        return LINEAL_OK;
    TRY(make_room(&evaluator->previous, offsets[count] - offsets[0], error));
    Engine *engine = evaluator->engine;
    engine->outputs = outputs;
    engine->errors = errors;
    engine_expect(engine, offsets[count] - offsets[0] + count);
    call.began_at = monotonic_now();
    engine_run(engine, evaluate, &call, 0, NULL);
    if (!call.status && losses)
        memcpy(losses, engine->current.losses, count * sizeof *losses);
    return call.status;
}
